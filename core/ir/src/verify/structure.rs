//! The rules of blocks, regions, symbol tables and SSA, which hold in every dialect.

use foldhash::HashMap;

use crate::analysis::Dominance;
use crate::def::Trait;
use crate::{Diagnostic, Ir, Op, Region, Result, ValueDef, ensure};

/// Checks where `op` stands: in which op, and where in its block.
#[inline]
pub(super) fn check_place(ir: &Ir, op: Op) -> Result<()> {
    let def = op.def(ir);
    if !def.parents.is_empty() && !op.parent(ir).is_some_and(|parent| def.parents.contains(&parent.def(ir).name)) {
        let choice = if def.parents.len() > 1 { "to be one of " } else { "" };
        return Err(op.error(ir, format!("expects parent op {choice}'{}'", def.parents.join(", "))));
    }
    if def.traits.has(Trait::Terminator) {
        ensure!(ir, op, op.next(ir).is_none(), "must be the last operation in the parent block");
    }
    for successor in op.successors(ir) {
        if op.next(ir).is_some() {
            return Err(Diagnostic::error(
                op.loc(ir),
                "operation with block successors must terminate its parent block",
            ));
        }
        ensure!(
            ir,
            op,
            successor.parent_region(ir) == op.parent_region(ir),
            "branches to a block of a different region"
        );
    }
    if def.traits.has(Trait::Symbol) { check_symbol(ir, op) } else { Ok(()) }
}

fn check_symbol(ir: &Ir, op: Op) -> Result<()> {
    if op.symbol_name(ir).is_none() {
        let def = op.def(ir);
        let optional = def.slot_named("sym_name").is_some_and(|slot| def.attrs[slot].optional);
        ensure!(ir, op, optional, "requires string attribute 'sym_name'");
        return Ok(());
    }
    if let Some(visibility) = op.attr(ir, "sym_visibility") {
        ensure!(
            ir,
            op,
            matches!(visibility.as_str(ir), Some("public" | "private" | "nested")),
            "visibility expected to be one of [\"public\", \"private\", \"nested\"], but got {}",
            visibility.display(ir)
        );
    }
    let is_table = |parent: Op| parent.has(ir, Trait::SymbolTable) || !parent.def(ir).is_registered();
    ensure!(ir, op, op.parent(ir).is_none_or(is_table), "symbol's parent must have the SymbolTable trait");
    Ok(())
}

/// Checks the blocks in the regions of `op`, but not the ops in them.
pub(super) fn check_regions(ir: &Ir, op: Op) -> Result<()> {
    let def = op.def(ir);
    for (position, &region) in op.regions(ir).iter().enumerate() {
        let Some(entry) = region.entry(ir) else { continue };
        ensure!(ir, op, entry.incoming_edges(ir).len() == 0, "entry block of region may not have predecessors");
        let single = entry.next(ir).is_none();
        let fits_graph = single || !def.traits.has(Trait::GraphRegions);
        ensure!(ir, op, fits_graph, "expects graph region #{position} to have 0 or 1 blocks");
        if !single || def.is_registered() && !def.traits.has(Trait::NoTerminator) {
            check_terminators(ir, op, region)?;
        }
        // An isolated region with arenas of its own cannot even name a value from outside.
        if def.traits.has(Trait::IsolatedFromAbove) && !region.is_isolated() {
            check_isolation(ir, op, region)?;
        }
    }
    if def.traits.has(Trait::SymbolTable) { check_symbol_table(ir, op) } else { Ok(()) }
}

fn check_terminators(ir: &Ir, op: Op, region: Region) -> Result<()> {
    for block in region.blocks(ir) {
        let Some(last) = block.last_op(ir) else {
            return Err(Diagnostic::error(op.loc(ir), "empty block: expect at least a terminator"));
        };
        // A terminator that is out of place has the better message.
        let ends = |op: Op| op.has(ir, Trait::Terminator);
        if last.def(ir).is_registered() && !block.ops(ir).rev().any(ends) {
            return Err(Diagnostic::error(last.loc(ir), format!("block with no terminator, has '{}'", last.name(ir))));
        }
    }
    Ok(())
}

fn check_isolation(ir: &Ir, op: Op, region: Region) -> Result<()> {
    let captures = |user: &Op| user.operands(ir).iter().any(|value| !value.is_defined_inside(ir, op));
    let Some(user) = region.walk(ir).find(captures) else { return Ok(()) };
    let error = user.error(ir, "using value defined outside the region");
    Err(error.with_note(op.loc(ir), "required by region isolation constraints"))
}

fn check_symbol_table(ir: &Ir, table: Op) -> Result<()> {
    let block = if let [region] = table.regions(ir) { region.single_block(ir) } else { None };
    let Some(block) = block else {
        return Err(table.error(ir, "is a symbol table, so it must have exactly one region with exactly one block"));
    };
    let mut seen = HashMap::default();
    for (op, name) in block.ops(ir).filter_map(|op| Some((op, op.symbol_name(ir)?))) {
        if let Some(first) = seen.insert(name, op) {
            let error = Diagnostic::error(op.loc(ir), format!("redefinition of symbol named '{}'", name.as_str(ir)));
            return Err(error.with_note(first.loc(ir), "see existing symbol definition here"));
        }
    }
    Ok(())
}

/// Checks that each operand of `op` is defined on each path to it.
#[inline]
pub(super) fn check_operands_dominate(ir: &Ir, op: Op, dominance: &Dominance) -> Result<()> {
    match op.operands(ir).iter().position(|&value| !dominance.value_dominates(ir, value, op)) {
        None => Ok(()),
        Some(position) => excuse_or_explain(ir, op, position, dominance),
    }
}

#[cold]
fn excuse_or_explain(ir: &Ir, op: Op, from: usize, dominance: &Dominance) -> Result<()> {
    let never_runs = op.parent_block(ir).is_some_and(|block| !dominance.is_reachable(ir, block));
    for (position, &value) in op.operands(ir).iter().enumerate().skip(from) {
        let (home, here) = (value.parent_region(ir), op.parent_region(ir));
        let in_scope = home.zip(here).is_some_and(|(home, here)| home.contains(ir, here));
        if dominance.value_dominates(ir, value, op) || never_runs && in_scope {
            continue;
        }
        let relation = match home.zip(here) {
            _ if value.parent_block(ir) == op.parent_block(ir) => "in the same block",
            _ if home == here => "in the same region",
            _ if in_scope => "in a parent region",
            Some((home, here)) if here.contains(ir, home) => "in a child region",
            _ => "neither in a parent nor in a child region",
        };
        let note = match value.def(ir) {
            ValueDef::Result(..) => format!("operand defined here (op {relation})"),
            _ => format!("operand defined as a block argument ({relation})"),
        };
        let error = Diagnostic::error(op.loc(ir), format!("operand #{position} does not dominate this use"));
        return Err(error.with_note(value.loc(ir), note));
    }
    Ok(())
}
