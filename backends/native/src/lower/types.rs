//! The types and the values that a builder works on.

/// The type of a scalar or a lane. A pointer is a 64-bit integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// An integer of this many bits.
    Int(u32),
    /// IEEE's half precision.
    F16,
    /// The upper half of an `f32`.
    BF16,
    /// Single precision.
    F32,
    /// Double precision.
    F64,
    /// The x87's extended precision, for a builder that [has it](super::Arithmetic::has_f80). It is never a lane.
    F80,
    /// Quadruple precision. It is never a lane either.
    F128,
}

impl Scalar {
    /// The width.
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Int(bits) => bits,
            Scalar::F16 | Scalar::BF16 => 16,
            Scalar::F32 => 32,
            Scalar::F64 => 64,
            Scalar::F80 => 80,
            Scalar::F128 => 128,
        }
    }

    /// Whether it is a float of 16 bits.
    pub fn is_half(self) -> bool {
        matches!(self, Scalar::F16 | Scalar::BF16)
    }

    /// Whether it is a float of more than 64 bits.
    pub fn is_long(self) -> bool {
        matches!(self, Scalar::F80 | Scalar::F128)
    }

    /// Whether processors compute with floats of this type.
    pub fn is_native_float(self) -> bool {
        matches!(self, Scalar::F32 | Scalar::F64)
    }
}

/// A scalar, or a vector of at least one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// The scalar, or each lane.
    pub scalar: Scalar,
    /// The length of a vector.
    pub lanes: Option<u32>,
}

impl Type {
    /// A condition.
    pub const I1: Type = Type::of(Scalar::Int(1));
    /// C's `int`.
    pub const I32: Type = Type::of(Scalar::Int(32));
    /// A word, or a pointer.
    pub const I64: Type = Type::of(Scalar::Int(64));

    /// A scalar.
    pub const fn of(scalar: Scalar) -> Type {
        Type { scalar, lanes: None }
    }

    /// The same number of lanes, of another type.
    pub fn with(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    /// The same number of lanes, of integers of `bits` bits.
    pub fn with_int(self, bits: u32) -> Type {
        self.with(Scalar::Int(bits))
    }

    /// A vector of `lanes` of these scalars.
    pub fn with_lanes(self, lanes: usize) -> Type {
        Type { lanes: Some(lanes as u32), ..self }
    }

    /// The type of one lane.
    pub fn element(self) -> Type {
        Type::of(self.scalar)
    }

    /// The number of lanes, which is 1 for a scalar.
    pub fn count(self) -> usize {
        self.lanes.unwrap_or(1) as usize
    }

    /// The width of the scalar or of a lane.
    pub fn bits(self) -> u32 {
        self.scalar.bits()
    }

    /// The width of all lanes together.
    pub fn total_bits(self) -> usize {
        self.count() * self.bits() as usize
    }

    /// Whether it is a vector of `i1`.
    pub fn is_mask(self) -> bool {
        self.lanes.is_some() && self.scalar == Scalar::Int(1)
    }
}

/// A scalar or a vector of the source program. All but its type is the business of the builder that made it.
#[derive(Clone, Copy)]
pub struct Val {
    /// Its type.
    pub ty: Type,
    /// The bytes of each lane if it is a vector that is packed into vector registers, else 0.
    pub lane: u8,
    /// Where its registers start in the builder's list.
    pub start: u32,
    /// The number of its registers.
    pub len: u32,
}

impl Val {
    /// Whether it is a vector that is packed into vector registers.
    pub fn is_packed(self) -> bool {
        self.lane != 0
    }

    /// The same registers, read as `ty`.
    pub fn retyped(self, ty: Type) -> Val {
        Val { ty, ..self }
    }
}

/// Space in the frame.
#[derive(Clone, Copy)]
pub struct Slot {
    /// The number of bytes.
    pub size: u64,
    /// A power of two.
    pub align: u64,
}

/// The lowest `bits` bits, for 1 to 64.
pub fn low_bits(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

/// The low `bits` bits of `value`, as a signed number.
pub fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}
