//! Integer and float attributes.

use terrace_numeric::{Float, Int};

use super::{Attr, AttrKind};
use crate::{Context, Signedness, Type, TypeKind};

impl Attr {
    /// `true` or `false`.
    pub const fn bool(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// An integer of the integer or `index` type `ty`: `value` cut or sign-extended to the type's width.
    ///
    /// # Panics
    /// If `ty` is neither an integer type nor `index`.
    pub fn int(ctx: &Context, ty: Type, value: i64) -> Self {
        if let Some(small) = Self::small_int(ty, value) {
            return small;
        }
        let value = match ty.kind(ctx) {
            TypeKind::Index | TypeKind::Integer { width: 64, .. } => value,
            TypeKind::Integer { width: 0, .. } => 0,
            TypeKind::Integer { width: width @ 65.., .. } => {
                return Self::from_int(ctx, ty, &Int::from_i64(width, value));
            }
            TypeKind::Integer { width, sign: Signedness::Unsigned } => value & (u64::MAX >> (64 - width)) as i64,
            TypeKind::Integer { width, .. } => value << (64 - width) >> (64 - width),
            other => panic!("{other:?} is no integer type"),
        };
        Self::new(ctx, AttrKind::Int { ty, value })
    }

    /// An integer of type `index`.
    pub fn index(ctx: &Context, value: i64) -> Self {
        Self::int(ctx, Type::INDEX, value)
    }

    /// An integer of any width, which must be that of `ty`.
    ///
    /// # Panics
    /// If the widths differ.
    pub fn from_int(ctx: &Context, ty: Type, value: &Int) -> Self {
        assert_eq!(ty.bit_width(ctx), Some(value.width()), "the integer has another width than its type");
        if value.width() <= 64 {
            Self::int(ctx, ty, value.words().first().map_or(0, |&word| word as i64))
        } else {
            Self::new(ctx, AttrKind::WideInt { ty, words: value.words() })
        }
    }

    /// A float of the float type `ty`: `value`, rounded.
    ///
    /// # Panics
    /// If `ty` is no float type.
    pub fn float(ctx: &Context, ty: Type, value: f64) -> Self {
        Self::from_float(ctx, Float::from_f64(ty.float_format(ctx).expect("a float type"), value))
    }

    /// A float of any format.
    pub fn from_float(ctx: &Context, value: Float) -> Self {
        let bits = [value.bits() as u64, (value.bits() >> 64) as u64];
        Self::new(ctx, AttrKind::Float { ty: Type::float(ctx, value.format()), bits })
    }

    /// The constant `value` as an integer, `index` or float, or as a splat of one; `None` for any other type.
    pub fn number_like(ctx: &Context, ty: Type, value: i64) -> Option<Self> {
        let element = ty.element(ctx);
        let scalar = match element.kind(ctx) {
            TypeKind::Integer { .. } | TypeKind::Index => Self::int(ctx, element, value),
            TypeKind::Float(_) => Self::float(ctx, element, value as f64),
            _ => return None,
        };
        scalar.broadcast(ctx, ty)
    }

    /// The value of `true` or `false`.
    pub fn as_bool(self) -> Option<bool> {
        (self == Self::TRUE || self == Self::FALSE).then_some(self == Self::TRUE)
    }

    /// The value of an integer that fits, extended as [`AttrKind::Int`] says.
    #[inline]
    pub fn as_i64(self, ctx: &Context) -> Option<i64> {
        match self.kind(ctx) {
            AttrKind::Int { value, .. } => Some(value),
            AttrKind::WideInt { .. } => self.as_int(ctx)?.to_i64(),
            _ => None,
        }
    }

    /// The value of an integer of any width.
    pub fn as_int(self, ctx: &Context) -> Option<Int> {
        match self.kind(ctx) {
            AttrKind::Int { ty, value } => Some(Int::from_i64(ty.bit_width(ctx)?, value)),
            AttrKind::WideInt { ty, words } => Some(Int::from_words(ty.bit_width(ctx)?, words)),
            _ => None,
        }
    }

    /// The bits of an integer or a float, at the width of its type.
    pub fn as_bits(self, ctx: &Context) -> Option<Int> {
        self.as_int(ctx).or_else(|| Some(self.as_float(ctx)?.to_int_bits()))
    }

    /// The value of a float of any format.
    pub fn as_float(self, ctx: &Context) -> Option<Float> {
        match self.kind(ctx) {
            AttrKind::Float { ty, bits: [low, high] } => {
                Some(Float::from_bits(ty.float_format(ctx)?, u128::from(high) << 64 | u128::from(low)))
            }
            _ => None,
        }
    }

    /// The value of a float, rounded to `f64`.
    pub fn as_f64(self, ctx: &Context) -> Option<f64> {
        Some(self.as_float(ctx)?.to_f64())
    }

    /// Whether this is an integer zero or a float zero of either sign, or a splat of one.
    pub fn is_zero(self, ctx: &Context) -> bool {
        let scalar = self.unsplat(ctx);
        scalar.as_i64(ctx) == Some(0) || scalar.as_float(ctx).is_some_and(|value| value.is_zero())
    }
}
