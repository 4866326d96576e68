//! The link between a field's Rust type and the attribute that holds it.

use std::marker::PhantomData;

use super::{AttrDef, EnumDef, TypeDef};
use crate::{Attr, Context, Type};

/// What an attribute must be to fill a field, and how a format writes it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AttrSpec {
    /// Says what is expected, such as "a 64-bit integer".
    pub describe: fn() -> String,
    /// Whether an attribute fits.
    pub accepts: fn(&Context, Attr) -> bool,
    /// How a format writes it.
    pub syntax: AttrSyntax,
}

impl AttrSpec {
    /// The attributes that `accepts` lets through.
    pub const fn new(describe: fn() -> String, accepts: fn(&Context, Attr) -> bool, syntax: AttrSyntax) -> Self {
        Self { describe, accepts, syntax }
    }
}

/// How a format writes an attribute. What the field already tells is left out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum AttrSyntax {
    /// In full.
    Any,
    /// It is there or not, which an optional group shows.
    Unit,
    /// An integer, float or boolean without its type, which is this one.
    Number(Type),
    /// A string without a type.
    String,
    /// A string, without quotes if it is an identifier.
    Keyword,
    /// A string written as a symbol: `@name`.
    SymbolName,
    /// A type. If it is always of this one definition, then without its name.
    Type(Option<&'static TypeDef>),
    /// A dense array with this element type: `[1, 2]`.
    DenseArray(Type),
    /// An integer written as keywords.
    Enum(&'static EnumDef),
    /// A dialect's attribute without its name: `<add>` for `#vector.kind<add>`.
    Dialect(&'static AttrDef),
    /// A list. An op's format writes it in full; as a parameter, its items are written in their way between commas.
    List(&'static AttrSpec),
}

/// A Rust type that an attribute field of a definition can have. [`fields`](crate::fields) lists those built in.
#[diagnostic::on_unimplemented(
    message = "a field of a definition cannot be a `{Self}`",
    note = "an operand is an `Operand<C>`, a result an `Output<C>` and a string a `Name`; the module `fields` lists all"
)]
pub trait AttrType: 'static {
    /// What the accessor gives.
    type Value<'c>;
    /// What the builder and the setter take.
    type Arg<'a>: Copy + 'a;
    /// What the attribute must be.
    const SPEC: &'static AttrSpec;

    /// Reads an attribute that `SPEC` accepts.
    fn decode<'c>(ctx: &Context<'c>, attr: Attr) -> Self::Value<'c>;

    /// Makes the attribute.
    fn encode(ctx: &Context, value: Self::Arg<'_>) -> Attr;
}

impl Attr {
    /// The attribute that holds `value` as a `T`: `Attr::of::<Vec<i64>>(ctx, &[1, 2])`.
    pub fn of<T: AttrType>(ctx: &Context, value: T::Arg<'_>) -> Attr {
        T::encode(ctx, value)
    }

    /// The value that the attribute holds as a `T`, if it is one.
    pub fn cast<'c, T: AttrType>(self, ctx: &Context<'c>) -> Option<T::Value<'c>> {
        (T::SPEC.accepts)(ctx, self).then(|| T::decode(ctx, self))
    }
}

/// The slot of an inherent attribute that holds a `T`. Each op wrapper has a constant per attribute.
pub struct Slot<T>(usize, PhantomData<fn() -> T>);

impl<T> Slot<T> {
    /// The slot at `index` of its definition.
    pub const fn new(index: usize) -> Self {
        Self(index, PhantomData)
    }

    /// The position among the definition's attributes.
    pub const fn index(&self) -> usize {
        self.0
    }
}

/// Defines a field type for attributes that pass a test. It reads and writes like the field type that it refines.
///
/// `attr_constraint!(/** Docs. */ pub Positive: i64, "a positive integer", |ctx, value| value > 0);`
#[macro_export]
macro_rules! attr_constraint {
    ($(#[$doc:meta])* $vis:vis $name:ident: $base:ty, $text:literal, |$ctx:pat_param, $value:pat_param| $test:expr) => {
        $(#[$doc])*
        #[derive(Debug)]
        $vis struct $name;

        impl $crate::def::AttrType for $name {
            type Value<'c> = <$base as $crate::def::AttrType>::Value<'c>;
            type Arg<'a> = <$base as $crate::def::AttrType>::Arg<'a>;
            const SPEC: &'static $crate::def::AttrSpec = &$crate::def::AttrSpec::new(
                || $text.into(),
                |ctx, attr| {
                    let $ctx = ctx;
                    attr.cast::<$base>(ctx).is_some_and(|$value| $test)
                },
                <$base as $crate::def::AttrType>::SPEC.syntax,
            );

            fn decode<'c>(ctx: &$crate::Context<'c>, attr: $crate::Attr) -> Self::Value<'c> {
                <$base as $crate::def::AttrType>::decode(ctx, attr)
            }

            fn encode(ctx: &$crate::Context, value: Self::Arg<'_>) -> $crate::Attr {
                <$base as $crate::def::AttrType>::encode(ctx, value)
            }
        }
    };
}
