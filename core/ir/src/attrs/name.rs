//! Interned strings.

use super::{Attr, AttrKind};
use crate::Context;

/// An interned string, such as the name of a symbol or of an attribute. It is also a string attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub(super) Attr);

impl Name {
    /// `sym_name`, the attribute that names a symbol.
    pub const SYM_NAME: Name = Name(Attr::SYM_NAME);

    /// Interns `text`.
    pub fn new(ctx: &Context, text: &str) -> Self {
        Self(Attr::new(ctx, AttrKind::String(text)))
    }

    /// Interns bytes that need not be UTF-8.
    pub fn from_bytes(ctx: &Context, bytes: &[u8]) -> Self {
        Self(Attr::new(ctx, str::from_utf8(bytes).map_or(AttrKind::Bytes(bytes), AttrKind::String)))
    }

    /// The name as a string attribute.
    pub fn attr(self) -> Attr {
        self.0
    }

    /// The exact contents.
    #[inline]
    pub fn bytes<'c>(self, ctx: &Context<'c>) -> &'c [u8] {
        match self.0.kind(ctx) {
            AttrKind::String(text) => text.as_bytes(),
            AttrKind::Bytes(bytes) => bytes,
            _ => unreachable!("a `Name` wraps only a string"),
        }
    }

    /// The text, for messages and comparisons. A name that is not UTF-8 reads as one replacement character.
    #[inline]
    pub fn as_str<'c>(self, ctx: &Context<'c>) -> &'c str {
        self.0.as_str(ctx).unwrap_or("\u{fffd}")
    }
}
