//! Enumerations and sets of flags that attributes hold.

use std::marker::PhantomData;

use super::{AttrSpec, AttrSyntax, AttrType};
use crate::{Attr, Context, Type};

/// The cases of an enumeration, or the flags of a set.
#[derive(Debug)]
#[non_exhaustive]
pub struct EnumDef {
    /// The name in Rust.
    pub name: &'static str,
    /// Each keyword with its value. In a set of flags, a value may be zero or stand for several flags.
    pub cases: &'static [(&'static str, u64)],
    /// What is printed between flags, such as `", "`; `None` for a plain enumeration.
    pub separator: Option<&'static str>,
    /// The type of the integer that holds the value.
    pub storage: Type,
}

impl EnumDef {
    /// A plain enumeration, held in an integer of the type `storage`.
    pub const fn new(name: &'static str, cases: &'static [(&'static str, u64)], storage: Type) -> Self {
        Self { name, cases, separator: None, storage }
    }

    __setters! {
        with_separator(separator: Option<&'static str>),
    }

    /// The value of a keyword.
    pub fn value_of(&self, keyword: &str) -> Option<u64> {
        self.cases.iter().find(|case| case.0 == keyword).map(|case| case.1)
    }

    /// The keywords that spell `value`: one, or several for a set of flags, with those for groups of flags first.
    pub fn keywords(&self, value: u64) -> impl Iterator<Item = &'static str> + use<> {
        let exact = self.cases.iter().find(|case| case.1 == value);
        let mut left = if exact.is_some() || self.separator.is_none() { 0 } else { value };
        let groups = self.cases.iter().rev().filter(|case| case.1.count_ones() > 1);
        let flags = self.cases.iter().filter(|case| case.1.count_ones() == 1);
        let parts = groups.chain(flags).filter(move |&&(_, bits)| {
            let present = left & bits == bits;
            left &= if present { !bits } else { u64::MAX };
            present
        });
        exact.into_iter().chain(parts).map(|case| case.0)
    }

    /// The integer attribute that holds `value`.
    pub fn encode(&self, ctx: &Context, value: u64) -> Attr {
        Attr::int(ctx, self.storage, value as i64)
    }

    /// The value in an integer attribute, if it has the right type and is a case, or a set of the flags.
    pub fn decode(&self, ctx: &Context, attr: Attr) -> Option<u64> {
        let crate::AttrKind::Int { ty, value } = attr.kind(ctx) else { return None };
        let value = if ty == Type::I32 { u64::from(value as u32) } else { value as u64 };
        let valid = match self.separator {
            Some(_) => self.cases.iter().fold(value, |left, case| left & !case.1) == 0,
            None => self.cases.iter().any(|case| case.1 == value),
        };
        (ty == self.storage && valid).then_some(value)
    }
}

/// A Rust enum that attributes can hold; see `#[derive(Enum)]`.
pub trait Enumeration: Copy + 'static {
    /// Its cases.
    const DEF: &'static EnumDef;
    /// The dialect attribute that wraps it, such as `#vector.kind<add>`; `None` if it is a plain integer.
    const WRAPPER: Option<&'static super::AttrDef>;
    /// How a plain integer holds it.
    #[doc(hidden)]
    const BARE: &'static AttrSpec = &AttrSpec {
        describe: || format!("a case of {}", Self::DEF.name),
        accepts: |ctx, attr| Self::DEF.decode(ctx, attr).is_some(),
        syntax: AttrSyntax::Enum(Self::DEF),
    };
    /// How an op holds it: wrapped if there is a wrapper.
    #[doc(hidden)]
    const HELD: &'static AttrSpec = &match Self::WRAPPER {
        None => *Self::BARE,
        Some(wrapper) => AttrSpec {
            describe: || format!("a `#{}` attribute", Self::WRAPPER.map_or("", |def| def.name)),
            accepts: |ctx, attr| Self::WRAPPER.is_some_and(|def| def.params_of(ctx, attr).is_some()),
            syntax: AttrSyntax::Dialect(wrapper),
        },
    };

    /// The number of the case.
    fn bits(self) -> u64;

    /// The case with a number.
    fn from_bits(bits: u64) -> Option<Self>;

    /// The keyword of the case.
    fn keyword(self) -> &'static str {
        Self::DEF.keywords(self.bits()).next().unwrap_or_default()
    }

    /// The case with a keyword.
    fn from_keyword(keyword: &str) -> Option<Self> {
        Self::from_bits(Self::DEF.value_of(keyword)?)
    }

    #[doc(hidden)]
    fn encode_bits(ctx: &Context, bits: u64) -> Attr {
        let bare = Self::DEF.encode(ctx, bits);
        Self::WRAPPER.map_or(bare, |def| def.instance(ctx, &[Some(bare)]))
    }

    #[doc(hidden)]
    fn decode_bits(ctx: &Context, attr: Attr) -> u64 {
        let bare = Self::WRAPPER.and_then(|def| def.params_of(ctx, attr)?[0]).unwrap_or(attr);
        Self::DEF.decode(ctx, bare).expect("the attribute has been verified")
    }
}

/// A set of the flags that the enum `E` lists.
#[derive(Debug, PartialEq, Eq, Hash, Clone, Copy)]
pub struct Flags<E>(u64, PhantomData<E>);

impl<E: Enumeration> Flags<E> {
    /// The empty set.
    pub const NONE: Self = Self(0, PhantomData);

    /// Whether the set has all of `flags`.
    pub fn contains(self, flags: impl Into<Self>) -> bool {
        let flags = flags.into().0;
        self.0 & flags == flags
    }

    /// Whether the set is empty.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The set as a number.
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The set of those bits of a number that are flags.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits & E::DEF.cases.iter().fold(0, |all, case| all | case.1), PhantomData)
    }
}

impl<E: Enumeration> Default for Flags<E> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<E: Enumeration> From<E> for Flags<E> {
    fn from(flag: E) -> Self {
        Self(flag.bits(), PhantomData)
    }
}

impl<E: Enumeration, R: Into<Self>> std::ops::BitOr<R> for Flags<E> {
    type Output = Self;

    fn bitor(self, other: R) -> Self {
        Self(self.0 | other.into().0, PhantomData)
    }
}

impl<E: Enumeration, R: Into<Self>> std::ops::BitAnd<R> for Flags<E> {
    type Output = Self;

    fn bitand(self, other: R) -> Self {
        Self(self.0 & other.into().0, PhantomData)
    }
}

impl<E: Enumeration> AttrType for Flags<E> {
    type Value<'c> = Self;
    type Arg<'a> = Self;
    const SPEC: &'static AttrSpec = E::HELD;

    fn decode(ctx: &Context, attr: Attr) -> Self {
        Self(E::decode_bits(ctx, attr), PhantomData)
    }

    fn encode(ctx: &Context, flags: Self) -> Attr {
        E::encode_bits(ctx, flags.0)
    }
}
