//! Scalar promotion: memory at an invariant address is loaded before a loop, kept in a value, and stored after it.
//!
//! No store is made where the program might have made none, unless no other thread can see the memory. Where the stores
//! must stay, the loads still go.

use indexmap::{IndexMap, IndexSet};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use super::licm::{Summary, is_safe_to_read};
use crate::Opcode;
use crate::analysis::{Access, Aliasing, Location, Object};
use crate::edit::{Variables, terminator};
use crate::memory::{alignment_of, load_aligned, store_aligned};

/// More promoted values than this would only be spilled.
const MAX_PROMOTED: usize = 16;

pub(super) fn promote(ir: &mut Ir, aliasing: &mut Aliasing, variables: &mut Variables, summary: &Summary) {
    let mut groups: IndexMap<(Location, Type), Vec<Op>> = IndexMap::new();
    for &(op, _) in &summary.accesses {
        if let Some(location) = Access::plain(ir, op).filter(|it| summary.of.is_invariant(ir, it.pointer)) {
            let value = op.results(ir).get(0).unwrap_or_else(|| op.operand(ir, 0));
            groups.entry((location, value.ty(ir))).or_default().push(op);
        }
    }
    let plan = |((location, ty), ops)| Promotion::plan(ir, aliasing, summary, location, ty, ops);
    let plans: Vec<Promotion> = groups.into_iter().filter_map(plan).take(MAX_PROMOTED).collect();
    plans.into_iter().for_each(|plan| plan.apply(ir, variables, summary));
}

struct Promotion {
    address: Value,
    ty: Type,
    /// The loads and stores.
    ops: Vec<Op>,
    sinks_stores: bool,
}

impl Promotion {
    fn plan(
        ir: &Ir,
        aliasing: &mut Aliasing,
        summary: &Summary,
        location: Location,
        ty: Type,
        ops: Vec<Op>,
    ) -> Option<Self> {
        let is_store = |op: &Op| Opcode::of(ir, *op) == Opcode::Store;
        let others = || summary.accesses.iter().filter(|it| !ops.contains(&it.0));
        if !ops.iter().any(is_store) || others().any(|&(op, access)| aliasing.may_write(ir, op, access, location)) {
            return None;
        }
        let is_readable = is_safe_to_read(ir, aliasing, ops[0], location);
        if !is_readable && !ops.iter().any(|&op| summary.is_certain(ir, op)) {
            return None;
        }
        let object = aliasing.object(ir, location.pointer);
        let is_own = is_readable && matches!(object, Object::Local(_)) && aliasing.is_private(ir, object);
        let is_stored = !summary.may_stop && ops.iter().any(|op| is_store(op) && summary.is_certain(ir, *op));
        let sinks_stores = (is_own || is_stored)
            && !summary.of.exits.is_empty()
            && !others().any(|&(op, access)| aliasing.may_read(ir, op, access, location));
        (sinks_stores || !ops.iter().all(is_store)).then_some(Self { address: location.pointer, ty, ops, sinks_stores })
    }

    fn apply(self, ir: &mut Ir, variables: &mut Variables, summary: &Summary) {
        let Self { address, ty, ops, sinks_stores } = self;
        let (Some(preheader), loc) = (summary.of.preheader, ops[0].loc(ir)) else { return };
        let alignment = ops.iter().map(|&op| alignment_of(ir, op, ty)).min().unwrap_or(1);
        let (slot, before) = (variables.declare(ir, ty, loc), Point::Before(terminator(ir, preheader)));
        let b = &mut Builder::new(ir, before, loc);
        let initial = load_aligned(b, address, ty, alignment);
        llvm::store(b, initial, slot);
        for op in ops {
            match Opcode::of(b, op) {
                Opcode::Load => b.set_operand(op, 0, slot),
                _ if sinks_stores => b.set_operand(op, 1, slot),
                _ => _ = b.at(Point::Before(op), |b| llvm::store(b, op.operand(b, 0), slot)),
            }
        }
        let exits: IndexSet<Block> = summary.of.exits.iter().map(|exit| exit.target(b)).collect();
        for exit in exits.into_iter().filter(|_| sinks_stores) {
            b.move_to(Point::start(b, exit));
            let last = llvm::load(b, slot, ty);
            store_aligned(b, last, address, alignment);
        }
    }
}
