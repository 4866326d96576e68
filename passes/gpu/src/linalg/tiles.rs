//! Contractions, tiled in workgroup memory and in registers.
//!
//! The outer loops fall into rows, along which only the left input varies, columns, along which only the right one does,
//! and the batch. With each kind numbered as one loop, any contraction or convolution is a batch of matrix products. A
//! workgroup computes a tile of one of them: its threads copy a slab of each input to workgroup memory together, and
//! each updates its own elements from there. Every element meets its terms in the order of the source.
//!
//! Beyond the edge of an input, a slab repeats the last row, column or term. Such results are not stored, and such terms
//! are not used, so the body needs no neutral element and never sees a value that is not in the input.

use terrace_arith::{self as arith, IntPredicate};
use terrace_gpu::{self as gpu, AddressSpace};
use terrace_ir::IndexValue::Static;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

use super::Target;
use super::kernel::{Axis, Kernel, Stretch};
use crate::grid::Place;
use crate::index;
use crate::tree::element_bytes;

/// The terms in a slab. The threads of a workgroup stand in this many columns too.
const DEPTH: i64 = 16;
/// With fewer rows, columns or terms, too little of a tile is used.
const MIN_SIZE: i64 = 8;
/// Register tiles grow only while about this many workgroups are left.
const ENOUGH_WORKGROUPS: i64 = 64;
/// What stands for a size that is not known, when a tile is chosen.
const ASSUMED_SIZE: i64 = 512;

/// The rows or the columns.
struct Side {
    /// The input that varies along it.
    operand: usize,
    axis: Axis,
    /// How many threads of a workgroup stand along it.
    threads: i64,
    /// How many of its elements a thread holds. They are `threads` apart, so neighbouring threads have neighbours.
    registers: i64,
    /// Whether the input lies along the terms in memory.
    is_along_terms: bool,
    element_bytes: i64,
}

impl Side {
    fn tile(&self) -> i64 {
        self.threads * self.registers
    }

    /// The length of a row of the slab. One more keeps threads that write down a column in different banks.
    fn pitch(&self) -> i64 {
        self.tile() + i64::from(self.is_along_terms)
    }

    fn tile_count(&self) -> i64 {
        (self.axis.size.as_static().unwrap_or(ASSUMED_SIZE) - 1) / self.tile() + 1
    }
}

/// The plan for one kernel.
pub(super) struct Tiles<'a> {
    kernel: &'a Kernel,
    target: &'a Target,
    batch: Axis,
    /// The rows, then the columns.
    sides: [Side; 2],
}

/// What a thread knows of one side.
struct View<'a> {
    side: &'a Side,
    slab: Value,
    /// Where the tile starts.
    corner: IndexValue,
    /// The thread's first element in the tile.
    offset: IndexValue,
}

impl<'a> Tiles<'a> {
    /// `None` unless the kernel is a contraction that gains from tiles.
    pub(super) fn plan(b: &mut Builder, kernel: &'a Kernel, target: &'a Target) -> Option<Self> {
        let (root, ir) = (&kernel.root, &**b);
        let is_large = |size: IndexValue| size.as_static().is_none_or(|size| size >= MIN_SIZE);
        let varies = |&operand: &usize| root.loads(ir, operand) && !root.maps[operand].results(ir).is_empty();
        let [first, second] = (0..root.inputs).filter(varies).collect::<Vec<_>>()[..] else { return None };
        let suits = (kernel.held.len(), root.outputs().len()) == (1, 1)
            && is_large(kernel.inner.size)
            && target.grid.threads >= DEPTH
            && root.op.index_ops(ir).is_empty()
            && root.op.body(ir).ops(ir).all(|op| op.has_no_effects(ir) && op.regions(ir).is_empty());
        let bytes = |operand: usize| element_bytes(ir, root.operands[operand].ty(ir).element(ir));
        let result_bytes = bytes(root.inputs).filter(|_| suits)?;

        // For each loop, the input that alone varies along it.
        let owner = |at: usize| match [first, second].map(|operand| root.maps[operand].uses_dim(ir, at)) {
            [true, false] => Some(first),
            [false, true] => Some(second),
            _ => None,
        };
        let owners: Vec<Option<usize>> = (0..kernel.sizes.len()).map(owner).collect();
        let right = owners[kernel.fastest_loop(ir, root.inputs, |at| owners[at].is_some())?]?;
        let describe = |operand: usize, threads: i64| {
            let is_free = |at: usize| owners[at] == Some(operand) || kernel.inner.loops.contains(&at);
            let along = kernel.fastest_loop(ir, operand, is_free);
            Some((operand, threads, along.is_some_and(|at| kernel.inner.loops.contains(&at)), bytes(operand)?))
        };
        let sides = [describe(first + second - right, target.grid.threads / DEPTH)?, describe(right, DEPTH)?];
        let sides = sides.map(|(operand, threads, is_along_terms, element_bytes)| {
            let axis = kernel.axis(b, |at| owners[at] == Some(operand));
            Side { operand, axis, threads, registers: 1, is_along_terms, element_bytes }
        });
        let mut plan = Self { kernel, target, batch: kernel.axis(b, |at| owners[at].is_none()), sides };
        (plan.sides.iter().all(|side| is_large(side.axis.size)) && plan.fits()).then_some(())?;
        plan.grow(if result_bytes > 4 { 4 } else { 8 });
        Some(plan)
    }

    fn fits(&self) -> bool {
        self.sides.iter().map(|side| DEPTH * side.pitch() * side.element_bytes).sum::<i64>() <= self.target.shared_bytes
    }

    /// Doubles the sides of the register tile in turn, up to `most`, while that leaves few threads idle.
    fn grow(&mut self, most: i64) {
        for at in (0..most.ilog2()).flat_map(|_| [1, 0]) {
            let covered = self.sides[at].tile_count().saturating_mul(self.sides[at].tile());
            self.sides[at].registers *= 2;
            let (side, batch) = (&self.sides[at], self.batch.size.as_static().unwrap_or(ENOUGH_WORKGROUPS));
            let workgroups = self.sides.iter().fold(batch, |all, side| all.saturating_mul(side.tile_count()));
            let waste = side.tile_count().saturating_mul(side.tile()) - covered;
            // The first doubling halves the loads for each product, which outweighs idle processors.
            let pays = waste <= covered / 6 && (side.registers == 2 || workgroups >= ENOUGH_WORKGROUPS);
            if !(pays && self.fits() && (side.registers <= 4 || side.axis.size.as_static().is_some())) {
                self.sides[at].registers /= 2;
            }
        }
    }

    pub(super) fn build(&self, b: &mut Builder) {
        let [rows, columns] = self.sides.each_ref().map(|side| index::ceil_div(b, side.axis.size, Static(side.tile())));
        let counts = [self.batch.size, rows, columns];
        let workgroups = index::product(b, counts);
        let most = (self.kernel.max_steps / DEPTH).max(1) * DEPTH;
        self.kernel.in_stretches(b, most, |b, stretch| {
            self.target.grid.launch(b, workgroups, self.target.grid.threads, |b, place| {
                self.workgroup(b, place, &counts, stretch);
            });
        });
    }

    fn workgroup(&self, b: &mut Builder, place: Place, counts: &[IndexValue], stretch: Stretch) {
        let tile = index::delinearize(b, place.workgroup, counts);
        let offsets = index::delinearize(b, place.thread, &self.sides.each_ref().map(|side| Static(side.threads)));
        let base = self.batch.locate(b, &self.kernel.origin(), tile[0]);
        let views = [0, 1].map(|at| {
            let side = &self.sides[at];
            let element = self.kernel.root.operands[side.operand].ty(b).element(b);
            let ty = AddressSpace::Workgroup.memref(b, &[DEPTH, side.pitch()], element);
            let corner = index::mul(b, tile[1 + at], Static(side.tile()));
            View { side, slab: place.launch.add_buffer(b, ty), corner, offset: offsets[at] }
        });

        let mut held = Values::new();
        for row in 0..views[0].side.registers {
            let offset = views[0].offset_of(b, Static(row));
            let point = views[0].locate_within(b, &base, offset);
            for column in 0..views[1].side.registers {
                let offset = views[1].offset_of(b, Static(column));
                let point = views[1].locate_within(b, &point, offset);
                held.extend(self.kernel.start(b, &point, stretch));
            }
        }
        let shares = views.each_ref().map(|view| view.share(b, &base, place.thread, self.target.grid.threads));
        let slabs = scf::for_(b, stretch.begin, stretch.end, DEPTH, &held, |b, first, held| {
            for (view, share) in views.iter().zip(&shares) {
                share.iter().for_each(|element| self.stage(b, view, element, first.into()));
            }
            gpu::barrier(b);
            let next = if index::is_multiple(self.kernel.inner.size, DEPTH) {
                self.multiply(b, &views, Static(DEPTH), held)
            } else {
                // Drivers unroll a loop only if they know its length.
                let rest = arith::subi(b, stretch.end, first);
                let is_full = arith::cmpi(b, IntPredicate::Uge, rest, DEPTH);
                let full = |b: &mut Builder| self.multiply(b, &views, Static(DEPTH), held);
                scf::if_else(b, is_full, full, |b| self.multiply(b, &views, rest.into(), held))
                    .results(b)
                    .iter()
                    .collect()
            };
            gpu::barrier(b);
            next
        });
        let held = slabs.results(b).to_vec();
        self.finish(b, place, &views, &base, stretch, &held);
    }

    /// Copies one element of the slab whose terms start at `first`.
    fn stage(&self, b: &mut Builder, view: &View, element: &Staged, first: IndexValue) {
        let term = index::add(b, first, element.term);
        let term = clamp(b, term, self.kernel.inner.size, DEPTH);
        let point = self.kernel.inner.locate(b, &element.point, term);
        let value = self.kernel.root.load(b, view.side.operand, &point);
        let indices = arith::index_values(b, &[element.term, element.offset]);
        memref::store(b, value, view.slab, &indices);
    }

    /// Updates the register tile with the first `terms` of the slabs.
    fn multiply(&self, b: &mut Builder, views: &[View; 2], terms: IndexValue, held: &[Value]) -> Values {
        let origin = self.kernel.origin();
        let steps = scf::for_(b, 0, terms, 1, held, |b, term, held| {
            let [left, right] = views.each_ref().map(|view| {
                let load = |register: i64| {
                    let offset = view.offset_of(b, Static(register));
                    let offset = arith::index_value(b, offset);
                    (view.side.operand, memref::load(b, view.slab, &[term, offset]))
                };
                (0..view.side.registers).map(load).collect::<Vec<_>>()
            });
            let pairs = left.iter().flat_map(|&left| right.iter().map(move |&right| [left, right]));
            pairs.zip(held).map(|(given, &held)| self.kernel.step(b, &origin, &[held], &given)[0]).collect::<Values>()
        });
        steps.results(b).iter().collect()
    }

    /// Finishes the register tile in a loop, so that the op after the contraction is there only once.
    fn finish(
        &self,
        b: &mut Builder,
        place: Place,
        views: &[View; 2],
        base: &[IndexValue],
        stretch: Stretch,
        held: &[Value],
    ) {
        let finish_one = |b: &mut Builder, registers: &[IndexValue], value: Value| {
            let (mut point, mut exist) = (base.to_vec(), Vec::new());
            for (view, &register) in views.iter().zip(registers) {
                let (offset, Side { axis, .. }) = (view.offset_of(b, register), view.side);
                let position = index::add(b, view.corner, offset);
                exist.push(index::test_below(b, position, axis.size, index::is_multiple(axis.size, view.side.tile())));
                point = axis.locate(b, &point, position);
            }
            index::guarded(b, &exist, |b| self.kernel.finish(b, &point, stretch, &[value]));
        };
        if let [value] = *held {
            return finish_one(b, &[Static(0); 2], value);
        }
        let ty = AddressSpace::Private.memref(b, &[held.len() as i64], held[0].ty(b));
        let results = place.launch.add_buffer(b, ty);
        for (position, &value) in (0..).zip(held) {
            let position = arith::const_index(b, position);
            memref::store(b, value, results, &[position]);
        }
        scf::for_each(b, 0, held.len(), 1, |b, position| {
            let registers =
                index::delinearize(b, position.into(), &self.sides.each_ref().map(|it| Static(it.registers)));
            let value = memref::load(b, results, &[position]);
            finish_one(b, &registers, value);
        });
    }
}

/// An element of each slab that a thread copies.
struct Staged {
    term: IndexValue,
    offset: IndexValue,
    /// The counters of the outer loops for it.
    point: Vec<IndexValue>,
}

impl View<'_> {
    /// Where in the tile the thread's element number `register` is.
    fn offset_of(&self, b: &mut Builder, register: IndexValue) -> IndexValue {
        index::mul_add(b, register, Static(self.side.threads), self.offset)
    }

    /// `point` with this side's counters for `offset` in the tile, or for the last element if that is beyond it.
    fn locate_within(&self, b: &mut Builder, point: &[IndexValue], offset: IndexValue) -> Vec<IndexValue> {
        let position = index::add(b, self.corner, offset);
        let position = clamp(b, position, self.side.axis.size, self.side.tile());
        self.side.axis.locate(b, point, position)
    }

    /// The elements that `thread` copies, chosen so that neighbouring threads read neighbouring addresses.
    fn share(&self, b: &mut Builder, base: &[IndexValue], thread: IndexValue, threads: i64) -> Vec<Staged> {
        let (tile, is_along_terms) = (self.side.tile(), self.side.is_along_terms);
        let width = if is_along_terms { DEPTH } else { tile };
        let (line, within) = index::div_rem(b, thread, Static(width));
        // Both `width` and `threads` are powers of two, so the sums below do not carry.
        let element = |first: i64| {
            let (line, within) =
                (index::add(b, line, Static(first / width)), index::add(b, within, Static(first % width)));
            let (term, offset) = if is_along_terms { (within, line) } else { (line, within) };
            Staged { term, offset, point: self.locate_within(b, base, offset) }
        };
        (0..DEPTH * tile).step_by(threads as usize).map(element).collect()
    }
}

/// `position`, which lies in a tile of `tile` elements, or the last one below `size`.
fn clamp(b: &mut Builder, position: IndexValue, size: IndexValue, tile: i64) -> IndexValue {
    if index::is_multiple(size, tile) {
        return position;
    }
    let last = index::add(b, size, Static(-1));
    index::min(b, position, last)
}
