//! Constraints on builtin types, ways to combine them, and ways to derive one type from another.

use std::marker::PhantomData;

use crate::def::Constraint;
use crate::{Context, Type, TypeKind, type_constraint};

macro_rules! fixed {
    ($($name:ident $constant:ident $text:literal),*) => {
        $(type_constraint!(#[doc = concat!("Exactly `", $text, "`.")] pub $name, $text, = |_| Type::$constant);)*
    };
}
fixed!(Index INDEX "index", I1 I1 "i1", I8 I8 "i8", I16 I16 "i16", I32 I32 "i32", I64 I64 "i64");
fixed!(F16 F16 "f16", BF16 BF16 "bf16", F32 F32 "f32", F64 F64 "f64");

type_constraint!(/** Any type. */ pub AnyType, "any type", |_, _| true);
type_constraint!(/** An integer type of any signedness. */ pub AnyInteger, "integer", |ctx, ty| ty.is_int(ctx));
type_constraint!(/** A signless integer type. */ pub SignlessInteger, "signless integer", |ctx, ty| {
    ty.is_signless_int(ctx)
});
type_constraint!(/** A float type. */ pub AnyFloat, "floating-point", |ctx, ty| ty.is_float(ctx));
type_constraint!(/** A complex type. */ pub AnyComplex, "complex", |ctx, ty| {
    matches!(ty.kind(ctx), TypeKind::Complex(_))
});
type_constraint!(/** A function type. */ pub AnyFunction, "function type", |ctx, ty| ty.as_function(ctx).is_some());
type_constraint!(/** A vector, tensor or memref. */ pub AnyShaped, "shaped type", |ctx, ty| ty.is_shaped(ctx));
type_constraint!(/** A type with a static shape. */ pub StaticShape, "statically shaped", |ctx, ty| {
    ty.has_static_shape(ctx)
});

macro_rules! containers {
    ($($name:ident $any:ident $text:literal $kind:pat,)*) => {$(
        #[doc = concat!("A ", $text, " whose element type meets `C`.")]
        #[derive(Debug)]
        pub struct $name<C>(PhantomData<C>);

        #[doc = concat!("Any ", $text, ".")]
        pub type $any = $name<AnyType>;

        impl<C: Constraint> Constraint for $name<C> {
            #[inline]
            fn accepts(ctx: &Context, ty: Type) -> bool {
                matches!(ty.kind(ctx), $kind) && C::accepts(ctx, ty.element(ctx))
            }

            fn describe() -> String {
                format!("{} of {} values", $text, C::describe())
            }
        }
    )*};
}

containers! {
    VectorOf AnyVector "vector" TypeKind::Vector { .. },
    TensorOf AnyTensor "tensor" TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. },
    RankedTensorOf AnyRankedTensor "ranked tensor" TypeKind::Tensor { .. },
    MemRefOf AnyMemRef "memref" TypeKind::MemRef { .. },
    UnrankedMemRefOf AnyUnrankedMemRef "unranked memref" TypeKind::UnrankedMemRef { .. },
}

/// A memref, ranked or not.
pub type AnyRankedOrUnrankedMemRef = Or<AnyMemRef, AnyUnrankedMemRef>;
/// A signless integer or `index`.
pub type IntOrIndex = Or<SignlessInteger, Index>;
/// A signless integer or `index`, or a vector or tensor of them.
pub type IntegerLike = Like<IntOrIndex>;
/// A float, or a vector or tensor of floats.
pub type FloatLike = Like<AnyFloat>;
/// `i1`, or a vector or tensor of `i1`.
pub type BoolLike = Like<I1>;

/// A type that meets `C`, or a vector or tensor of such.
#[derive(Debug)]
pub struct Like<C>(PhantomData<C>);

impl<C: Constraint> Constraint for Like<C> {
    #[inline]
    fn accepts(ctx: &Context, ty: Type) -> bool {
        use TypeKind::{Tensor, UnrankedTensor, Vector};
        match ty.kind(ctx) {
            Vector { element, .. } | Tensor { element, .. } | UnrankedTensor { element } => C::accepts(ctx, element),
            _ => C::accepts(ctx, ty),
        }
    }

    fn describe() -> String {
        format!("{}, or a vector or tensor of that", C::describe())
    }
}

/// A type that meets `A` or `B`.
#[derive(Debug)]
pub struct Or<A, B>(PhantomData<(A, B)>);

impl<A: Constraint, B: Constraint> Constraint for Or<A, B> {
    #[inline]
    fn accepts(ctx: &Context, ty: Type) -> bool {
        A::accepts(ctx, ty) || B::accepts(ctx, ty)
    }

    fn describe() -> String {
        format!("{} or {}", A::describe(), B::describe())
    }
}

/// A type that meets both `A` and `B`.
#[derive(Debug)]
pub struct And<A, B>(PhantomData<(A, B)>);

impl<A: Constraint, B: Constraint> Constraint for And<A, B> {
    fn accepts(ctx: &Context, ty: Type) -> bool {
        A::accepts(ctx, ty) && B::accepts(ctx, ty)
    }

    fn describe() -> String {
        format!("{} and {}", A::describe(), B::describe())
    }
}

/// A type that does not meet `C`.
#[derive(Debug)]
pub struct Not<C>(PhantomData<C>);

impl<C: Constraint> Constraint for Not<C> {
    fn accepts(ctx: &Context, ty: Type) -> bool {
        !C::accepts(ctx, ty)
    }

    fn describe() -> String {
        format!("not {}", C::describe())
    }
}

/// A shaped type of rank `N`.
#[derive(Debug)]
pub struct Rank<const N: usize>;

impl<const N: usize> Constraint for Rank<N> {
    fn accepts(ctx: &Context, ty: Type) -> bool {
        ty.ranked_shape(ctx).is_some_and(|shape| shape.len() == N)
    }

    fn describe() -> String {
        format!("of rank {N}")
    }
}

/// For `#[type_of(memref, via = element_type)]`: the element type of a shaped type.
pub fn element_type(ctx: &Context, ty: Type) -> Option<Type> {
    Some(ty.element(ctx)).filter(|&element| element != ty)
}

/// For `#[type_of(lhs, via = bool_like)]`: `i1` in the same shape.
pub fn bool_like(ctx: &Context, ty: Type) -> Option<Type> {
    Some(ty.with_element(ctx, Type::I1))
}
