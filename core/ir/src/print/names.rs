//! The names of values and blocks.
//!
//! A region is named whole before the regions nested in it. Those go on from its counters and avoid its names, while
//! sibling regions reuse each other's.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::PrintOptions;
use super::text::{push_decimal, push_identifier};
use crate::def::{Trait, ValueNames};
use crate::{Block, Ir, Op, Region, SideTable, Value};

/// A module with fewer ops in it is not worth writing in pieces.
const APART_FROM: usize = 2_000;

/// A part of [`Names::text`]; empty for a value without a name.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }
}

/// The name of everything under one op.
#[derive(Default)]
pub(super) struct Names {
    /// Each name as it is used, such as `%0#1`.
    text: String,
    values: SideTable<Value, Span>,
    /// The position of each block but the first of its region, which keeps most functions out of the table.
    blocks: SideTable<Block, Option<u32>>,
    /// The large modules in and around which no value has a name. Each of their ops is named on its own, later.
    apart: foldhash::HashSet<Region>,
}

impl Names {
    /// Names all under `root`, but for the members of large modules if they may be left `apart`.
    pub(super) fn of(ir: &Ir, root: Op, options: &PrintOptions, apart: bool) -> Self {
        let mut namer = Namer {
            ir,
            names: Names::default(),
            use_hooks: !options.generic,
            share_numbers: !options.generic && !options.unique_ids,
            apart,
            next: Counters::default(),
            taken: HashTable::new(),
            taken_in_order: Vec::new(),
            pending: Vec::new(),
            suggested: ValueNames::default(),
        };
        namer.op(root);
        namer.nested_regions(0);
        namer.names
    }

    /// Whether what is inside the ops of `region` has been left without names.
    pub(super) fn is_apart(&self, region: Region) -> bool {
        self.apart.contains(&region)
    }

    /// How a use of `value` is written.
    #[inline(always)]
    pub(super) fn value(&mut self, value: Value) -> &str {
        // `get_mut` keeps the table on the function being printed, which `get` would look up each time.
        match *self.values.get_mut(value) {
            Span { end: 0, .. } => "<<UNKNOWN SSA VALUE>>",
            span => span.of(&self.text),
        }
    }

    /// The position of `block` in its region.
    pub(super) fn block(&self, ir: &Ir, block: Block) -> Option<u32> {
        self.blocks.get(block).or_else(|| block.is_entry(ir).then_some(0))
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counters {
    value: u64,
    argument: u64,
    conflict: u64,
}

struct Namer<'a> {
    ir: &'a Ir<'a>,
    names: Names,
    use_hooks: bool,
    share_numbers: bool,
    apart: bool,
    next: Counters,
    /// The names, other than numbers, of the region being named and of those around it.
    taken: HashTable<(u64, Span)>,
    taken_in_order: Vec<(u64, Span)>,
    /// Regions whose ops have been met, but which are not named yet.
    pending: Vec<Region>,
    suggested: ValueNames,
}

impl Namer<'_> {
    /// Names the pending regions from `first` on. The last comes first, which shows when numbers are unique.
    fn nested_regions(&mut self, first: usize) {
        let (counters, taken) = (self.next, self.taken_in_order.len());
        while self.pending.len() > first
            && let Some(region) = self.pending.pop()
        {
            let nested = self.pending.len();
            self.region(region);
            if self.apart && self.pending.len() > nested + 1 && self.is_large_plain_module(region) {
                self.names.apart.insert(region);
                self.pending.truncate(nested);
            }
            self.nested_regions(nested);
            for entry in self.taken_in_order.drain(taken..) {
                if let Ok(found) = self.taken.find_entry(entry.0, |other| *other == entry) {
                    found.remove();
                }
            }
            if self.share_numbers {
                self.next = counters;
            }
        }
    }

    /// Whether the ops of `region`, which has just been named, would get the same names on their own.
    fn is_large_plain_module(&self, region: Region) -> bool {
        let ir = self.ir;
        let nothing_named = self.share_numbers && self.next == Counters::default() && self.taken.is_empty();
        let module = region.parent(ir).filter(|op| nothing_named && op.has(ir, Trait::SymbolTable));
        region.single_block(ir).is_some() && ir.size_of(module, APART_FROM) == APART_FROM
    }

    fn region(&mut self, region: Region) {
        let ir = self.ir;
        if let Some(parent) = region.parent(ir) {
            self.take_suggestions(parent, |value| value.parent_region(ir) == Some(region));
        }
        for (block, position) in region.blocks(ir).zip(0..) {
            if position > 0 {
                self.names.blocks.set(block, Some(position));
            }
            for &arg in block.args(ir) {
                if self.names.values.get_mut(arg).end != 0 {
                    continue;
                }
                let span = if position == 0 { self.argument_name() } else { self.number() };
                self.names.values.set(arg, span);
            }
            block.ops(ir).for_each(|op| self.op(op));
        }
    }

    #[inline]
    fn op(&mut self, op: Op) {
        let ir = self.ir;
        let results = op.results(ir);
        if let Some(first) = results.get(0) {
            if !self.take_suggestions(op, |value| value.defining_op(ir) == Some(op))
                || self.names.values.get(first).end == 0
            {
                let span = self.number();
                self.names.values.set(first, span);
            }
            if results.len() > 1 {
                self.group_results(op);
            }
        }
        self.pending.extend_from_slice(op.regions(ir));
    }

    /// Makes each result without a name a member of the group before it: `%0#0`, `%0#1`.
    fn group_results(&mut self, op: Op) {
        let Names { text, values, .. } = &mut self.names;
        let mut results = op.results(self.ir);
        while let Some(first) = results.get(0) {
            let size = 1 + results.iter().skip(1).take_while(|&result| values.get(result).end == 0).count();
            let group = values.get(first);
            for (member, position) in results.slice(0..size).iter().zip(0..).filter(|_| size > 1) {
                let start = text.len() as u32;
                text.extend_from_within(group.start as usize..group.end as usize);
                text.push('#');
                push_decimal(text, position);
                values.set(member, Span { start, end: text.len() as u32 });
            }
            results = results.slice(size..results.len());
        }
    }

    /// Gives those values that `wanted` picks the names that `op` suggests, and says whether it was asked.
    #[inline]
    fn take_suggestions(&mut self, op: Op, wanted: impl Fn(Value) -> bool) -> bool {
        let Some(suggest) = op.def(self.ir).names.filter(|_| self.use_hooks) else { return false };
        let mut suggested = std::mem::take(&mut self.suggested);
        suggest(self.ir, op, &mut suggested);
        for (value, name) in suggested.0.drain(..).filter(|(value, _)| wanted(*value)) {
            let span = if name.is_empty() {
                self.number()
            } else {
                let start = self.names.text.len();
                self.names.text.push('%');
                push_identifier(&mut self.names.text, &name, b"_$.-");
                self.make_unique(start)
            };
            self.names.values.set(value, span);
        }
        self.suggested = suggested;
        true
    }

    #[inline]
    fn number(&mut self) -> Span {
        let text = &mut self.names.text;
        let start = text.len() as u32;
        text.push('%');
        push_decimal(text, self.next.value);
        self.next.value += 1;
        Span { start, end: text.len() as u32 }
    }

    fn argument_name(&mut self) -> Span {
        let start = self.names.text.len();
        self.names.text.push_str("%arg");
        push_decimal(&mut self.names.text, self.next.argument);
        self.next.argument += 1;
        self.make_unique(start)
    }

    /// Takes the name that runs from `start` to the end of the text, with a suffix if it is taken already.
    fn make_unique(&mut self, start: usize) -> Span {
        let text = &mut self.names.text;
        let bare = text.len();
        loop {
            let name = &text[start..];
            let hash = FixedState::default().hash_one(name);
            if self.taken.find(hash, |&(other, span)| other == hash && span.of(text) == name).is_none() {
                let entry = (hash, Span { start: start as u32, end: text.len() as u32 });
                self.taken.insert_unique(hash, entry, |entry| entry.0);
                self.taken_in_order.push(entry);
                return entry.1;
            }
            text.truncate(bare);
            text.push('_');
            push_decimal(text, self.next.conflict);
            self.next.conflict += 1;
        }
    }
}
