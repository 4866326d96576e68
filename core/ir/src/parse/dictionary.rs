//! Dictionaries. The entries that an op defines go straight to its slots, and their names are never interned.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::Parser;
use crate::def::{OpDef, UNREGISTERED};
use crate::{Attr, Name, OpState, Result};

type Entries = SmallVec<[(Name, Attr); 8]>;

/// Up to this many names are searched one by one for a duplicate.
const FEW: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Slot(usize),
    Other(Name),
}

/// The names that a dictionary has so far.
#[derive(Default)]
struct Seen {
    few: SmallVec<[Key; FEW]>,
    rest: Option<HashSet<Key>>,
}

impl Seen {
    /// Adds `key`, and says whether it is new.
    fn insert(&mut self, key: Key) -> bool {
        if self.few.contains(&key) {
            return false;
        }
        if self.few.len() == FEW {
            return self.rest.get_or_insert_default().insert(key);
        }
        self.few.push(key);
        true
    }
}

impl Parser<'_, '_> {
    /// Reads `{name = value, flag}`.
    pub fn dictionary(&mut self) -> Result<Attr> {
        let entries = self.nested(|p| p.entries(&UNREGISTERED, &mut []))?;
        Ok(Attr::dictionary(self, &entries))
    }

    /// Reads a dictionary if one is next, and otherwise gives the empty one.
    #[inline]
    pub fn optional_dictionary(&mut self) -> Result<Attr> {
        if self.at("{") { self.dictionary() } else { Ok(Attr::EMPTY_DICTIONARY) }
    }

    /// Reads a dictionary into the attributes of `state`, if one is next.
    #[inline]
    pub fn attr_dict(&mut self, state: &mut OpState) -> Result<()> {
        if self.at("{") { self.add_entries(state) } else { Ok(()) }
    }

    /// Reads `attributes {...}` into the attributes of `state`, if it is next.
    #[inline]
    pub fn attr_dict_with_keyword(&mut self, state: &mut OpState) -> Result<()> {
        if self.eat("attributes") { self.add_entries(state) } else { Ok(()) }
    }

    fn add_entries(&mut self, state: &mut OpState) -> Result<()> {
        let mut entries = self.entries(state.def, &mut state.slots)?;
        if !entries.is_empty() {
            entries.insert_from_slice(0, state.extra_attrs.as_dictionary(self).unwrap_or_default());
            state.extra_attrs = Attr::dictionary(self, &entries);
        }
        Ok(())
    }

    /// Reads a dictionary. Puts the attributes that `def` names into `slots`, and gives the others.
    pub(super) fn entries(&mut self, def: &OpDef, slots: &mut [Option<Attr>]) -> Result<Entries> {
        let (mut others, mut seen) = (Entries::new(), Seen::default());
        self.each_in("{", "}", "in attribute dictionary", |p| {
            let (offset, key) = (p.lexer.offset(), p.key(def)?);
            if !seen.insert(key) {
                let name = match key {
                    Key::Slot(slot) => def.attrs[slot].name,
                    Key::Other(name) => name.as_str(p),
                };
                return Err(p.fail(offset, format!("duplicate key '{name}' in dictionary attribute")));
            }
            let value = if p.eat("=") { p.attr()? } else { Attr::UNIT };
            match key {
                Key::Slot(slot) if def.attrs[slot].is_namesake(p, value) => {
                    others.push((Name::new(p, def.attrs[slot].name), value));
                }
                Key::Slot(slot) => slots[slot] = Some(value),
                Key::Other(name) => others.push((name, value)),
            }
            Ok(())
        })?;
        Ok(others)
    }

    fn key(&mut self, def: &OpDef) -> Result<Key> {
        let slot_named = |name: &str| match name {
            // The names that older versions of MLIR wrote.
            "operand_segment_sizes" => def.operand_segments,
            "result_segment_sizes" => def.result_segments,
            _ => def.slot_named(name).filter(|_| def.is_registered()),
        };
        if let Some(word) = self.optional_keyword() {
            return Ok(slot_named(word).map_or_else(|| Key::Other(Name::new(self, word)), Key::Slot));
        }
        let offset = self.lexer.offset();
        let name = self.optional_string()?.ok_or_else(|| self.expected("attribute name"))?;
        if name.bytes(self).is_empty() {
            return Err(self.fail(offset, "expected valid attribute name"));
        }
        Ok(slot_named(name.as_str(self)).map_or(Key::Other(name), Key::Slot))
    }
}
