//! The scalar arithmetic from which the bodies of named ops are built. An error completes "'linalg.add' op ...".

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_math as math;

use crate::{ElementwiseKind, TypeFn};

impl ElementwiseKind {
    /// How many operands the function takes.
    pub fn arity(self) -> usize {
        match self {
            Self::Select => 3,
            _ if self as u8 >= Self::Add as u8 => 2,
            _ => 1,
        }
    }
}

pub(crate) fn apply(b: &mut Builder, kind: ElementwiseKind, args: &[Value]) -> Result<Value, String> {
    let result = match *args {
        [x] if x.ty(b).is_float(b) => unary(b, kind, x),
        [x, y] if x.ty(b) != y.ty(b) => None,
        [x, y] if x.ty(b).is_float(b) => on_floats(b, kind, x, y),
        [x, y] if x.ty(b).is_signless_int(b) => on_integers(b, kind, x, y),
        [condition, x, y] if condition.ty(b) == Type::I1 && x.ty(b) == y.ty(b) => {
            Some(arith::select(b, condition, x, y))
        }
        _ => None,
    };
    result.ok_or_else(|| {
        let name = ElementwiseKind::DEF.keywords(kind.bits()).next().unwrap_or_default();
        format!("cannot compute `{name}` of {}", Type::display_list(b, args.iter().map(|arg| arg.ty(b))))
    })
}

fn unary(b: &mut Builder, kind: ElementwiseKind, x: Value) -> Option<Value> {
    use ElementwiseKind::*;
    Some(match kind {
        Exp => math::exp(b, x),
        Log => math::log(b, x),
        Abs => math::absf(b, x),
        Ceil => math::ceil(b, x),
        Floor => math::floor(b, x),
        Negf => arith::negf(b, x),
        Reciprocal => arith::divf(b, 1, x),
        Round => math::round(b, x),
        Sqrt => math::sqrt(b, x),
        Rsqrt => math::rsqrt(b, x),
        Square => arith::mulf(b, x, x),
        Tanh => math::tanh(b, x),
        Erf => math::erf(b, x),
        _ => return None,
    })
}

fn on_floats(b: &mut Builder, kind: ElementwiseKind, x: Value, y: Value) -> Option<Value> {
    use ElementwiseKind::*;
    Some(match kind {
        Add => arith::addf(b, x, y),
        Sub => arith::subf(b, x, y),
        Mul => arith::mulf(b, x, y),
        Div => arith::divf(b, x, y),
        MaxSigned => arith::maximumf(b, x, y),
        MinSigned => arith::minimumf(b, x, y),
        Powf => math::powf(b, x, y),
        _ => return None,
    })
}

fn on_integers(b: &mut Builder, kind: ElementwiseKind, x: Value, y: Value) -> Option<Value> {
    use ElementwiseKind::*;
    Some(match (kind, x.ty(b) == Type::I1) {
        (Add, true) => arith::ori(b, x, y),
        (Mul, true) => arith::andi(b, x, y),
        (Add, false) => arith::addi(b, x, y),
        (Sub, false) => arith::subi(b, x, y),
        (Mul, false) => arith::muli(b, x, y),
        (Div, false) => arith::divsi(b, x, y),
        (DivUnsigned, false) => arith::divui(b, x, y),
        (MaxSigned, _) => arith::maxsi(b, x, y),
        (MinSigned, _) => arith::minsi(b, x, y),
        (MaxUnsigned, false) => arith::maxui(b, x, y),
        (MinUnsigned, false) => arith::minui(b, x, y),
        _ => return None,
    })
}

pub(crate) fn convert(b: &mut Builder, cast: TypeFn, x: Value, to: Type) -> Result<Value, String> {
    let (from, signed) = (x.ty(b), cast == TypeFn::CastSigned);
    let (from_width, to_width) = (from.bit_width(b), to.bit_width(b));
    let (ints, floats) = ((from.is_signless_int(b), to.is_signless_int(b)), (from.is_float(b), to.is_float(b)));
    Ok(match (ints, floats) {
        _ if from == to => x,
        ((_, true), _) if from == Type::INDEX => arith::index_cast(b, x, to),
        ((true, true), _) if from_width > to_width => arith::trunci(b, x, to),
        ((true, true), _) if signed => arith::extsi(b, x, to),
        ((true, true), _) => arith::extui(b, x, to),
        ((true, _), (_, true)) if signed => arith::sitofp(b, x, to),
        ((true, _), (_, true)) => arith::uitofp(b, x, to),
        ((_, true), (true, _)) if signed => arith::fptosi(b, x, to),
        ((_, true), (true, _)) => arith::fptoui(b, x, to),
        (_, (true, true)) if from_width > to_width => arith::truncf(b, x, to),
        (_, (true, true)) if from_width < to_width => arith::extf(b, x, to),
        _ => return Err(format!("cannot convert `{}` to `{}`", from.display(b), to.display(b))),
    })
}
