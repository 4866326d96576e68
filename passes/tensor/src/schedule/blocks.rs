//! Cutting kernels into blocks that suit the second-level cache and keep all threads busy.
//!
//! A block of a contraction holds as much of the right input as stays in the cache while all rows of the left one pass.
//! Its reductions are cut only if they are very long, so that the ops before and after it can share its registers.

use terrace_ir::prelude::*;
use terrace_linalg::LinalgOp;
use terrace_scf::{ForallOp, ParallelOp};
use terrace_tensor::PadOp;

use super::pack::pays_to_pack;
use crate::kernel::{Access, Kernel, Nest, RegisterTile, kernel_roots};
use crate::tiling::{Loops, TileableOp, Tiling, tile_and_fuse};

/// What a loop of unknown length counts as: long enough to be cut.
const UNKNOWN: i64 = 1 << 20;

/// The fewest rows over which a thread's own packing of the right input pays off.
const MIN_DYNAMIC_ROWS: i64 = 192;

/// Cuts each kernel into blocks, which run in an `scf.forall` if there is enough work for several threads.
#[derive(Pass, Debug)]
#[pass(name = "linalg-tile-for-cache")]
#[non_exhaustive]
pub struct TileForCache {
    /// The number of threads to share the work.
    #[pass(default = 1)]
    threads: u32,
    /// The most bytes that a block of a contraction's right input takes: about half the second-level cache.
    #[pass(default = 256 * 1024)]
    block_bytes: u32,
    /// The steps of a reduction in one block, where it is too long to stay whole.
    #[pass(default = 768)]
    depth: u32,
    /// About the fewest cycles of work that are worth handing to another thread.
    #[pass(default = 16_000)]
    grain: u32,
}

impl Run for TileForCache {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let is_sound = [self.threads, self.block_bytes, self.depth, self.grain].iter().all(|&it| it > 0);
        ensure!(ir, scope, is_sound, "cannot be tiled with an option of zero");
        let pads = scope.find_all::<PadOp>(ir);
        for op in kernel_roots(ir, scope) {
            if let Some(kernel) = Kernel::around(ir, op) {
                let tile = RegisterTile::recorded(ir, &kernel.root)?;
                self.cut_kernel(ir, &kernel, tile.as_ref());
            }
        }
        for pad in pads {
            if !pad.is_erased(ir) {
                self.cut_pad(ir, pad);
            }
        }
        Ok(())
    }
}

impl TileForCache {
    fn threads_at(&self, ir: &Ir, op: Op) -> i64 {
        let is_shared = op.ancestors(ir).any(|outer| outer.is::<ForallOp>(ir) || outer.is::<ParallelOp>(ir));
        if is_shared { 1 } else { self.threads.min(4096).into() }
    }

    fn cut_kernel(&self, ir: &mut Ir, kernel: &Kernel, tile: Option<&RegisterTile>) {
        let (nest, last) = (&kernel.root, kernel.last());
        let mut blocks = Blocks::whole(ir, kernel, tile);
        let right = nest.right_input(ir).filter(|&right| tile.is_some() && nest.reuse(right) > 8.0);
        let pad = nest
            .stage
            .read_inputs(ir)
            .map(|(_, input)| input)
            .find(|input| is_own_pad(ir, input.value, *nest.stage.op));
        let limit = f64::from(self.block_bytes);
        if let Some(right) = right.map(|right| &nest.stage.operands[right]) {
            let is_packed = nest.parallel.iter().any(|&dim| right.panel_width(dim).is_some());
            // A window that is read in place is spread over many pages, which cover the cache less evenly.
            match pays_to_pack(ir, nest) {
                true => blocks.fit(ir, right, limit, self.depth.into(), |sizes| right.packed_bytes(ir, sizes)),
                false => {
                    blocks.fit(ir, right, if is_packed { limit } else { limit / 2.0 }, self.depth.into(), |sizes| {
                        right.bytes(ir, sizes)
                    })
                }
            }
        } else if let Some(pad) = pad.filter(|pad| pad.bytes(ir, &blocks.sizes) > limit) {
            for &dim in nest.parallel.iter().rev().skip(1).rev().filter(|&&dim| pad.uses(dim)) {
                blocks.shrink(dim, |blocks| pad.bytes(ir, &blocks.sizes) <= limit / 2.0);
            }
        }
        let threads = blocks.share(ir, self.threads_at(ir, *nest.stage.op), self.grain.into());

        let is_cut = |dim: &usize| blocks.sizes[*dim] < blocks.extents[*dim];
        let own = |dim: usize| Some((last.loops.iter().position(|&it| it == Some(dim))?, blocks.sizes[dim]));
        let sizes = nest.parallel.iter().copied().filter(is_cut).filter_map(own).collect();
        let loops = if threads > 1 { Loops::Forall } else { Loops::For };
        // A pad joins the blocks unless several of them would repeat it.
        let pad = pad.filter(|pad| nest.parallel.iter().all(|dim| pad.uses(*dim) || !is_cut(dim)));
        let pad = pad.and_then(|pad| pad.value.defining_op(ir));
        let is_stage = |_: &Ir, op: Op| pad == Some(op) || kernel.stages().any(|stage| *stage.op == op);
        // The loops are to be found under the op that takes their time.
        let loc = nest.stage.op.loc(ir);
        ir.set_loc(*last.op, loc);
        let pieces = cut(ir, *last.op, &Tiling { sizes, loops }, &is_stage);
        let root = pieces.iter().find(|piece| piece.0 == *nest.stage.op).map_or(*nest.stage.op, |piece| piece.1);
        let sizes = nest.reductions.iter().copied().filter(is_cut).map(|dim| (dim, blocks.sizes[dim])).collect();
        cut(ir, root, &Tiling { sizes, loops: Loops::For }, &|_, _| false);
    }

    /// A pad writes its interior twice, so it is cut along its outer dimensions until that happens in the cache.
    fn cut_pad(&self, ir: &mut Ir, pad: PadOp) {
        let (ty, threads) = (pad.result(ir).ty(ir), self.threads_at(ir, *pad));
        let (shape, limit) = (ty.shape(ir), f64::from(self.block_bytes) / 4.0);
        let element = f64::from(ty.element(ir).bit_width(ir).unwrap_or(64).div_ceil(8));
        let bytes_from = |dim: usize| {
            element * shape[dim..].iter().map(|&it| if it == DYNAMIC { 64.0 } else { it as f64 }).product::<f64>()
        };
        if bytes_from(0) <= 4.0 * limit {
            return;
        }
        let outer = (0..shape.len().saturating_sub(1)).take_while(|&dim| bytes_from(dim) > limit);
        let size = |dim: usize| {
            let most = (limit / bytes_from(dim + 1)).max(1.0) as i64;
            (dim, exact_size(shape[dim], most).unwrap_or(most))
        };
        let tiling =
            Tiling { sizes: outer.map(size).collect(), loops: if threads > 1 { Loops::Forall } else { Loops::For } };
        cut(ir, *pad, &tiling, &|_, _| false);
    }
}

/// Whether `value` is a pad just for `user`.
fn is_own_pad(ir: &Ir, value: Value, user: Op) -> bool {
    value.defined_by::<PadOp>(ir).is_some_and(|pad| pad.parent_block(ir) == user.parent_block(ir))
        && value.single_use(ir).is_some()
}

/// Tiles `op`, unless it cannot be.
fn cut(ir: &mut Ir, op: Op, tiling: &Tiling, fuse: &dyn Fn(&Ir, Op) -> bool) -> Vec<(Op, Op)> {
    let op = op.cast::<TileableOp>(ir).filter(|&op| tiling.obstacle(ir, op).is_none());
    op.map_or(Vec::new(), |op| tile_and_fuse(ir, op, tiling, fuse))
}

fn div_ceil(total: i64, size: i64) -> i64 {
    (total + size - 1) / size
}

/// A size a little below `most`, or that itself, which divides `total`.
fn exact_size(total: i64, most: i64) -> Option<i64> {
    (most / 2 + 1..=most).rev().take(64).find(|size| total % size == 0)
}

/// The size of a kernel's blocks along each loop of its root.
struct Blocks<'a> {
    nest: &'a Nest,
    extents: Vec<i64>,
    sizes: Vec<i64>,
    /// What each size is a multiple of, unless it is the whole loop.
    units: Vec<i64>,
    /// About how many cycles an iteration of the root takes, and how many more each element of the result.
    cycles: (f64, f64),
}

impl<'a> Blocks<'a> {
    fn whole(ir: &Ir, kernel: &'a Kernel, tile: Option<&RegisterTile>) -> Self {
        let (nest, lanes) = (&kernel.root, tile.map_or(1, |tile| tile.width) as f64);
        let (extents, memory) = (nest.extents(UNKNOWN), |op: LinalgOp| 1.5 * op.operands(ir).len() as f64);
        let units = tile.map_or(vec![1; extents.len()], |tile| tile.sizes.clone());
        // An input that nothing reuses comes from memory.
        let loads = if nest.stage.read_inputs(ir).any(|(input, _)| nest.reuse(input) < 2.0) { 1.0 } else { 0.0 };
        let each = (nest.stage.weight(ir) as f64 / 2.0).max(loads);
        let once = kernel.epilogue.as_ref().map_or(0, |stage| stage.weight(ir)) as f64 / 2.0 + memory(kernel.last().op);
        Self { nest, sizes: extents.clone(), extents, units, cycles: (each / lanes, once / lanes) }
    }

    /// Shrinks the blocks until that of `right`, whose size `bytes` tells, is at most `limit`.
    fn fit(&mut self, ir: &Ir, right: &Access, limit: f64, depth: i64, bytes: impl Fn(&[i64]) -> f64) {
        let (nest, mut panel) = (self.nest, self.sizes.clone());
        nest.parallel.iter().for_each(|&dim| panel[dim] = self.units[dim].min(self.extents[dim]));
        // The left input passes once for each block, so if it comes from memory, a block has to hold several panels.
        let left = nest.stage.read_inputs(ir).filter(|(_, input)| *input != right);
        let is_far = left.map(|(_, input)| input.bytes(ir, &self.sizes)).sum::<f64>() > 8.0 * limit;
        if bytes(&panel) > limit * if is_far { 0.4 } else { 0.625 } {
            // Cutting from the outside in keeps the order of the terms.
            let mut room = depth;
            for &dim in nest.reductions.iter().rev() {
                let (units, most) = (div_ceil(self.extents[dim], self.units[dim]), (room / self.units[dim]).max(1));
                let even = if nest.bounds[dim].is_some() { div_ceil(units, div_ceil(units, most)) } else { most };
                self.set_units(dim, exact_size(units, even).filter(|_| nest.bounds[dim].is_some()).unwrap_or(even));
                room = if self.sizes[dim] < self.extents[dim] { 1 } else { room / self.sizes[dim] };
            }
        }
        for &dim in nest.parallel.iter().filter(|&&dim| right.uses(dim)) {
            self.shrink(dim, |blocks| bytes(&blocks.sizes) <= limit);
        }
    }

    /// Makes the size along `dim` the largest one, not above the present, that is `small` enough, or else one unit.
    fn shrink(&mut self, dim: usize, small: impl Fn(&Self) -> bool) {
        let (mut low, mut high) = (1, div_ceil(self.sizes[dim], self.units[dim]));
        while low < high {
            let middle = div_ceil(low + high, 2);
            self.set_units(dim, middle);
            (low, high) = if small(self) { (middle, high) } else { (low, middle - 1) };
        }
        self.set_units(dim, low);
    }

    fn set_units(&mut self, dim: usize, count: i64) {
        self.sizes[dim] = (count * self.units[dim]).min(self.extents[dim]);
    }

    /// About how many cycles a block takes.
    fn work(&self) -> f64 {
        /// What a reduction of unknown length counts as.
        const USUAL: i64 = 256;
        let terms =
            self.nest.reductions.iter().map(|&dim| self.nest.bounds[dim].unwrap_or(USUAL) as f64).product::<f64>();
        self.nest.parallel.iter().map(|&dim| self.sizes[dim] as f64).product::<f64>()
            * (terms * self.cycles.0 + self.cycles.1)
    }

    /// The time that `threads` take for the blocks along the loops of known length, as a share of the time that one
    /// takes.
    fn span(&self, threads: i64) -> f64 {
        let (mut count, mut share) = (1.0, 1.0);
        for &dim in self.nest.parallel.iter().filter(|&&dim| self.nest.bounds[dim].is_some()) {
            count *= div_ceil(self.extents[dim], self.sizes[dim]) as f64;
            // A smaller last block makes the sizes of all dynamic.
            let penalty = if self.extents[dim] % self.sizes[dim] == 0 { 1.0 } else { 1.03 };
            share *= penalty * self.sizes[dim] as f64 / self.extents[dim] as f64;
        }
        (count / threads as f64).ceil() * share
    }

    /// Cuts further until the threads have equal shares of at least `grain` cycles. Gives how many get work.
    fn share(&mut self, ir: &Ir, threads: i64, grain: f64) -> i64 {
        let nest = self.nest;
        let work = Self { sizes: self.extents.clone(), extents: Vec::new(), units: Vec::new(), ..*self }.work();
        let threads = if work < 2.0 * grain { 1 } else { threads };
        let right = nest.right_input(ir).map(|right| &nest.stage.operands[right]);
        for &dim in nest.parallel.iter().filter(|&&dim| threads > 1 && nest.bounds[dim].is_none()) {
            let repacks = right.is_some_and(|it| !it.uses(dim) && it.is_plain(ir));
            let fewest = if repacks { MIN_DYNAMIC_ROWS } else { 0 };
            self.shrink(dim, |blocks| blocks.work() <= 2.0 * grain || blocks.sizes[dim] <= fewest);
        }
        // Cutting along a loop makes each thread read all of an input that lacks it, so that had better be small.
        let repeated = |dim: usize| {
            let lacking = nest.stage.read_inputs(ir).filter(|(_, input)| right.is_some() && !input.uses(dim));
            lacking.map(|(_, input)| input.bytes(ir, &nest.extents(64))).sum::<f64>()
        };
        let mut dims: Vec<usize> = nest.parallel.iter().copied().filter(|&dim| nest.bounds[dim].is_some()).collect();
        dims.sort_by(|&a, &b| repeated(a).total_cmp(&repeated(b)));
        for dim in dims {
            if self.sizes[dim] < self.extents[dim] || self.span(threads) * threads as f64 > 1.15 {
                self.balance(dim, threads, grain);
            }
        }
        threads
    }

    /// Tries a few more blocks along `dim` than there are, and keeps the number with which the threads end soonest.
    fn balance(&mut self, dim: usize, threads: i64, grain: f64) {
        let (units, fewest) =
            (div_ceil(self.extents[dim], self.units[dim]), div_ceil(self.extents[dim], self.sizes[dim]));
        let mut best = (f64::INFINITY, self.sizes[dim]);
        for count in fewest..=units.min(fewest + fewest.min(64) + 2 * (threads - 1)) {
            self.set_units(dim, div_ceil(units, count));
            let time = self.span(threads) * (1.0 + 0.02 * count as f64 / fewest as f64);
            if time < best.0 && (count == 1 || fewest > 1 || self.work() >= grain) {
                best = (time, self.sizes[dim]);
            }
        }
        self.sizes[dim] = best.1;
    }
}
