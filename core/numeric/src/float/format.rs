//! The floating-point formats, and how each lays out its bits.

/// How a format spends the encodings that are not finite numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Specials {
    /// The largest exponent holds the infinities and the NaNs.
    Ieee,
    /// No infinities; NaN has every bit of the exponent and fraction set.
    NanIsAllOnes,
    /// No infinities and one zero; NaN takes the place of the negative zero.
    NanIsNegativeZero,
    /// Every encoding is a finite number.
    None,
}

/// The fields of a format. From the top: the sign, the biased exponent, the fraction.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) exponent_bits: u32,
    /// The bits of the significand, counting the leading one whether or not it is stored.
    pub(super) precision: u32,
    pub(super) bias: i32,
    pub(super) specials: Specials,
}

macro_rules! formats {
    ($($(#[$doc:meta])* $variant:ident $name:literal: $width:literal, $exponent:literal, $precision:literal, $bias:literal, $specials:ident;)*) => {
        /// A binary floating-point format. There is one for each float type of MLIR.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum FloatFormat {
            $($(#[$doc])* $variant,)*
        }

        impl FloatFormat {
            /// Every format, such that `ALL[format as usize] == format`.
            pub const ALL: &[FloatFormat] = &[$(FloatFormat::$variant),*];

            /// The name of the MLIR type.
            pub const fn name(self) -> &'static str {
                match self { $(FloatFormat::$variant => $name,)* }
            }

            /// The format of the MLIR type with this name.
            pub fn from_name(name: &str) -> Option<FloatFormat> {
                match name {
                    $($name => Some(FloatFormat::$variant),)*
                    _ => None,
                }
            }

            /// The number of bits in a value.
            pub const fn width(self) -> u32 {
                match self { $(FloatFormat::$variant => $width,)* }
            }

            pub(super) const fn layout(self) -> Layout {
                match self {
                    $(FloatFormat::$variant => Layout {
                        exponent_bits: $exponent,
                        precision: $precision,
                        bias: $bias,
                        specials: Specials::$specials,
                    },)*
                }
            }
        }
    };
}

// The columns are width, exponent bits, precision, bias and special values.
formats! {
    /// Four bits, finite only.
    F4E2M1FN "f4E2M1FN": 4, 2, 2, 1, None;
    /// Six bits with a two-bit exponent, finite only.
    F6E2M3FN "f6E2M3FN": 6, 2, 4, 1, None;
    /// Six bits with a three-bit exponent, finite only.
    F6E3M2FN "f6E3M2FN": 6, 3, 3, 3, None;
    /// Eight bits with a three-bit exponent, by the rules of IEEE 754.
    F8E3M4 "f8E3M4": 8, 3, 5, 3, Ieee;
    /// Eight bits with a four-bit exponent, by the rules of IEEE 754.
    F8E4M3 "f8E4M3": 8, 4, 4, 7, Ieee;
    /// Eight bits with a four-bit exponent and no infinities.
    F8E4M3FN "f8E4M3FN": 8, 4, 4, 7, NanIsAllOnes;
    /// Eight bits with a four-bit exponent, no infinities and no negative zero.
    F8E4M3FNUZ "f8E4M3FNUZ": 8, 4, 4, 8, NanIsNegativeZero;
    /// Like `F8E4M3FNUZ`, with an exponent bias of 11.
    F8E4M3B11FNUZ "f8E4M3B11FNUZ": 8, 4, 4, 11, NanIsNegativeZero;
    /// Eight bits with a five-bit exponent, by the rules of IEEE 754.
    F8E5M2 "f8E5M2": 8, 5, 3, 15, Ieee;
    /// Eight bits with a five-bit exponent, no infinities and no negative zero.
    F8E5M2FNUZ "f8E5M2FNUZ": 8, 5, 3, 16, NanIsNegativeZero;
    /// A power of two or NaN: an exponent alone, with no sign and no zero.
    F8E8M0FNU "f8E8M0FNU": 8, 8, 1, 127, NanIsAllOnes;
    /// The upper half of an `F32`.
    BF16 "bf16": 16, 8, 8, 127, Ieee;
    /// IEEE 754 binary16.
    F16 "f16": 16, 5, 11, 15, Ieee;
    /// The range of `F32` with the precision of `F16`, in 19 bits.
    TF32 "tf32": 19, 8, 11, 127, Ieee;
    /// IEEE 754 binary32.
    F32 "f32": 32, 8, 24, 127, Ieee;
    /// IEEE 754 binary64.
    F64 "f64": 64, 11, 53, 1023, Ieee;
    /// The x87 extended format, which stores the leading bit of its significand.
    F80 "f80": 80, 15, 64, 16383, Ieee;
    /// IEEE 754 binary128.
    F128 "f128": 128, 15, 113, 16383, Ieee;
}

impl FloatFormat {
    /// The bits of the significand, counting the leading one.
    pub const fn precision(self) -> u32 {
        self.layout().precision
    }

    /// The bits of the exponent field.
    pub const fn exponent_bits(self) -> u32 {
        self.layout().exponent_bits
    }

    /// Whether the format has the two infinities.
    pub fn has_infinity(self) -> bool {
        self.layout().specials == Specials::Ieee
    }

    /// Whether the format has a NaN.
    pub fn has_nan(self) -> bool {
        self.layout().specials != Specials::None
    }

    /// Whether the format has zero and negative numbers.
    pub fn has_sign(self) -> bool {
        self != FloatFormat::F8E8M0FNU
    }

    /// Whether the format has a negative zero apart from the positive one.
    pub fn has_negative_zero(self) -> bool {
        self.has_sign() && self.layout().specials != Specials::NanIsNegativeZero
    }

    /// The exponent of the smallest normal number.
    pub(super) fn min_exponent(self) -> i32 {
        i32::from(self.has_sign()) - self.layout().bias
    }

    /// The bits stored below the exponent field.
    pub(super) fn fraction_bits(self) -> u32 {
        self.precision() - u32::from(self != FloatFormat::F80)
    }

    /// The sign bit, or zero if there is none.
    pub(super) fn sign_mask(self) -> u128 {
        u128::from(self.has_sign()) << (self.width() - 1)
    }
}
