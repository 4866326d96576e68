//! Finding the references to symbols, which sit in attributes and so have no use lists.

use foldhash::HashSet;

use crate::def::Trait;
use crate::{Attr, AttrKind, Ir, Op};

/// A reference to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolUse {
    /// The op in whose attributes it is.
    pub user: Op,
    /// The reference, for [`Ir::resolve_symbol`].
    pub reference: Attr,
}

/// From where a symbol may be referred to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    /// From anywhere, even outside the IR.
    Public,
    /// From its own symbol table only.
    Private,
    /// From the symbol tables around its own too, but not from outside the IR.
    Nested,
}

impl Op {
    /// The visibility of the symbol that the op defines.
    pub fn visibility(self, ir: &Ir) -> Visibility {
        match self.attr(ir, "sym_visibility").and_then(|attr| attr.as_str(ir)) {
            Some("private") => Visibility::Private,
            Some("nested") => Visibility::Nested,
            _ => Visibility::Public,
        }
    }

    /// Whether all references to this symbol, which is nested in `scope`, are sure to be in `scope` too.
    pub fn is_hidden(self, ir: &Ir, scope: Op) -> bool {
        let mut tables = self.ancestors(ir).skip(1).take_while(|&op| Some(op) != scope.parent(ir));
        match self.visibility(ir) {
            Visibility::Public => false,
            Visibility::Private => true,
            Visibility::Nested => {
                scope.parent(ir).is_none() || tables.any(|op| op.visibility(ir) == Visibility::Private)
            }
        }
    }

    /// The references in the attributes of this op and the ops nested in it, but not inside nested symbol tables, where
    /// names mean something else. An op's references to one symbol count once.
    pub fn symbol_uses(self, ir: &Ir) -> Vec<SymbolUse> {
        let (mut uses, mut walk) = (Vec::new(), self.walk(ir));
        while let Some(user) = walk.next() {
            user.own_symbol_uses(ir, &mut uses);
            if user != self && user.has(ir, Trait::SymbolTable) {
                walk.skip_nested();
            }
        }
        uses
    }

    /// Appends the references in the attributes of this op alone.
    pub fn own_symbol_uses(self, ir: &Ir, uses: &mut Vec<SymbolUse>) {
        let extra = Some(self.extra_attrs(ir)).filter(|&extra| extra != Attr::EMPTY_DICTIONARY);
        let mut pending: smallvec::SmallVec<[Attr; 8]> =
            self.slots(ir).iter().copied().chain([extra]).flatten().collect();
        pending.reverse();
        // Attributes share their parts, so without this the walk could take exponential time.
        let mut seen = HashSet::default();
        while let Some(attr) = pending.pop() {
            match attr.kind(ir) {
                AttrKind::SymbolRef { .. } if seen.insert(attr) => uses.push(SymbolUse { user: self, reference: attr }),
                AttrKind::Array(items) if seen.insert(attr) => pending.extend(items.iter().rev().copied()),
                AttrKind::Dictionary(all) if seen.insert(attr) => pending.extend(all.iter().rev().map(|entry| entry.1)),
                AttrKind::Dialect { params, .. } if seen.insert(attr) => {
                    pending.extend(params.iter().flatten().copied())
                }
                AttrKind::Distinct { value, .. } => pending.push(value),
                _ => {}
            }
        }
    }
}
