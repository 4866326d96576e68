//! Where control goes, between blocks and between regions, and which values go with it.

use std::ops::Range;

use smallvec::SmallVec;
use terrace_derive::interface;

use crate::def::Trait;
use crate::{Attr, Ir, Op, OpState, Region, Value, Values};

/// The operands that a branch passes to one successor. Fields are numbered among the op's operand fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Forwarded {
    /// None.
    Nothing,
    /// Those of a variadic field.
    Field(usize),
    /// Of a field that is a list of lists, the list at a position.
    List(usize, usize),
}

/// A terminator that passes operands to the arguments of its successors.
#[interface]
pub trait Branch {
    /// The operands that become the arguments of the successor at a position.
    fn forwarded(self, ir: &Ir, successor: usize) -> Forwarded;

    /// The position of the successor that is taken, if it follows from the operands that are `constants`.
    fn taken_successor(self, _ir: &Ir, _constants: &[Option<Attr>]) -> Option<usize> {
        None
    }
}

impl BranchOp {
    /// For each successor, the positions of the operands that become its arguments.
    pub fn forwarded_ranges(self, ir: &Ir) -> SmallVec<[Range<usize>; 2]> {
        let mut ranges: SmallVec<[Range<usize>; 2]> = SmallVec::new();
        let mut previous = Forwarded::Nothing;
        for successor in 0..self.successors(ir).len() {
            let forwarded = self.forwarded(ir, successor);
            ranges.push(match (previous, forwarded, ranges.last()) {
                // Going on from the list before keeps a switch linear in its cases.
                (Forwarded::List(field, before), Forwarded::List(same, list), Some(last))
                    if field == same && before + 1 == list =>
                {
                    last.end..last.end + self.list_sizes(ir, field).get(list).map_or(0, |&size| size as usize)
                }
                _ => self.forwarded_range(ir, successor),
            });
            previous = forwarded;
        }
        ranges
    }

    /// The positions of the operands that become the arguments of the successor at a position.
    pub fn forwarded_range(self, ir: &Ir, successor: usize) -> Range<usize> {
        match self.forwarded(ir, successor) {
            Forwarded::Nothing => 0..0,
            Forwarded::Field(field) => self.operand_range(ir, field),
            Forwarded::List(field, list) => {
                let mut sizes = self.list_sizes(ir, field).iter().map(|&size| size as usize);
                let start = self.operand_range(ir, field).start + sizes.by_ref().take(list).sum::<usize>();
                start..start + sizes.next().unwrap_or(0)
            }
        }
    }

    /// The operands that become the arguments of the successor at a position.
    pub fn successor_operands<'a>(self, ir: &'a Ir, successor: usize) -> &'a [Value] {
        &self.operands(ir)[self.forwarded_range(ir, successor)]
    }

    /// Replaces the operands that become the arguments of the successor at a position.
    pub fn set_successor_operands(self, ir: &mut Ir, successor: usize, values: &[Value]) {
        let mut all = self.all_successor_operands(ir);
        all[successor] = values.into();
        self.set_all_successor_operands(ir, &all);
    }

    /// For each successor, the operands that become its arguments.
    pub fn all_successor_operands(self, ir: &Ir) -> Vec<Values> {
        self.forwarded_ranges(ir).into_iter().map(|range| self.operands(ir)[range].into()).collect()
    }

    /// Replaces what each successor is passed. For a switch, this takes no longer than changing one successor does.
    pub fn set_all_successor_operands(self, ir: &mut Ir, all: &[Values]) {
        let def = self.def(ir);
        let lists_of = |field: usize| match def.operands[field].sizes {
            Some(_) => self.operand_lists(ir, field),
            None => vec![self.operand_group(ir, field)],
        };
        let mut fields: Vec<Vec<&[Value]>> = (0..def.operands.len()).map(lists_of).collect();
        for (successor, values) in all.iter().enumerate() {
            match self.forwarded(ir, successor) {
                Forwarded::Nothing => assert!(values.is_empty(), "`{}` passes nothing to a successor", def.name),
                Forwarded::Field(field) => fields[field][0] = values,
                Forwarded::List(field, list) => fields[field][list] = values,
            }
        }
        let mut state = OpState::of(ir, *self);
        state.operands = fields.iter().flatten().flat_map(|list| list.iter().copied()).collect();
        state.set_operand_sizes(ir, fields.iter().map(|lists| lists.iter().map(|list| list.len()).sum()));
        for (field, lists) in def.operands.iter().zip(&fields) {
            state.set_sizes(ir, field.sizes, lists.iter().map(|list| list.len()));
        }
        ir.set_operands_from(*self, &state);
    }

    fn list_sizes<'c>(self, ir: &Ir<'c>, field: usize) -> &'c [i32] {
        self.def(ir).operands[field].list_sizes(ir, self.slots(ir))
    }
}

/// Where control can be while an op with regions runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// Outside the regions: before the op when control comes from here, and after it when control goes here.
    Parent,
    /// In one of its regions.
    Region(Region),
}

/// A short list of places.
pub type Places = SmallVec<[Place; 2]>;

/// An op that passes control and values to its regions, between them, and back to its results.
///
/// The terminators that leave its regions have the trait `ReturnLike`, or implement [`RegionExit`].
#[interface]
pub trait RegionBranch {
    /// Where control can go next. `constants` is empty, or holds what is known about the operands: those of the op if
    /// control comes from the parent, and those of the terminator if it comes from a region.
    fn next_places(self, ir: &Ir, from: Place, constants: &[Option<Attr>]) -> Places;

    /// The positions of the operands that the op passes on when it starts by going to `to`.
    fn entry_operands(self, _ir: &Ir, _to: Place) -> Range<usize> {
        0..0
    }

    /// The values that receive what is passed to `place`: by default all results, or all arguments of the region.
    fn inputs_at(self, ir: &Ir, place: Place) -> Values {
        match place {
            Place::Parent => self.op().results(ir).iter().collect(),
            Place::Region(region) => region.args(ir).into(),
        }
    }
}

/// A terminator that leaves its region, and passes on only some of its operands.
#[interface]
pub trait RegionExit {
    /// The positions of the operands that are passed on.
    fn exit_operands(self, ir: &Ir) -> Range<usize>;
}

/// A terminator with the trait `EarlyExit`, such as a `break`. It passes on all its operands.
#[interface]
pub trait EarlyExit {
    /// The op around this one that takes over, and the place of that op where control goes on.
    fn exit_target(self, ir: &Ir) -> (Op, Place);
}

impl Region {
    /// Whether the op that holds the region has the trait `FixedBlocks`.
    pub(crate) fn has_fixed_blocks(self, ir: &Ir) -> bool {
        self.parent(ir).is_some_and(|parent| parent.has(ir, Trait::FixedBlocks))
    }

    /// Whether an [`EarlyExit`] goes to one of its fixed blocks. Its branches then do not tell what dominates what.
    #[doc(hidden)]
    pub fn has_unseen_edges(self, ir: &Ir) -> bool {
        let exits = || self.walk(ir).filter(|op| op.has(ir, Trait::EarlyExit)).filter_map(|op| op.cast(ir));
        self.has_fixed_blocks(ir) && exits().any(|exit: EarlyExitOp| exit.exit_target(ir).1 == Place::Region(self))
    }
}

impl Op {
    /// If this is a terminator that hands control to its parent, the positions of the operands that it passes on.
    pub fn returned_range(self, ir: &Ir) -> Option<Range<usize>> {
        match self.cast::<RegionExitOp>(ir) {
            Some(exit) => Some(exit.exit_operands(ir)),
            None => self.has(ir, Trait::ReturnLike).then(|| 0..self.operands(ir).len()),
        }
    }
}
