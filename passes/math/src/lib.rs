//! Elementary functions as polynomials, which work on all lanes of a vector at once, and expansions of `arith` ops.
//!
//! Each function reduces its argument to a short interval, where a polynomial from `fit.py` is accurate. Only `sin`,
//! `cos` and `tan` have a branch, for huge arguments. `docs/math.md` gives the error bounds.

mod arith_expand;
mod coefficients;
mod exponential;
mod lanes;
mod logarithm;
mod power;
mod trigonometric;

use terrace_arith as arith;
use terrace_ir::numeric::FloatFormat;
use terrace_ir::prelude::*;
use terrace_math as math;
use terrace_vector as vector;

pub use crate::arith_expand::*;
use crate::lanes::Lanes;

/// Rewrites `exp`, `log`, `tanh`, `erf`, `sin`, `powf` and their kin on vectors into arithmetic.
#[derive(Pass)]
#[pass(name = "math-polynomial-approximation")]
pub struct MathPolynomialApproximation {
    /// Also rewrite those on scalars, which otherwise call the C library.
    pub scalars: bool,
}

impl Run for MathPolynomialApproximation {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let is_candidate = |op: &Op| {
            std::ptr::eq(op.def(ir).dialect, &math::DIALECT)
                && !op.parent(ir).is_some_and(|it| it.is::<vector::MaskOp>(ir))
        };
        for op in root.walk(ir).filter(is_candidate).collect::<Vec<_>>() {
            let (ty, b) = (op.result_at(ir, 0).ty(ir), &mut Builder::before(ir, op));
            let is_fit = if ty.is_vector(b) { ty.scalable_dims(b).is_empty() } else { !ty.is_shaped(b) };
            if !is_fit {
                continue;
            }
            if let Some(power) = power::by_multiplication(b, op) {
                b.replace_op(op, &[power]);
            } else if let Some(values) = (self.scalars || ty.is_vector(b)).then(|| approximate(b, op, ty)).flatten() {
                b.replace_op(op, &values);
            }
        }
        Ok(())
    }
}

type Function = fn(&mut Lanes, Value) -> Value;

/// The functions that give the results of `op` from its one operand.
fn functions(ir: &Ir, op: Op) -> Option<&'static [Function]> {
    let table: [(_, &'static [Function]); 16] = [
        (math::ExpOp::DEF, &[exponential::exp]),
        (math::Exp2Op::DEF, &[exponential::exp2]),
        (math::ExpM1Op::DEF, &[exponential::expm1]),
        (math::SinhOp::DEF, &[exponential::sinh]),
        (math::CoshOp::DEF, &[exponential::cosh]),
        (math::TanhOp::DEF, &[exponential::tanh]),
        (math::ErfOp::DEF, &[exponential::erf]),
        (math::LogOp::DEF, &[logarithm::log]),
        (math::Log2Op::DEF, &[logarithm::log2]),
        (math::Log10Op::DEF, &[logarithm::log10]),
        (math::Log1pOp::DEF, &[logarithm::log1p]),
        (math::SinOp::DEF, &[trigonometric::sin]),
        (math::CosOp::DEF, &[trigonometric::cos]),
        (math::SincosOp::DEF, &[trigonometric::sin, trigonometric::cos]),
        (math::TanOp::DEF, &[trigonometric::tan]),
        (math::AtanOp::DEF, &[trigonometric::atan]),
    ];
    table.iter().find(|row| row.0 == op.def(ir)).map(|row| row.1)
}

/// Builds the results of `op`, which are of type `ty`. Halves are computed as singles.
fn approximate(b: &mut Builder, op: Op, ty: Type) -> Option<Values> {
    let wide = match ty.element(b).float_format(b)? {
        FloatFormat::F16 | FloatFormat::BF16 | FloatFormat::F32 => ty.with_element(b, Type::F32),
        FloatFormat::F64 => ty,
        _ => return None,
    };
    let x = op.operand(b, 0);
    if (op.is::<math::PowFOp>(b) || op.is::<math::FPowIOp>(b)) && ty.element(b) != Type::F64 {
        return Some([power::in_doubles(b, x, op.operand(b, 1))].into_iter().collect());
    }
    let functions = functions(b, op)?;
    let x = if wide == ty { x } else { arith::extf(b, x, wide) };
    let apply = |function: &Function| {
        let result = function(&mut Lanes::new(b, wide), x);
        if wide == ty { result } else { arith::truncf(b, result, ty) }
    };
    Some(functions.iter().map(apply).collect())
}
