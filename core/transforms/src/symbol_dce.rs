//! `symbol-dce`: erasing the symbols that nothing needs.

use foldhash::HashSet;
use terrace_ir::prelude::*;

/// Erases the symbols that cannot be seen from outside and that no other needed op refers to.
#[derive(Debug, Pass)]
#[pass(name = "symbol-dce")]
#[non_exhaustive]
pub struct SymbolDce;

impl Run for SymbolDce {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let is_table = op.has(ir, Trait::SymbolTable);
        ensure!(ir, op, is_table, "was scheduled to run under symbol-dce, but does not define a symbol table");
        let live = Liveness::of(ir, op).live;
        let (mut dead, mut walk) = (Vec::new(), op.walk(ir));
        while let Some(member) = walk.next() {
            let in_table = member != op && member.parent(ir).is_some_and(|parent| parent.has(ir, Trait::SymbolTable));
            if in_table && !live.contains(&member) {
                dead.push(member);
                walk.skip_nested();
            }
        }
        dead.into_iter().for_each(|symbol| ir.erase_op(symbol));
        Ok(())
    }
}

/// The members of symbol tables that are needed.
struct Liveness {
    root: Op,
    live: HashSet<Op>,
    pending: Vec<Op>,
}

impl Liveness {
    fn of(ir: &Ir, root: Op) -> Self {
        let mut this = Self { root, live: HashSet::from_iter([root]), pending: vec![root] };
        while let Some(op) = this.pending.pop() {
            let (mut uses, mut walk) = (Vec::new(), op.walk(ir));
            while let Some(nested) = walk.next() {
                nested.own_symbol_uses(ir, &mut uses);
                if nested.has(ir, Trait::SymbolTable) {
                    this.keep_visible(ir, nested);
                    walk.skip_nested();
                }
            }
            uses.into_iter().for_each(|usage| this.keep_path(ir, usage.user, usage.reference));
        }
        this
    }

    fn keep(&mut self, op: Op) {
        self.pending.extend(self.live.insert(op).then_some(op));
    }

    /// Keeps the members of `table` that might be referred to from where this pass cannot look.
    fn keep_visible(&mut self, ir: &Ir, table: Op) {
        for member in table.region_at(ir, 0).ops(ir) {
            let is_symbol = member.has(ir, Trait::Symbol) && member.symbol_name(ir).is_some();
            if !is_symbol || !member.is_hidden(ir, self.root) || !member.is_unused(ir) {
                self.keep(member);
            }
        }
    }

    /// Keeps each symbol along `reference`.
    fn keep_path(&mut self, ir: &Ir, user: Op, reference: Attr) {
        // The attributes of a symbol table may name its own members, or its neighbours.
        let around = user.parent(ir).filter(|_| user != self.root && user.has(ir, Trait::SymbolTable));
        for symbol in [user].into_iter().chain(around).filter_map(|from| ir.resolve_symbol(from, reference)) {
            let root = self.root;
            symbol.ancestors(ir).take_while(|&op| op != root).for_each(|op| self.keep(op));
        }
    }
}
