//! The dictionaries that hold the attributes of an op.

use smallvec::SmallVec;

use super::Printer;
use crate::{Attr, Name, Op};

/// The name of an attribute: from a definition, or from a dictionary.
#[derive(Clone, Copy)]
pub(super) enum EntryName {
    Inherent(&'static str),
    Extra(Name),
}

pub(super) type Entries = SmallVec<[(EntryName, Attr); 8]>;

impl Printer<'_> {
    /// Writes ` {a = 1, b}` with the attributes of `op`, inherent or not, unless there are none.
    ///
    /// It leaves out those that `elided` names, and those that are implied, such as `operandSegmentSizes`.
    pub fn attr_dict(&mut self, op: Op, elided: &[&str]) -> &mut Self {
        self.named_dict(" {", op, elided)
    }

    /// As [`attr_dict`](Self::attr_dict), but writes ` attributes {...}`.
    pub fn attr_dict_with_keyword(&mut self, op: Op, elided: &[&str]) -> &mut Self {
        self.named_dict(" attributes {", op, elided)
    }

    /// Writes a space and the dictionary attribute `dictionary`, unless it is empty.
    pub fn optional_dict(&mut self, dictionary: Attr) -> &mut Self {
        if dictionary == Attr::EMPTY_DICTIONARY { self } else { self.text(" ").attr(dictionary) }
    }

    fn named_dict(&mut self, open: &str, op: Op, elided: &[&str]) -> &mut Self {
        let (ir, fields) = (self.ir(), op.def(self.ir()).attrs);
        let mut entries = self.inherent_entries(op, |slot, _| !fields[slot].implied);
        self.add_extra_entries(op, &mut entries);
        entries.retain(|&mut (name, _)| {
            !elided.contains(&match name {
                EntryName::Inherent(name) => name,
                EntryName::Extra(name) => name.as_str(ir),
            })
        });
        self.entries(open, &entries, "}")
    }

    /// The inherent attributes of `op` that `keep` picks by slot and value, sorted by name.
    pub(super) fn inherent_entries(&self, op: Op, keep: impl Fn(usize, Attr) -> bool) -> Entries {
        let (def, slots) = (op.def(self.ir()), op.slots(self.ir()));
        let mut entries = Entries::new();
        if def.is_registered() && !slots.is_empty() {
            for &slot in def.sorted_slots() {
                if let Some(value) = slots[slot].filter(|&value| keep(slot, value)) {
                    entries.push((EntryName::Inherent(def.attrs[slot].name), value));
                }
            }
        }
        entries
    }

    /// Merges the other attributes of `op` into `entries`.
    pub(super) fn add_extra_entries(&self, op: Op, entries: &mut Entries) {
        let (ir, had_entries) = (self.ir(), !entries.is_empty());
        let extra = op.extra_attrs(ir);
        if extra == Attr::EMPTY_DICTIONARY {
            return;
        }
        let extra = extra.as_dictionary(ir).unwrap_or_default();
        entries.extend(extra.iter().map(|&(name, value)| (EntryName::Extra(name), value)));
        if had_entries {
            entries.sort_by_key(|&(name, _)| match name {
                EntryName::Inherent(name) => name.as_bytes(),
                EntryName::Extra(name) => name.bytes(ir),
            });
        }
    }

    /// Writes `entries` between `open` and `close`, unless there are none.
    pub(super) fn entries(&mut self, open: &str, entries: &[(EntryName, Attr)], close: &str) -> &mut Self {
        if entries.is_empty() {
            return self;
        }
        self.text(open).list(entries, |p, &(name, value)| match name {
            EntryName::Inherent(name) => p.text(name).entry_value(value),
            EntryName::Extra(name) => p.name(name).entry_value(value),
        });
        self.text(close)
    }

    /// Writes ` = value`, which a unit attribute does without.
    pub(super) fn entry_value(&mut self, value: Attr) -> &mut Self {
        if value == Attr::UNIT { self } else { self.text(" = ").attr(value) }
    }
}
