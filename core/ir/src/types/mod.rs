//! Types: the handle, what it stands for, and the scalar and function types.

mod shaped;

use std::num::NonZeroU32;

use bumpalo::Bump;
use terrace_numeric::FloatFormat;

pub use self::shaped::{DYNAMIC, element_count, shapes_compatible};
use crate::context::arena::Family;
use crate::def::TypeDef;
use crate::{Attr, Context, Name};

/// A uniqued type: two types are equal exactly if their handles are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(NonZeroU32);

/// How an integer type reads its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// What a [`Type`] stands for. A dimension of a shape is a size or [`DYNAMIC`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
#[non_exhaustive]
pub enum TypeKind<'c> {
    /// `i32`, `si8`, `ui64`.
    Integer { width: u32, sign: Signedness },
    /// `index`.
    Index,
    /// `f32`, `bf16` and the like.
    Float(FloatFormat),
    /// `none`.
    None,
    /// `complex<f32>`.
    Complex(Type),
    /// `tuple<i1, f32>`.
    Tuple(&'c [Type]),
    /// `(i32, i32) -> f32`.
    Function { inputs: &'c [Type], results: &'c [Type] },
    /// `vector<4x[8]xf32>`. `scalable` has a flag per dimension, or is empty if none is scalable.
    Vector { shape: &'c [i64], scalable: &'c [bool], element: Type },
    /// `tensor<4x?xf32>`.
    Tensor { shape: &'c [i64], element: Type, encoding: Option<Attr> },
    /// `tensor<*xf32>`.
    UnrankedTensor { element: Type },
    /// `memref<4x?xf32>`. The identity layout and the default memory space are `None`.
    MemRef { shape: &'c [i64], element: Type, layout: Option<Attr>, space: Option<Attr> },
    /// `memref<*xf32>`.
    UnrankedMemRef { element: Type, space: Option<Attr> },
    /// A type of a known dialect, with a slot per parameter of its definition.
    Dialect { def: &'static TypeDef, params: &'c [Option<Attr>] },
    /// A type of an unknown dialect, kept as its text.
    Opaque { dialect: Name, text: Name },
}

pub(crate) struct Types;

impl Family for Types {
    type Key<'a> = TypeKind<'a>;

    fn copy<'a>(key: TypeKind<'_>, arena: &'a Bump) -> TypeKind<'a> {
        use TypeKind::*;
        match key {
            Integer { width, sign } => Integer { width, sign },
            Index => Index,
            Float(format) => Float(format),
            None => None,
            Complex(element) => Complex(element),
            Tuple(types) => Tuple(arena.alloc_slice_copy(types)),
            Function { inputs, results } => {
                Function { inputs: arena.alloc_slice_copy(inputs), results: arena.alloc_slice_copy(results) }
            }
            Vector { shape, scalable, element } => {
                Vector { shape: arena.alloc_slice_copy(shape), scalable: arena.alloc_slice_copy(scalable), element }
            }
            Tensor { shape, element, encoding } => Tensor { shape: arena.alloc_slice_copy(shape), element, encoding },
            UnrankedTensor { element } => UnrankedTensor { element },
            MemRef { shape, element, layout, space } => {
                MemRef { shape: arena.alloc_slice_copy(shape), element, layout, space }
            }
            UnrankedMemRef { element, space } => UnrankedMemRef { element, space },
            Dialect { def, params } => Dialect { def, params: arena.alloc_slice_copy(params) },
            Opaque { dialect, text } => Opaque { dialect, text },
        }
    }

    fn shorten<'a>(key: &'a TypeKind<'static>) -> &'a TypeKind<'a> {
        key
    }

    fn same(a: &TypeKind<'_>, b: &TypeKind<'_>) -> bool {
        a == b
    }
}

const fn signless(width: u32) -> TypeKind<'static> {
    TypeKind::Integer { width, sign: Signedness::Signless }
}

macro_rules! constant_types {
    ($($index:literal $name:ident $text:literal $kind:expr;)*) => {
        impl Type {
            $(#[doc = concat!("`", $text, "`.")] pub const $name: Type = Type::at($index);)*

            pub(crate) fn intern_constants(ctx: &Context) {
                $(assert_eq!(ctx.store.types.intern($kind), $index);)*
            }
        }
    };
}

constant_types! {
    0 INDEX "index" TypeKind::Index;
    1 I1 "i1" signless(1);
    2 I8 "i8" signless(8);
    3 I16 "i16" signless(16);
    4 I32 "i32" signless(32);
    5 I64 "i64" signless(64);
    6 F16 "f16" TypeKind::Float(FloatFormat::F16);
    7 BF16 "bf16" TypeKind::Float(FloatFormat::BF16);
    8 F32 "f32" TypeKind::Float(FloatFormat::F32);
    9 F64 "f64" TypeKind::Float(FloatFormat::F64);
    10 NONE "none" TypeKind::None;
}

impl Type {
    /// The widest integer type.
    pub const MAX_INTEGER_WIDTH: u32 = 65_536;

    const fn at(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    /// A small number that is unique in the context, for side tables. Never sort by it.
    #[inline]
    #[doc(hidden)]
    pub fn number(self) -> usize {
        self.0.get() as usize - 1
    }

    /// The type of a kind. Spellings of one type, such as an explicit identity layout, give the same handle.
    pub fn new(ctx: &Context, kind: TypeKind) -> Self {
        Self::at(ctx.store.types.intern(shaped::normalize(ctx, kind)))
    }

    /// What the type stands for.
    #[inline]
    pub fn kind<'c>(self, ctx: &Context<'c>) -> TypeKind<'c> {
        *ctx.store.types.get(self.0.get() - 1)
    }

    /// The signless integer type of `width` bits.
    pub fn int(ctx: &Context, width: u32) -> Self {
        match width {
            1 => Self::I1,
            8 => Self::I8,
            16 => Self::I16,
            32 => Self::I32,
            64 => Self::I64,
            _ => Self::new(ctx, signless(width)),
        }
    }

    /// The float type of a format.
    pub fn float(ctx: &Context, format: FloatFormat) -> Self {
        match format {
            FloatFormat::F16 => Self::F16,
            FloatFormat::BF16 => Self::BF16,
            FloatFormat::F32 => Self::F32,
            FloatFormat::F64 => Self::F64,
            _ => Self::new(ctx, TypeKind::Float(format)),
        }
    }

    /// The type of functions from `inputs` to `results`.
    pub fn function(ctx: &Context, inputs: &[Type], results: &[Type]) -> Self {
        Self::new(ctx, TypeKind::Function { inputs, results })
    }

    /// The inputs and results of a function type.
    pub fn as_function<'c>(self, ctx: &Context<'c>) -> Option<(&'c [Type], &'c [Type])> {
        match self.kind(ctx) {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The width of an integer type of any signedness. `index` has none.
    pub fn int_width(self, ctx: &Context) -> Option<u32> {
        match self.kind(ctx) {
            TypeKind::Integer { width, .. } => Some(width),
            _ => None,
        }
    }

    /// The format of a float type.
    pub fn float_format(self, ctx: &Context) -> Option<FloatFormat> {
        match self.kind(ctx) {
            TypeKind::Float(format) => Some(format),
            _ => None,
        }
    }

    /// The bits that a constant of an integer, float or `index` type has; 64 for `index`.
    pub fn bit_width(self, ctx: &Context) -> Option<u32> {
        match self.kind(ctx) {
            TypeKind::Integer { width, .. } => Some(width),
            TypeKind::Index => Some(64),
            TypeKind::Float(format) => Some(format.width()),
            _ => None,
        }
    }

    /// Whether this is an integer type of any signedness.
    pub fn is_int(self, ctx: &Context) -> bool {
        self.int_width(ctx).is_some()
    }

    /// Whether this is a signless integer type.
    pub fn is_signless_int(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Integer { sign: Signedness::Signless, .. })
    }

    /// Whether this is an unsigned integer type.
    pub fn is_unsigned_int(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Integer { sign: Signedness::Unsigned, .. })
    }

    /// Whether this is an integer type or `index`.
    pub fn is_int_or_index(self, ctx: &Context) -> bool {
        self == Self::INDEX || self.is_int(ctx)
    }

    /// Whether this is a float type.
    pub fn is_float(self, ctx: &Context) -> bool {
        self.float_format(ctx).is_some()
    }
}
