//! Symbols: ops that are found by name.
//!
//! Invariant: each body indexes its named ops by name, kept up as they are created, renamed and erased. So a look-up
//! is one hash, with no table to build or to go stale.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::{Ir, Op, Point};
use crate::def::Trait;
use crate::{Attr, AttrKind, Builder, Name};

/// The live ops of a body that have each name, in whichever table, the oldest first.
#[derive(Default)]
pub(super) enum SymbolIndex {
    #[default]
    Empty,
    /// Many modules hold one function, which is not worth a hash table.
    One(Name, u32),
    #[allow(clippy::box_collection, reason = "most bodies are functions, and have no symbols")]
    Many(Box<HashMap<Name, SmallVec<[u32; 2]>>>),
}

impl SymbolIndex {
    fn get(&self, name: Name) -> &[u32] {
        match self {
            Self::One(only, op) if *only == name => std::slice::from_ref(op),
            Self::Many(all) => all.get(&name).map_or(&[], |ops| ops),
            _ => &[],
        }
    }

    fn add(&mut self, name: Name, op: u32) {
        match self {
            Self::Empty => *self = Self::One(name, op),
            Self::One(first, first_op) => {
                *self = Self::Many(Box::new(HashMap::from_iter([(*first, smallvec![*first_op])])));
                self.add(name, op);
            }
            Self::Many(all) => all.entry(name).or_default().push(op),
        }
    }

    fn remove(&mut self, name: Name, op: u32) {
        match self {
            Self::One(_, only) if *only == op => *self = Self::Empty,
            Self::Many(all) => all.get_mut(&name).into_iter().for_each(|ops| ops.retain(|other| *other != op)),
            _ => {}
        }
    }
}

impl Op {
    /// The name of the symbol that the op defines.
    pub fn symbol_name(self, ir: &Ir) -> Option<Name> {
        let def = self.def(ir);
        if def.traits.has(Trait::Symbol) {
            self.attr(ir, "sym_name")?.as_name(ir)
        } else if def.is_registered() {
            None
        } else {
            let property = self.unregistered_properties(ir).and_then(|properties| properties.entry(ir, "sym_name"));
            property.or_else(|| self.extra_attrs(ir).entry(ir, "sym_name"))?.as_name(ir)
        }
    }

    /// The nearest symbol table: this op, or one around it.
    pub fn symbol_table(self, ir: &Ir) -> Option<Op> {
        self.ancestors(ir).find(|op| op.has(ir, Trait::SymbolTable))
    }

    /// Whether the op is a module that nothing outside can refer into, and that is better given to one thread whole than
    /// shared out by functions. Work on what is inside a module never makes this true of it.
    pub(crate) fn is_small_closed_module(self, ir: &Ir) -> bool {
        const MOST_MEMBERS: usize = 256;
        self.has(ir, Trait::SymbolTable)
            && self.has(ir, Trait::IsolatedFromAbove)
            && self.prev(ir).or(self.next(ir)).is_some()
            && self.symbol_name(ir).is_none()
            && ir.can_lend(self)
            && self.regions(ir).iter().all(|region| ir.body(region.body).ops.len() <= MOST_MEMBERS)
    }
}

impl Ir<'_> {
    /// The symbol `name` of the symbol table `table`; the one created first, if there are several.
    pub fn symbol_in(&self, table: Op, name: Name) -> Option<Op> {
        let region = *table.regions(self).first()?;
        let candidates = self.body(region.body).symbols.get(name);
        let mut ops = candidates.iter().map(|&index| Op { body: region.body, index });
        ops.find(|op| op.parent_region(self) == Some(region))
    }

    /// The symbol `name` of the nearest symbol table around `from`.
    pub fn lookup_symbol(&self, from: Op, name: Name) -> Option<Op> {
        self.symbol_in(from.symbol_table(self)?, name)
    }

    /// The op that the symbol reference `reference`, which may be nested, names as seen from `from`.
    pub fn resolve_symbol(&self, from: Op, reference: Attr) -> Option<Op> {
        let AttrKind::SymbolRef { root, nested } = reference.kind(self) else { return None };
        nested.iter().try_fold(self.lookup_symbol(from, root)?, |table, &name| {
            self.symbol_in(table, name).filter(|_| table.has(self, Trait::SymbolTable))
        })
    }

    /// `base`, or `base` with a number appended, so that no symbol of `table` has the name.
    pub fn fresh_symbol_name(&self, table: Op, base: &str) -> Name {
        let taken = |name: Name| self.symbol_in(table, name).is_some();
        let numbered = |number: u64| Name::new(self, &format!("{base}_{number}"));
        if !taken(Name::new(self, base)) {
            return Name::new(self, base);
        }
        // Finds a free number that follows a taken one by bisection, so that n names cost n log n look-ups.
        let (mut low, mut high) = (0, 0);
        while taken(numbered(high)) {
            (low, high) = (high + 1, 2 * high + 1);
        }
        while low < high {
            let middle = (low + high) / 2;
            if taken(numbered(middle)) { low = middle + 1 } else { high = middle }
        }
        numbered(high)
    }

    /// Has `build` create the symbol `name` at the end of the nearest symbol table around `from`, unless it is there.
    ///
    /// A pass that runs on a function may not change the module. There the request waits until the pass has run on
    /// all functions, and requests are then served in the order of the functions.
    ///
    /// # Panics
    /// If there is no symbol table around the op.
    pub fn declare_symbol(&mut self, from: Op, name: Name, build: impl FnOnce(&mut Builder) + Send + 'static) {
        let table = from.symbol_table(self).expect("the op is inside a symbol table");
        if self.symbol_in(table, name).is_some() {
            return;
        }
        let block = table.region_at(self, 0).block(self);
        if self.own_body(block.body).is_none() {
            return self.queue_declaration(table, name, Box::new(build));
        }
        let (point, loc) = (block.terminator(self).map_or(Point::End(block), Point::Before), table.loc(self));
        build(&mut Builder::new(self, point, loc));
    }

    #[inline]
    pub(super) fn note_symbol(&mut self, op: Op) {
        if let Some(name) = op.symbol_name(self) {
            self.body_mut(op.body).symbols.add(name, op.index);
        }
    }

    #[inline]
    pub(super) fn forget_symbol(&mut self, op: Op) {
        if let Some(name) = op.symbol_name(self) {
            self.body_mut(op.body).symbols.remove(name, op.index);
        }
    }
}
