//! Dictionaries of named attributes.
//!
//! Invariant: entries are sorted by the bytes of their names, and no name occurs twice.

use smallvec::SmallVec;

use super::{Attr, AttrKind, Name};
use crate::Context;

impl Attr {
    /// A dictionary of `entries`, given in any order. Of two with one name, the later stays.
    pub fn dictionary(ctx: &Context, entries: &[(Name, Attr)]) -> Self {
        if entries.is_empty() {
            return Self::EMPTY_DICTIONARY;
        }
        let mut sorted: SmallVec<[_; 8]> = entries.iter().rev().copied().collect();
        sorted.sort_by_key(|(name, _)| name.bytes(ctx));
        sorted.dedup_by_key(|(name, _)| *name);
        Self::new(ctx, AttrKind::Dictionary(&sorted))
    }

    /// The entries of a dictionary, sorted by name.
    #[inline]
    pub fn as_dictionary<'c>(self, ctx: &Context<'c>) -> Option<&'c [(Name, Attr)]> {
        match self.kind(ctx) {
            AttrKind::Dictionary(entries) => Some(entries),
            _ => None,
        }
    }

    /// The entry `name` of a dictionary.
    pub fn entry(self, ctx: &Context, name: &str) -> Option<Attr> {
        let entries = self.as_dictionary(ctx)?;
        let position = entries.binary_search_by_key(&name.as_bytes(), |(name, _)| name.bytes(ctx)).ok()?;
        Some(entries[position].1)
    }

    /// This dictionary with the entry `name` set to `value`, or removed if that is `None`.
    pub fn with_entry(self, ctx: &Context, name: Name, value: Option<Attr>) -> Self {
        let others = self.as_dictionary(ctx).unwrap_or_default().iter().copied().filter(|entry| entry.0 != name);
        Self::dictionary(ctx, &others.chain(value.map(|value| (name, value))).collect::<SmallVec<[_; 8]>>())
    }
}
