//! What each builtin type becomes.

use terrace_ir::conversion::TypeConverter;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

/// The converter that applies [`convert_type`].
pub fn type_converter() -> TypeConverter {
    TypeConverter::new().add(|_, ctx, ty| convert_type(ctx, ty))
}

/// The LLVM type for `ty`, if it has one.
///
/// | Type | Becomes |
/// |---|---|
/// | `index` | `i64` |
/// | `ui8`, or a float that LLVM lacks | the signless integer of its width |
/// | `complex<T>` | a struct of two `T` |
/// | a function type | a pointer |
/// | `vector<f32>` | `vector<1xf32>` |
/// | `vector<4x8xf32>` | `!llvm.array<4 x vector<8xf32>>` |
/// | a strided memref | a [`Descriptor`](crate::Descriptor) |
/// | an unranked memref | a struct of the rank and a pointer to a descriptor |
pub fn convert_type(ctx: &Context, ty: Type) -> Option<Type> {
    if ty.is::<llvm::Compatible>(ctx) {
        return Some(ty);
    }
    match ty.kind(ctx) {
        TypeKind::Index => Some(Type::I64),
        TypeKind::Integer { .. } | TypeKind::Float(_) => Some(Type::int(ctx, ty.bit_width(ctx)?)),
        TypeKind::Complex(part) => Some(llvm::struct_type(ctx, &[convert_type(ctx, part)?; 2])),
        TypeKind::Function { .. } => Some(llvm::ptr_type(ctx)),
        TypeKind::Vector { shape, scalable, element } => {
            let (&lanes, outer) = shape.split_last().unwrap_or((&1, &[]));
            let (outer_scalable, scalable) = scalable.split_at(scalable.len().saturating_sub(1));
            let row =
                Type::new(ctx, TypeKind::Vector { shape: &[lanes], scalable, element: convert_type(ctx, element)? });
            nested_arrays(ctx, outer, row).filter(|_| !outer_scalable.contains(&true))
        }
        TypeKind::MemRef { shape, element, .. } => {
            convert_type(ctx, element).and(ty.strides(ctx))?;
            let (pointer, list) = (pointer_type(ctx, ty)?, llvm::array_type(ctx, shape.len() as i64, Type::I64));
            let fields = [pointer, pointer, Type::I64, list, list];
            Some(llvm::struct_type(ctx, if shape.is_empty() { &fields[..3] } else { &fields }))
        }
        TypeKind::UnrankedMemRef { element, .. } => {
            convert_type(ctx, element).and(pointer_type(ctx, ty))?;
            Some(llvm::struct_type(ctx, &[Type::I64, llvm::ptr_type(ctx)]))
        }
        _ => None,
    }
}

/// Arrays of `element` with a level per size of `shape`, unless they would nest deeper than a type may.
pub(crate) fn nested_arrays(ctx: &Context, shape: &[i64], element: Type) -> Option<Type> {
    const MAX_LEVELS: usize = 256;
    (shape.len() <= MAX_LEVELS).then(|| shape.iter().rfold(element, |ty, &size| llvm::array_type(ctx, size, ty)))
}

/// The type of a pointer into a memref, whose memory space must be a number.
pub(crate) fn pointer_type(ctx: &Context, memref: Type) -> Option<Type> {
    let space = memref.memory_space(ctx).map_or(Some(0), |space| i32::try_from(space.as_i64(ctx)?).ok())?;
    Some(llvm::PointerType::new(ctx).with_address_space(ctx, space).into())
}

/// [`convert_type`] of a type that is known to convert, such as the element type of a convertible memref.
pub(crate) fn lowered(ctx: &Context, ty: Type) -> Type {
    convert_type(ctx, ty).expect("patterns are only tried on ops whose types convert")
}

/// How the elements of a convertible memref lie in memory.
pub(crate) fn element_layout(ctx: &Context, memref: Type) -> Result<llvm::Layout, Declined> {
    Ok(llvm::Layout::of(ctx, lowered(ctx, memref.element(ctx))).ok_or("the element type has no fixed size")?)
}
