//! How each load and store moves through memory, and whether it can run for lanes whose iteration would not run it.
//!
//! A round tests its early exits before it does anything else. The loads for that run ahead of the scalar loop, so they
//! must lie in an object of known size, and the vector code stops short of its end.

use foldhash::HashSet;
use terrace_ir::prelude::*;
use terrace_llvm_passes::internal::Opcode;
use terrace_llvm_passes::internal::analysis::{self, Affine, Aliasing, Recurrence};
use terrace_llvm_passes::internal::edit::terminator;

use super::carried::Role;
use super::scalar::Scalar;
use super::{Refusal, Verdict, demand};

const MAX_ACCESSES: usize = 96;
/// The most elements in the step of a group.
const MAX_FACTOR: i64 = 8;
/// Distances and steps beyond this count as unknown, so that their products with lanes cannot overflow.
const MAX_BYTES: u64 = 1 << 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// All lanes have one address.
    Uniform,
    Forward,
    Backward,
    /// Interleaved accesses that share one wide access: for each element of a step, which access takes it.
    Group(Vec<Option<usize>>),
    /// Each lane is on its own.
    Scattered,
}

pub(super) struct Access {
    pub(super) op: Op,
    pub(super) block: Block,
    pub(super) pointer: Value,
    /// What is stored, or the result of a load.
    pub(super) data: Value,
    pub(super) is_store: bool,
    pub(super) size: i64,
    pub(super) alignment: i64,
    /// Its stream and its distance from that, if its address moves evenly.
    pub(super) place: Option<(usize, i64)>,
    pub(super) shape: Shape,
    /// Whether it may only touch the lanes that run its block.
    pub(super) is_masked: bool,
    /// When the vector code does it. Loads that are moved to the start of a round have 0.
    pub(super) rank: usize,
}

/// Addresses that are a constant apart.
pub(super) struct Stream {
    pub(super) moves: Recurrence,
    /// The step, if it is a constant.
    pub(super) step: Option<i64>,
}

/// A load that moves through an object of known size, or a number that is assumed to stay in a range.
pub(super) struct Window {
    /// Where it starts in the object.
    pub(super) offset: Affine,
    /// The greatest offset at which it fits.
    pub(super) last: i64,
    pub(super) step: i64,
}

impl Window {
    /// For how many iterations it stays inside, if that is a constant.
    pub(super) fn trips(&self) -> Option<u64> {
        let offset = self.offset.as_constant()?;
        let room = || if self.step > 0 { self.last - offset } else { offset };
        Some(if (0..=self.last).contains(&offset) { (room() / self.step.abs() + 1) as u64 } else { 0 })
    }
}

impl Scalar<'_> {
    pub(super) fn find_accesses(&mut self, ir: &Ir, aliasing: &mut Aliasing) -> Verdict<()> {
        let of = self.of;
        let tests: Vec<Value> = self.early.iter().map(|exit| terminator(ir, exit.from).operand(ir, 0)).collect();
        let ahead = self.slice(ir, &tests, &self.early.iter().map(|exit| exit.from).collect::<Vec<_>>());
        let passed_on: Vec<Value> =
            self.carried.iter().filter(|it| it.role == Role::Previous).map(|it| it.next).collect();
        let first = self.slice(ir, &passed_on, &[]);
        for (block, op) in of.blocks.iter().flat_map(|&block| block.ops(ir).map(move |op| (block, op))) {
            let is_ahead = op.results(ir).iter().any(|result| ahead.contains(&result));
            let Some(location) = analysis::Access::plain(ir, op) else {
                demand(!is_ahead || op.is_pure(ir), "an early exit depends on an op that may trap", op)?;
                continue;
            };
            let is_store = Opcode::of(ir, op) == Opcode::Store;
            let data = if is_store { op.operand(ir, 0) } else { op.result_at(ir, 0) };
            demand(data.ty(ir) != Type::I1, "a type fits no lane", op)?;
            demand(self.accesses.len() < MAX_ACCESSES, "it has too many accesses", None)?;
            let (size, is_masked) = (location.size.unwrap_or(1) as i64, self.conditional.contains(&block));
            let alignment = op.attr(ir, "alignment").and_then(|it| it.as_i64(ir)).unwrap_or(size).clamp(1, size);
            let place = self.place(location.pointer, is_masked);
            let shape = match place.and_then(|(stream, _)| self.streams[stream].step) {
                Some(0) => Shape::Uniform,
                Some(step) if step == size => Shape::Forward,
                Some(step) if step == -size => Shape::Backward,
                _ => Shape::Scattered,
            };
            let rank = if !is_store && (is_ahead || first.contains(&data)) { 0 } else { self.accesses.len() + 1 };
            let pointer = location.pointer;
            self.accesses.push(Access {
                op,
                block,
                pointer,
                data,
                is_store,
                size,
                alignment,
                place,
                shape,
                is_masked,
                rank,
            });
        }
        for at in 0..self.accesses.len() {
            let access = &self.accesses[at];
            if !access.is_store && ahead.contains(&access.data) {
                let reason = "an early exit depends on memory that may end before the loop does";
                let window = self.window(ir, access, aliasing).ok_or(Refusal(reason, Some(access.op)))?;
                self.unmask(at, window);
            } else if access.is_masked && !access.is_store && self.is_covered(ir, access) {
                self.accesses[at].is_masked = false;
            } else if access.is_masked && !access.is_store && (access.size < 4 || access.shape != Shape::Forward) {
                // Other masked loads are cheap.
                let window = self.window(ir, access, aliasing).filter(|it| it.step == 0 || it.trips() > Some(0));
                window.into_iter().for_each(|window| self.unmask(at, window));
            }
        }
        self.find_groups(ir);
        Ok(())
    }

    fn unmask(&mut self, at: usize, window: Window) {
        self.accesses[at].is_masked = false;
        self.windows.extend((window.step != 0).then_some(window));
    }

    fn place(&mut self, pointer: Value, is_conditional: bool) -> Option<(usize, i64)> {
        let moves = self.recurrences.get(&pointer).filter(|it| it.start.base.is_some())?;
        let step = moves.step.as_constant().filter(|step| step.unsigned_abs() < MAX_BYTES);
        // Where an access is skipped, a large step could wrap round the address space.
        if step.is_none() && (is_conditional || !self.early.is_empty()) {
            return None;
        }
        let known = self.streams.iter().enumerate().find_map(|(at, stream)| {
            let distance = moves.start.distance_from(&stream.moves.start).filter(|it| it.unsigned_abs() < MAX_BYTES)?;
            (moves.step.distance_from(&stream.moves.step) == Some(0)).then_some((at, distance))
        });
        known.or_else(|| {
            self.streams.push(Stream { moves: moves.clone(), step });
            Some((self.streams.len() - 1, 0))
        })
    }

    /// Where `access` lies in an object of known size. If it does not move, it is known to lie inside.
    fn window(&self, ir: &Ir, access: &Access, aliasing: &mut Aliasing) -> Option<Window> {
        let (stream, distance) = access.place?;
        let Stream { moves, step } = &self.streams[stream];
        let mut offset =
            aliasing.address(ir, moves.start.base?).sum.clone().plus(&moves.start, 1).plus(&distance.into(), 1);
        let size = aliasing.readable_bytes(ir, offset.base.take()?);
        let last = i64::try_from(size.checked_sub(access.size as u64)?).ok()?;
        let is_inside = offset.as_constant().is_some_and(|offset| (0..=last).contains(&offset));
        Some(Window { offset, last, step: step.filter(|&step| step != 0 || is_inside)? })
    }

    /// Whether each way through the body touches the bytes of `access`, and writes them if that is a store.
    pub(super) fn is_covered(&self, ir: &Ir, access: &Access) -> bool {
        let covers = |other: &&Access| {
            let is_same = other.pointer == access.pointer || access.place.is_some() && other.place == access.place;
            is_same && other.size >= access.size && (other.is_store || !access.is_store)
        };
        let covering: HashSet<Block> = self.accesses.iter().filter(covers).map(|it| it.block).collect();
        let mut avoiding = HashSet::default();
        for &block in self.of.blocks.iter().filter(|block| !covering.contains(block)) {
            if block == self.of.header || block.predecessors(ir).any(|from| avoiding.contains(&from)) {
                avoiding.insert(block);
            }
        }
        !avoiding.contains(&self.back_edge.from)
    }

    fn find_groups(&mut self, ir: &Ir) {
        // The bytes after the last member can be read if the next iteration is sure to read beyond them.
        let may_read_gaps = self.of.exits.len() == 1 && self.of.latch_exit().is_some() && self.early.is_empty();
        let is_free =
            |it: &Access| it.shape == Shape::Scattered && !it.is_masked && (it.rank > 0 || self.early.is_empty());
        let mut order: Vec<usize> = (0..self.accesses.len()).collect();
        order.sort_by_key(|&at| self.accesses[at].place);
        for at in order {
            let lead = &self.accesses[at];
            let Some((stream, start)) = lead.place.filter(|_| is_free(lead)) else { continue };
            let Some(step) = self.streams[stream].step.filter(|step| step % lead.size == 0) else { continue };
            let factor = step / lead.size;
            let member = |element: i64| {
                self.accesses.iter().position(|it| {
                    let is_alike = it.is_store == lead.is_store && it.data.ty(ir) == lead.data.ty(ir);
                    is_alike && is_free(it) && it.place == Some((stream, start + element * lead.size))
                })
            };
            let members: Vec<Option<usize>> = (0..factor.min(MAX_FACTOR)).map(member).collect();
            let fits = match members.last() {
                _ if lead.is_store => !members.contains(&None),
                last => last != Some(&None) || may_read_gaps && !self.conditional.contains(&lead.block),
            };
            if !fits || !(2..=MAX_FACTOR).contains(&factor) {
                continue;
            }
            let last_store = members.iter().flatten().map(|&it| self.accesses[it].rank).max().filter(|_| lead.is_store);
            for &member in members.iter().flatten() {
                let access = &mut self.accesses[member];
                (access.shape, access.rank) = (Shape::Group(members.clone()), last_store.unwrap_or(access.rank));
            }
        }
    }

    /// Whether a round reads beyond what its last iteration does, so that another iteration must follow it.
    pub(super) fn reads_gaps(&self) -> bool {
        self.accesses.iter().any(|it| matches!(&it.shape, Shape::Group(members) if members.last() == Some(&None)))
    }
}
