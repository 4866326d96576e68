//! Reads the numbers of a constant, wherever it holds them.

use terrace_ir::Dense;
use terrace_ir::numeric::Int;
use terrace_ir::prelude::*;

/// The numbers of a string or a dense constant, each little-endian in whole bytes. A complex number is two of them.
pub(crate) struct Numbers<'c> {
    /// All of them, or those of the one element that repeats.
    pub(crate) data: &'c [u8],
    pub(crate) bits: u32,
}

impl<'c> Numbers<'c> {
    /// The numbers of `attr`; `None` if it is sparse, a missing resource, or something else.
    pub(crate) fn of(ir: &Ir<'c>, attr: Attr) -> Option<Self> {
        let (ty, data) = match attr.kind(ir) {
            AttrKind::Dense { ty, data, .. } => (ty, data),
            AttrKind::DenseResource { ty, name } => {
                let bytes = Dense::element_size(ir, ty.element(ir))?.checked_mul(ty.element_count(ir)? as usize)?;
                (ty, ir.resource(name)?.1.get(..bytes)?)
            }
            _ => return Some(Numbers { data: attr.as_name(ir)?.bytes(ir), bits: 8 }),
        };
        let number = if let TypeKind::Complex(part) = ty.element(ir).kind(ir) { part } else { ty.element(ir) };
        Some(Numbers { data, bits: number.bit_width(ir).filter(|&bits| bits > 0)? })
    }

    /// Whether one number stands for all.
    pub(crate) fn is_splat(&self) -> bool {
        self.data.len() == self.size()
    }

    /// The bits of the number at `index`.
    pub(crate) fn get(&self, index: usize) -> Int {
        Int::from_le_bytes(self.bits, &self.data[index * self.size() % self.data.len()..][..self.size()])
    }

    /// The bytes of one number.
    pub(crate) fn size(&self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub(crate) fn are_zeros(&self) -> bool {
        self.data.iter().all(|&byte| byte == 0)
    }
}
