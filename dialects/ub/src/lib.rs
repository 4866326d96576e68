//! The `ub` dialect: values and places whose behaviour is undefined.

#![forbid(unsafe_code)]

use terrace_ir::prelude::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect { materialize: Some(materialize), ..Dialect::new("ub") };

/// The constant that a poison value folds to.
#[derive(Attr)]
#[attribute(name = "ub.poison")]
#[non_exhaustive]
pub struct Poisoned {}

/// A value on which no behaviour may depend. Most ops give poison if an operand is.
#[derive(Op)]
#[op(name = "ub.poison", traits(ConstantLike, Poison, Pure), format = "attr-dict (`<` $value^ `>`)? `:` type($result)")]
pub struct Poison {
    #[attr(default = poison_attr(ctx))]
    value: AnyPoison,
    result: Output,
}

attr_constraint!(/** An attribute that stands for poison. */ pub AnyPoison: Attr, "a poison attribute", |ctx, attr| {
    is_poison(ctx, attr)
});

/// Ends a block that control never reaches.
#[derive(Op)]
#[op(name = "ub.unreachable", traits(Terminator), format = "attr-dict")]
#[non_exhaustive]
pub struct Unreachable {}

/// `#ub.poison`.
pub fn poison_attr(ctx: &Context) -> Attr {
    Attr::of::<PoisonedAttr>(ctx, PoisonedAttr::new(ctx))
}

/// Whether `attr` is `#ub.poison`.
pub fn is_poison(ctx: &Context, attr: Attr) -> bool {
    attr.cast::<PoisonedAttr>(ctx).is_some()
}

fn materialize(b: &mut Builder, attr: Attr, ty: Type) -> Option<Value> {
    is_poison(b, attr).then(|| poison(b, ty))
}
