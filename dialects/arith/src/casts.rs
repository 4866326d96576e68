//! Conversions between integer and float types, with their rules and folds.

use std::cmp::Ordering;

use terrace_ir::numeric::Signedness::{self, Signed, Unsigned};
use terrace_ir::numeric::{Float, FloatFormat, Int, Rounding, Status};
use terrace_ir::prelude::*;

use crate::canonicalize::{MergeExtensions, TruncationOfExtension};
use crate::{FastMath, Overflow, RoundingMode, elementwise};

type FixedIntegerLike = Like<SignlessInteger>;
type IndexCastable = Or<IntegerLike, MemRefOf<IntOrIndex>>;
type Number = Or<SignlessInteger, AnyFloat>;
type BitCastable = Or<Like<Number>, MemRefOf<Number>>;

macro_rules! plain_casts {
    ($($(#[$doc:meta])* $op:ident($from:ty => $to:ty, $($options:tt)*);)*) => {$(
        $(#[$doc])*
        #[derive(Op)]
        #[op(traits(Pure, Elementwise), format = "$input attr-dict `:` type($input) `to` type($out)", $($options)*)]
        pub struct $op {
            input: Operand<$from>,
            out: Output<$to>,
        }
    )*};
}

plain_casts! {
    /// Widens an integer, filling with zeros.
    ExtUI(FixedIntegerLike => FixedIntegerLike, name = "arith.extui", verify = widens, fold = resize_unsigned,
        canonicalize(MergeExtensions::<ExtUIOp>::NEW));
    /// Widens an integer, filling with its sign.
    ExtSI(FixedIntegerLike => FixedIntegerLike, name = "arith.extsi", verify = widens, fold = resize_signed,
        canonicalize(MergeExtensions::<ExtSIOp>::NEW));
    /// The float nearest to an unsigned integer.
    UIToFP(FixedIntegerLike => FloatLike, name = "arith.uitofp", verify = keeps_shape, fold);
    /// The float nearest to a signed integer.
    SIToFP(FixedIntegerLike => FloatLike, name = "arith.sitofp", verify = keeps_shape, fold);
    /// The integer part of a float, as an unsigned integer; poison if that does not fit.
    FPToUI(FloatLike => FixedIntegerLike, name = "arith.fptoui", verify = keeps_shape, fold);
    /// The integer part of a float, as a signed integer; poison if that does not fit.
    FPToSI(FloatLike => FixedIntegerLike, name = "arith.fptosi", verify = keeps_shape, fold);
    /// Converts between an integer and `index`, extending with the sign or truncating.
    IndexCast(IndexCastable => IndexCastable, name = "arith.index_cast", verify = crosses_index, fold = resize_signed,
        canonicalize(MergeExtensions::<IndexCastOp>::NEW));
    /// Converts between an integer and `index`, extending with zeros or truncating.
    IndexCastUI(IndexCastable => IndexCastable, name = "arith.index_castui", verify = crosses_index,
        fold = resize_unsigned, canonicalize(MergeExtensions::<IndexCastUIOp>::NEW));
    /// Reads the same bits as another type of the same width.
    Bitcast(BitCastable => BitCastable, name = "arith.bitcast", verify = keeps_width, fold);
}

/// Narrows an integer to its low bits.
#[derive(Op)]
#[op(name = "arith.trunci", traits(Pure, Elementwise), verify = narrows, fold, canonicalize(TruncationOfExtension),
     format = "$input (`overflow` `` $overflow^)? attr-dict `:` type($input) `to` type($out)")]
pub struct TruncI {
    input: Operand<FixedIntegerLike>,
    #[attr(name = "overflowFlags", default)]
    overflow: Flags<Overflow>,
    out: Output<FixedIntegerLike>,
}

/// Widens a float.
#[derive(Op)]
#[op(name = "arith.extf", traits(Pure, Elementwise), verify = widens, fold,
     format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($out)")]
pub struct ExtF {
    input: Operand<FloatLike>,
    fastmath: Option<Flags<FastMath>>,
    out: Output<FloatLike>,
}

/// Narrows a float, by default to the nearest value.
#[derive(Op)]
#[op(name = "arith.truncf", traits(Pure, Elementwise), verify = narrows, fold,
     canonicalize(crate::canonicalize::ConvertDirectly),
     format = "$input ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($out)")]
pub struct TruncF {
    input: Operand<FloatLike>,
    #[attr(name = "roundingmode")]
    rounding: Option<RoundingMode>,
    fastmath: Option<Flags<FastMath>>,
    out: Output<FloatLike>,
}

/// Widens a float and multiplies it by the power of two in `scale`, as microscaling formats are decoded.
#[derive(Op)]
#[op(name = "arith.scaling_extf", traits(Pure, Elementwise), verify = widens,
     format = "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($out)")]
pub struct ScalingExtF {
    input: Operand<FloatLike>,
    scale: Operand<FloatLike>,
    fastmath: Option<Flags<FastMath>>,
    out: Output<FloatLike>,
}

/// Divides a float by the power of two in `scale` and narrows it, as microscaling formats are encoded.
#[derive(Op)]
#[op(name = "arith.scaling_truncf", traits(Pure, Elementwise), verify = narrows,
     format = "$input `,` $scale ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($out)")]
pub struct ScalingTruncF {
    input: Operand<FloatLike>,
    scale: Operand<FloatLike>,
    #[attr(name = "roundingmode")]
    rounding: Option<RoundingMode>,
    fastmath: Option<Flags<FastMath>>,
    out: Output<FloatLike>,
}

/// Converts an integer or `index`, or a vector or tensor of them, to `ty`. It builds nothing if the type is right.
pub fn cast_int(b: &mut Builder, value: Value, ty: Type, signedness: Signedness) -> Value {
    let (from, to) = (value.ty(b).element(b), ty.element(b));
    match (from == Type::INDEX || to == Type::INDEX, signedness) {
        _ if from == to => value,
        (true, Signed) => index_cast(b, value, ty),
        (true, Unsigned) => index_castui(b, value, ty),
        _ if width(b, ty) < width(b, from) => trunci(b, value, ty),
        (false, Signed) => extsi(b, value, ty),
        (false, Unsigned) => extui(b, value, ty),
    }
}

/// The bits in an element of `ty`.
pub(crate) fn width(ctx: &Context, ty: Type) -> u32 {
    ty.element(ctx).bit_width(ctx).unwrap_or(0)
}

/// The integer that `value` is an extension of, and how it was extended.
pub(crate) fn extension_of(ir: &Ir, value: Value) -> Option<(Value, Signedness)> {
    let signed = value.defined_by::<ExtSIOp>(ir).map(|op| (op.input(ir), Signed));
    signed.or_else(|| value.defined_by::<ExtUIOp>(ir).map(|op| (op.input(ir), Unsigned)))
}

fn types(ir: &Ir, op: Op) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir))
}

/// Checks that a cast keeps its container, and that `holds`, which `rule` puts in words.
fn check(ir: &Ir, op: Op, holds: bool, rule: &str) -> Result<()> {
    let (from, to) = types(ir, op);
    let same_container = match (from.kind(ir), to.kind(ir)) {
        (TypeKind::MemRef { shape: a, .. }, TypeKind::MemRef { shape: b, .. }) => terrace_ir::shapes_compatible(a, b),
        _ => from.with_element(ir, to.element(ir)) == to,
    };
    let rule = if same_container { rule } else { "only the element type may change" };
    ensure!(ir, op, same_container && holds, "cannot cast `{}` to `{}`: {rule}", from.display(ir), to.display(ir));
    Ok(())
}

fn width_change(ir: &Ir, op: Op) -> Ordering {
    let (from, to) = types(ir, op);
    width(ir, to).cmp(&width(ir, from))
}

fn keeps_shape(ir: &Ir, op: Op) -> Result<()> {
    check(ir, op, true, "")
}

fn widens(ir: &Ir, op: Op) -> Result<()> {
    check(ir, op, width_change(ir, op).is_gt(), "the result must be wider")
}

fn narrows(ir: &Ir, op: Op) -> Result<()> {
    check(ir, op, width_change(ir, op).is_lt(), "the result must be narrower")
}

fn keeps_width(ir: &Ir, op: Op) -> Result<()> {
    check(ir, op, width_change(ir, op).is_eq(), "the widths must be equal")
}

fn crosses_index(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = types(ir, op);
    let crosses = (from.element(ir) == Type::INDEX) != (to.element(ir) == Type::INDEX);
    check(ir, op, crosses, "exactly one side must be `index`")
}

fn resize_signed(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    resize(ir, op, constants, Signed)
}

fn resize_unsigned(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    resize(ir, op, constants, Unsigned)
}

fn resize(ir: &Ir, op: Op, constants: &[Option<Attr>], signedness: Signedness) -> Option<Folded> {
    let (from, to) = types(ir, op);
    // A round trip through `index` or from it gives the value back only if the way there dropped no bits.
    if let Some(inner) = op.operand(ir, 0).defining_op(ir).filter(|inner| inner.def(ir) == op.def(ir))
        && inner.operand(ir, 0).ty(ir) == to
        && width(ir, from) >= width(ir, to)
    {
        return Some(inner.operand(ir, 0).into());
    }
    elementwise::fold(ir, op, constants, |[x]: [Int; 1]| Some(x.resize(width(ir, to), signedness)))
}

impl Fold for TruncIOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (input, to) = (self.input(ir), self.out(ir).ty(ir));
        let truncated = input.defined_by::<TruncIOp>(ir).map(|inner| inner.input(ir));
        match truncated.or(extension_of(ir, input).map(|(narrow, _)| narrow)) {
            Some(source) if source.ty(ir) == to => Some(source.into()),
            Some(source) if source != input && width(ir, source.ty(ir)) > width(ir, to) => {
                // The promise not to wrap was about another input.
                Some(Folded::InPlace(Box::new(move |ir| {
                    self.set_input(ir, source);
                    self.set_overflow(ir, Flags::NONE);
                })))
            }
            _ => resize_unsigned(ir, self.op(), constants),
        }
    }
}

impl Fold for BitcastOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (input, to) = (self.input(ir), self.out(ir).ty(ir));
        match input.defined_by::<BitcastOp>(ir).map(|inner| inner.input(ir)) {
            _ if input.ty(ir) == to => Some(input.into()),
            Some(source) if source.ty(ir) == to => Some(source.into()),
            Some(source) if !to.is_memref(ir) => Some(Folded::InPlace(Box::new(move |ir| self.set_input(ir, source)))),
            _ => elementwise::fold(ir, self.op(), constants, |[bits]: [Int; 1]| Some(bits)),
        }
    }
}

/// What becomes of a value that the format cannot express at all is left to the target.
fn expressible((value, status): (Float, Status)) -> Option<Float> {
    let overflowed = status == Status::Overflow && !value.format().has_infinity();
    (status != Status::Unrepresentable && !overflowed).then_some(value)
}

fn result_format(ir: &Ir, op: Op) -> Option<FloatFormat> {
    types(ir, op).1.element(ir).float_format(ir)
}

fn convert_float(ir: &Ir, op: Op, constants: &[Option<Attr>], rounding: Rounding) -> Option<Folded> {
    let format = result_format(ir, op)?;
    elementwise::fold(ir, op, constants, |[x]: [Float; 1]| expressible(x.convert(format, rounding)))
}

impl Fold for ExtFOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let contracts = |op: Op| crate::fastmath_of(ir, op).contains(FastMath::Contract);
        if let Some(inner) = self.input(ir).defined_by::<TruncFOp>(ir)
            && inner.input(ir).ty(ir) == self.out(ir).ty(ir)
            && contracts(self.op())
            && contracts(inner.op())
        {
            return Some(inner.input(ir).into());
        }
        convert_float(ir, self.op(), constants, Rounding::NearestEven)
    }
}

impl Fold for TruncFOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let to = self.out(ir).ty(ir);
        if let Some(inner) = self.input(ir).defined_by::<ExtFOp>(ir) {
            let source = inner.input(ir);
            let (narrow, wide) = (source.ty(ir).element(ir).float_format(ir)?, result_format(ir, inner.op())?);
            let exact = wide.width() >= 32 && wide.precision() >= narrow.precision();
            if exact && source.ty(ir) == to {
                return Some(source.into());
            }
            if exact && narrow.width() > width(ir, to) {
                return Some(Folded::InPlace(Box::new(move |ir| self.set_input(ir, source))));
            }
        }
        convert_float(ir, self.op(), constants, self.rounding(ir).map_or(Rounding::NearestEven, Rounding::from))
    }
}

macro_rules! conversion_folds {
    ($($to_float:ident $to_int:ident $signedness:ident;)*) => {$(
        impl Fold for $to_float {
            fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
                let format = result_format(ir, self.op())?;
                elementwise::fold(ir, self.op(), constants, |[x]| expressible(Float::from_int(format, &x, $signedness)))
            }
        }

        impl Fold for $to_int {
            fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
                let width = width(ir, self.out(ir).ty(ir));
                elementwise::fold(ir, self.op(), constants, |[x]: [Float; 1]| x.to_int(width, $signedness))
            }
        }
    )*};
}

conversion_folds! {
    SIToFPOp FPToSIOp Signed;
    UIToFPOp FPToUIOp Unsigned;
}
