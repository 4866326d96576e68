//! The arenas of one isolated region and everything nested in it.
//!
//! Invariant: no entry refers to another body, except that an op may own the top region of one. Entries are never
//! reused, so a stale handle finds an erased entry, not a stranger.

use std::num::NonZeroU32;
use std::ops::Range;

use smallvec::SmallVec;

use super::symbols::SymbolIndex;
use super::{Block, Op, Region, Value};
use crate::def::OpDef;
use crate::{Attr, Loc, Type};

/// The end of a linked list, or no parent.
pub(super) const NONE: u32 = u32::MAX;
/// In place of a parent: the entry is erased.
pub(super) const ERASED: u32 = u32::MAX - 1;

pub(super) type BodyId = NonZeroU32;

/// Consecutive entries of an arena.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl Run {
    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    #[inline]
    pub(super) fn indices(self) -> Range<u32> {
        self.start..self.start + self.len
    }
}

/// The index that the next entry of `arena` gets.
#[inline]
pub(super) fn next_index<T>(arena: &[T]) -> u32 {
    assert!(arena.len() < 1 << 31, "an isolated region holds at most 2^31 of each thing");
    arena.len() as u32
}

/// Appends to an arena. A small one grows by an eighth: a pass adds a few ops to each of thousands of functions, whose
/// arenas were read at their exact size.
#[inline]
pub(super) fn append<T>(arena: &mut Vec<T>, entry: T) {
    #[cold]
    fn grow<T>(arena: &mut Vec<T>) {
        const DOUBLED_FROM: usize = 1024;
        arena.reserve_exact(if arena.len() < DOUBLED_FROM { 2 + arena.len() / 8 } else { arena.len() });
    }
    if arena.len() == arena.capacity() {
        grow(arena);
    }
    arena.push(entry);
}

pub(super) struct OpData {
    pub(super) def: &'static OpDef,
    pub(super) loc: Loc,
    /// Grows along the block, with gaps.
    pub(super) order: u64,
    pub(super) block: u32,
    pub(super) prev: u32,
    pub(super) next: u32,
    pub(super) operands: Run,
    pub(super) results: Run,
    /// The first of as many slots as the definition has attributes.
    pub(super) slots: u32,
    pub(super) attrs: Attr,
    /// An index into `extras`, or `NONE`: most ops have neither regions nor successors.
    pub(super) extra: u32,
}

const _: () = assert!(size_of::<OpData>() == 64);

pub(super) struct Extra {
    pub(super) regions: SmallVec<[Region; 2]>,
    pub(super) successors: SmallVec<[Block; 2]>,
    /// For each successor, where this op stands in its `predecessors`.
    pub(super) positions: SmallVec<[u32; 4]>,
}

#[derive(Clone, Copy)]
pub(super) enum Owner {
    Op(u32),
    Block { block: u32, position: u32 },
    Placeholder,
    Erased,
}

pub(super) struct ValueData {
    pub(super) ty: Type,
    pub(super) first_use: u32,
    pub(super) owner: Owner,
}

/// The place of an operand in the use list of its value.
#[derive(Clone, Copy)]
pub(super) struct UseLink {
    pub(super) user: u32,
    pub(super) prev: u32,
    pub(super) next: u32,
}

pub(super) struct BlockData {
    pub(super) region: u32,
    pub(super) prev: u32,
    pub(super) next: u32,
    pub(super) first: u32,
    pub(super) last: u32,
    pub(super) args: SmallVec<[Value; 2]>,
    pub(super) arg_locs: SmallVec<[Loc; 2]>,
    /// The ops that branch here, each with the position of this block among its successors.
    pub(super) predecessors: SmallVec<[(u32, u32); 2]>,
}

pub(super) struct RegionData {
    /// The owning op, and the position among its regions.
    pub(super) parent: Option<(Op, u32)>,
    pub(super) first: u32,
    pub(super) last: u32,
    pub(super) erased: bool,
}

#[derive(Default)]
pub(super) struct Body {
    pub(super) ops: Vec<OpData>,
    pub(super) extras: Vec<Extra>,
    pub(super) slots: Vec<Option<Attr>>,
    pub(super) operands: Vec<Value>,
    /// Parallel to `operands`.
    pub(super) links: Vec<UseLink>,
    pub(super) values: Vec<ValueData>,
    pub(super) blocks: Vec<BlockData>,
    pub(super) regions: Vec<RegionData>,
    pub(super) symbols: SymbolIndex,
}

#[cold]
#[track_caller]
pub(super) fn erased(what: &str) -> ! {
    panic!("use of an erased {what}")
}

macro_rules! checked_access {
    ($get:ident $get_mut:ident $arena:ident $data:ident $what:literal |$entry:ident| $is_erased:expr) => {
        impl Body {
            #[inline]
            pub(super) fn $get(&self, index: u32) -> &$data {
                let $entry = &self.$arena[index as usize];
                if $is_erased { erased($what) } else { $entry }
            }

            #[inline]
            pub(super) fn $get_mut(&mut self, index: u32) -> &mut $data {
                let $entry = &mut self.$arena[index as usize];
                if $is_erased { erased($what) } else { $entry }
            }
        }
    };
}

checked_access!(op op_mut ops OpData "op" |op| op.block == ERASED);
checked_access!(block block_mut blocks BlockData "block" |block| block.region == ERASED);
checked_access!(region region_mut regions RegionData "region" |region| region.erased);
checked_access!(value value_mut values ValueData "value" |value| matches!(value.owner, Owner::Erased));

impl Body {
    #[inline]
    pub(super) fn new_value(&mut self, ty: Type, owner: Owner) -> u32 {
        let index = next_index(&self.values);
        append(&mut self.values, ValueData { ty, first_use: NONE, owner });
        index
    }

    #[inline]
    pub(super) fn extra(&self, op: u32) -> Option<&Extra> {
        self.extras.get(self.op(op).extra as usize)
    }
}
