//! The bodies of named ops.

use terrace_arith as arith;
use terrace_ir::prelude::*;

use crate::ElementwiseKind::{self, Add, MaxUnsigned, MinUnsigned, Mul, Sub};
use crate::TypeFn;
use crate::scalar::{apply, convert};

/// What a named op computes at each point. Inputs are converted to the output's type unless it says otherwise.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Body {
    /// The input, unconverted.
    Forward,
    /// The input.
    Convert,
    /// A function of the inputs, unconverted.
    Apply(ElementwiseKind),
    /// The same, with the function that the op's `kind` names.
    ApplyKind,
    /// `out + a * b`.
    MultiplyAdd,
    /// `out + (a - a_zero) * (b - b_zero)`.
    Quantized,
    /// A function of the output and the first input.
    Pool(ElementwiseKind),
    /// A pseudo-random number between the first two inputs, from the position and the third input.
    Random,
}

impl Body {
    /// `kind` is the op's attribute of that name.
    pub(super) fn input_count(self, kind: Option<ElementwiseKind>) -> usize {
        match self {
            Body::Forward | Body::Convert => 1,
            Body::Apply(kind) => kind.arity(),
            Body::ApplyKind => kind.map_or(0, ElementwiseKind::arity),
            Body::MultiplyAdd | Body::Pool(_) => 2,
            Body::Random => 3,
            Body::Quantized => 4,
        }
    }

    /// Gives the value to yield. There must be [`input_count`](Self::input_count) inputs.
    pub(super) fn build(
        self,
        b: &mut Builder,
        (inputs, out): (&[Value], Value),
        kind: Option<ElementwiseKind>,
        cast: TypeFn,
    ) -> Result<Value, String> {
        let ty = out.ty(b);
        let factor = |b: &mut Builder, position: usize| {
            let value = convert(b, cast, inputs[position], ty)?;
            let Some(&zero) = inputs.get(position + 2) else { return Ok(value) };
            let zero = convert(b, cast, zero, ty)?;
            apply(b, Sub, &[value, zero])
        };
        match self {
            Body::Forward => Ok(inputs[0]),
            Body::Convert => convert(b, cast, inputs[0], ty),
            Body::Apply(kind) => apply(b, kind, inputs),
            Body::ApplyKind => apply(b, kind.ok_or("needs a `kind`")?, inputs),
            Body::MultiplyAdd | Body::Quantized => {
                let factors = [factor(b, 0)?, factor(b, 1)?];
                let product = apply(b, Mul, &factors)?;
                apply(b, Add, &[out, product])
            }
            Body::Pool(kind) => {
                let cast = if matches!(kind, MaxUnsigned | MinUnsigned) { TypeFn::CastUnsigned } else { cast };
                let value = convert(b, cast, inputs[0], ty)?;
                apply(b, kind, &[out, value])
            }
            Body::Random => {
                let number = random(b, inputs[0], inputs[1], inputs[2])?;
                convert(b, cast, number, ty)
            }
        }
    }
}

/// One step of a linear congruential generator per index, scaled to the range. The op's definition fixes the constants.
fn random(b: &mut Builder, min: Value, max: Value, seed: Value) -> Result<Value, String> {
    const MULTIPLIER: i64 = 1_103_515_245;
    const INCREMENT: i64 = 12_345;
    const INVERSE_RANGE: f64 = 2.328_306_4e-10;
    let constant = |b: &mut Builder, number: i64, ty: Type| {
        let wide = arith::constant(b, Attr::int(b, Type::I64, number));
        convert(b, TypeFn::CastSigned, wide, ty)
    };
    let offset = constant(b, i32::MAX.into(), Type::F64)?;
    let [column, row] = [1, 0].map(|dim| {
        let index = crate::index(b, dim);
        arith::index_cast(b, index, Type::I32)
    });
    let mut state = seed;
    for index in [row, column] {
        state = apply(b, Add, &[index, state])?;
        for (kind, number) in [(Mul, MULTIPLIER), (Add, INCREMENT)] {
            let number = constant(b, number, Type::I32)?;
            state = apply(b, kind, &[state, number])?;
        }
    }
    let signed = arith::sitofp(b, state, Type::F64);
    let unsigned = arith::addf(b, offset, signed);
    let range = apply(b, Sub, &[max, min])?;
    let inverse = arith::constant(b, Attr::float(b, Type::F64, INVERSE_RANGE));
    let scale = apply(b, Mul, &[range, inverse])?;
    let scaled = arith::mulf(b, unsigned, scale);
    Ok(arith::addf(b, scaled, min))
}
