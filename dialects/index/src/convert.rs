//! Constants, and conversions between `index` and integers.

use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;

use crate::NARROW;

/// A constant index. It is truncated if the target's `index` is narrower.
#[derive(Op)]
#[op(name = "index.constant", traits(ConstantLike, Pure), format = "attr-dict $value", fold = held_value, names)]
pub struct Constant {
    value: IndexAttr,
    result: Output<Index>,
}

impl NameValues for ConstantOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        names.set(self.result(ir), format!("idx{}", self.value(ir)));
    }
}

/// A constant truth value, as comparisons fold to.
#[derive(Op)]
#[op(name = "index.bool.constant", traits(ConstantLike, Pure), format = "attr-dict $value", fold = held_value, names)]
pub struct BoolConstant {
    value: bool,
    result: Output<I1>,
}

impl NameValues for BoolConstantOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        names.set(self.result(ir), if self.value(ir) { "true" } else { "false" });
    }
}

fn held_value(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    op.slots(ir)[0].map(Folded::Attr)
}

pub(crate) fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    match ty {
        _ if value.ty(b) != Some(ty) => None,
        Type::I1 => Some(bool_constant(b, value.as_bool()?)),
        Type::INDEX => value.as_i64(b).map(|number| constant(b, number)),
        _ => None,
    }
}

/// The number of bits in an `index` of the target.
#[derive(Op)]
#[op(name = "index.sizeof", traits(Pure), format = "attr-dict")]
pub struct SizeOf {
    result: Output<Index>,
}

macro_rules! casts {
    ($($(#[$doc:meta])* $op:ident $name:literal $signedness:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Op)]
        #[op(name = $name, traits(Pure), format = "$input attr-dict `:` type($input) `to` type($output)",
             verify = verify_cast, fold = |ir, op, constants| fold_cast(ir, op, constants[0]?, Signedness::$signedness))]
        pub struct $op {
            input: Operand<Or<AnyInteger, Index>>,
            output: Output<Or<AnyInteger, Index>>,
        }
    )*};
}

casts! {
    /// Converts between an integer and `index`, extending with the sign or truncating.
    CastS "index.casts" Signed;
    /// Converts between an integer and `index`, extending with zeros or truncating.
    CastU "index.castu" Unsigned;
}

fn verify_cast(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir));
    let crosses = (from == Type::INDEX) != (to == Type::INDEX);
    ensure!(
        ir,
        op,
        crosses,
        "cannot cast `{}` to `{}`: exactly one side must be `index`",
        from.display(ir),
        to.display(ir)
    );
    Ok(())
}

fn fold_cast(ir: &Ir, op: Op, input: Attr, signedness: Signedness) -> Option<Folded> {
    let (value, to) = (input.as_int(ir)?, op.result_at(ir, 0).ty(ir));
    let result = value.resize(to.bit_width(ir)?, signedness);
    let portable = to == Type::INDEX || value.zext(NARROW).resize(result.width(), signedness) == result;
    portable.then(|| Attr::from_int(ir, to, &result).into())
}
