//! Which memrefs may share memory.

use std::collections::HashSet;

use terrace_ir::prelude::*;
use terrace_memref as memref;

/// The longest chain of views that is followed.
const MAX_VIEWS: usize = 64;

/// Where the memory behind a memref comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Allocation(Value),
    Parameter(Op, usize),
    Global(Attr),
    Unknown,
}

impl Origin {
    pub(super) fn of(ir: &Ir, mut value: Value) -> Self {
        for _ in 0..MAX_VIEWS {
            if let ValueDef::Arg(block, position) = value.def(ir) {
                let function = block.parent(ir).filter(|op| op.is::<FunctionLikeOp>(ir) && block.is_entry(ir));
                return function.map_or(Self::Unknown, |function| Self::Parameter(function, position));
            }
            let Some(op) = value.defining_op(ir) else { break };
            if let Some(view) = op.cast::<ViewLikeOp>(ir) {
                value = view.view_source(ir);
            } else if op.is::<memref::GetGlobalOp>(ir) {
                return op.attr(ir, "name").map_or(Self::Unknown, Self::Global);
            } else {
                return if is_own_allocation(ir, value) { Self::Allocation(value) } else { Self::Unknown };
            }
        }
        Self::Unknown
    }
}

/// Whether `value` is memory that its op allocates.
fn is_own_allocation(ir: &Ir, value: Value) -> bool {
    let mut effects = Vec::new();
    value.defining_op(ir).is_some_and(|op| op.own_effects(ir, &mut effects))
        && effects.contains(&Effect::allocate(value))
}

/// Tells memrefs apart by their origins.
///
/// The parameters of a function are taken not to overlap each other, unless a call is in sight that may make them.
pub struct Aliasing {
    /// The functions that have such a call.
    overlapping: HashSet<Op>,
}

impl Aliasing {
    /// Looks at the calls in `root`.
    pub fn new(ir: &Ir, root: Op) -> Self {
        let mut aliasing = Self { overlapping: HashSet::new() };
        let mut pending = root.find_all::<CallOp>(ir);
        while let Some(call) = pending.pop() {
            let memrefs: Vec<Value> = call.arguments(ir).iter().copied().filter(|it| it.ty(ir).is_memref(ir)).collect();
            let overlaps = |at: usize| memrefs[..at].iter().any(|&other| aliasing.may_overlap(ir, memrefs[at], other));
            if let Some(callee) = call.resolve(ir).filter(|callee| root.contains(ir, **callee))
                && (0..memrefs.len()).any(overlaps)
                && aliasing.overlapping.insert(*callee)
            {
                pending.extend(callee.find_all::<CallOp>(ir));
            }
        }
        aliasing
    }

    /// Whether an element of `a` may be one of `b`.
    pub fn may_overlap(&self, ir: &Ir, a: Value, b: Value) -> bool {
        use Origin::*;
        match (Origin::of(ir, a), Origin::of(ir, b)) {
            (Unknown, _) | (_, Unknown) | (Parameter(..), Global(_)) | (Global(_), Parameter(..)) => true,
            (Parameter(function, _), Parameter(..)) if self.overlapping.contains(&function) => true,
            (a, b) => a == b,
        }
    }
}
