//! `gpu-check-loop-limit`.
//!
//! A driver with a budget of iterations ends every loop after one turn once a thread has spent it. So a last loop, of two
//! turns, tells whether any before it was cut short, whatever their form.

use terrace_arith::{self as arith, IntPredicate};
use terrace_cf as cf;
use terrace_gpu::{self as gpu, Dimension, GridDimOp, LaunchOp};
use terrace_ir::prelude::*;
use terrace_linalg::LinalgOp;
use terrace_memref as memref;
use terrace_scf as scf;

/// Has each kernel that may loop for longer than the driver allows assert, at its end, that the driver has let it.
///
/// So does the body of each structured op of the host that holds a loop or a call.
#[derive(Pass, Debug)]
#[pass(name = "gpu-check-loop-limit", on = "builtin.module")]
#[non_exhaustive]
pub struct CheckLoopLimit {
    /// After so many iterations of one thread, in all its loops, the driver ends them.
    #[pass(default = 65535)]
    pub iterations: u32,
}

impl Run for CheckLoopLimit {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let is_kernel =
            |op: &Op| op.is::<LaunchOp>(ir) || op.cast::<gpu::FuncOp>(ir).is_some_and(|it| it.is_kernel(ir));
        // Half, to leave room for the loops of later passes.
        let is_short = |body| most_iterations(ir, body).is_some_and(|count| count < u64::from(self.iterations / 2));
        let kernels = module.walk(ir).filter(is_kernel).filter(|op| !is_short(op.region_at(ir, 0)));
        let message = format!(
            "error: the driver has cut a kernel's loops short, since one thread ran {} iterations in all",
            self.iterations
        );
        // The body of a structured op is yet to become part of a kernel, where one thread may run it many times.
        let may_loop = |op: &Op| op.is::<LinalgOp>(ir) && most_iterations(ir, op.region_at(ir, 0)) != Some(0);
        let is_on_host = |op: &Op| !op.ancestors(ir).any(|it| it.is::<LaunchOp>(ir) || it.is::<gpu::ModuleOp>(ir));
        let bodies = module.walk(ir).filter(may_loop).filter(is_on_host);
        for kernel in kernels.chain(bodies).collect::<Vec<_>>() {
            let ends = kernel.region_at(ir, 0).blocks(ir).filter_map(|block| block.last_op(ir));
            for end in ends.filter(|op| op.successors(ir).is_empty()).collect::<Vec<_>>() {
                probe(&mut Builder::new(ir, Point::Before(end), kernel.loc(ir)), &message);
            }
        }
        Ok(())
    }
}

/// A bound on the tests of loops that one run of `region` makes, if there is an evident one.
fn most_iterations(ir: &Ir, region: Region) -> Option<u64> {
    let of_op = |op: Op| {
        if !op.successors(ir).is_empty() || op.is::<CallOp>(ir) || op.is::<LinalgOp>(ir) || op.is::<memref::CopyOp>(ir)
        {
            return None;
        }
        let once = op.regions(ir).iter().try_fold(0, |sum, &it| most_iterations(ir, it)?.checked_add(sum))?;
        let Some(bounds) = op.cast::<LoopLikeOp>(ir).map(|it| it.loop_bounds(ir)) else { return Some(once) };
        let around = |inner: u64, it: &LoopBounds| {
            let distance = u64::try_from(it.upper.constant(ir)?.checked_sub(it.lower.constant(ir)?)?).ok()?;
            let step = u64::try_from(it.step.constant(ir)?).ok().filter(|&step| step > 0)?;
            distance.div_ceil(step).checked_mul(inner.checked_add(1)?)?.checked_add(1)
        };
        if bounds.is_empty() { None } else { bounds.iter().rev().try_fold(once, around) }
    };
    region.ops(ir).try_fold(0, |sum, op| of_op(op)?.checked_add(sum))
}

fn probe(b: &mut Builder, message: &str) {
    // No compiler can tell that this is 2, and so unroll the loop.
    let workgroups = GridDimOp::build(b, Dimension::Z).result(b);
    let zero = arith::shrui(b, workgroups, 30);
    let (turns, start) = (arith::addi(b, zero, 2), arith::const_index(b, 0));
    let counting = scf::for_(b, 0, turns, 1, &[start], |b, turn, _| [arith::addi(b, turn, 1)]);
    let counted = counting.result_at(b, 0);
    let (is_whole, message) = (arith::cmpi(b, IntPredicate::Eq, counted, turns), Name::new(b, message));
    cf::assert(b, is_whole, message);
}
