//! Dense constants and dense arrays.
//!
//! Invariant: elements lie in row-major order, each little-endian in the fewest whole bytes, with unused bits clear;
//! a complex number is its two parts. A constant whose elements are all equal holds one of them and is a splat.

use terrace_numeric::{Float, Int};

use super::{Attr, AttrKind};
use crate::{Context, Type, TypeKind};

/// A view of a dense constant.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Dense<'c> {
    /// The vector, tensor or memref type, whose shape is static.
    pub ty: Type,
    /// The elements, each little-endian in [`element_size`](Self::element_size) bytes; only one for a splat.
    pub data: &'c [u8],
    /// Whether the one element in `data` stands for all.
    pub splat: bool,
}

impl<'c> Dense<'c> {
    /// The bytes that an element of type `element` takes, if a dense constant can hold it.
    pub fn element_size(ctx: &Context, element: Type) -> Option<usize> {
        match element.kind(ctx) {
            TypeKind::Complex(part) => Some(2 * Self::element_size(ctx, part)?),
            _ => Some(element.bit_width(ctx)?.div_ceil(8) as usize),
        }
    }

    /// The number of elements.
    pub fn count(self, ctx: &Context) -> usize {
        self.ty.element_count(ctx).unwrap_or(0) as usize
    }

    /// The bytes of the element at the row-major `position`.
    pub fn element_bytes(self, ctx: &Context, position: usize) -> &'c [u8] {
        if self.splat {
            return self.data;
        }
        let size = Self::element_size(ctx, self.ty.element(ctx)).unwrap_or(0);
        &self.data[position * size..][..size]
    }

    /// The element at the row-major `position`. A complex number is a list of its two parts.
    pub fn element(self, ctx: &Context, position: usize) -> Attr {
        decode(ctx, self.ty.element(ctx), self.element_bytes(ctx, position))
    }
}

fn decode(ctx: &Context, ty: Type, bytes: &[u8]) -> Attr {
    match ty.kind(ctx) {
        TypeKind::Complex(part) => {
            let (real, imaginary) = bytes.split_at(bytes.len() / 2);
            Attr::array(ctx, &[decode(ctx, part, real), decode(ctx, part, imaginary)])
        }
        TypeKind::Float(format) => {
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
            Attr::from_float(ctx, Float::from_bits(format, bits))
        }
        _ => Attr::from_int(ctx, ty, &Int::from_le_bytes(ty.bit_width(ctx).unwrap_or(0), bytes)),
    }
}

fn encode(ctx: &Context, element: Attr, data: &mut Vec<u8>) {
    if let Some(value) = element.as_float(ctx) {
        data.extend(&value.bits().to_le_bytes()[..value.format().width().div_ceil(8) as usize]);
    } else if let Some(parts) = element.as_array(ctx) {
        parts.iter().for_each(|&part| encode(ctx, part, data));
    } else {
        element.as_int(ctx).expect("an element of a dense constant is a number").write_le_bytes(data);
    }
}

mod sealed {
    pub trait Plain: bytemuck::NoUninit {}
}

/// A Rust type whose slices a dense array can hold. Other crates cannot implement it.
pub trait ArrayElement: Copy + 'static + sealed::Plain {
    /// The matching element type.
    const TYPE: Type;

    /// The items that `data` holds, if it is a list of them.
    #[doc(hidden)]
    fn from_bytes(data: &[u8]) -> Option<&[Self]>;
}

macro_rules! array_elements {
    ($cast:path: $($rust:ty = $ty:ident),*) => {$(
        impl sealed::Plain for $rust {}

        impl ArrayElement for $rust {
            const TYPE: Type = Type::$ty;

            #[inline]
            fn from_bytes(data: &[u8]) -> Option<&[Self]> {
                $cast(data).ok()
            }
        }
    )*};
}
// Without optimization a checked cast looks at each item, so only booleans get one.
array_elements!(bytemuck::checked::try_cast_slice: bool = I1);
array_elements!(bytemuck::try_cast_slice: i8 = I8, i16 = I16, i32 = I32, i64 = I64, f32 = F32, f64 = F64);

impl Attr {
    /// A dense constant of the statically shaped type `ty`, from one element or all of them, laid out as
    /// [`Dense::data`] says. `data` is kept, not copied.
    ///
    /// # Panics
    /// Unless `ty` has a static shape and numbers as elements, and `data` holds one element or all of them.
    pub fn dense_from_bytes(ctx: &Context, ty: Type, mut data: Vec<u8>) -> Self {
        let size = Dense::element_size(ctx, ty.element(ctx)).expect("the elements are numbers");
        let count = ty.element_count(ctx).expect("the shape is static") as usize;
        assert!(data.len() == size || Some(data.len()) == size.checked_mul(count), "one element, or all of them");
        // Each element equals the next exactly if the data equals itself shifted by one element.
        let splat = data.len() >= size && data[size..] == data[..data.len() - size];
        if splat {
            data.truncate(size);
            data.shrink_to_fit();
        }
        Self::at(ctx.store.attrs.intern_blob(data, |data| AttrKind::Dense { ty, data, splat }))
    }

    /// A dense constant of the statically shaped type `ty`, from one element or all of them.
    pub fn dense(ctx: &Context, ty: Type, elements: impl IntoIterator<Item = Attr>) -> Self {
        let mut data = Vec::new();
        elements.into_iter().for_each(|element| encode(ctx, element, &mut data));
        Self::dense_from_bytes(ctx, ty, data)
    }

    /// This scalar if `ty` is a scalar type, or its splat if `ty` has a static shape.
    pub fn broadcast(self, ctx: &Context, ty: Type) -> Option<Self> {
        if ty.is_shaped(ctx) { ty.element_count(ctx).map(|_| Self::dense(ctx, ty, [self])) } else { Some(self) }
    }

    /// The attribute as a dense constant.
    pub fn as_dense<'c>(self, ctx: &Context<'c>) -> Option<Dense<'c>> {
        match self.kind(ctx) {
            AttrKind::Dense { ty, data, splat } => Some(Dense { ty, data, splat }),
            _ => None,
        }
    }

    /// The attribute as a dense constant, also if it is a `dense_resource` whose contents are known.
    pub fn as_loaded_dense<'c>(self, ctx: &Context<'c>) -> Option<Dense<'c>> {
        let AttrKind::DenseResource { ty, name } = self.kind(ctx) else { return self.as_dense(ctx) };
        let bytes = Dense::element_size(ctx, ty.element(ctx))?.checked_mul(ty.element_count(ctx)? as usize)?;
        Some(Dense { ty, data: ctx.resource(name)?.1.get(..bytes)?, splat: false })
    }

    /// The one element of a splat.
    pub fn as_splat(self, ctx: &Context) -> Option<Attr> {
        self.as_dense(ctx).filter(|dense| dense.splat).map(|dense| dense.element(ctx, 0))
    }

    /// The one element of a splat; any other attribute as it is.
    pub fn unsplat(self, ctx: &Context) -> Attr {
        self.as_splat(ctx).unwrap_or(self)
    }

    /// A dense array, such as `array<i64: 1, 2>`.
    pub fn dense_array<T: ArrayElement>(ctx: &Context, items: &[T]) -> Self {
        Self::new(ctx, AttrKind::DenseArray { element: T::TYPE, data: bytemuck::cast_slice(items) })
    }

    /// The items of a dense array of `T`.
    #[inline]
    pub fn as_dense_array<'c, T: ArrayElement>(self, ctx: &Context<'c>) -> Option<&'c [T]> {
        match self.kind(ctx) {
            AttrKind::DenseArray { element, data } if element == T::TYPE => T::from_bytes(data),
            _ => None,
        }
    }
}
