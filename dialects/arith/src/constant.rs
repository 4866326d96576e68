//! `arith.constant`, and the ways to build one.

use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;

/// An integer, a float, or the elements of a vector, tensor or memref.
#[derive(Op)]
#[op(name = "arith.constant", traits(ConstantLike, Pure), format = "attr-dict $value", verify, names)]
pub struct Constant {
    value: TypedAttr,
    #[type_of(value)]
    result: Output,
}

/// Why `value` cannot be a constant of type `ty`, if it cannot.
fn objection(ctx: &Context, value: Attr, ty: Type) -> Option<&'static str> {
    let element = ty.element(ctx);
    let is_scalar = matches!(value.kind(ctx), AttrKind::Int { .. } | AttrKind::WideInt { .. } | AttrKind::Float { .. });
    if element.is_int(ctx) && !element.is_signless_int(ctx) && element == ty {
        Some("integer return type must be signless")
    } else if !is_scalar && value.cast::<ElementsAttr>(ctx).is_none() {
        Some("value must be an integer, float, or elements attribute")
    } else if !ty.scalable_dims(ctx).is_empty() && value.as_splat(ctx).is_none() {
        Some("a scalable vector must be a splat, because its length is unknown")
    } else {
        None
    }
}

impl Verify for ConstantOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        objection(ir, self.value(ir), self.result(ir).ty(ir)).map_or(Ok(()), |why| Err(self.error(ir, why)))
    }
}

impl NameValues for ConstantOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        let (value, result) = (self.value(ir), self.result(ir));
        match (value.kind(ir), value.as_bool()) {
            (_, Some(truth)) => names.set(result, if truth { "true" } else { "false" }),
            (AttrKind::Int { ty: Type::INDEX, value }, _) => names.set(result, format!("c{value}")),
            (AttrKind::Int { ty, value }, _) => {
                names.set(result, format!("c{value}_i{}", ty.int_width(ir).unwrap_or(0)));
            }
            _ => match value.as_int(ir) {
                Some(wide) => names.set(result, format!("c{}_i{}", wide.to_decimal(Signedness::Signed), wide.width())),
                None => names.set(result, "cst"),
            },
        }
    }
}

/// Builds an `arith.constant` or a `ub.poison` for `value` as a `ty`, if one can hold it. Dialects without a constant
/// op of their own name this as their [`Dialect::materialize`].
pub fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    if value.ty(b) == Some(ty) && objection(b, value, ty).is_none() {
        return Some(constant(b, value));
    }
    b.materialize(&terrace_ub::DIALECT, value, ty)
}

/// Builds a constant of type `index`.
pub fn const_index(b: &mut Builder, value: i64) -> Value {
    constant(b, Attr::index(b, value))
}

/// Builds the constant `value` as an integer, `index` or float, or as a splat of one.
///
/// # Panics
/// If `ty` is none of these, or its shape is dynamic.
pub fn const_int(b: &mut Builder, ty: Type, value: i64) -> Value {
    constant(b, Attr::number_like(b, ty, value).expect("a numeric type with a static shape"))
}

/// Builds the constant `value`, rounded, as a float or a splat of one.
///
/// # Panics
/// If `ty` is neither, or its shape is dynamic.
pub fn const_float(b: &mut Builder, ty: Type, value: f64) -> Value {
    constant(b, Attr::float(b, ty.element(b), value).broadcast(b, ty).expect("a static shape"))
}

/// The value of an index, which is a new constant if it is static.
pub fn index_value(b: &mut Builder, index: impl Into<IndexValue>) -> Value {
    match index.into() {
        IndexValue::Static(number) => const_index(b, number),
        IndexValue::Dynamic(value) => value,
    }
}

/// The [`index_value`] of each index.
pub fn index_values(b: &mut Builder, indices: &[IndexValue]) -> Vec<Value> {
    indices.iter().map(|&index| index_value(b, index)).collect()
}
