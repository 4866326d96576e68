//! The types that the builder takes, and the registers that hold each.

use smallvec::{SmallVec, smallvec};
use terrace_native::internal::lower::*;

use super::Builder;
use crate::ssa::Part;

impl Builder {
    pub(super) fn register_bytes(&self) -> usize {
        self.target.vector_bits() as usize / 8
    }

    /// The lane size of `ty` if it is packed, else 0. Masks have this one between blocks and between functions.
    pub(super) fn usual_lane(&self, ty: Type) -> u8 {
        match (ty.lanes, ty.bits()) {
            (Some(_), 1) => (self.register_bytes() / ty.count().next_power_of_two()).clamp(1, 4) as u8,
            (Some(_), bits @ (8 | 16 | 32 | 64)) => (bits / 8) as u8,
            _ => 0,
        }
    }

    /// The width and the number of the registers that hold `ty` packed at `lane` bytes.
    pub(super) fn packing(&self, ty: Type, lane: u8) -> (u8, usize) {
        let bytes = ty.count() * usize::from(lane);
        let width = bytes.next_power_of_two().clamp(16, self.register_bytes());
        (width as u8, bytes.div_ceil(width))
    }

    /// The width of the vector registers that hold `val`.
    pub(super) fn width(&self, val: Val) -> u8 {
        self.packing(val.ty, val.lane).0
    }

    /// The registers that hold `ty` at its usual lane size.
    pub(super) fn layout(&self, ty: Type) -> SmallVec<[Part; 4]> {
        match self.usual_lane(ty) {
            0 if ty.scalar.is_native_float() => smallvec![Part::vector((ty.bits() / 8) as u8)],
            0 => smallvec![Part::WORD; ty.count() * ty.bits().div_ceil(64) as usize],
            lane => {
                let (width, count) = self.packing(ty, lane);
                smallvec![Part::vector(width); count]
            }
        }
    }
}
