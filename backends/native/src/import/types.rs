//! The dialect's types as trees whose leaves are scalars and vectors, within limits on their size.

use terrace_ir::numeric::FloatFormat;
use terrace_ir::{Diagnostic, Ir, Result, Type};
use terrace_llvm::{ArrayType, PointerType, StructType};

use super::Importer;
use crate::lower::{self, Scalar};

/// The most members, counted at all depths, of an aggregate that is taken apart; also the most lanes of a vector.
const MAX_MEMBERS: usize = 1 << 16;
const MAX_INTEGER_BITS: u32 = 4096;
/// Through these, x86 reaches its segments and narrow pointers.
const SPECIAL_ADDRESS_SPACES: std::ops::RangeInclusive<i32> = 256..=272;

pub(super) fn is_aggregate(ir: &Ir, ty: Type) -> bool {
    ty.is::<ArrayType>(ir) || ty.is::<StructType>(ir)
}

impl Importer<'_, '_> {
    pub(super) fn unsupported(&self, what: &str) -> Diagnostic {
        self.op.error(self.ir, format!("needs {what}, which the {} back end does not support", self.b.name()))
    }

    fn too_many(&self) -> Diagnostic {
        self.unsupported(&format!("a value of more than {MAX_MEMBERS} members or lanes"))
    }

    /// `ty`, a scalar or vector that the op uses, as the builder knows it.
    pub(super) fn leaf_type(&self, ty: Type) -> Result<lower::Type> {
        let ir = self.ir;
        let refuse = || self.unsupported(&format!("the type `{}`", ty.display(ir)));
        let lanes = match ty.is_vector(ir) {
            false => None,
            true if ty.rank(ir) != 1 || !ty.scalable_dims(ir).is_empty() => return Err(refuse()),
            true if ty.shape(ir)[0] > MAX_MEMBERS as i64 => return Err(self.too_many()),
            true => Some(ty.shape(ir)[0] as u32),
        };
        let element = if lanes.is_some() { ty.element(ir) } else { ty };
        let scalar = match (element.int_width(ir), element.float_format(ir), PointerType::cast(ir, element)) {
            (Some(bits @ 1..=MAX_INTEGER_BITS), _, _) => Scalar::Int(bits),
            (Some(1..), _, _) => {
                let ty = ty.display(ir);
                return Err(self.unsupported(&format!("the type `{ty}`, of more than {MAX_INTEGER_BITS} bits")));
            }
            (_, Some(FloatFormat::F16), _) => Scalar::F16,
            (_, Some(FloatFormat::BF16), _) => Scalar::BF16,
            (_, Some(FloatFormat::F32), _) => Scalar::F32,
            (_, Some(FloatFormat::F64), _) => Scalar::F64,
            (_, Some(FloatFormat::F80), _) if lanes.is_none() && self.b.has_f80() => Scalar::F80,
            (_, Some(FloatFormat::F128), _) if lanes.is_none() => Scalar::F128,
            (_, _, Some(pointer)) if !SPECIAL_ADDRESS_SPACES.contains(&pointer.address_space(ir)) => Scalar::Int(64),
            _ => return Err(refuse()),
        };
        Ok(lower::Type { scalar, lanes })
    }

    /// The types of the members of the aggregate `ty`.
    pub(super) fn member_types(&self, ty: Type) -> Result<Vec<Type>> {
        let ir = self.ir;
        match ArrayType::cast(ir, ty) {
            Some(array) if array.count(ir) as u64 > MAX_MEMBERS as u64 => Err(self.too_many()),
            Some(array) => Ok(vec![array.element(ir); array.count(ir) as usize]),
            None => Ok(StructType::cast(ir, ty).map_or(Vec::new(), |record| record.fields(ir))),
        }
    }

    /// The members of the aggregate `ty`, with their offsets in memory.
    pub(super) fn placed_members(&self, ty: Type) -> Result<Vec<(Type, u64)>> {
        let ir = self.ir;
        let (members, size) = (self.member_types(ty)?, self.layout(ty)?.size);
        let offsets = StructType::cast(ir, ty).and_then(|record| self.module.layout.field_offsets(ir, record));
        let offset =
            |index: usize| offsets.as_ref().map_or(size / members.len() as u64 * index as u64, |all| all[index]);
        Ok(members.iter().enumerate().map(|(index, &member)| (member, offset(index))).collect())
    }

    /// The leaves of `types`, in order.
    pub(super) fn leaf_types(&self, types: impl IntoIterator<Item = Type>) -> Result<Vec<lower::Type>> {
        let mut leaves = Vec::new();
        for ty in types {
            let (mut pending, mut seen) = (smallvec::SmallVec::<[Type; 8]>::from_elem(ty, 1), 0);
            while let Some(ty) = pending.pop() {
                if !is_aggregate(self.ir, ty) {
                    leaves.push(self.leaf_type(ty)?);
                    continue;
                }
                let members = self.member_types(ty)?;
                seen += members.len();
                if seen > MAX_MEMBERS {
                    return Err(self.too_many());
                }
                pending.extend(members.into_iter().rev());
            }
        }
        Ok(leaves)
    }
}
