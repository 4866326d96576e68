//! The few ways in which an op can take part in bufferization. Those of control flow follow from core interfaces.

use terrace_func as func;
use terrace_ir::prelude::*;
use terrace_scf as scf;
use terrace_vector as vector;

use crate::{BufferizableOp, Sequential, SequentialOp};

#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// It speaks for itself.
    Own(BufferizableOp),
    /// It computes each element of its results from the same element of its operands.
    Elementwise,
    /// A call across a boundary that is bufferized.
    Call(func::CallOp),
    /// A return across such a boundary.
    Return,
    /// It runs at most one of its regions, once, and gives what that yields.
    Choice,
    /// A loop with an init, an argument and a result for each value that it carries.
    Carrying(LoopLikeOp),
    /// Any other op that passes values on to regions or blocks. Each receiver gets a buffer that is its alone.
    Passing,
    /// The terminator that leaves a region of its parent, which is a `Choice`, `Carrying` or `Passing`.
    Exit,
    /// It keeps working on tensors.
    Foreign,
}

impl Role {
    /// The role of `op`. `boundaries` says whether functions are to take and return buffers.
    pub(crate) fn of(ir: &Ir, op: Op, boundaries: bool) -> Self {
        if let Some(op) = op.cast(ir) {
            Self::Own(op)
        } else if let Some(call) = op.cast(ir).filter(|_| boundaries) {
            Self::Call(call)
        } else if op.is::<func::ReturnOp>(ir) && boundaries {
            Self::Return
        } else if op.has(ir, Trait::Terminator) {
            let follows_parent = || op.parent(ir).is_some_and(|parent| control_role(ir, parent).is_some());
            match op.is::<BranchOp>(ir) {
                true => Self::Passing,
                false if op.returned_range(ir).is_some() && follows_parent() => Self::Exit,
                false => Self::Foreign,
            }
        } else if op.has(ir, Trait::Elementwise) && op.regions(ir).is_empty() {
            Self::Elementwise
        } else {
            control_role(ir, op).unwrap_or(Self::Foreign)
        }
    }
}

/// The role of an op with regions between which values are known to flow.
pub(crate) fn control_role(ir: &Ir, op: Op) -> Option<Role> {
    if op.is::<vector::MaskOp>(ir) {
        return Some(Role::Choice);
    }
    let branch = op.cast::<RegionBranchOp>(ir)?;
    let is_last = |region: &Region| {
        region.args(ir).is_empty() && branch.next_places(ir, Place::Region(*region), &[])[..] == [Place::Parent]
    };
    let end = op.regions(ir).first().and_then(|body| body.single_block(ir)?.last_op(ir));
    match op.cast::<LoopLikeOp>(ir) {
        Some(carrier) if op.is::<scf::ForallOp>(ir) => Some(Role::Carrying(carrier)),
        Some(carrier) if op.regions(ir).len() == 1 => {
            let counts = [carrier.init_operands(ir).len(), carrier.iter_args(ir).len(), end?.returned_range(ir)?.len()];
            (counts == [op.results(ir).len(); 3]).then_some(Role::Carrying(carrier))
        }
        None if op.regions(ir).iter().all(is_last) => Some(Role::Choice),
        _ => Some(Role::Passing),
    }
}

/// Whether the regions of `op` may run more than once each time that it runs.
pub(crate) fn repeats(ir: &Ir, op: Op) -> bool {
    !matches!(control_role(ir, op), Some(Role::Choice)) && !op.is::<scf::InParallelOp>(ir)
}

/// Whether the regions of `op` may run several times at once.
pub(crate) fn is_parallel(ir: &Ir, op: Op) -> bool {
    repeats(ir, op) && !op.is::<SequentialOp>(ir)
}

impl Sequential for scf::ForOp {}
impl Sequential for scf::WhileOp {}
impl Sequential for terrace_affine::ForOp {}
attach!(scf::ForOp: Sequential, scf::WhileOp: Sequential, terrace_affine::ForOp: Sequential);

/// The positions of the operands of `op` that are tensors, with their values.
pub(crate) fn tensor_operands(ir: &Ir, op: Op) -> impl Iterator<Item = (usize, Value)> {
    op.operands(ir).iter().copied().enumerate().filter(|(_, value)| value.ty(ir).is_tensor(ir))
}
