//! Constants, which in this dialect are ops.

use terrace_ir::prelude::*;

use crate::{
    ArrayType, Compatible, FuncOp, GlobalOp, PointerType, PoisonValueAttr, Primitive, StructType, UndefValueAttr,
    ZeroValueAttr,
};

/// A number, a string of bytes, or the elements of a vector, array or struct.
///
/// The attribute's type need not be the result's: `llvm.mlir.constant(1 : index) : i64`.
#[derive(Op)]
#[op(name = "llvm.mlir.constant", traits(Pure, ConstantLike), fold, verify, builder = constant)]
#[op(format = "`(` $value `)` attr-dict `:` type($result)")]
pub struct Constant {
    value: Attr,
    result: Output<Compatible>,
}

impl Fold for ConstantOp {
    /// A number or vector gets exactly the result's type, which the folds of other ops rely on.
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (value, ty) = (self.value(ir), self.result(ir).ty(ir));
        if value.ty(ir) == Some(ty) || ty.is::<crate::Aggregate>(ir) {
            return Some(value.into());
        }
        let scalar = |value: Attr| {
            let (element, width) = (ty.element(ir), ty.element(ir).int_width(ir));
            match (value.as_int(ir), value.as_float(ir), width) {
                (Some(int), _, Some(width)) if int.width() > 1 => Some(Attr::from_int(ir, element, &int.sext(width))),
                (Some(int), _, Some(width)) => Some(Attr::from_int(ir, element, &int.zext(width))),
                (_, Some(float), Some(..=64)) => Some(Attr::int(ir, element, float.bits() as i64)),
                _ => (value.ty(ir) == Some(element)).then_some(value),
            }
        };
        let Some(dense) = value.as_dense(ir).filter(|_| value.as_splat(ir).is_none()) else {
            return Some(scalar(value.unsplat(ir))?.broadcast(ir, ty)?.into());
        };
        let lanes = (0..dense.count(ir)).map(|lane| scalar(dense.element(ir, lane))).collect::<Option<Vec<_>>>()?;
        Some(Attr::dense(ir, ty, lanes).into())
    }
}

impl Verify for ConstantOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (value, ty) = (self.value(ir), self.result(ir).ty(ir));
        ensure!(ir, self, is_constant_of(ir, value, ty), "cannot hold {} as `{}`", describe(ir, value), ty.display(ir));
        Ok(())
    }
}

fn describe(ctx: &Context, value: Attr) -> String {
    match (value.ty(ctx), value.as_name(ctx)) {
        (_, Some(text)) => format!("a string of {} bytes", text.bytes(ctx).len()),
        (Some(ty), _) => format!("a constant of type `{}`", ty.display(ctx)),
        _ => format!("`{}`", value.display(ctx)),
    }
}

/// Whether the attribute `value` spells a constant of type `ty`.
pub fn is_constant_of(ctx: &Context, value: Attr, ty: Type) -> bool {
    let array = ArrayType::cast(ctx, ty);
    if let Some(text) = value.as_name(ctx) {
        return array.is_some_and(|it| it.element(ctx) == Type::I8 && it.count(ctx) == text.bytes(ctx).len() as i64);
    }
    if let Some(items) = value.as_array(ctx) {
        let fits = |item: Attr, ty| is_special(ctx, item) || is_constant_of(ctx, item, ty);
        if let Some(fields) = StructType::cast(ctx, ty).map(|it| it.fields(ctx)) {
            return fields.len() == items.len() && items.iter().zip(fields).all(|(&item, ty)| fits(item, ty));
        }
        return array.is_some_and(|it| {
            it.count(ctx) == items.len() as i64 && items.iter().all(|&item| fits(item, it.element(ctx)))
        });
    }
    let Some(held) = value.ty(ctx) else { return false };
    if held.is_shaped(ctx) {
        let (count, scalar) = flatten(ctx, ty);
        return scalar != ty && count == held.element_count(ctx) && is_scalar_of(ctx, held.element(ctx), scalar);
    }
    is_scalar_of(ctx, held, ty)
}

fn is_special(ctx: &Context, value: Attr) -> bool {
    value.cast::<UndefValueAttr>(ctx).is_some()
        || value.cast::<PoisonValueAttr>(ctx).is_some()
        || value.cast::<ZeroValueAttr>(ctx).is_some()
}

/// A float that LLVM has no type for is held as an integer of its width, and a complex number as a pair.
fn is_scalar_of(ctx: &Context, held: Type, ty: Type) -> bool {
    match held.kind(ctx) {
        TypeKind::Float(format) => held == ty || ty.int_width(ctx) == Some(format.width()),
        TypeKind::Complex(part) => StructType::cast(ctx, ty).is_some_and(|it| it.fields(ctx) == [part, part]),
        _ => held.is_int_or_index(ctx) && ty.is_int(ctx),
    }
}

/// How many scalars nested arrays and vectors hold, and their type.
fn flatten(ctx: &Context, mut ty: Type) -> (Option<i64>, Type) {
    let mut count = Some(1i64);
    while let Some(array) = ArrayType::cast(ctx, ty) {
        (count, ty) = (count.and_then(|count| count.checked_mul(array.count(ctx))), array.element(ctx));
    }
    let lanes = if ty.is_vector(ctx) { ty.element_count(ctx) } else { Some(1) };
    (count.zip(lanes).and_then(|(count, lanes)| count.checked_mul(lanes)), ty.element(ctx))
}

macro_rules! special_constants {
    ($($(#[$doc:meta])* $schema:ident $op:ident $name:literal $builder:ident $attr:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Op)]
        #[op(name = $name, traits(Pure, ConstantLike), fold, builder = $builder)]
        #[op(format = "attr-dict `:` type($result)")]
        pub struct $schema {
            result: Output<Compatible>,
        }

        impl Fold for $op {
            fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
                Some(Folded::Attr($attr::new(ir).into()))
            }
        }
    )*};
}

special_constants! {
    /// Any value of its type, and at each use perhaps another.
    Undef UndefOp "llvm.mlir.undef" undef UndefValueAttr;
    /// A value that spoils whatever is computed from it.
    Poison PoisonOp "llvm.mlir.poison" poison PoisonValueAttr;
    /// The value of its type whose bits are all zero.
    Zero ZeroOp "llvm.mlir.zero" zero ZeroValueAttr;
}

/// The address of a global or a function.
#[derive(Op)]
#[op(name = "llvm.mlir.addressof", traits(Pure, ConstantLike), fold, verify)]
#[op(format = "$symbol attr-dict `:` qualified(type($result))", no_builder)]
pub struct AddressOf {
    #[attr(name = "global_name")]
    symbol: SymbolRef,
    result: Output<PointerType>,
}

/// The address of the global or function `symbol`, in the default address space.
pub fn addressof(b: &mut Builder, symbol: Name) -> Value {
    let ty = crate::ptr_type(b);
    AddressOfOp::build(b, symbol, ty).result(b)
}

impl Fold for AddressOfOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        Some(Attr::symbol_ref(ir, self.symbol(ir)).into())
    }
}

impl Verify for AddressOfOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let target = ir.lookup_symbol(self.op(), self.symbol(ir));
        let global = target.and_then(|op| op.cast::<GlobalOp>(ir));
        let (name, is_function) = (self.symbol(ir).as_str(ir), target.is_some_and(|op| op.is::<FuncOp>(ir)));
        let stands_in = target.is_some_and(|op| op.is::<crate::GlobalAliasOp>(ir) || op.is::<crate::IFuncOp>(ir));
        ensure!(
            ir,
            self,
            global.is_some() || is_function || stands_in,
            "`@{name}` is no `llvm.mlir.global` or `llvm.func`"
        );
        let space = PointerType::cast(ir, self.result(ir).ty(ir)).map(|ty| ty.address_space(ir));
        let expected = global.map(|global| global.address_space(ir));
        ensure!(
            ir,
            self,
            global.is_none() || space == expected,
            "must give a pointer to the address space of `@{name}`"
        );
        Ok(())
    }
}

/// The constant `value` as a `ty`, which is an integer or float type or a vector of such.
///
/// # Panics
/// If `ty` is none of these.
pub fn number(b: &mut Builder, ty: Type, value: i64) -> Value {
    let attr = Attr::number_like(b, ty, value).expect("a type of numbers");
    constant(b, attr, ty)
}

/// Creates the op that gives `value` as a `ty`. `index`, which builders ask for where any width will do, is `i64`.
pub(crate) fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    if ty == Type::INDEX {
        return Some(number(b, Type::I64, value.as_i64(b)?));
    }
    if !ty.is::<Primitive>(b) {
        return None;
    }
    Some(match value.as_symbol_ref(b) {
        Some(symbol) if ty.is::<PointerType>(b) => AddressOfOp::build(b, symbol, ty).result(b),
        _ if value.cast::<UndefValueAttr>(b).is_some() => undef(b, ty),
        _ if value.cast::<PoisonValueAttr>(b).is_some() => poison(b, ty),
        _ if value.cast::<ZeroValueAttr>(b).is_some() => zero(b, ty),
        _ if is_constant_of(b, value, ty) => constant(b, value, ty),
        _ => return None,
    })
}
