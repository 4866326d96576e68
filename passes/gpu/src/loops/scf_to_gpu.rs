//! `convert-scf-to-gpu`.

use terrace_gpu::AddressSpace;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, LinalgOp};
use terrace_memref as memref;
use terrace_scf::{ForallOp, ParallelOp};

use super::iterations::Iterations;
use super::mapping::MAPPING;
use super::workgroup;
use crate::grid::Grid;
use crate::host::outermost_host_ops;

/// Turns each outermost `scf.parallel` and `scf.forall` whose body a device can run into a launch within its limits.
///
/// One with reductions becomes a `linalg.generic`, for `convert-linalg-to-gpu`.
#[derive(Pass, Debug)]
#[pass(name = "convert-scf-to-gpu")]
#[non_exhaustive]
pub struct ScfToGpu {
    /// The most threads of a workgroup.
    #[pass(default = 128)]
    pub max_threads: u32,
    /// The most workgroups of a launch in each of three dimensions; 65535 by default.
    pub max_workgroups: Vec<u32>,
}

impl Run for ScfToGpu {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let grid = Grid::new(ir, root, self.max_threads, &self.max_workgroups)?;
        let is_chosen = |op: Op| op.is::<LinalgOp>(ir) || can_launch(ir, op);
        for op in
            outermost_host_ops(ir, root, is_chosen).into_iter().filter(|op| !op.is::<LinalgOp>(ir)).collect::<Vec<_>>()
        {
            let b = &mut Builder::before(ir, op);
            let iterations = Iterations::of(b, op);
            if let Some(reduction) = op.cast::<ParallelOp>(b).filter(|it| !it.results(b).is_empty()) {
                reduce(b, reduction, &iterations);
                continue;
            }
            let count = iterations.count(b);
            match workgroup::threads_for(b, op, grid.threads) {
                Some(threads) => grid.launch(b, count, threads, |b, place| {
                    iterations.run(b, place.workgroup);
                    let body = b.block();
                    workgroup::share(b, body, place.thread, threads);
                }),
                None => grid.for_each(b, count, |b, number| iterations.run(b, number)),
            }
            b.erase_op(op);
        }
        Ok(())
    }
}

fn can_launch(ir: &Ir, op: Op) -> bool {
    if !(op.is::<ParallelOp>(ir) || op.is::<ForallOp>(ir)) {
        return false;
    }
    let is_workgroup = workgroup::threads_for(ir, op, 1).is_some();
    // Without a mapping, structured ops are better off as kernels of their own.
    let is_mapped = op.attr(ir, MAPPING).is_some() && op.results(ir).is_empty();
    let can_run = |inner: Op| match inner.name(ir).split_once('.').unwrap_or_default() {
        ("memref", "alloc" | "alloca") => {
            let space = AddressSpace::of(ir, inner.result_at(ir, 0).ty(ir));
            inner.operands(ir).is_empty() && (is_workgroup || space != Some(AddressSpace::Workgroup))
        }
        ("memref", "dealloc") => inner.operand(ir, 0).is_defined_inside(ir, op),
        ("memref", "copy") | ("linalg", _) => is_mapped,
        ("memref", name) => {
            ["load", "store", "dim", "atomic_rmw", "get_global", "subview", "expand_shape", "collapse_shape"]
                .contains(&name)
        }
        ("vector", name) => name != "print",
        (dialect, name) => {
            ["affine", "arith", "index", "math", "scf", "ub"].contains(&dialect) || (dialect, name) == ("cf", "assert")
        }
    };
    op.result_types(ir).all(|ty| ty.is_int_or_index(ir) || ty.is_float(ir))
        && op.walk(ir).all(|inner| can_run(inner) && !inner.operand_types(ir).any(|ty| ty.is_tensor(ir)))
}

fn reduce(b: &mut Builder, op: ParallelOp, iterations: &Iterations) {
    let (rank, combiners) = (iterations.sizes.len(), op.reduce_op(b).regions(b).to_vec());
    // Nothing reads this buffer, which only gives the loops their sizes, so it is never allocated in the end.
    let shape = memref::alloc_sized(b, &iterations.sizes, Type::I1);
    let inits = op.inits(b).to_vec();
    let initialized = |init: Value| {
        let total = memref::alloc_sized(b, &[], init.ty(b));
        memref::store(b, init, total, &[]);
        total
    };
    let totals: Values = inits.into_iter().map(initialized).collect();
    let mut maps = vec![AffineMap::new(b, rank, 0, &[]); 1 + totals.len()];
    maps[0] = AffineMap::identity(b, rank);
    linalg::generic(b, &[shape], &totals, &maps, &vec![IteratorType::Reduction; rank], |b, elements| {
        let steps: Vec<IndexValue> = (0..rank as i64).map(|dim| linalg::index(b, dim).into()).collect();
        let terms = iterations.run_at(b, &steps);
        (0..terms.len()).map(|at| b.copy_body(combiners[at].block(b), &[elements[1 + at], terms[at]])[0]).collect()
    });
    let results: Values = totals.iter().map(|&total| memref::load(b, total, &[])).collect();
    totals.into_iter().chain([shape]).for_each(|buffer| _ = memref::dealloc(b, buffer));
    b.replace_op(*op, &results);
}
