//! `loop-invariant-code-motion`.

use terrace_ir::prelude::*;

/// Moves pure ops that do not depend on a loop in front of it. Inner loops come first, so an op can leave several.
#[derive(Debug, Pass)]
#[pass(name = "loop-invariant-code-motion")]
#[non_exhaustive]
pub struct LoopInvariantCodeMotion;

impl Run for LoopInvariantCodeMotion {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        for inner in op.find_all::<LoopLikeOp>(ir).into_iter().rev().filter(|inner| **inner != op) {
            hoist_invariants(ir, inner);
        }
        Ok(())
    }
}

/// Moves the pure ops directly in `outer` that use nothing defined there in front of it. Tells whether there were any.
pub fn hoist_invariants(ir: &mut Ir, outer: LoopLikeOp) -> bool {
    hoist_invariants_if(ir, outer, |_, _| true)
}

/// Like [`hoist_invariants`], but moves only the ops that `select` picks.
pub fn hoist_invariants_if(ir: &mut Ir, outer: LoopLikeOp, select: impl Fn(&Ir, Op) -> bool) -> bool {
    if outer.has(ir, Trait::IsolatedFromAbove) {
        return false;
    }
    let mut pending: Vec<Op> = outer.regions(ir).iter().flat_map(|region| region.ops(ir)).rev().collect();
    let branches = outer.regions(ir).iter().any(|region| region.single_block(ir).is_none());
    let mut moved = false;
    while let Some(op) = pending.pop() {
        let varies = |value: &Value| value.parent_block(ir).and_then(|block| block.parent(ir)) == Some(*outer);
        let candidate = op.parent(ir) == Some(*outer) && !op.has(ir, Trait::Terminator) && select(ir, op);
        if candidate && !op.walk(ir).any(|it| it.operands(ir).iter().any(varies)) && op.is_pure(ir) {
            ir.move_op(op, Point::Before(*outer));
            moved = true;
            // Among several blocks, a user may stand before the definition, and so have been passed over.
            pending.extend(op.results(ir).iter().filter(|_| branches).flat_map(|result| result.users(ir)));
        }
    }
    moved
}
