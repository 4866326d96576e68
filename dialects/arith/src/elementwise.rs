//! Folding an elementwise op whose operands are scalars, splats or dense constants.
//!
//! A splat is computed once and never expanded. Poison in any operand makes the result poison.

use terrace_ir::numeric::{Float, Int};
use terrace_ir::prelude::*;

/// A number that an element of a constant can be read as and written from.
pub trait Scalar: Sized {
    /// Reads the bits of an element of type `ty`; `None` if that is another kind of number.
    fn from_bits(ctx: &Context, ty: Type, bits: Int) -> Option<Self>;

    /// The bits of the element.
    fn into_bits(self) -> Int;
}

/// Any integer, or the encoding of a float.
impl Scalar for Int {
    fn from_bits(_: &Context, _: Type, bits: Int) -> Option<Self> {
        Some(bits)
    }

    fn into_bits(self) -> Int {
        self
    }
}

impl Scalar for Float {
    fn from_bits(ctx: &Context, ty: Type, bits: Int) -> Option<Self> {
        Some(Float::from_int_bits(ty.float_format(ctx)?, &bits))
    }

    fn into_bits(self) -> Int {
        self.to_int_bits()
    }
}

impl Scalar for bool {
    fn from_bits(_: &Context, ty: Type, bits: Int) -> Option<Self> {
        (ty == Type::I1).then(|| bits.is_one())
    }

    fn into_bits(self) -> Int {
        Int::from_bool(self)
    }
}

/// Folds the first result of `op` to `function` of its `N` constant operands. Gives `None` if an operand is no
/// constant, or `function` declines an element.
pub fn fold<A: Scalar, R: Scalar, const N: usize>(
    ir: &Ir,
    op: Op,
    constants: &[Option<Attr>],
    function: impl Fn([A; N]) -> Option<R>,
) -> Option<Folded> {
    map(ir, op.result_at(ir, 0).ty(ir), constants, &function).map(Folded::Attr)
}

/// The constant of type `ty` whose elements are `function` of those of the `N` `constants`.
pub fn map<A: Scalar, R: Scalar, const N: usize>(
    ctx: &Context,
    ty: Type,
    constants: &[Option<Attr>],
    function: &dyn Fn([A; N]) -> Option<R>,
) -> Option<Attr> {
    if let Some(&poison) = constants.iter().flatten().find(|&&attr| terrace_ub::is_poison(ctx, attr)) {
        return Some(poison);
    }
    let operands: [Attr; N] = all(std::array::from_fn(|position| constants[position]))?;
    let at = |position| Some(function(all(operands.map(|attr| element(ctx, attr, position)))?)?.into_bits());
    if !ty.is_shaped(ctx) {
        return Some(match ty.float_format(ctx) {
            Some(format) => Attr::from_float(ctx, Float::from_int_bits(format, &at(0)?)),
            None => Attr::from_int(ctx, ty, &at(0)?),
        });
    }
    let count = ty.element_count(ctx)? as usize;
    let uniform = operands.iter().all(|attr| attr.as_dense(ctx).is_none_or(|dense| dense.splat));
    let mut data = Vec::new();
    for position in 0..if uniform { 1 } else { count } {
        at(position)?.write_le_bytes(&mut data);
    }
    Some(Attr::dense_from_bytes(ctx, ty, data))
}

/// The number that `constant` is, or that all its elements are.
pub fn uniform<S: Scalar>(ctx: &Context, constant: Option<Attr>) -> Option<S> {
    element(ctx, constant.filter(|attr| attr.as_dense(ctx).is_none_or(|dense| dense.splat))?, 0)
}

fn element<S: Scalar>(ctx: &Context, constant: Attr, position: usize) -> Option<S> {
    let ty = constant.ty(ctx)?.element(ctx);
    let bits = match constant.as_dense(ctx) {
        Some(dense) => Int::from_le_bytes(ty.bit_width(ctx)?, dense.element_bytes(ctx, position)),
        None => constant.as_bits(ctx)?,
    };
    S::from_bits(ctx, ty, bits)
}

fn all<T, const N: usize>(items: [Option<T>; N]) -> Option<[T; N]> {
    items.iter().all(Option::is_some).then(|| items.map(|item| item.expect("all are present")))
}
