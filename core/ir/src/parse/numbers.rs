//! Integer and float literals, whose value depends on a type that is written after them.

use terrace_numeric::{self as numeric, Float, FloatFormat, Int};

use super::Parser;
use super::lexer::{Number, NumberKind};
use crate::{Attr, AttrKind, DYNAMIC, Result, Signedness, Type, TypeKind};

/// A number with its sign.
#[derive(Clone, Copy)]
pub(super) struct Literal<'s> {
    pub(super) negative: bool,
    pub(super) number: Number<'s>,
}

/// An integer type or `index`, which reads like `si64`.
#[derive(Clone, Copy)]
pub(super) struct IntType {
    pub(super) width: u32,
    pub(super) sign: Signedness,
}

impl IntType {
    const SIGNED: Self = Self { width: 64, sign: Signedness::Signed };

    pub(super) fn of(kind: TypeKind) -> Option<Self> {
        match kind {
            TypeKind::Integer { width, sign } => Some(Self { width, sign }),
            TypeKind::Index => Some(Self::SIGNED),
            _ => None,
        }
    }
}

impl Literal<'_> {
    /// The value, if it is in the range of `ty`, which has up to 64 bits. A signless type takes both ranges.
    #[inline]
    pub(super) fn narrow(self, ty: IntType) -> Option<i64> {
        let (magnitude, range) = (u128::from(self.number.small?), 1u128 << ty.width);
        let fits = match (self.negative, ty.sign) {
            (true, Signedness::Unsigned) => false,
            (true, _) => magnitude != 0 && magnitude * 2 <= range,
            (false, Signedness::Signed) => magnitude * 2 < range,
            (false, _) => magnitude < range,
        };
        fits.then_some(if self.negative { (magnitude as i64).wrapping_neg() } else { magnitude as i64 })
    }

    /// The value, if it is in the range of `ty`.
    pub(super) fn wide(self, ty: IntType) -> Option<Int> {
        let sign = match ty.sign {
            Signedness::Signless => None,
            Signedness::Signed => Some(numeric::Signedness::Signed),
            Signedness::Unsigned => Some(numeric::Signedness::Unsigned),
        };
        Int::parse_literal(ty.width, sign, self.negative, self.number.text)
    }
}

impl<'s> Parser<'s, '_> {
    #[inline]
    pub(super) fn at_number(&self) -> bool {
        self.lexer.peek().is_ascii_digit() || self.at("-")
    }

    /// Reads a number with its sign. `what` names it for the error.
    #[inline]
    pub(super) fn literal(&mut self, what: &str) -> Result<Literal<'s>> {
        let negative = self.eat("-");
        Ok(Literal { negative, number: self.lexer.number().ok_or_else(|| self.expected(what))? })
    }

    /// Reads an integer that fits an `i64`.
    pub fn integer(&mut self) -> Result<i64> {
        let (offset, literal) = (self.lexer.offset(), self.literal("integer value")?);
        match literal.narrow(IntType::SIGNED) {
            Some(value) => Ok(value),
            None if literal.number.small == Some(0) => Ok(0),
            None if literal.number.kind == NumberKind::Float => Err(self.fail(offset, "expected integer value")),
            None => Err(self.fail(offset, "integer value too large")),
        }
    }

    /// Reads an integer that fits an `i64`, if a number is next.
    pub fn optional_integer(&mut self) -> Result<Option<i64>> {
        self.at_number().then(|| self.integer()).transpose()
    }

    /// Reads an integer, or `?` for [`DYNAMIC`].
    pub fn size(&mut self) -> Result<i64> {
        let offset = self.lexer.offset();
        match self.optional_integer()? {
            None if self.eat("?") => Ok(DYNAMIC),
            None | Some(DYNAMIC) => Err(self.fail(offset, "expected a 64-bit signed integer or '?'")),
            Some(size) => Ok(size),
        }
    }

    /// Reads an integer without a sign that fits 32 bits. `what` names it for the error.
    pub(super) fn small_unsigned(&mut self, what: &str) -> Result<u32> {
        let offset = self.lexer.offset();
        let value = self.lexer.number().and_then(|number| u32::try_from(number.small?).ok());
        value.ok_or_else(|| self.fail(offset, format!("expected {what}")))
    }

    /// Reads a number, and its type unless that is `known`.
    pub(super) fn number_attr(&mut self, known: Option<Type>) -> Result<Attr> {
        let literal = self.literal("constant integer or floating point value")?;
        let is_float = literal.number.kind == NumberKind::Float;
        let ty = match known {
            Some(ty) => ty,
            None if self.eat(":") => self.ty()?,
            None if is_float => Type::F64,
            None => Type::I64,
        };
        let kind = ty.kind(self);
        if let TypeKind::Float(format) = kind {
            let bits = self.float_value(literal, format)?.bits();
            return Ok(Attr::new(self, AttrKind::Float { ty, bits: [bits as u64, (bits >> 64) as u64] }));
        }
        let refusal = match IntType::of(kind) {
            _ if is_float => "floating point value not valid for specified type",
            None => "integer literal not valid for specified type",
            Some(int) if literal.negative && int.sign == Signedness::Unsigned => {
                "negative integer literal not valid for unsigned integer type"
            }
            Some(int @ IntType { width: ..=64, .. }) if let Some(value) = literal.narrow(int) => {
                return Ok(Attr::int(self, ty, value));
            }
            Some(int) if let Some(value) = literal.wide(int) => return Ok(Attr::from_int(self, ty, &value)),
            Some(_) => "integer constant out of range for attribute",
        };
        Err(self.fail(literal.number.offset, refusal))
    }

    /// The float that `literal` spells, in decimal or as its bits in hexadecimal.
    #[inline]
    pub(super) fn float_value(&self, Literal { negative, number }: Literal, format: FloatFormat) -> Result<Float> {
        let refusal = match number.kind {
            NumberKind::Float if negative && !format.has_sign() => "this floating point type has no negative values",
            NumberKind::Float if let (Some(value), ..=64) = (number.nearest, format.width()) => {
                return Ok(Float::from_f64(format, if negative { -value } else { value }));
            }
            NumberKind::Float if let Some(value) = Float::parse(format, number.text) => {
                return Ok(if negative { -value } else { value });
            }
            NumberKind::Float => "invalid floating point literal",
            NumberKind::Decimal => {
                let error = self.fail(number.offset, "unexpected decimal integer literal for a floating point value");
                return Err(
                    error.with_note(self.loc_at(number.offset), "add a trailing dot to make the literal a float")
                );
            }
            NumberKind::Hex if negative => "hexadecimal float literal should not have a leading minus",
            NumberKind::Hex if let Some(bits) = Int::parse(format.width(), number.text) => {
                return Ok(Float::from_int_bits(format, &bits));
            }
            NumberKind::Hex => "hexadecimal float constant out of range for type",
        };
        Err(self.fail(number.offset, refusal))
    }
}
