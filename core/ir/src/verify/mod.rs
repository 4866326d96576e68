//! The verifier.
//!
//! It goes over the IR twice. The first time it checks what needs no dialect's code: each op against its table, the
//! shape of blocks, and dominance. The second time it runs hooks and the rules of interfaces, which can therefore call
//! accessors on any op, and follow operands without going round in circles. Within each round the first error in the
//! order of the text wins, however many threads look for it.

mod interfaces;
mod memo;
mod structure;
mod table;
mod traits;

use rayon::prelude::*;

use self::memo::TableMemo;
pub(crate) use self::table::{Plan, check_table};
use crate::analysis::Dominance;
use crate::def::{Inference, Trait};
use crate::{Attr, Ir, Op, Result};

/// Below this many ops, waking threads costs more than it saves.
const PARALLEL_FROM: usize = 20_000;

/// Checks `op` and all that it holds.
pub fn verify(ir: &Ir, op: Op) -> Result<()> {
    verify_where(ir, op, |_| true)
}

/// Like [`verify`], but looks inside a member of a symbol table only if `enter` picks it.
pub(crate) fn verify_where(ir: &Ir, op: Op, enter: impl Fn(Op) -> bool) -> Result<()> {
    let (mut parts, mut walk, mut size) = (Vec::new(), op.walk(ir), 0);
    while let Some(op) = walk.next() {
        let is_table = op.has(ir, Trait::SymbolTable);
        let deep = !is_table && enter(op);
        if !is_table {
            walk.skip_nested();
        }
        size += op.regions(ir).iter().filter(|it| deep && it.is_isolated()).map(|it| it.ops_created(ir)).sum::<usize>();
        parts.push(Part { op, deep });
    }
    let parallel = size >= PARALLEL_FROM && parts.len() > 2 && rayon::current_num_threads() > 1;
    if !parallel {
        let mut memo = TableMemo::new(size);
        parts.iter().try_for_each(|part| part.check_structure(ir, &mut memo))?;
        return parts.iter().try_for_each(|part| part.check_meaning(ir));
    }
    let structure = parts.par_iter().map_init(|| TableMemo::new(size), |memo, part| part.check_structure(ir, memo));
    structure.find_map_first(Result::err).map_or(Ok(()), Err)?;
    parts.par_iter().find_map_first(|part| part.check_meaning(ir).err()).map_or(Ok(()), Err)
}

/// What one thread checks at a time: an op, with or without the ops in it.
#[derive(Clone, Copy)]
struct Part {
    op: Op,
    deep: bool,
}

impl Part {
    fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.op.walk(ir).take(if self.deep { usize::MAX } else { 1 })
    }

    fn check_structure(self, ir: &Ir, memo: &mut TableMemo) -> Result<()> {
        let mut dominance = Dominance::default();
        for op in self.ops(ir) {
            memo.check(ir, op)?;
            structure::check_place(ir, op)?;
            structure::check_operands_dominate(ir, op, &dominance)?;
            if !op.regions(ir).is_empty() {
                structure::check_regions(ir, op)?;
                dominance.add_regions_of(ir, op);
            }
        }
        Ok(())
    }

    fn check_meaning(self, ir: &Ir) -> Result<()> {
        let mut with_edges = Vec::new();
        for op in self.ops(ir) {
            let (def, plan) = (op.def(ir), op.def(ir).plan());
            if op.extra_attrs(ir) != Attr::EMPTY_DICTIONARY {
                check_dialect_attrs(ir, op, op.extra_attrs(ir))?;
            }
            if let Some(hook) = def.verify {
                hook(ir, op)?;
            }
            if let Inference::Hook(infer) = def.inference {
                let inferred = infer(ir, op)?;
                if !op.result_types(ir).eq(inferred.iter().copied()) {
                    let (inferred, found) = (quoted(ir, inferred), quoted(ir, op.result_types(ir)));
                    let message = format!(
                        "inferred type(s) {inferred} are incompatible with return type(s) of operation {found}"
                    );
                    return Err(op.error(ir, message));
                }
            }
            if plan.has_interface_rules {
                interfaces::check(ir, op)?;
                with_edges.extend(op.cast::<crate::interfaces::RegionBranchOp>(ir));
            }
        }
        // These come last, since a terminator's own hook has the better message.
        with_edges.into_iter().try_for_each(|op| interfaces::check_region_edges(ir, op))
    }
}

/// Lets each dialect check the entries of `dictionary` that have its prefix.
fn check_dialect_attrs(ir: &Ir, op: Op, dictionary: Attr) -> Result<()> {
    for &(name, attr) in dictionary.as_dictionary(ir).unwrap_or_default() {
        let dialect = name.as_str(ir).split_once('.').and_then(|(prefix, _)| ir.find_dialect(prefix));
        if let Some(hook) = dialect.and_then(|dialect| dialect.verify_attr) {
            hook(ir, op, name, attr)?;
        }
    }
    Ok(())
}

/// Types for a message: `'i32', 'f32'`.
#[cold]
fn quoted(ir: &Ir, types: impl IntoIterator<Item = crate::Type>) -> String {
    types.into_iter().map(|ty| format!("'{}'", ty.display(ir))).collect::<Vec<_>>().join(", ")
}
