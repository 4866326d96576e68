//! The pass that bufferizes a whole module.

use terrace_func as func;
use terrace_ir::prelude::*;
use terrace_ir::rewrite::erase_unreachable_blocks;

use crate::analysis::{Plan, analyze};
use crate::functions::Boundaries;
use crate::rewrite::Rewriter;
use crate::role::Role;
use crate::{Allocator, BoundaryLayout};

/// Replaces tensors by buffers, which ops update in place wherever no one can tell.
#[derive(Pass, Debug)]
#[pass(name = "one-shot-bufferize", on = "builtin.module")]
#[non_exhaustive]
pub struct OneShotBufferize {
    /// Make functions take and return buffers.
    pub bufferize_function_boundaries: bool,
    /// The layout of those buffers.
    pub function_boundary_type_conversion: BoundaryLayout,
    /// A function that is called from outside, even if it is private.
    pub entry: String,
    /// Leave ops that cannot be bufferized on tensors, rather than fail.
    pub allow_unknown_ops: bool,
    /// Accepted for mlir-opt's sake: a loop may always yield a new buffer.
    pub allow_return_allocs_from_loops: bool,
    /// Accepted for mlir-opt's sake: the buffer of a tensor that comes from an op left on tensors may have any strides.
    pub unknown_type_conversion: BoundaryLayout,
    /// Accepted for mlir-opt's sake: there is one analysis, which goes forward.
    pub analysis_heuristic: String,
    /// Accepted for mlir-opt's sake, and always in effect.
    #[pass(default = true)]
    pub check_parallel_regions: bool,
    /// Give every write a buffer of its own.
    pub copy_before_write: bool,
    /// The alignment of new buffers in bytes; 0 for none.
    #[pass(default = 64)]
    pub buffer_alignment: i64,
    /// Spell out ops such as `tensor.generate` and `tensor.gather` with `scf.parallel`, in place of `scf.for`.
    pub parallel_loops: bool,
}

impl Run for OneShotBufferize {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let alignment = Some(self.buffer_alignment).filter(|&bytes| bytes != 0);
        if alignment.is_some_and(|bytes| bytes < 0 || bytes.count_ones() != 1) {
            return Err(Diagnostic::error(module.loc(ir), "`buffer-alignment` must be 0 or a power of two"));
        }
        let layout = self.bufferize_function_boundaries.then_some(self.function_boundary_type_conversion);
        let ((mut boundaries, functions), mut allocator) =
            (Boundaries::new(ir, module, layout, &self.entry), Allocator::new(alignment));
        allocator.fills_in_parallel = self.parallel_loops;
        for function in functions {
            let mut plan = None;
            if function.definition(ir).is_some() && has_tensors(ir, *function) {
                prepare(ir, *function)?;
                let decided = plan.insert(analyze(ir, function, &boundaries, self.copy_before_write));
                self.refuse_foreign_ops(ir, function, decided)?;
                boundaries.summarize(function, std::mem::take(&mut decided.parameters));
            }
            if let Some(function) = function.cast::<func::FuncOp>(ir).filter(|_| layout.is_some()) {
                boundaries.rewrite_signature(ir, function);
            }
            if let Some(plan) = &plan {
                let rewriter =
                    Rewriter { plan, boundaries: &boundaries, allocator: &mut allocator, bridges: Vec::new() };
                rewriter.function(ir, function)?;
            }
        }
        Ok(())
    }
}

impl OneShotBufferize {
    fn refuse_foreign_ops(&self, ir: &Ir, function: FunctionLikeOp, plan: &Plan) -> Result<()> {
        let is_boundary = |op: Op| op.is::<func::CallOp>(ir) || op.is::<func::ReturnOp>(ir);
        let is_refused = |op: &Op| {
            let is_foreign = plan.steps.get(op).is_some_and(|step| matches!(step.role, Role::Foreign));
            is_foreign && !is_boundary(*op) && !self.allow_unknown_ops
        };
        let has_tensor_type = |op: &Op| {
            let signature = op.cast::<func::ConstantOp>(ir).and_then(|it| it.result(ir).ty(ir).as_function(ir));
            let has_tensors = signature.is_some_and(|(ins, outs)| ins.iter().chain(outs).any(|ty| ty.is_tensor(ir)));
            has_tensors && self.bufferize_function_boundaries
        };
        match function.walk(ir).find(|op| is_refused(op) || has_tensor_type(op)) {
            Some(op) => Err(op.error(ir, "cannot be bufferized")),
            None => Ok(()),
        }
    }
}

fn has_tensors(ir: &Ir, function: Op) -> bool {
    function.walk(ir).any(|op| {
        let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
        let mut types = op.result_types(ir).chain(blocks.flat_map(|block| block.arg_types(ir)));
        types.any(|ty| ty.is_tensor(ir)) || op.is::<func::ConstantOp>(ir)
    })
}

/// Makes sure that each value is defined before its uses, in some order of the blocks.
fn prepare(ir: &mut Ir, function: Op) -> Result<()> {
    for op in function.post_order(ir) {
        let is_open = op == function || !op.has(ir, Trait::IsolatedFromAbove);
        for region in op.regions(ir).to_vec().into_iter().filter(|_| is_open) {
            erase_unreachable_blocks(ir, region);
            let is_early = |user: Op, value: Value| {
                let definer = value.defining_op(ir).filter(|it| it.parent_region(ir) == Some(region));
                let user = definer.and_then(|definer| definer.parent_block(ir)?.ancestor_of(ir, user));
                value.ty(ir).is_tensor(ir)
                    && definer.zip(user).is_some_and(|(definer, user)| !definer.is_before(ir, user))
            };
            let has_early_use = |user: &Op| user.operands(ir).iter().any(|&value| is_early(*user, value));
            if let Some(user) = region.is_graph(ir).then(|| region.walk(ir).find(has_early_use)).flatten() {
                return Err(user.error(ir, "cannot be bufferized, since it uses a tensor that is defined after it"));
            }
        }
    }
    Ok(())
}
