//! The strides and offset of a memref type, whichever way its layout is written.

use smallvec::{SmallVec, smallvec};

use super::{AffineExpr, AffineKind, AffineMap, AffineOp};
use crate::{Attr, AttrKind, Context, DYNAMIC, Type, TypeKind};

/// Where the elements of a memref lie: at `offset + index * stride + ...`, counted in elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strides {
    /// The stride of each dimension, or [`DYNAMIC`].
    pub strides: SmallVec<[i64; 4]>,
    /// The place of the first element, or [`DYNAMIC`].
    pub offset: i64,
}

/// The sum of two sizes, strides or offsets. It is [`DYNAMIC`] if either is, or on overflow.
pub fn dynamic_add(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// The product of two sizes, strides or offsets. Unless one is zero, it is [`DYNAMIC`] if either is, or on overflow.
pub fn dynamic_mul(a: i64, b: i64) -> i64 {
    if a != 0 && b != 0 && (a == DYNAMIC || b == DYNAMIC) { DYNAMIC } else { a.checked_mul(b).unwrap_or(DYNAMIC) }
}

impl Strides {
    /// The dense row-major layout of `shape`. As in mlir-opt, the strides outside an empty dimension are dynamic.
    pub fn row_major(shape: &[i64]) -> Strides {
        let mut strides: SmallVec<_> = smallvec![1; shape.len()];
        for dim in (1..shape.len()).rev() {
            strides[dim - 1] = if shape[dim] > 0 { dynamic_mul(strides[dim], shape[dim]) } else { DYNAMIC };
        }
        Strides { strides, offset: 0 }
    }

    /// The layout as a `strided<...>` attribute.
    pub fn attr(&self, ctx: &Context) -> Attr {
        Attr::new(ctx, AttrKind::Strided { strides: &self.strides, offset: self.offset })
    }

    /// The layout as a map from the indices to the place. Each dynamic number is a symbol, the offset first.
    pub fn map(&self, ctx: &Context) -> AffineMap {
        let mut symbols = 0;
        let mut number = |value| {
            symbols += usize::from(value == DYNAMIC);
            if value == DYNAMIC { AffineExpr::symbol(ctx, symbols - 1) } else { AffineExpr::constant(ctx, value) }
        };
        let mut place = number(self.offset);
        for (dim, &stride) in self.strides.iter().enumerate() {
            place = place.add(ctx, AffineExpr::dim(ctx, dim).mul(ctx, number(stride)));
        }
        AffineMap::new(ctx, self.strides.len(), symbols, &[place])
    }

    /// Adds `expr * factor` to the layout; `None` if a dimension is divided.
    fn add_term(&mut self, ctx: &Context, expr: AffineExpr, factor: i64) -> Option<()> {
        let number = |expr: AffineExpr| expr.as_constant(ctx).unwrap_or(DYNAMIC);
        let (sum, amount) = match expr.kind(ctx) {
            AffineKind::Dim(position) => (self.strides.get_mut(position as usize)?, factor),
            AffineKind::Binary(AffineOp::Add, lhs, rhs) => {
                self.add_term(ctx, lhs, factor)?;
                return self.add_term(ctx, rhs, factor);
            }
            AffineKind::Binary(AffineOp::Mul, lhs, rhs) if rhs.is_symbolic(ctx) => {
                return self.add_term(ctx, lhs, dynamic_mul(factor, number(rhs)));
            }
            _ if expr.is_symbolic(ctx) => (&mut self.offset, dynamic_mul(factor, number(expr))),
            _ => return None,
        };
        *sum = dynamic_add(*sum, amount);
        Some(())
    }
}

impl Type {
    /// The strides and offset of a ranked memref; `None` for another type, or a layout that has none.
    pub fn strides(self, ctx: &Context) -> Option<Strides> {
        let TypeKind::MemRef { shape, layout, .. } = self.kind(ctx) else { return None };
        let Some(layout) = layout else { return Some(Strides::row_major(shape)) };
        match layout.kind(ctx) {
            AttrKind::Strided { strides, offset } => Some(Strides { strides: strides.into(), offset }),
            AttrKind::AffineMap { results: [place], .. } => {
                let mut strides = Strides { strides: smallvec![0; shape.len()], offset: 0 };
                strides.add_term(ctx, place.simplify(ctx), 1).map(|()| strides)
            }
            _ => None,
        }
    }

    /// How many of the last dimensions of a memref are known to form one dense row-major run; 0 for another type.
    pub fn contiguous_trailing_dims(self, ctx: &Context) -> usize {
        let (Some(layout), shape) = (self.strides(ctx), self.shape(ctx)) else { return 0 };
        if self.layout(ctx).is_none() {
            return shape.len();
        }
        let mut expected = 1;
        let continues = |&(&size, &stride): &(&i64, &i64)| {
            // The stride of a unit dimension is never used.
            let fits = size == 1 || stride == expected && stride != DYNAMIC;
            expected = dynamic_mul(expected, size);
            fits
        };
        shape.iter().zip(&layout.strides).rev().take_while(continues).count()
    }

    /// Whether the elements of a ranked memref are known to form one dense row-major run, at any offset.
    pub fn is_contiguous(self, ctx: &Context) -> bool {
        self.strides(ctx).is_some() && self.contiguous_trailing_dims(ctx) == self.rank(ctx)
    }

    /// Whether the last stride of a ranked memref is one, or it has no dimensions.
    pub fn has_unit_last_stride(self, ctx: &Context) -> bool {
        self.strides(ctx).is_some_and(|layout| layout.strides.last().is_none_or(|&stride| stride == 1))
    }
}
