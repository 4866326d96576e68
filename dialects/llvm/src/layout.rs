//! How types lie in memory on x86-64 and the other 64-bit targets that align each scalar to its size.

use terrace_ir::prelude::*;

use crate::{ArrayType, PointerType, StructType};

/// The size and alignment of a type, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The distance between neighbours in an array, which includes padding. It fits an `i64`.
    pub size: u64,
    /// What the address is a multiple of.
    pub align: u64,
    /// How much a load or store touches: 12 for `vector<3xf32>`, whose `size` is 16.
    pub store_size: u64,
}

impl Layout {
    /// The layout of `ty`; `None` if it has no size, or one above `i64::MAX`.
    pub fn of(ctx: &Context, ty: Type) -> Option<Self> {
        if let Some(array) = ArrayType::cast(ctx, ty) {
            let element = Self::of(ctx, array.element(ctx))?;
            return Self::padded(element.size.checked_mul(array.count(ctx) as u64)?, element.align);
        }
        if let Some(record) = StructType::cast(ctx, ty) {
            return Some(place_fields(ctx, record)?.1);
        }
        if ty.is_vector(ctx) {
            let lanes = ty.element_count(ctx).filter(|_| !ty.scalable_dims(ctx).contains(&true))?;
            let bytes = scalar_bits(ctx, ty.element(ctx))?.checked_mul(lanes as u64)?.div_ceil(8);
            return Self::padded(bytes, bytes.next_power_of_two());
        }
        let bytes = scalar_bits(ctx, ty)?.div_ceil(8);
        Self::padded(bytes, bytes.next_power_of_two().min(16))
    }

    fn padded(store_size: u64, align: u64) -> Option<Self> {
        let size = store_size.checked_next_multiple_of(align).filter(|&size| i64::try_from(size).is_ok())?;
        Some(Self { size, align, store_size })
    }
}

/// The offset of each field of a struct; `None` if it has no [`Layout`].
pub fn field_offsets(ctx: &Context, ty: StructType) -> Option<Vec<u64>> {
    Some(place_fields(ctx, ty)?.0)
}

pub(crate) fn scalar_bits(ctx: &Context, ty: Type) -> Option<u64> {
    if ty.is::<PointerType>(ctx) { Some(64) } else { ty.bit_width(ctx).map(u64::from) }
}

fn place_fields(ctx: &Context, ty: StructType) -> Option<(Vec<u64>, Layout)> {
    let (mut offsets, mut end, mut align) = (Vec::new(), 0u64, 1);
    for field in ty.body(ctx)? {
        let layout = Layout::of(ctx, field)?;
        let field_align = if ty.packed(ctx) { 1 } else { layout.align };
        let offset = end.checked_next_multiple_of(field_align)?;
        offsets.push(offset);
        (end, align) = (offset.checked_add(layout.size)?, align.max(field_align));
    }
    Some((offsets, Layout::padded(end.checked_next_multiple_of(align)?, align)?))
}
