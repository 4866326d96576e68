//! Cheaper float operations that give the very same results.

use terrace_arith::{self as arith, DivFOp, MulFOp};
use terrace_ir::prelude::*;
use terrace_math::{FPowIOp, PowFOp};

pub(super) fn add_patterns(set: &mut PatternSet) {
    set.add_fn("small power", |ir, op: FPowIOp| small(op.operand(ir, 1).constant_i64(ir).map(|it| it as f64)), power);
    set.add_fn(
        "small power",
        |ir, op: PowFOp| small(op.operand(ir, 1).constant(ir).and_then(|it| it.as_f64(ir))),
        power,
    );
    set.add_fn("division by a power of two", find_exact_reciprocal, |b, op, reciprocal| {
        let (mut state, factor) = (OpState::new(MulFOp::definition(), op.loc(b)), arith::constant(b, reciprocal));
        state.operands.extend([op.lhs(b), factor]);
        state.set(b, MulFOp::FASTMATH, op.fastmath(b));
        let product = b.create(state);
        b.replace_op_with(*op, product);
        Ok(())
    });
}

/// The exponent, if the power takes at most one rounding.
fn small(exponent: Option<f64>) -> Result<i8, Declined> {
    [-1, 1, 2].into_iter().find(|&it| exponent == Some(it.into())).ok_or(Declined("the exponent is not -1, 1 or 2"))
}

fn power(b: &mut Builder, op: impl OpView, exponent: i8) -> Result<()> {
    let base = op.op().operand(b, 0);
    let result = match exponent {
        -1 => arith::divf(b, 1, base),
        1 => base,
        _ => arith::mulf(b, base, base),
    };
    b.replace_op(op.op(), &[result]);
    Ok(())
}

fn find_exact_reciprocal(ir: &Ir, op: DivFOp) -> Result<Attr, Declined> {
    let (ty, divisor) = (op.rhs(ir).ty(ir), op.rhs(ir).constant(ir).and_then(|it| it.as_f64(ir)));
    let divisor = divisor.filter(|_| ty == Type::F32 || ty == Type::F64).ok_or("the divisor is no constant")?;
    require(divisor.is_normal() && divisor.to_bits() << 12 == 0, "the divisor is no power of two")?;
    let reciprocal = Attr::float(ir, ty, divisor.recip());
    require(reciprocal.as_float(ir).is_some_and(|it| it.is_normal()), "the reciprocal is out of range")?;
    Ok(reciprocal)
}
