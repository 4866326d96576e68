//! Passes on `scf.forall` and `scf.parallel`, the loops over grids.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_scf::{self as scf, ForallOp, ParallelOp};

/// Turns each `scf.forall` into a nest of `scf.for`, which carries the shared tensors.
#[derive(Pass, Debug)]
#[pass(name = "scf-forall-to-for")]
#[non_exhaustive]
pub struct ForallToFor;

impl Run for ForallToFor {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.find_all::<ForallOp>(ir) {
            forall_to_for(&mut Builder::before(ir, *op), op);
        }
        Ok(())
    }
}

/// Turns each `scf.parallel` into a nest of `scf.for`, which carries the reductions.
#[derive(Pass, Debug)]
#[pass(name = "scf-parallel-for-to-nested-fors")]
#[non_exhaustive]
pub struct ParallelToFor;

impl Run for ParallelToFor {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.find_all::<ParallelOp>(ir) {
            parallel_to_for(&mut Builder::before(ir, *op), op);
        }
        Ok(())
    }
}

/// Replaces `op`, which the cursor stands before, and gives the new loops from the inside out.
pub(crate) fn parallel_to_for(b: &mut Builder, op: ParallelOp) -> Vec<Op> {
    let (bounds, inits) = (op.loop_bounds(b), Values::from(op.inits(b)));
    sequentialize(b, *op, &bounds, &inits, |b, point, partial| op.inline_iteration(b, point, partial))
}

/// Replaces `op`, which the cursor stands before, and gives the new loops from the inside out.
pub(crate) fn forall_to_for(b: &mut Builder, op: ForallOp) -> Vec<Op> {
    let (bounds, outputs, last) = (op.loop_bounds(b), Values::from(op.outputs(b)), op.in_parallel_op(b));
    let (body, updates) = (op.body(b).block(b), last.body(b).ops(b).collect::<Vec<_>>());
    sequentialize(b, *op, &bounds, &outputs, |b, point, shared| {
        let (own, cursor) = (&body.args(b)[point.len()..], b.point());
        let target =
            |update: ParallelCombiningOp| Some((update, own.iter().position(|&it| it == update.destination(b))?));
        let updates: Vec<_> = updates.iter().filter_map(|update| target(update.cast(b)?)).collect();
        b.inline_block(body, cursor, &[point, shared].concat());
        let mut next = Values::from(shared);
        for (update, position) in updates {
            next[position] = update.build_sequential(b, next[position]);
        }
        b.erase_op(*last);
        next
    })
}

/// Replaces a loop over a grid with a nest of `scf.for`, whose innermost body `iteration` builds.
fn sequentialize(
    b: &mut Builder,
    op: Op,
    bounds: &[LoopBounds],
    inits: &[Value],
    iteration: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Values,
) -> Vec<Op> {
    let mut loops = Vec::new();
    let results = scf::for_nest(b, bounds, inits, |b, point, partial| {
        loops.extend(point.iter().rev().filter_map(|induction_var| induction_var.parent_block(b)?.parent(b)));
        iteration(b, point, partial)
    });
    b.replace_op(op, &results);
    loops
}

/// Turns each `scf.forall` into an `scf.parallel`. It must have no shared tensors.
#[derive(Pass, Debug)]
#[pass(name = "scf-forall-to-parallel")]
#[non_exhaustive]
pub struct ForallToParallel;

impl Run for ForallToParallel {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.find_all::<ForallOp>(ir) {
            check_is_bufferized(ir, op)?;
            let (bounds, body, mapping) = (op.loop_bounds(ir), op.body(ir), op.attr(ir, "mapping"));
            let b = &mut Builder::before(ir, *op);
            if bounds.is_empty() {
                forall_to_for(b, op);
                continue;
            }
            let parallel = scf::parallel(b, &bounds, |b, point| _ = scf::inline_region(b, body, point));
            b.set_attr(*parallel, "mapping", mapping);
            b.erase_op(*op);
        }
        Ok(())
    }
}

pub(crate) fn check_is_bufferized(ir: &Ir, op: ForallOp) -> Result<()> {
    ensure!(ir, op, op.outputs(ir).is_empty(), "cannot be lowered while it has shared tensors; bufferize it first");
    Ok(())
}

/// Splits each innermost `scf.parallel` without reductions into a loop over tiles and one within a tile.
#[derive(Pass, Debug)]
#[pass(name = "scf-parallel-loop-tiling")]
#[non_exhaustive]
pub struct ParallelLoopTiling {
    /// The iterations in a tile, for each dimension. Further dimensions get 1.
    pub parallel_loop_tile_sizes: Vec<i64>,
    /// Gives the inner loop fixed bounds, and a test for the iterations beyond the end.
    #[pass(default = false)]
    pub no_min_max_bounds: bool,
}

impl Run for ParallelLoopTiling {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let are_positive = self.parallel_loop_tile_sizes.iter().all(|&size| size > 0);
        ensure!(ir, root, are_positive, "cannot be tiled by a size that is not positive");
        let is_innermost = |op: &ParallelOp| !op.body(ir).walk(ir).any(|inner| inner.is::<ParallelOp>(ir));
        let mut loops = root.find_all::<ParallelOp>(ir);
        loops.retain(|op| op.inits(ir).is_empty() && is_innermost(op));
        for op in loops {
            self.tile(&mut Builder::before(ir, *op), op);
        }
        Ok(())
    }
}

impl ParallelLoopTiling {
    fn tile(&self, b: &mut Builder, op: ParallelOp) {
        let (bounds, body) = (op.loop_bounds(b), op.body(b));
        let sizes = self.parallel_loop_tile_sizes.iter().copied().chain(std::iter::repeat(1));
        let widen = |(it, size): (&LoopBounds, i64)| LoopBounds { step: affine::mul(b, it.step, size), ..*it };
        let tiles: Vec<LoopBounds> = bounds.iter().zip(sizes).map(widen).collect();
        scf::parallel(b, &tiles, |b, corner| {
            let (mut inner, mut tested) = (Vec::new(), Vec::new());
            for (at, tile) in tiles.iter().enumerate() {
                let mut upper = tile.step;
                if self.no_min_max_bounds {
                    tested.extend((!divides(b, tile)).then_some(at));
                } else if !divides(b, tile) {
                    let rest = affine::sub(b, tile.upper, corner[at]);
                    upper = affine::minimum(b, tile.step, rest);
                }
                inner.push(LoopBounds { lower: 0.into(), upper, step: bounds[at].step });
            }
            scf::parallel(b, &inner, |b, offsets| {
                let point: Values = offsets.iter().zip(corner).map(|(&it, &start)| arith::addi(b, it, start)).collect();
                let is_inside = |at: usize| arith::cmpi(b, arith::IntPredicate::Slt, point[at], tiles[at].upper);
                let tests: Values = tested.into_iter().map(is_inside).collect();
                let iteration = |b: &mut Builder| _ = scf::inline_region(b, body, &point);
                match tests.into_iter().reduce(|all, test| arith::andi(b, all, test)) {
                    Some(condition) => _ = scf::if_then(b, condition, iteration),
                    None => iteration(b),
                }
            });
        });
        b.erase_op(*op);
    }
}

/// Whether the last step is known to end at the upper bound.
fn divides(ir: &Ir, bounds: &LoopBounds) -> bool {
    let remainder =
        || bounds.upper.constant(ir)?.checked_sub(bounds.lower.constant(ir)?)?.checked_rem(bounds.step.constant(ir)?);
    bounds.step.constant(ir) == Some(1) || remainder() == Some(0)
}
