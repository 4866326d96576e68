//! What each type becomes.
//!
//! A vector becomes *pieces*, in row-major order: vectors of 2 to 4 lanes, or else scalars. The pieces depend only on
//! the shape, so the operands of an element-wise op match piece by piece. A memref becomes a pointer to an array.

use terrace_gpu::AddressSpace;
use terrace_ir::numeric::FloatFormat;
use terrace_ir::prelude::*;
use terrace_spirv::enums::STORAGE_CLASS;
use terrace_spirv::spec::StorageClass;
use terrace_spirv::{self as spirv, FixedArrayType, RuntimeArrayType};

use crate::emit;

/// The most lanes of a vector. Each piece has instructions of its own.
const MAX_LANES: i64 = 1 << 12;

/// The rules for types, with `index` as the integer type `index`.
pub(crate) fn type_converter(index: Type) -> TypeConverter {
    TypeConverter::new().add_parts(move |_, ctx, ty| match ty.kind(ctx) {
        TypeKind::Dialect { def, .. } if std::ptr::eq(def.dialect, &spirv::DIALECT) => Some(Types::from_elem(ty, 1)),
        TypeKind::MemRef { space, .. } => {
            let class = storage_class(ctx, space)?;
            Some(Types::from_elem(Storage::of(ctx, ty.element(ctx), class, index)?.pointer(ctx, ty)?, 1))
        }
        _ => pieces(ctx, ty, index).map(|(piece, count)| Types::from_elem(piece, count)),
    })
}

/// A `bf16` is held as its bits, since few devices have that type.
fn scalar(ctx: &Context, ty: Type, index: Type) -> Option<Type> {
    match ty.kind(ctx) {
        TypeKind::Index => Some(index),
        TypeKind::Integer { width: width @ (1 | 8 | 16 | 32 | 64), .. } => Some(Type::int(ctx, width)),
        TypeKind::Float(FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64) => Some(ty),
        TypeKind::Float(FloatFormat::BF16) => Some(Type::int(ctx, 16)),
        _ => None,
    }
}

/// The number of lanes in each piece of a number or a vector.
pub(crate) fn piece_lanes(ctx: &Context, ty: Type) -> usize {
    match ty.ranked_shape(ctx).and_then(<[i64]>::last) {
        Some(&row @ 2..=4) => row as usize,
        Some(row) if row % 4 == 0 => 4,
        _ => 1,
    }
}

/// The type and the number of the pieces of a number or a vector.
fn pieces(ctx: &Context, ty: Type, index: Type) -> Option<(Type, usize)> {
    if !ty.is_vector(ctx) {
        return Some((scalar(ctx, ty, index)?, 1));
    }
    let count = ty.element_count(ctx).filter(|&count| count <= MAX_LANES && ty.scalable_dims(ctx).is_empty())?;
    let (element, lanes) = (scalar(ctx, ty.element(ctx), index)?, piece_lanes(ctx, ty));
    Some((if lanes == 1 { element } else { Type::vector(ctx, &[lanes as i64], element) }, count as usize / lanes))
}

/// The storage class that a memory space stands for under Vulkan.
pub(crate) fn storage_class(ctx: &Context, space: Option<Attr>) -> Option<StorageClass> {
    let Some(space) = space else { return Some(StorageClass::StorageBuffer) };
    if let Some(class) = STORAGE_CLASS.value_in(ctx, space) {
        return StorageClass::from_u32(class);
    }
    Some(match (space.cast::<AddressSpace>(ctx), space.as_i64(ctx)) {
        (Some(AddressSpace::Global), _) | (_, Some(0 | 1)) => StorageClass::StorageBuffer,
        (Some(AddressSpace::Workgroup), _) | (_, Some(3)) => StorageClass::Workgroup,
        (Some(AddressSpace::Private), _) | (_, Some(5)) => StorageClass::Private,
        (_, Some(4)) => StorageClass::Uniform,
        (_, Some(6)) => StorageClass::Function,
        (_, Some(7)) => StorageClass::PushConstant,
        (_, Some(8)) => StorageClass::UniformConstant,
        (_, Some(9)) => StorageClass::Input,
        (_, Some(10)) => StorageClass::Output,
        (_, Some(11)) => StorageClass::PhysicalStorageBuffer,
        _ => return None,
    })
}

/// How many elements a buffer needs for a memref of type `ty`, or [`DYNAMIC`]. `None` unless its offset and strides are
/// static and not negative.
pub(crate) fn extent(ctx: &Context, ty: Type) -> Option<i64> {
    let (shape, layout) = (ty.ranked_shape(ctx)?, ty.strides(ctx)?);
    if shape.contains(&0) {
        return Some(0);
    }
    layout.strides.iter().chain([&layout.offset]).all(|&number| number >= 0).then_some(())?;
    if shape.contains(&DYNAMIC) {
        return Some(DYNAMIC);
    }
    let reach = |sum: i64, (&size, &stride): (&i64, &i64)| sum.checked_add((size - 1).checked_mul(stride)?);
    shape.iter().zip(&layout.strides).try_fold(layout.offset.checked_add(1)?, reach)
}

/// How the elements of a memref lie in an array of *units*. What a host can see lies as it does on the CPU.
#[derive(Clone, Copy)]
pub(crate) struct Storage {
    pub(crate) class: StorageClass,
    pub(crate) unit: Type,
    /// The units of an element, with its padding.
    pub(crate) units: i64,
    /// The pieces of a row of a vector, and the units that it takes with its padding.
    row: (i64, i64),
}

impl Storage {
    pub(crate) fn of(ctx: &Context, element: Type, class: StorageClass, index: Type) -> Option<Self> {
        let (unit, count) = pieces(ctx, element, index)?;
        let mut storage = Self { class, unit, units: count as i64, row: (1, 1) };
        let is_bool = element.element(ctx) == Type::I1;
        let is_halved = element.element(ctx) == Type::INDEX && index == Type::I32;
        match class {
            StorageClass::Function | StorageClass::Private | StorageClass::Workgroup => {}
            StorageClass::StorageBuffer if element.is_vector(ctx) && !is_bool && !is_halved => {
                let (row, lanes) = (element.shape(ctx).last().map_or(1, |&it| it as usize), piece_lanes(ctx, element));
                storage.row = ((row / lanes) as i64, (row.next_power_of_two() / lanes.next_power_of_two()) as i64);
                storage.units = count as i64 / storage.row.0 * storage.row.1;
            }
            StorageClass::StorageBuffer if element.is_vector(ctx) => return None,
            StorageClass::StorageBuffer if is_bool => storage.unit = Type::int(ctx, 8),
            StorageClass::StorageBuffer if is_halved => storage.units = 2,
            StorageClass::StorageBuffer => {}
            _ => return None,
        }
        Some(storage)
    }

    pub(crate) fn with_unit(self, unit: Type) -> Self {
        Self { unit, ..self }
    }

    /// The unit of an element at which its `piece`th piece lies.
    pub(crate) fn position(&self, piece: usize) -> i64 {
        piece as i64 / self.row.0 * self.row.1 + piece as i64 % self.row.0
    }

    /// The type of the pointer for a memref of type `ty`.
    pub(crate) fn pointer(&self, ctx: &Context, ty: Type) -> Option<Type> {
        let length = match extent(ctx, ty)? {
            DYNAMIC => None,
            // SPIR-V has no empty arrays.
            extent => Some(extent.checked_mul(self.units).filter(|&length| length <= i32::MAX.into())?.max(1)),
        };
        let length = length.map(|length| Attr::int(ctx, Type::I64, length));
        if self.class != StorageClass::StorageBuffer {
            return Some(emit::pointer_type(ctx, *FixedArrayType::new(ctx, length?, self.unit, &[]), self.class));
        }
        let bytes = piece_lanes(ctx, self.unit).next_power_of_two() as i64 * i64::from(emit::width(ctx, self.unit) / 8);
        let stride = [emit::decoration(ctx, "ArrayStride", bytes)];
        let array = match length {
            Some(length) => *FixedArrayType::new(ctx, length, self.unit, &stride),
            None => *RuntimeArrayType::new(ctx, self.unit, &stride),
        };
        Some(emit::pointer_type(ctx, emit::block_type(ctx, &[(array, 0)]), self.class))
    }
}
