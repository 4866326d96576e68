//! Remembers ops that fit their tables.
//!
//! For an op without regions and successors, that depends on nothing but its definition, its inherent attributes and
//! the types of its operands and results. A program has few such combinations, and repeats them often.

use super::check_table;
use crate::{Ir, Op, Result};

/// Below this many ops, too few repeat.
const WORTHWHILE: usize = 64;
const MOST_ENTRIES: usize = 2048;

/// The number of a definition, counts of operands and results, their types and the attributes, padded with zeros.
type Key = [u32; 16];

/// The latest op that passed, for each hash.
pub(super) struct TableMemo(Vec<Key>);

impl TableMemo {
    /// Makes a memo that suits about `ops` ops.
    pub(super) fn new(ops: usize) -> Self {
        Self(vec![[0; _]; if ops < WORTHWHILE { 0 } else { (ops / 2).next_power_of_two().min(MOST_ENTRIES) }])
    }

    /// Does what [`check_table`] does.
    #[inline]
    pub(super) fn check(&mut self, ir: &Ir, op: Op) -> Result<()> {
        let mut key = Key::default();
        let mask = self.0.len().wrapping_sub(1);
        let Some(entry) = describe(ir, op, &mut key).and_then(|hash| self.0.get_mut(hash & mask)) else {
            return check_table(ir, op, true);
        };
        if *entry != key {
            check_table(ir, op, true)?;
            *entry = key;
        }
        Ok(())
    }
}

/// Fills in the key of `op` and gives its hash, unless it has none.
#[inline]
fn describe(ir: &Ir, op: Op, key: &mut Key) -> Option<usize> {
    let (operands, results, slots) = (op.operands(ir), op.results(ir), op.slots(ir));
    if operands.len() + results.len() + slots.len() > key.len() - 2
        || !op.regions(ir).is_empty()
        || !op.successors(ir).is_empty()
    {
        return None;
    }
    let (mut length, mut hash) = (0, 0u64);
    let mut add = |word: usize| {
        key[length % key.len()] = word as u32;
        (length, hash) = (length + 1, (hash ^ word as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    };
    add(op.def(ir).number() + 1);
    add(operands.len() << 8 | results.len());
    operands.iter().for_each(|value| add(value.ty(ir).number()));
    results.iter().for_each(|value| add(value.ty(ir).number()));
    slots.iter().for_each(|slot| add(slot.map_or(0, |attr| attr.number() + 1)));
    Some((hash >> 40) as usize)
}
