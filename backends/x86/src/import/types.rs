//! The dialect's types as trees whose leaves are scalars and vectors, within limits on their size.

use terrace_ir::numeric::FloatFormat;
use terrace_ir::{Diagnostic, Ir, Op, Result, Type};
use terrace_llvm::{ArrayType, PointerType, StructType};
use terrace_native::Module;

use crate::lower::{self, Scalar};

/// The most members, counted at all depths, of an aggregate that is taken apart; also the most lanes of a vector.
const MAX_MEMBERS: usize = 1 << 16;
const MAX_INTEGER_BITS: u32 = 4096;
/// Through these, x86 reaches its segments and narrow pointers.
const SPECIAL_ADDRESS_SPACES: std::ops::RangeInclusive<i32> = 256..=272;

pub(super) fn unsupported(ir: &Ir, op: Op, what: &str) -> Diagnostic {
    op.error(ir, format!("needs {what}, which the x86 back end does not support"))
}

fn too_many(ir: &Ir, op: Op) -> Diagnostic {
    unsupported(ir, op, &format!("a value of more than {MAX_MEMBERS} members or lanes"))
}

pub(super) fn is_aggregate(ir: &Ir, ty: Type) -> bool {
    ty.is::<ArrayType>(ir) || ty.is::<StructType>(ir)
}

/// `ty`, a scalar or vector that `op` uses, as the builder knows it.
pub(super) fn leaf(ir: &Ir, op: Op, ty: Type) -> Result<lower::Type> {
    let refuse = || unsupported(ir, op, &format!("the type `{}`", ty.display(ir)));
    let lanes = match ty.is_vector(ir) {
        false => None,
        true if ty.rank(ir) != 1 || !ty.scalable_dims(ir).is_empty() => return Err(refuse()),
        true if ty.shape(ir)[0] > MAX_MEMBERS as i64 => return Err(too_many(ir, op)),
        true => Some(ty.shape(ir)[0] as u32),
    };
    let element = if lanes.is_some() { ty.element(ir) } else { ty };
    let scalar = match (element.int_width(ir), element.float_format(ir), PointerType::cast(ir, element)) {
        (Some(bits @ 1..=MAX_INTEGER_BITS), _, _) => Scalar::Int(bits),
        (_, Some(FloatFormat::F16), _) => Scalar::F16,
        (_, Some(FloatFormat::BF16), _) => Scalar::BF16,
        (_, Some(FloatFormat::F32), _) => Scalar::F32,
        (_, Some(FloatFormat::F64), _) => Scalar::F64,
        (_, _, Some(pointer)) if !SPECIAL_ADDRESS_SPACES.contains(&pointer.address_space(ir)) => Scalar::Int(64),
        _ => return Err(refuse()),
    };
    Ok(lower::Type { scalar, lanes })
}

/// The types of the members of the aggregate `ty`.
pub(super) fn members(ir: &Ir, op: Op, ty: Type) -> Result<Vec<Type>> {
    match ArrayType::cast(ir, ty) {
        Some(array) if array.count(ir) as u64 > MAX_MEMBERS as u64 => Err(too_many(ir, op)),
        Some(array) => Ok(vec![array.element(ir); array.count(ir) as usize]),
        None => Ok(StructType::cast(ir, ty).map_or(Vec::new(), |record| record.fields(ir))),
    }
}

/// The members of the aggregate `ty`, with their offsets in memory.
pub(super) fn placed_members(module: &Module, op: Op, ty: Type) -> Result<Vec<(Type, u64)>> {
    let ir = module.ir;
    let (members, size) = (members(ir, op, ty)?, module.layout_of(op, ty)?.size);
    let offsets = StructType::cast(ir, ty).and_then(|record| module.layout.field_offsets(ir, record));
    let offset = |index: usize| offsets.as_ref().map_or(size / members.len() as u64 * index as u64, |all| all[index]);
    Ok(members.iter().enumerate().map(|(index, &member)| (member, offset(index))).collect())
}

/// The leaves of `types`, in order.
pub(super) fn leaves(ir: &Ir, op: Op, types: impl IntoIterator<Item = Type>) -> Result<Vec<lower::Type>> {
    let mut leaves = Vec::new();
    for ty in types {
        let (mut pending, mut seen) = (smallvec::SmallVec::<[Type; 8]>::from_elem(ty, 1), 0);
        while let Some(ty) = pending.pop() {
            if !is_aggregate(ir, ty) {
                leaves.push(leaf(ir, op, ty)?);
                continue;
            }
            let members = members(ir, op, ty)?;
            seen += members.len();
            if seen > MAX_MEMBERS {
                return Err(too_many(ir, op));
            }
            pending.extend(members.into_iter().rev());
        }
    }
    Ok(leaves)
}
