//! Picks the ops to rewrite, and the polynomial for each.

use terrace_arith as arith;
use terrace_ir::numeric::FloatFormat;
use terrace_ir::prelude::*;
use terrace_math as math;
use terrace_vector as vector;

use crate::lanes::Lanes;
use crate::{derived, exponential, logarithm, power, trigonometric};

/// Rewrites `exp`, `log`, `tanh`, `erf`, `sin`, `powf` and their kin on vectors into arithmetic.
#[derive(Pass, Debug)]
#[pass(name = "math-polynomial-approximation")]
#[non_exhaustive]
pub struct MathPolynomialApproximation {
    /// Also rewrite those on scalars, which otherwise call the C library.
    pub scalars: bool,
    /// Rewrite each elementary function, for a device that has no C library and whose `math.fma` may round twice.
    pub standalone: bool,
}

impl Run for MathPolynomialApproximation {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let is_candidate =
            |op: &Op| op.belongs_to(ir, &math::DIALECT) && !op.parent(ir).is_some_and(|it| it.is::<vector::MaskOp>(ir));
        for op in root.walk(ir).filter(is_candidate).collect::<Vec<_>>() {
            let (ty, b) = (op.result_at(ir, 0).ty(ir), &mut Builder::before(ir, op));
            let is_fit = if ty.is_vector(b) { ty.scalable_dims(b).is_empty() } else { !ty.is_shaped(b) };
            if !is_fit {
                continue;
            }
            if let Some(power) = power::by_multiplication(b, op) {
                b.replace_op(op, &[power]);
            } else if (self.scalars || self.standalone || ty.is_vector(b))
                && let Some(values) = approximate(b, op, self.standalone)
            {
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

/// The same for the functions that are left to the C library if there is one.
fn derived_functions(ir: &Ir, op: Op) -> Option<&'static [Function]> {
    let table: [(_, &'static [Function]); 7] = [
        (math::AsinOp::DEF, &[derived::asin]),
        (math::AcosOp::DEF, &[derived::acos]),
        (math::AsinhOp::DEF, &[derived::asinh]),
        (math::AcoshOp::DEF, &[derived::acosh]),
        (math::AtanhOp::DEF, &[derived::atanh]),
        (math::CbrtOp::DEF, &[derived::cbrt]),
        (math::ErfcOp::DEF, &[derived::erfc]),
    ];
    table.iter().find(|row| row.0 == op.def(ir)).map(|row| row.1)
}

fn is_power(ir: &Ir, op: Op) -> bool {
    op.is::<math::PowFOp>(ir) || op.is::<math::FPowIOp>(ir)
}

/// Whether `op` is an elementary function, which [`approximate_standalone`] builds.
pub fn is_approximated(ir: &Ir, op: Op) -> bool {
    functions(ir, op).or(derived_functions(ir, op)).is_some() || is_power(ir, op) || op.is::<math::Atan2Op>(ir)
}

/// Builds the results of `op` as the option `standalone` does; `None` for another op, or floats of another format.
pub fn approximate_standalone(b: &mut Builder, op: Op) -> Option<Values> {
    power::by_multiplication(b, op).map(|power| Values::from_elem(power, 1)).or_else(|| approximate(b, op, true))
}

/// Builds the results of `op`. Halves are computed as singles.
fn approximate(b: &mut Builder, op: Op, is_standalone: bool) -> Option<Values> {
    let ty = op.result_at(b, 0).ty(b);
    let wide = match ty.element(b).float_format(b)? {
        FloatFormat::F16 | FloatFormat::BF16 | FloatFormat::F32 => ty.with_element(b, Type::F32),
        FloatFormat::F64 => ty,
        _ => return None,
    };
    let x = op.operand(b, 0);
    if is_power(b, op) && !is_standalone && ty.element(b) != Type::F64 {
        return Some([power::in_doubles(b, x, op.operand(b, 1))].into_iter().collect());
    }
    (functions(b, op).is_some() || is_standalone && is_approximated(b, op)).then_some(())?;
    let operands = Values::from(op.operands(b));
    let widen = |value: Value| if wide != ty && value.ty(b) == ty { arith::extf(b, value, wide) } else { value };
    let operands: Values = operands.into_iter().map(widen).collect();
    let b = &mut Lanes::new(b, wide, is_standalone);
    let results = match functions(b, op).or(derived_functions(b, op)) {
        Some(functions) => functions.iter().map(|function| function(b, operands[0])).collect(),
        None if is_power(b, op) => vec![power::in_pairs(b, operands[0], operands[1])],
        None => vec![derived::atan2(b, operands[0], operands[1])],
    };
    Some(results.into_iter().map(|result| if wide == ty { result } else { arith::truncf(b, result, ty) }).collect())
}
