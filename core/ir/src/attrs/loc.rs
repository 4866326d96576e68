//! Source locations.
//!
//! Every op has one, so a plain `file:line:column` is packed into the handle and interns nothing. Invariant: a
//! location that can be packed is packed, which keeps equality a comparison of handles.

use bumpalo::Bump;

use super::{Attr, AttrKind, Name};
use crate::Context;

const PACKED: u64 = 1 << 63;
const FILE_BITS: u32 = 23;
const LINE_BITS: u32 = 24;
const COLUMN_BITS: u32 = 16;

/// Where an op or a block argument came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loc(u64);

/// What a [`Loc`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
#[non_exhaustive]
pub enum LocKind<'c> {
    /// `unknown`.
    Unknown,
    /// `"file":1:2`.
    File { file: Name, line: u32, column: u32 },
    /// `"file":1:2 to 3:4`.
    Range { file: Name, line: u32, column: u32, end_line: u32, end_column: u32 },
    /// `"name"(child)`.
    Named { name: Name, child: Loc },
    /// `callsite(callee at caller)`.
    CallSite { callee: Loc, caller: Loc },
    /// `fused<metadata>[a, b]`.
    Fused { locs: &'c [Loc], metadata: Option<Attr> },
}

impl LocKind<'_> {
    pub(super) fn copy(self, arena: &Bump) -> LocKind<'_> {
        use LocKind::*;
        match self {
            Unknown => Unknown,
            File { file, line, column } => File { file, line, column },
            Range { file, line, column, end_line, end_column } => Range { file, line, column, end_line, end_column },
            Named { name, child } => Named { name, child },
            CallSite { callee, caller } => CallSite { callee, caller },
            Fused { locs, metadata } => Fused { locs: arena.alloc_slice_copy(locs), metadata },
        }
    }
}

impl Loc {
    /// `unknown`.
    pub const UNKNOWN: Loc = Loc(Attr::UNKNOWN_LOC.number() as u64);

    /// The location of a kind.
    pub fn new(ctx: &Context, kind: LocKind) -> Self {
        match kind {
            LocKind::File { file, line, column } => Self::file(ctx, file, line, column),
            _ => Self::interned(ctx, kind),
        }
    }

    /// A place in a file. Lines and columns count from 1.
    #[inline]
    pub fn file(ctx: &Context, file: Name, line: u32, column: u32) -> Self {
        let number = file.attr().number() as u64;
        if number >> FILE_BITS == 0 && line >> LINE_BITS == 0 && column >> COLUMN_BITS == 0 {
            Self(PACKED | (number << LINE_BITS | u64::from(line)) << COLUMN_BITS | u64::from(column))
        } else {
            Self::interned(ctx, LocKind::File { file, line, column })
        }
    }

    /// One location for several. Unknown and repeated ones are dropped, and those fused with the same `metadata` are
    /// flattened.
    pub fn fused(ctx: &Context, locs: &[Loc], metadata: Option<Attr>) -> Self {
        let parts = locs.iter().flat_map(|loc| match loc.kind(ctx) {
            LocKind::Fused { locs, metadata: inner } if inner == metadata => locs,
            LocKind::Unknown => &[],
            _ => std::slice::from_ref(loc),
        });
        let mut seen = foldhash::HashSet::default();
        match (parts.copied().filter(|&loc| seen.insert(loc)).collect::<Vec<_>>().as_slice(), metadata) {
            ([], None) => Self::UNKNOWN,
            (&[only], None) => only,
            ([], Some(_)) => Self::interned(ctx, LocKind::Fused { locs: &[Self::UNKNOWN], metadata }),
            (locs, _) => Self::interned(ctx, LocKind::Fused { locs, metadata }),
        }
    }

    /// The first file, line and column that the location names.
    pub fn place(self, ctx: &Context) -> Option<(Name, u32, u32)> {
        let (mut pending, mut seen) = (vec![self], foldhash::HashSet::default());
        while let Some(loc) = pending.pop() {
            match loc.kind(ctx) {
                LocKind::File { file, line, column } | LocKind::Range { file, line, column, .. } => {
                    return Some((file, line, column));
                }
                _ if !seen.insert(loc) => {}
                LocKind::Unknown => {}
                LocKind::Named { child, .. } => pending.push(child),
                LocKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocKind::Fused { locs, .. } => pending.extend(locs.iter().rev()),
            }
        }
        None
    }

    fn interned(ctx: &Context, kind: LocKind) -> Self {
        Self(Attr::new(ctx, AttrKind::Loc(kind)).number() as u64)
    }

    /// What the location stands for.
    pub fn kind<'c>(self, ctx: &Context<'c>) -> LocKind<'c> {
        if self.0 & PACKED != 0 {
            let field = |shift: u32, bits: u32| (self.0 >> shift & ((1 << bits) - 1)) as u32;
            let file = Name(Attr::at(field(LINE_BITS + COLUMN_BITS, FILE_BITS)));
            return LocKind::File { file, line: field(COLUMN_BITS, LINE_BITS), column: field(0, COLUMN_BITS) };
        }
        match Attr::at(self.0 as u32).kind(ctx) {
            AttrKind::Loc(kind) => kind,
            _ => unreachable!("a `Loc` wraps only a location"),
        }
    }

    /// The location as an attribute.
    pub fn attr(self, ctx: &Context) -> Attr {
        Attr::new(ctx, AttrKind::Loc(self.kind(ctx)))
    }
}

impl Attr {
    /// The attribute as a location.
    pub fn as_loc(self, ctx: &Context) -> Option<Loc> {
        match self.kind(ctx) {
            AttrKind::Loc(kind) => Some(Loc::new(ctx, kind)),
            _ => None,
        }
    }
}
