//! The types. Scalars and vectors are the builtin ones, and `none` stands for `void`.
//!
//! Types are immutable, so a struct cannot hold a pointer to itself. Such a pointer names the struct instead,
//! `!spirv.ptr<!spirv.struct<Node>, ...>`, and a `spirv.mlir.struct` in the module says what the name stands for.

mod syntax;

use terrace_ir::prelude::*;

pub(crate) use self::syntax::{IMAGE_PROPERTIES, order_decorations};
pub use crate::decorations::TypeDecoration;
use crate::enums::{STORAGE_CLASS, StorageClass};
use crate::spec::FPEncoding;

/// `!spirv.ptr<f32, Function>`.
#[derive(Type)]
#[ty(name = "spirv.ptr", syntax)]
pub struct Pointer {
    pointee: Type,
    storage_class: StorageClass,
    /// A list of [`TypeDecoration`]s.
    decorations: ArrayAttr,
}

/// `!spirv.array<4 x f32, stride=4>`, or `!spirv.array<@n x f32>` if a specialization constant gives the length.
#[derive(Type)]
#[ty(name = "spirv.array", syntax)]
pub struct FixedArray {
    /// An `i64`, or a reference to a constant.
    length: Attr,
    element: Type,
    /// A list of [`TypeDecoration`]s.
    decorations: ArrayAttr,
}

/// `!spirv.rtarray<f32, stride=4>`: an array whose length is known when the shader runs.
#[derive(Type)]
#[ty(name = "spirv.rtarray", syntax)]
pub struct RuntimeArray {
    element: Type,
    /// A list of [`TypeDecoration`]s.
    decorations: ArrayAttr,
}

/// `!spirv.struct<Light, (f32 [0, Name="power"]), Block>`, or the reference `!spirv.struct<Light>`.
#[derive(Type)]
#[ty(name = "spirv.struct", syntax, alias)]
pub struct Struct {
    #[attr(build)]
    identifier: Option<Name>,
    /// A tuple of the members; absent in a reference.
    #[attr(build)]
    body: Option<Type>,
    /// For each member, a list of [`TypeDecoration`]s.
    member_decorations: ArrayAttr,
    /// A list of [`TypeDecoration`]s.
    decorations: ArrayAttr,
}

/// `!spirv.matrix<4 x vector<3xf32>>`.
#[derive(Type)]
#[ty(name = "spirv.matrix", syntax, verify)]
pub struct Matrix {
    columns: i64,
    column: Type,
}

/// `!spirv.coopmatrix<16x8xf16, Subgroup, MatrixA>`: a matrix that is spread over a group of invocations.
#[derive(Type)]
#[ty(name = "spirv.coopmatrix", syntax)]
pub struct CooperativeMatrix {
    element: Type,
    /// The scope, rows, columns and use, as numbers.
    parameters: Array<i32>,
}

/// `!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>`.
#[derive(Type)]
#[ty(name = "spirv.image", syntax)]
pub struct Image {
    element: Type,
    /// The operands of `OpTypeImage` that follow the sampled type.
    parameters: Array<i32>,
}

/// `!spirv.sampled_image<!spirv.image<...>>`: an image together with a sampler.
#[derive(Type)]
#[ty(name = "spirv.sampled_image", format = "`<` $image `>`", verify)]
pub struct SampledImage {
    image: Type,
}

/// `!spirv.sampler`.
#[derive(Type)]
#[ty(name = "spirv.sampler")]
#[non_exhaustive]
pub struct Sampler {}

/// Any other type, by its instruction without `OpType`: `!spirv.type<RayQueryKHR>`, `!spirv.type<VectorIdEXT, f16, @n>`.
#[derive(Type)]
#[ty(name = "spirv.type", syntax)]
pub struct Other {
    instruction: Name,
    /// An attribute per operand. An id is a type, a scalar constant or a symbol.
    operands: ArrayAttr,
}

impl PointerType {
    /// The storage class and the pointee of `ty`, if it is a pointer with no decorations.
    #[inline]
    pub(crate) fn plain_parts(ctx: &Context, ty: Type) -> Option<(u32, Type)> {
        let &[pointee, class, decorations] = Self::DEF.params_of(ctx, ty)? else { return None };
        match (pointee?.kind(ctx), decorations?.kind(ctx)) {
            (AttrKind::Type(pointee), AttrKind::Array([])) => Some((STORAGE_CLASS.value_in(ctx, class?)?, pointee)),
            _ => None,
        }
    }
}

impl StructType {
    /// The types of the members; none in a reference.
    pub fn members<'c>(self, ctx: &Context<'c>) -> &'c [Type] {
        match self.body(ctx).map(|body| body.kind(ctx)) {
            Some(TypeKind::Tuple(members)) => members,
            _ => &[],
        }
    }

    /// The [`TypeDecoration`]s of a member.
    pub fn decorations_of<'c>(self, ctx: &Context<'c>, member: usize) -> &'c [Attr] {
        self.member_decorations(ctx).get(member).and_then(|list| list.as_array(ctx)).unwrap_or_default()
    }

    /// The name of a member.
    pub fn member_name(self, ctx: &Context, member: usize) -> Option<Name> {
        TypeDecoration::find(ctx, self.decorations_of(ctx, member), crate::decorations::NAME)?.as_name(ctx)
    }
}

impl Alias for StructType {
    /// MLIR has no names for members, and no aliases for structs. With names, a struct is too long to repeat.
    fn alias(self, ctx: &Context) -> Option<String> {
        (0..self.members(ctx).len()).find_map(|member| self.member_name(ctx, member))?;
        let name = self.identifier(ctx).map_or("", |name| name.as_str(ctx));
        let plain: String = name.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
        Some(if plain.starts_with(|it: char| it.is_ascii_alphabetic()) { plain } else { format!("struct{plain}") })
    }
}

impl VerifyParams for MatrixType {
    fn verify(self, ctx: &Context) -> Result<(), String> {
        let column = self.column(ctx);
        let is_column = column.is_vector(ctx) && column.rank(ctx) == 1 && column.element(ctx).is_float(ctx);
        match is_column && (2..=4).contains(&self.columns(ctx)) {
            true => Ok(()),
            false => Err("a matrix has 2, 3 or 4 columns, which are vectors of floats".into()),
        }
    }
}

impl VerifyParams for SampledImageType {
    fn verify(self, ctx: &Context) -> Result<(), String> {
        if self.image(ctx).is::<ImageType>(ctx) { Ok(()) } else { Err("a sampled image holds an image".into()) }
    }
}

/// What a typed pointer points to.
pub fn pointee_type(ctx: &Context, pointer: Type) -> Option<Type> {
    Some(PointerType::cast(ctx, pointer)?.pointee(ctx))
}

/// How many parts a composite has, if its type says.
pub fn part_count(ctx: &Context, composite: Type) -> Option<usize> {
    if composite.is_vector(ctx) {
        composite.element_count(ctx).map(|count| count as usize)
    } else if let Some(array) = FixedArrayType::cast(ctx, composite) {
        array.length(ctx).as_i64(ctx).map(|length| length as usize)
    } else if let Some(matrix) = MatrixType::cast(ctx, composite) {
        Some(matrix.columns(ctx) as usize)
    } else {
        StructType::cast(ctx, composite).filter(|it| it.body(ctx).is_some()).map(|it| it.members(ctx).len())
    }
}

/// The type of the part of a composite at `index`. Only a struct's bounds are checked.
pub fn part_type(ctx: &Context, composite: Type, index: usize) -> Option<Type> {
    if composite.is_vector(ctx) {
        Some(composite.element(ctx))
    } else if let Some(it) = StructType::cast(ctx, composite) {
        it.members(ctx).get(index).copied()
    } else if let Some(it) = FixedArrayType::cast(ctx, composite) {
        Some(it.element(ctx))
    } else if let Some(it) = RuntimeArrayType::cast(ctx, composite) {
        Some(it.element(ctx))
    } else if let Some(it) = MatrixType::cast(ctx, composite) {
        Some(it.column(ctx))
    } else if let Some(it) = CooperativeMatrixType::cast(ctx, composite) {
        Some(it.element(ctx))
    } else {
        let other = OtherType::cast(ctx, composite).filter(|it| it.instruction(ctx).as_str(ctx) != "VmeImageINTEL");
        other?.operands(ctx).first()?.as_type(ctx)
    }
}

/// The type that the literal `indices` lead to in a composite, if all are in bounds.
pub(crate) fn nested_type(ctx: &Context, composite: Type, indices: Attr) -> Option<Type> {
    indices.as_array(ctx)?.iter().try_fold(composite, |ty, index| {
        let index = usize::try_from(index.as_i64(ctx)?).ok()?;
        part_type(ctx, ty, index).filter(|_| part_count(ctx, ty).is_none_or(|count| index < count))
    })
}

/// Whether `ty` only names a struct.
pub(crate) fn is_reference(ctx: &Context, ty: Type) -> bool {
    StructType::cast(ctx, ty).is_some_and(|it| it.body(ctx).is_none())
}

/// Whether two types are the same, or would be if references to structs were followed.
pub(crate) fn agree(ctx: &Context, a: Type, b: Type) -> bool {
    if a == b {
        return true;
    }
    if let (Some(a), Some(b)) = (PointerType::cast(ctx, a), PointerType::cast(ctx, b)) {
        return a.storage_class(ctx) == b.storage_class(ctx) && agree(ctx, a.pointee(ctx), b.pointee(ctx));
    }
    let identifier = |ty| StructType::cast(ctx, ty)?.identifier(ctx);
    (is_reference(ctx, a) || is_reference(ctx, b)) && identifier(a) == identifier(b)
}

/// Each float type, with its width and encoding in a binary.
pub(crate) const FLOATS: [(&str, u32, Option<FPEncoding>); 6] = [
    ("f16", 16, None),
    ("f32", 32, None),
    ("f64", 64, None),
    ("bf16", 16, Some(FPEncoding::BFloat16KHR)),
    ("f8E4M3FN", 8, Some(FPEncoding::Float8E4M3EXT)),
    ("f8E5M2", 8, Some(FPEncoding::Float8E5M2EXT)),
];
