//! The types that the builder takes, and the registers that hold each.

use smallvec::{SmallVec, smallvec};

use super::{Builder, Val};
use crate::ssa::Part;

/// The type of a scalar or a lane. A pointer is a 64-bit integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Int(u32),
    F16,
    BF16,
    F32,
    F64,
}

impl Scalar {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Scalar::Int(bits) => bits,
            Scalar::F16 | Scalar::BF16 => 16,
            Scalar::F32 => 32,
            Scalar::F64 => 64,
        }
    }

    pub(super) fn is_half(self) -> bool {
        matches!(self, Scalar::F16 | Scalar::BF16)
    }

    /// Whether a scalar of this type lives in a vector register.
    pub(super) fn is_native_float(self) -> bool {
        matches!(self, Scalar::F32 | Scalar::F64)
    }
}

/// A scalar, or a vector of at least one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub(crate) scalar: Scalar,
    pub(crate) lanes: Option<u32>,
}

impl Type {
    pub(crate) const I1: Type = Type::of(Scalar::Int(1));
    pub(crate) const I32: Type = Type::of(Scalar::Int(32));
    pub(crate) const I64: Type = Type::of(Scalar::Int(64));

    pub(crate) const fn of(scalar: Scalar) -> Type {
        Type { scalar, lanes: None }
    }

    /// The same number of lanes, of another type.
    pub(crate) fn with(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    /// The same number of lanes, of integers of `bits` bits.
    pub(crate) fn with_int(self, bits: u32) -> Type {
        self.with(Scalar::Int(bits))
    }

    pub(crate) fn with_lanes(self, lanes: usize) -> Type {
        Type { lanes: Some(lanes as u32), ..self }
    }

    pub(crate) fn element(self) -> Type {
        Type::of(self.scalar)
    }

    /// The number of lanes, which is 1 for a scalar.
    pub(crate) fn count(self) -> usize {
        self.lanes.unwrap_or(1) as usize
    }

    /// The width of the scalar or of a lane.
    pub(crate) fn bits(self) -> u32 {
        self.scalar.bits()
    }

    pub(crate) fn total_bits(self) -> usize {
        self.count() * self.bits() as usize
    }

    pub(super) fn is_mask(self) -> bool {
        self.lanes.is_some() && self.scalar == Scalar::Int(1)
    }
}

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
