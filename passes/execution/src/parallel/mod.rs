//! Turns parallel loops into functions that run a range of their iterations.
//!
//! The result is a sequential program that computes the same. `dispatch-parallel-calls` later hands the ranges to
//! threads. Since a buffer that lives for one iteration is hoisted to the function's start, each thread has its own.

mod cost;
mod grid;
mod outline;
mod reduction;

use terrace_ir::prelude::*;
use terrace_scf as scf;

use self::grid::Grid;
use crate::calls::{Reaching, definitions};

/// Moves each outermost `scf.forall` and `scf.parallel` that is worth threads into a function over a range of iterations.
#[derive(Pass, Debug)]
#[pass(name = "outline-parallel-loops", on = "builtin.module")]
#[non_exhaustive]
pub struct OutlineParallelLoops {
    /// The least work that is worth a thread, in instructions.
    #[pass(default = 8192)]
    pub min_work: u64,
    /// Leave loops that reduce floats in their order.
    pub strict_fp: bool,
    /// Leave loops without reductions. Those with reductions still round as they do on several threads.
    pub only_reductions: bool,
}

impl Run for OutlineParallelLoops {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        if !module.walk(ir).any(|op| is_parallel_loop(ir, op)) {
            return Ok(());
        }
        let ordered = Reaching::new(ir, module, needs_order);
        for function in definitions(ir, module) {
            let (mut walk, mut chosen) = (function.body(ir).walk(ir), Vec::new());
            while let Some(op) = walk.next() {
                let grid = self.plan(ir, op).filter(|_| !ordered.is_inside(ir, op));
                if grid.is_some() || op.has(ir, Trait::IsolatedFromAbove) {
                    walk.skip_nested();
                }
                chosen.extend(grid.filter(|_| !self.only_reductions || !op.results(ir).is_empty()));
            }
            for grid in chosen {
                let b = &mut Builder::before(ir, grid.op);
                let (flat, grain) = match grid.op.cast::<scf::ParallelOp>(b).filter(|op| !op.results(b).is_empty()) {
                    Some(op) => (reduction::split(b, op, &grid), 1),
                    None => (grid.flatten(b), grid.grain),
                };
                outline::outline(ir, function, flat, grain);
            }
        }
        Ok(())
    }
}

/// Stands in for upstream's pass: terrace has no `omp` dialect, so this is `outline-parallel-loops`, for its own threads.
#[derive(Pass, Debug)]
#[pass(name = "convert-scf-to-openmp", on = "builtin.module")]
#[non_exhaustive]
pub struct ConvertScfToOpenMp {
    /// With 1, loops stay where they are. Otherwise `terrace run --threads` decides.
    pub num_threads: u32,
}

impl Run for ConvertScfToOpenMp {
    fn run(&self, ir: &mut Ir, module: Op, cx: &mut PassContext) -> Result<()> {
        OutlineParallelLoops { only_reductions: self.num_threads == 1, ..Default::default() }.run(ir, module, cx)
    }
}

impl OutlineParallelLoops {
    fn plan(&self, ir: &Ir, op: Op) -> Option<Grid> {
        let can_split = |ty: Type| ty.is_vector(ir) || ty.is_float(ir) || ty.is_int_or_index(ir);
        let keeps_result = |ty: Type| !self.strict_fp || !ty.element(ir).is_float(ir);
        let is_fit = is_parallel_loop(ir, op) && op.result_types(ir).all(|ty| can_split(ty) && keeps_result(ty));
        let has_tensors = || op.walk(ir).any(|inner| inner.operand_types(ir).any(|ty| ty.is_tensor(ir)));
        (is_fit && !has_tensors()).then(|| Grid::plan(ir, op, self.min_work)).flatten()
    }
}

pub(crate) fn is_parallel_loop(ir: &Ir, op: Op) -> bool {
    op.is::<scf::ForallOp>(ir) || op.is::<scf::ParallelOp>(ir)
}

/// Whether the world can tell when `op` runs: it prints, calls what the module does not define, or may do anything.
fn needs_order(ir: &Ir, op: Op) -> bool {
    let mut effects = Vec::new();
    let is_known = op.own_effects(ir, &mut effects);
    let is_harmless = op.has(ir, Trait::Terminator) && !op.is::<CallOp>(ir) || op.is::<terrace_cf::AssertOp>(ir);
    !is_harmless && (!is_known || effects.iter().any(|effect| effect.on.is_none() && effect.kind != EffectKind::Read))
}
