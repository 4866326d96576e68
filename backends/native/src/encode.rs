//! Writes the value of a global as bytes and relocations.

use terrace_ir::numeric::Int;
use terrace_ir::prelude::*;
use terrace_llvm::{ArrayType, GlobalOp, StructType, is_constant_of};

use crate::Image;
use crate::evaluate::{Constant, Sum};
use crate::image::{Place, Referent, Relocation, RelocationKind};
use crate::module::Module;
use crate::numbers::Numbers;

/// Writes the value of one global. Offsets are in bits from its start, since the lanes of a vector need not be bytes.
pub(crate) struct Encoder<'a, 'c> {
    pub(crate) module: &'a Module<'a, 'c>,
    pub(crate) image: &'a mut Image,
    pub(crate) global: GlobalOp,
    pub(crate) start: Place,
}

/// Where the members of an aggregate or the lanes of a vector are.
enum Members {
    Fields(Vec<(Type, u64)>),
    Repeated { element: Type, stride: u64, count: u64 },
}

impl Members {
    fn count(&self) -> u64 {
        match self {
            Members::Fields(fields) => fields.len() as u64,
            Members::Repeated { count, .. } => *count,
        }
    }

    fn get(&self, position: u64) -> (Type, u64) {
        match *self {
            Members::Fields(ref fields) => fields[position as usize],
            Members::Repeated { element, stride, .. } => (element, stride * position),
        }
    }
}

impl Encoder<'_, '_> {
    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        self.global.error(self.module.ir, message)
    }

    /// The width of a scalar, and else the size with padding.
    fn bits(&self, ty: Type) -> Result<u64> {
        let ir = self.module.ir;
        let exact = ty.bit_width(ir).filter(|_| !ty.is_vector(ir)).map(u64::from);
        exact.map_or_else(|| Ok(8 * self.module.layout_of(self.global.op(), ty)?.size), Ok)
    }

    fn members(&self, ty: Type) -> Result<Option<Members>> {
        let ir = self.module.ir;
        Ok(if let Some(record) = StructType::cast(ir, ty) {
            let offsets = self.module.layout.field_offsets(ir, record).unwrap_or_default();
            Some(Members::Fields(record.fields(ir).into_iter().zip(offsets.into_iter().map(|it| 8 * it)).collect()))
        } else if let Some(array) = ArrayType::cast(ir, ty) {
            let (element, count) = (array.element(ir), array.count(ir) as u64);
            let stride = self.module.layout_of(self.global.op(), element)?.size.saturating_mul(8);
            Some(Members::Repeated { element, stride, count })
        } else if ty.is_vector(ir) {
            let (element, count) = (ty.element(ir), ty.shape(ir)[0] as u64);
            let stride = self.bits(element)?;
            if !stride.is_multiple_of(8) && self.image.architecture.is_big_endian() {
                return Err(self.error("has lanes that are not whole bytes, on a big-endian target"));
            }
            Some(Members::Repeated { element, stride, count })
        } else {
            None
        })
    }

    fn bytes(&mut self, offset: u64, count: usize) -> &mut [u8] {
        &mut self.image.contents[self.start.section as usize][self.start.offset + (offset / 8) as usize..][..count]
    }

    /// Writes into bits that are still zero.
    pub(crate) fn constant(&mut self, value: &Constant, ty: Type, offset: u64) -> Result<()> {
        let (whole, patches) = match value {
            _ if self.bits(ty)? == 0 => return Ok(()),
            Constant::Zero => return Ok(()),
            &Constant::Attr(attr) => return self.attr(attr, ty, offset),
            &Constant::Sum(sum) => return self.sum(sum, ty, offset),
            Constant::Patched(whole, patches) => (whole, patches),
        };
        whole.map(|whole| self.attr(whole, ty, offset)).transpose()?;
        let members = self.members(ty)?.ok_or_else(|| self.error("inserts into a scalar"))?;
        for (&position, member) in patches.iter() {
            let (ty, within) = members.get(position as u64);
            let start = offset + within;
            for bit in whole.map_or(Ok(0..0), |_| self.bits(ty).map(|bits| start..start + bits))? {
                self.bytes(bit, 1)[0] &= !(1 << (bit % 8));
            }
            self.constant(member, ty, start)?;
        }
        Ok(())
    }

    fn attr(&mut self, attr: Attr, ty: Type, offset: u64) -> Result<()> {
        let ir = self.module.ir;
        if !is_constant_of(ir, attr, ty) {
            return Err(self.error(format!("has a value that is no `{}`", ty.display(ir))));
        } else if let Some(bits) = attr.as_bits(ir) {
            self.number(&bits.sext(self.bits(ty)? as u32), offset);
        } else if let (Some(items), Some(members)) = (attr.as_array(ir), self.members(ty)?) {
            for (position, &item) in (0..).zip(items) {
                let (ty, within) = members.get(position);
                self.constant(&Constant::of(ir, item), ty, offset + within)?;
            }
        } else {
            let numbers = Numbers::of(ir, attr).ok_or_else(|| self.error("is sparse, or a missing resource"))?;
            if !numbers.are_zeros() {
                self.numbers(&numbers, &mut 0, ty, offset)?;
            }
        }
        Ok(())
    }

    /// Writes as many of `numbers` as `ty` holds, from `next` on.
    fn numbers(&mut self, numbers: &Numbers, next: &mut usize, ty: Type, offset: u64) -> Result<()> {
        let Some(members) = self.members(ty)? else {
            self.number(&numbers.get(*next).sext(self.bits(ty)? as u32), offset);
            *next += 1;
            return Ok(());
        };
        let (size, count) = (numbers.size(), members.count() as usize);
        // A row of numbers that lie in memory as they do in the attribute is copied whole.
        if let Members::Repeated { element, stride, .. } = members
            && self.members(element)?.is_none()
            && [stride, self.bits(element)?, 8 * size as u64] == [u64::from(numbers.bits); 3]
            && (size == 1 || !self.image.architecture.is_big_endian())
        {
            let row = self.bytes(offset, size * count);
            match numbers.is_splat() {
                true => row.chunks_exact_mut(size).for_each(|slot| slot.copy_from_slice(numbers.data)),
                false => row.copy_from_slice(&numbers.data[*next * size..][..size * count]),
            }
            *next += count;
            return Ok(());
        }
        let mut placed = (0..members.count()).map(|position| members.get(position));
        placed.try_for_each(|(ty, within)| self.numbers(numbers, next, ty, offset + within))
    }

    pub(crate) fn number(&mut self, bits: &Int, offset: u64) {
        let (shift, mut bytes) = ((offset % 8) as u32, Vec::new());
        bits.zext(bits.width() + shift).shl(shift).write_le_bytes(&mut bytes);
        if self.image.architecture.is_big_endian() {
            bytes.reverse();
        }
        self.bytes(offset, bytes.len()).iter_mut().zip(bytes).for_each(|(old, new)| *old |= new);
    }

    fn sum(&mut self, sum: Sum, ty: Type, offset: u64) -> Result<()> {
        let (ir, op, bits) = (self.module.ir, self.global.op(), self.bits(ty)?);
        if sum.plus == sum.minus {
            self.number(&Int::from_i64(bits as u32, sum.number), offset);
            return Ok(());
        }
        let target = sum.plus.map(|name| self.module.symbol(op, name)).transpose()?;
        let target = target.filter(|&(_, target)| !self.module.is_thread_local(target));
        let (symbol, kind, addend) = match (target, sum.minus, bits) {
            (Some((symbol, _)), None, 64) => (symbol, RelocationKind::Absolute, sum.number),
            // The distance from this global is that from the field, plus the field's offset.
            (Some((symbol, _)), base, 32) if base == Some(self.global.sym_name(ir)) && !symbol.external => {
                (symbol, RelocationKind::Relative, sum.number.wrapping_add(offset as i64 / 8))
            }
            _ => return Err(self.error("has an initial value that no relocation can express")),
        };
        let (at, referent) = (self.start.after((offset / 8) as usize), Referent::Symbol(symbol, op.loc(ir)));
        self.image.relocate(Relocation { at, kind, referent, addend });
        Ok(())
    }
}
