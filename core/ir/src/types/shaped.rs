//! Vectors, tensors and memrefs, and what they have in common.

use super::{Type, TypeKind};
use crate::{Attr, Context};

/// A size, stride or offset that is known only at run time: `?` in the text.
pub const DYNAMIC: i64 = i64::MIN;

/// The number of elements in a shape, unless a size is dynamic or the product overflows.
pub fn element_count(shape: &[i64]) -> Option<i64> {
    if shape.contains(&DYNAMIC) {
        return None;
    }
    if shape.contains(&0) { Some(0) } else { shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size)) }
}

/// Whether two shapes have one rank and agree wherever both are static.
pub fn shapes_compatible(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}

/// Picks the one spelling of a type that has several.
pub(super) fn normalize<'a>(ctx: &Context, kind: TypeKind<'a>) -> TypeKind<'a> {
    let named = |space: Option<Attr>| space.filter(|space| space.as_i64(ctx) != Some(0));
    match kind {
        TypeKind::Vector { shape, scalable, element } if !scalable.contains(&true) => {
            TypeKind::Vector { shape, scalable: &[], element }
        }
        TypeKind::MemRef { shape, element, layout, space } => {
            let identity = |layout: &Attr| layout.as_affine_map(ctx).is_some_and(|map| map.is_identity(ctx));
            TypeKind::MemRef { shape, element, layout: layout.filter(|layout| !identity(layout)), space: named(space) }
        }
        TypeKind::UnrankedMemRef { element, space } => TypeKind::UnrankedMemRef { element, space: named(space) },
        other => other,
    }
}

impl Type {
    /// A vector type of fixed size. An empty shape gives a 0-D vector.
    pub fn vector(ctx: &Context, shape: &[i64], element: Type) -> Self {
        Self::new(ctx, TypeKind::Vector { shape, scalable: &[], element })
    }

    /// A ranked tensor type.
    pub fn tensor(ctx: &Context, shape: &[i64], element: Type) -> Self {
        Self::new(ctx, TypeKind::Tensor { shape, element, encoding: None })
    }

    /// A ranked memref type with the identity layout, in the default memory space.
    pub fn memref(ctx: &Context, shape: &[i64], element: Type) -> Self {
        Self::new(ctx, TypeKind::MemRef { shape, element, layout: None, space: None })
    }

    /// The shape of a vector or of a ranked tensor or memref.
    #[inline]
    pub fn ranked_shape<'c>(self, ctx: &Context<'c>) -> Option<&'c [i64]> {
        match self.kind(ctx) {
            TypeKind::Vector { shape, .. } | TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => {
                Some(shape)
            }
            _ => None,
        }
    }

    /// The shape, which is empty for a scalar or an unranked type.
    pub fn shape<'c>(self, ctx: &Context<'c>) -> &'c [i64] {
        self.ranked_shape(ctx).unwrap_or_default()
    }

    /// The length of [`shape`](Self::shape).
    pub fn rank(self, ctx: &Context) -> usize {
        self.shape(ctx).len()
    }

    /// The element type of a vector, tensor or memref; any other type is its own element.
    #[inline]
    pub fn element(self, ctx: &Context) -> Type {
        match self.kind(ctx) {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor { element }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. } => element,
            _ => self,
        }
    }

    /// The same container with another element type; for a scalar, `element` itself.
    pub fn with_element(self, ctx: &Context, element: Type) -> Type {
        let mut kind = self.kind(ctx);
        match &mut kind {
            TypeKind::Vector { element: old, .. }
            | TypeKind::Tensor { element: old, .. }
            | TypeKind::UnrankedTensor { element: old }
            | TypeKind::MemRef { element: old, .. }
            | TypeKind::UnrankedMemRef { element: old, .. } => *old = element,
            _ => return element,
        }
        Self::new(ctx, kind)
    }

    /// The same kind of container with another shape. A layout or scalable flags stay only if the rank does.
    ///
    /// # Panics
    /// If the type is not shaped.
    pub fn with_shape(self, ctx: &Context, shape: &[i64]) -> Type {
        let same_rank = self.rank(ctx) == shape.len();
        let kind = match self.kind(ctx) {
            TypeKind::Vector { scalable, element, .. } => {
                TypeKind::Vector { shape, scalable: if same_rank { scalable } else { &[] }, element }
            }
            TypeKind::Tensor { element, encoding, .. } => TypeKind::Tensor { shape, element, encoding },
            TypeKind::UnrankedTensor { element } => TypeKind::Tensor { shape, element, encoding: None },
            TypeKind::MemRef { element, layout, space, .. } => {
                TypeKind::MemRef { shape, element, layout: layout.filter(|_| same_rank), space }
            }
            TypeKind::UnrankedMemRef { element, space } => TypeKind::MemRef { shape, element, layout: None, space },
            other => panic!("{other:?} has no shape"),
        };
        Self::new(ctx, kind)
    }

    /// Whether this is a vector type.
    pub fn is_vector(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Vector { .. })
    }

    /// Whether this is a tensor type, ranked or not.
    pub fn is_tensor(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. })
    }

    /// Whether this is a memref type, ranked or not.
    pub fn is_memref(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
    }

    /// Whether this is a vector, tensor or memref type.
    pub fn is_shaped(self, ctx: &Context) -> bool {
        self.element(ctx) != self
    }

    /// Whether the type is ranked, and no size is dynamic.
    pub fn has_static_shape(self, ctx: &Context) -> bool {
        self.ranked_shape(ctx).is_some_and(|shape| !shape.contains(&DYNAMIC))
    }

    /// How many sizes are dynamic.
    pub fn dynamic_dim_count(self, ctx: &Context) -> usize {
        self.shape(ctx).iter().filter(|&&size| size == DYNAMIC).count()
    }

    /// The number of elements of a type with a static shape.
    pub fn element_count(self, ctx: &Context) -> Option<i64> {
        element_count(self.ranked_shape(ctx)?)
    }

    /// A flag per dimension of a scalable vector; empty for any other type.
    pub fn scalable_dims<'c>(self, ctx: &Context<'c>) -> &'c [bool] {
        match self.kind(ctx) {
            TypeKind::Vector { scalable, .. } => scalable,
            _ => &[],
        }
    }

    /// The layout of a memref, unless it is the identity.
    pub fn layout(self, ctx: &Context) -> Option<Attr> {
        match self.kind(ctx) {
            TypeKind::MemRef { layout, .. } => layout,
            _ => None,
        }
    }

    /// The memory space of a memref, unless it is the default.
    pub fn memory_space(self, ctx: &Context) -> Option<Attr> {
        match self.kind(ctx) {
            TypeKind::MemRef { space, .. } | TypeKind::UnrankedMemRef { space, .. } => space,
            _ => None,
        }
    }
}
