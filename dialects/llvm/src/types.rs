//! The types that LLVM has and the builtin dialect lacks, and the constraints that ops put on types.

use terrace_ir::numeric::FloatFormat;
use terrace_ir::prelude::*;

/// An address. It does not say what is there.
#[derive(Type)]
#[ty(name = "llvm.ptr", format = "(`<` $address_space^ `>`)?")]
pub struct Pointer {
    #[attr(default = 0)]
    address_space: i32,
}

/// What a function without a result returns.
#[derive(Type)]
#[ty(name = "llvm.void")]
#[non_exhaustive]
pub struct Void;

/// A value whose origin must stay visible.
#[derive(Type)]
#[ty(name = "llvm.token")]
#[non_exhaustive]
pub struct Token;

/// The address of a block.
#[derive(Type)]
#[ty(name = "llvm.label")]
#[non_exhaustive]
pub struct Label;

/// Metadata passed as an argument.
#[derive(Type)]
#[ty(name = "llvm.metadata")]
#[non_exhaustive]
pub struct Metadata;

/// A fixed number of elements, one after the other: `!llvm.array<4 x f32>`.
#[derive(Type)]
#[ty(name = "llvm.array", syntax, verify)]
pub struct Array {
    count: i64,
    element: Type,
}

impl VerifyParams for ArrayType {
    fn verify(self, ctx: &Context) -> Result<(), String> {
        check_member(ctx, self.element(ctx), "an array")
    }
}

/// Fields of any types: `!llvm.struct<(ptr, i64)>`, or with a name, `!llvm.struct<"pair", (i32, i32)>`.
#[derive(Type)]
#[ty(name = "llvm.struct", syntax, verify)]
pub struct Struct {
    /// The name, which tells it from other structs with the same fields.
    #[attr(build)]
    name: Option<Name>,
    /// The fields, unless the struct is opaque.
    #[attr(build)]
    body: Option<Vec<Type>>,
    /// Whether the fields are laid out without padding.
    #[attr(build)]
    packed: Flag,
}

impl StructType {
    /// The struct of `fields` that has no name and is not packed.
    pub fn literal(ctx: &Context, fields: &[Type]) -> Self {
        Self::new(ctx, None, Some(fields), false)
    }

    /// The fields; none if the struct is opaque.
    pub fn fields(self, ctx: &Context) -> Vec<Type> {
        self.body(ctx).unwrap_or_default()
    }
}

impl VerifyParams for StructType {
    fn verify(self, ctx: &Context) -> Result<(), String> {
        self.fields(ctx).into_iter().try_for_each(|field| check_member(ctx, field, "a struct"))
    }
}

fn check_member(ctx: &Context, ty: Type, container: &str) -> Result<(), String> {
    let is_special = ty.is::<Or<LabelType, MetadataType>>(ctx) || !ty.is::<Primitive>(ctx) && ty.is::<Compatible>(ctx);
    if is_special || ty.is::<TokenType>(ctx) {
        return Err(format!("{container} cannot hold `{}`", ty.display(ctx)));
    }
    Ok(())
}

/// The signature of a function: `!llvm.func<i32 (ptr, ...)>`.
#[derive(Type)]
#[ty(name = "llvm.func", syntax, verify)]
pub struct Function {
    /// What it returns, which may be `!llvm.void`.
    result: Type,
    parameters: Vec<Type>,
    /// Whether it takes further arguments of any types.
    #[attr(build)]
    variadic: Flag,
}

impl FunctionType {
    /// The signature of a function that is not variadic, and returns nothing if there is no `result`.
    pub fn of(ctx: &Context, parameters: &[Type], result: Option<Type>) -> Self {
        Self::new(ctx, result.unwrap_or_else(|| VoidType::new(ctx).into()), parameters, false)
    }

    /// What it returns, unless that is `!llvm.void`.
    pub fn returned(self, ctx: &Context) -> Option<Type> {
        Some(self.result(ctx)).filter(|ty| !ty.is::<VoidType>(ctx))
    }
}

impl VerifyParams for FunctionType {
    fn verify(self, ctx: &Context) -> Result<(), String> {
        let result = self.result(ctx);
        if result.is::<Or<FunctionType, Or<MetadataType, LabelType>>>(ctx) {
            return Err(format!("a function cannot return `{}`", result.display(ctx)));
        }
        match self.parameters(ctx).into_iter().find(|ty| ty.is::<Or<VoidType, FunctionType>>(ctx)) {
            Some(ty) => Err(format!("a function cannot take `{}`", ty.display(ctx))),
            None => Ok(()),
        }
    }
}

/// `!llvm.ptr`.
pub fn ptr_type(ctx: &Context) -> Type {
    PointerType::new(ctx).into()
}

/// `!llvm.array<count x element>`.
pub fn array_type(ctx: &Context, count: i64, element: Type) -> Type {
    ArrayType::new(ctx, count, element).into()
}

/// `!llvm.struct<(fields)>`.
pub fn struct_type(ctx: &Context, fields: &[Type]) -> Type {
    StructType::literal(ctx, fields).into()
}

/// The type of the member at `position` of an array or struct, if it has one there.
pub fn member_type(ctx: &Context, aggregate: Type, position: i64) -> Option<Type> {
    match ArrayType::cast(ctx, aggregate) {
        Some(array) => (0..array.count(ctx)).contains(&position).then(|| array.element(ctx)),
        None => StructType::cast(ctx, aggregate)?.fields(ctx).get(usize::try_from(position).ok()?).copied(),
    }
}

/// The type at the end of a `path` of positions through nested arrays and structs, if there is one.
pub fn nested_type(ctx: &Context, aggregate: Type, path: &[i64]) -> Option<Type> {
    path.iter().try_fold(aggregate, |ty, &position| member_type(ctx, ty, position))
}

/// Whether LLVM has the type, judging by its outermost layer.
fn is_compatible(ctx: &Context, ty: Type) -> bool {
    match ty.kind(ctx) {
        TypeKind::Integer { .. } => ty.is_signless_int(ctx),
        TypeKind::Float(_) => ty.is::<Float>(ctx),
        TypeKind::Vector { shape, element, .. } => shape.len() == 1 && is_compatible(ctx, element),
        TypeKind::Dialect { def, .. } => std::ptr::eq(def.dialect, &crate::DIALECT),
        _ => false,
    }
}

type_constraint!(/** A type that LLVM has. */ pub Compatible, "LLVM-compatible type", |ctx, ty| is_compatible(ctx, ty));
type_constraint!(/** The type of a value: neither void nor a function. */ pub Primitive, "LLVM value type", |ctx, ty| {
    is_compatible(ctx, ty) && !ty.is::<Or<VoidType, FunctionType>>(ctx)
});
type_constraint!(/** A type that memory can hold. */ pub Loadable, "LLVM type with a size", |ctx, ty| {
    ty.is::<Primitive>(ctx) && StructType::cast(ctx, ty).is_none_or(|it| it.body(ctx).is_some())
});
type_constraint!(/** A float type that LLVM has. */ pub Float, "LLVM floating-point", |ctx, ty| {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    matches!(ty.float_format(ctx), Some(BF16 | F16 | F32 | F64 | F80 | F128))
});

/// An array or a struct.
pub type Aggregate = Or<ArrayType, StructType>;
/// A vector of one dimension whose elements meet `C`.
pub type Lanes<C = Compatible> = And<VectorOf<C>, Rank<1>>;
/// A type that meets `C`, or a vector of one dimension of such.
pub type OneOrLanes<C> = Or<C, Lanes<C>>;
/// A signless integer, or a vector of them.
pub type Ints = OneOrLanes<SignlessInteger>;
/// A float, or a vector of them.
pub type Floats = OneOrLanes<Float>;
/// `i1`, or a vector of it.
pub type Bools = OneOrLanes<I1>;
/// A pointer, or a vector of them.
pub type Pointers = OneOrLanes<PointerType>;
