//! What loops tell about the operands of an affine map, and the simplifications that follow.

use terrace_ir::prelude::*;
use terrace_ir::{AffineKind, AffineOp};

use crate::Applied;

/// What is known about one operand.
#[derive(Clone, Copy)]
struct Facts {
    /// The smallest and the largest value.
    range: Option<(i64, i64)>,
    /// The step of its loop, if the operand is always a multiple of that.
    step: Option<i64>,
}

impl Facts {
    /// What holds for `value` if it is the induction variable of a loop with a constant start and step.
    fn of(ir: &Ir, value: Value) -> Option<Self> {
        let ValueDef::Arg(block, _) = value.def(ir) else { return None };
        let owner: LoopLikeOp = block.parent(ir)?.cast(ir)?;
        let position = owner.induction_vars(ir).iter().position(|&var| var == value)?;
        let bounds = *owner.loop_bounds(ir).get(position)?;
        let (lower, step) = (bounds.lower.constant(ir)?, bounds.step.constant(ir).filter(|&step| step > 0)?);
        // Bounds of two signs mean something else to a loop that compares them as unsigned.
        let upper = bounds.upper.constant(ir).filter(|&upper| lower < upper && (lower < 0) == (upper < 0));
        let range = upper.map(|upper| (lower, lower + (upper - 1 - lower) / step * step));
        Some(Self { range, step: (lower % step == 0).then_some(step) })
    }
}

/// Two values between which `expr`, which has no symbols, lies if its dimensions are the subscripts of a static `shape`.
pub fn range_within(ctx: &Context, expr: AffineExpr, shape: &[i64]) -> Option<(i64, i64)> {
    let facts = shape.iter().map(|&size| Some(Facts { range: (size > 0).then(|| (0, size - 1)), step: None }));
    Ranges { dims: shape.len(), facts: facts.collect() }.range(ctx, expr)
}

/// The facts about each operand of a map.
pub(crate) struct Ranges {
    dims: usize,
    facts: Vec<Option<Facts>>,
}

impl Ranges {
    pub(crate) fn of(ir: &Ir, applied: &Applied) -> Self {
        Self { dims: applied.map.dims(ir), facts: applied.operands.iter().map(|&it| Facts::of(ir, it)).collect() }
    }

    fn facts(&self, kind: AffineKind) -> Option<Facts> {
        match kind {
            AffineKind::Dim(position) => self.facts[position as usize],
            AffineKind::Symbol(position) => self.facts[self.dims + position as usize],
            _ => None,
        }
    }

    /// A smallest and a largest value between which `expr` lies.
    pub(crate) fn range(&self, ctx: &Context, expr: AffineExpr) -> Option<(i64, i64)> {
        match expr.kind(ctx) {
            AffineKind::Constant(value) => Some((value, value)),
            AffineKind::Binary(AffineOp::Add, lhs, rhs) => {
                let (lhs, rhs) = (self.range(ctx, lhs)?, self.range(ctx, rhs)?);
                Some((lhs.0.checked_add(rhs.0)?, lhs.1.checked_add(rhs.1)?))
            }
            AffineKind::Binary(AffineOp::Mod, _, rhs) => Some((0, rhs.as_constant(ctx).filter(|&it| it > 0)? - 1)),
            // With a constant on the right, the other operators are monotonic.
            AffineKind::Binary(op, lhs, rhs) => {
                let ((low, high), rhs) = (self.range(ctx, lhs)?, rhs.as_constant(ctx)?);
                let (a, b) = (op.evaluate(low, rhs)?, op.evaluate(high, rhs)?);
                Some((a.min(b), a.max(b)))
            }
            leaf => self.facts(leaf)?.range,
        }
    }

    /// Whether `lhs <= rhs` is known to hold.
    pub(crate) fn is_at_most(&self, ctx: &Context, lhs: AffineExpr, rhs: AffineExpr) -> bool {
        match (lhs.as_constant(ctx), rhs.as_constant(ctx)) {
            (Some(lhs), Some(rhs)) => lhs <= rhs,
            _ => lhs == rhs || self.range(ctx, rhs.sub(ctx, lhs).simplify(ctx)).is_some_and(|(low, _)| low >= 0),
        }
    }

    /// Carries out each division and remainder whose quotient is the same for all values of the operands.
    pub(crate) fn simplify(&self, ctx: &Context, expr: AffineExpr) -> AffineExpr {
        expr.replace(ctx, &mut |part| {
            let AffineKind::Binary(op, dividend, divisor) = part.kind(ctx) else { return None };
            let divisor = divisor.as_constant(ctx).filter(|&divisor| divisor > 0)?;
            let quotient = |op: AffineOp| {
                let (low, high) = self.range(ctx, dividend)?;
                op.evaluate(low, divisor).filter(|&quotient| Some(quotient) == op.evaluate(high, divisor))
            };
            let step = || self.facts(dividend.kind(ctx))?.step;
            match op {
                AffineOp::FloorDiv | AffineOp::CeilDiv => Some(AffineExpr::constant(ctx, quotient(op)?)),
                AffineOp::Mod if step().is_some_and(|step| step % divisor == 0) => Some(AffineExpr::constant(ctx, 0)),
                AffineOp::Mod => Some(dividend.add(ctx, quotient(AffineOp::FloorDiv)?.checked_mul(-divisor)?)),
                AffineOp::Add | AffineOp::Mul => None,
            }
        })
    }
}
