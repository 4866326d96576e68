//! Aliases such as `#map`, and the cache of the text of types and attributes.
//!
//! The number in an alias depends on all the others, so it is unknown while the ops are written. Rather than print
//! twice, the printer leaves a [`Hole`] in the text, which [`output`](super::output) fills.
//!
//! MLIR numbers aliases in the order in which a separate walk meets them. That is the order of the text, but for a few
//! places. There the printer writes [`unseen`](Printer::unseen), and [`see`](Printer::see)s the same things at the time
//! at which MLIR would. An alias that is never seen is written in place.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use super::Printer;
use crate::{Attr, Loc, Type};

/// Longer text is written anew each time, so that the cache stays small.
const LONGEST_CACHED: usize = 512;

/// A place in the text that is filled at the end.
#[derive(Clone, Copy)]
pub(super) struct Hole {
    /// The offset in the output, or from the start of a fragment.
    pub(super) at: usize,
    pub(super) filling: Filling,
}

#[derive(Clone, Copy)]
pub(super) enum Filling {
    /// The alias at this index.
    Alias(usize),
    /// The alias of a location that stands as an attribute, and so needs `loc(...)` if it is written in place.
    LocAttr(usize),
    /// The number of the `distinct` attribute with this identity.
    Distinct(u64),
    /// The elements of a dense constant in hexadecimal, which go to the output without being stored.
    Hex(Attr),
    /// The piece at this index, which another printer has written.
    Piece(usize),
}

/// Stored text with its holes.
#[derive(Clone)]
pub(super) struct Fragment {
    pub(super) text: Range<usize>,
    pub(super) holes: Range<usize>,
    /// Zero if there is no alias in it, and else the levels of nesting down to the deepest one.
    pub(super) depth: u32,
}

/// What an alias stands for.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Key(Key),
    Loc(Loc),
}

/// Where an alias is defined. Each use can only raise it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Placement {
    #[default]
    Nowhere,
    AfterOps,
    BeforeOps,
}

pub(super) struct Alias {
    pub(super) name: Cow<'static, str>,
    pub(super) subject: Subject,
    pub(super) definition: Fragment,
    pub(super) placement: Placement,
}

impl Alias {
    pub(super) fn is_type(&self) -> bool {
        matches!(self.subject, Subject::Key(Key::Type(_)))
    }
}

impl Hole {
    /// The same hole for a printer that has each alias at the index that `indices` gives.
    fn renumbered(self, indices: &[usize]) -> Self {
        let filling = match self.filling {
            Filling::Alias(index) => Filling::Alias(indices[index]),
            Filling::LocAttr(index) => Filling::LocAttr(indices[index]),
            other => other,
        };
        Self { filling, ..self }
    }
}

/// A type or an attribute.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Type(Type),
    Attr(Attr),
}

#[derive(Default)]
pub(super) struct Aliases {
    /// Whether anything gets an alias.
    pub(super) enabled: bool,
    /// The holes in the output.
    pub(super) holes: Vec<Hole>,
    pub(super) all: Vec<Alias>,
    /// The aliases that were seen, in that order.
    pub(super) seen: Vec<usize>,
    pub(super) stored_text: String,
    pub(super) stored_holes: Vec<Hole>,
    /// What writing an alias now asks of its placement.
    demand: Placement,
    /// The greatest depth of what was written since the enclosing type or attribute began.
    depth: u32,
    caching: bool,
    cache: Vec<Fragment>,
    /// By the number of a type or attribute, one more than its index in `cache`.
    cached: [Vec<u32>; 2],
    locs: HashMap<Loc, usize>,
}

impl Aliases {
    pub(super) fn for_ops(enabled: bool) -> Self {
        Self { enabled, caching: true, demand: Placement::BeforeOps, ..Self::default() }
    }

    /// Empty tables for a printer that writes a piece of the text at this point.
    pub(super) fn for_piece(&self) -> Self {
        Self { demand: self.demand, ..Self::for_ops(self.enabled) }
    }

    #[inline]
    fn place(key: Key) -> (usize, usize) {
        match key {
            Key::Type(ty) => (0, ty.number()),
            Key::Attr(attr) => (1, attr.number()),
        }
    }

    fn see(&mut self, filling: Filling) {
        let (Filling::Alias(index) | Filling::LocAttr(index)) = filling else { return };
        let alias = &mut self.all[index];
        if alias.placement >= self.demand {
            return;
        }
        if std::mem::replace(&mut alias.placement, self.demand) == Placement::Nowhere {
            self.seen.push(index);
        }
        alias.definition.holes.clone().for_each(|hole| self.see(self.stored_holes[hole].filling));
    }
}

/// A point in the output.
#[derive(Clone, Copy)]
struct Mark {
    text: usize,
    holes: usize,
}

impl Printer<'_> {
    /// Leaves a hole here.
    pub(super) fn hole(&mut self, filling: Filling) -> &mut Self {
        self.aliases.holes.push(Hole { at: self.out.len(), filling });
        self.aliases.see(filling);
        self
    }

    /// Writes the text that `key` had before, and says whether there was any.
    #[inline(always)]
    pub(super) fn replay(&mut self, key: Key) -> bool {
        let (table, number) = Aliases::place(key);
        let aliases = &mut self.aliases;
        let Some(index) = aliases.cached[table].get(number).and_then(|index| index.checked_sub(1)) else {
            return false;
        };
        let Fragment { text, holes, depth } = aliases.cache[index as usize].clone();
        let start = self.out.len();
        self.out.push_str(&aliases.stored_text[text]);
        for hole in holes {
            let Hole { at, filling } = aliases.stored_holes[hole];
            aliases.holes.push(Hole { at: start + at, filling });
            aliases.see(filling);
        }
        aliases.depth = aliases.depth.max(depth);
        true
    }

    /// Writes `key` with `write`, or leaves a hole for the alias `name`, and keeps the text for the next time.
    pub(super) fn record(&mut self, key: Key, name: Option<Cow<'static, str>>, write: impl FnOnce(&mut Self)) {
        let (mark, outer_depth) = (self.mark(), std::mem::take(&mut self.aliases.depth));
        if let Some(name) = name {
            let alias = self.define(name, Subject::Key(key), write);
            self.use_alias(alias, Filling::Alias);
        } else {
            self.one_level(write);
        }
        if self.aliases.caching && self.out.len() - mark.text <= LONGEST_CACHED {
            let fragment = self.store(mark, self.aliases.depth);
            let ((table, number), aliases) = (Aliases::place(key), &mut self.aliases);
            aliases.cache.push(fragment);
            let table = &mut aliases.cached[table];
            if table.len() <= number {
                table.resize((number + 1).max(2 * table.len()), 0);
            }
            table[number] = aliases.cache.len() as u32;
        }
        self.aliases.depth = self.aliases.depth.max(outer_depth);
    }

    /// Writes a type or attribute that has no alias, and puts the aliases in it one level deeper.
    pub(super) fn one_level(&mut self, write: impl FnOnce(&mut Self)) {
        let outer_depth = std::mem::take(&mut self.aliases.depth);
        write(self);
        self.aliases.depth = outer_depth.max(self.aliases.depth + u32::from(self.aliases.depth > 0));
    }

    /// Leaves a hole for the alias of `loc`.
    pub(super) fn loc_alias(&mut self, loc: Loc, filling: fn(usize) -> Filling) -> &mut Self {
        let alias = self.aliases.locs.get(&loc).copied().unwrap_or_else(|| {
            let alias = self.define("loc".into(), Subject::Loc(loc), |p| _ = p.loc_contents(loc));
            self.aliases.locs.insert(loc, alias);
            alias
        });
        self.use_alias(alias, filling)
    }

    /// Makes the aliases of a piece this printer's own, and gives the holes of the piece in its terms.
    pub(super) fn take_over_aliases(&mut self, piece: Aliases) -> Vec<Hole> {
        let mut indices = Vec::with_capacity(piece.all.len());
        // The aliases in a definition come before it.
        for Alias { name, subject, definition, .. } in &piece.all {
            let copy = |p: &mut Self| {
                let start = p.out.len();
                p.out.push_str(&piece.stored_text[definition.text.clone()]);
                let holes = piece.stored_holes[definition.holes.clone()].iter();
                p.aliases.holes.extend(holes.map(|hole| Hole { at: start + hole.at, ..hole.renumbered(&indices) }));
                p.aliases.depth = definition.depth - 1;
            };
            let mark = self.mark();
            self.unseen(|p| match *subject {
                Subject::Key(key) if p.replay(key) => {}
                Subject::Key(key) => p.record(key, Some(name.clone()), copy),
                Subject::Loc(loc) => _ = p.loc_alias(loc, Filling::Alias),
            });
            let Filling::Alias(index) = self.aliases.holes[mark.holes].filling else { unreachable!("it has an alias") };
            indices.push(index);
            self.truncate(mark);
        }
        for &index in &piece.seen {
            self.demanding(piece.all[index].placement, |p| p.aliases.see(Filling::Alias(indices[index])));
        }
        piece.holes.into_iter().map(|hole| hole.renumbered(&indices)).collect()
    }

    /// Writes without giving any alias a place in the order.
    pub(super) fn unseen(&mut self, write: impl FnOnce(&mut Self)) -> &mut Self {
        self.demanding(Placement::Nowhere, write);
        self
    }

    /// Gives the aliases that `write` would use their places in the order, and writes nothing.
    pub(super) fn see(&mut self, placement: Placement, write: impl FnOnce(&mut Self)) {
        if self.aliases.enabled {
            let mark = self.mark();
            self.demanding(placement, write);
            self.truncate(mark);
        }
    }

    fn demanding(&mut self, placement: Placement, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.aliases.demand, placement);
        write(self);
        self.aliases.demand = outer;
    }

    fn define(&mut self, name: Cow<'static, str>, subject: Subject, write: impl FnOnce(&mut Self)) -> usize {
        let (mark, outer_depth) = (self.mark(), std::mem::take(&mut self.aliases.depth));
        self.unseen(write);
        let depth = std::mem::replace(&mut self.aliases.depth, outer_depth) + 1;
        let definition = self.store(mark, depth);
        self.truncate(mark);
        self.aliases.all.push(Alias { name, subject, definition, placement: Placement::Nowhere });
        self.aliases.all.len() - 1
    }

    fn use_alias(&mut self, alias: usize, filling: fn(usize) -> Filling) -> &mut Self {
        self.aliases.depth = self.aliases.depth.max(self.aliases.all[alias].definition.depth);
        self.hole(filling(alias))
    }

    fn mark(&self) -> Mark {
        Mark { text: self.out.len(), holes: self.aliases.holes.len() }
    }

    fn truncate(&mut self, mark: Mark) {
        self.out.truncate(mark.text);
        self.aliases.holes.truncate(mark.holes);
    }

    /// Copies what was written since `mark`.
    fn store(&mut self, mark: Mark, depth: u32) -> Fragment {
        let Aliases { holes, stored_text, stored_holes, .. } = &mut self.aliases;
        let (text_start, holes_start) = (stored_text.len(), stored_holes.len());
        stored_text.push_str(&self.out[mark.text..]);
        stored_holes.extend(holes[mark.holes..].iter().map(|hole| Hole { at: hole.at - mark.text, ..*hole }));
        Fragment { text: text_start..stored_text.len(), holes: holes_start..stored_holes.len(), depth }
    }
}
