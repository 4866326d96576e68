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
///
/// # Errors
/// At the first op that breaks a rule.
pub fn verify(ir: &Ir, op: Op) -> Result<()> {
    verify_changes(ir, op, None)
}

/// Like [`verify`], for IR that was valid at the time `since`: it looks only inside the members of symbol tables that
/// have changed. If a table itself has, that is all of them, as any call may have lost its callee.
pub(crate) fn verify_changes(ir: &Ir, root: Op, since: Option<u64>) -> Result<()> {
    let parts = parts(ir, root, since);
    let size = ir.size_of(parts.iter().filter(|part| part.depth != Depth::Shallow).map(|part| part.op), PARALLEL_FROM);
    if size == PARALLEL_FROM && parts.len() > 2 && rayon::current_num_threads() > 1 {
        return check_in_parallel(ir, &parts);
    }
    let mut memo = TableMemo::new(size);
    parts.iter().try_for_each(|part| part.check_structure(ir, &mut memo))?;
    parts.iter().try_for_each(|part| part.check_meaning(ir))
}

fn check_in_parallel(ir: &Ir, parts: &[Part]) -> Result<()> {
    let memo = || TableMemo::new(PARALLEL_FROM);
    let first_round = |memo: &mut TableMemo, part: &Part| part.check_structure(ir, memo).err();
    let open = parts.par_iter().filter(|part| part.depth != Depth::Closed);
    if open.map_init(memo, first_round).any(|error| error.is_some()) {
        return parts.par_iter().map_init(memo, first_round).find_map_first(|error| error).map_or(Ok(()), Err);
    }
    // A closed module goes through both rounds while it is in the cache.
    let errors = parts.par_iter().map_init(memo, |memo, part| {
        let first = if part.depth == Depth::Closed { first_round(memo, part) } else { None };
        if first.is_some() { (first, None) } else { (None, part.check_meaning(ir).err()) }
    });
    let (first, second) = errors.reduce(|| (None, None), |a, b| (a.0.or(b.0), a.1.or(b.1)));
    first.or(second).map_or(Ok(()), Err)
}

/// What there is to check of `root`, in the order of the text.
fn parts(ir: &Ir, root: Op, since: Option<u64>) -> Vec<Part> {
    let is_new = |time: u64| since.is_none_or(|since| time > since);
    let (mut parts, mut walk, mut all) = (Vec::new(), root.walk(ir), is_new(ir.version(root)));
    while let Some(op) = walk.next() {
        let depth = if op != root && op.is_small_closed_module(ir) {
            Depth::Closed
        } else if op.has(ir, Trait::SymbolTable) {
            all |= op.regions(ir).iter().any(|&region| is_new(ir.version(region)));
            Depth::Shallow
        } else {
            Depth::Deep
        };
        if depth != Depth::Shallow {
            walk.skip_nested();
        }
        parts.push(Part { op, depth });
    }
    if !all {
        parts.retain_mut(|part| {
            let Part { op, depth } = *part;
            if op != root && depth != Depth::Shallow && ir.can_lend(op) && !is_new(ir.last_change_in(op)) {
                part.depth = Depth::Shallow;
                return depth != Depth::Closed;
            }
            true
        });
    }
    parts
}

/// What one thread checks at a time.
#[derive(Clone, Copy)]
struct Part {
    op: Op,
    depth: Depth,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    /// The op alone.
    Shallow,
    /// With the ops in it.
    Deep,
    /// The same, for a module that no hook outside it looks into.
    Closed,
}

impl Part {
    fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.op.walk(ir).take(if self.depth == Depth::Shallow { 1 } else { usize::MAX })
    }

    fn check_structure(self, ir: &Ir, memo: &mut TableMemo) -> Result<()> {
        let is_large = self.depth == Depth::Deep && ir.size_of([self.op], PARALLEL_FROM) == PARALLEL_FROM;
        if !is_large || rayon::current_num_threads() == 1 {
            return check_run(ir, self.ops(ir), Dominance::default(), memo);
        }
        // This round trusts no op, so one large function can be cut into runs. Each needs the trees around its start.
        let ops: Vec<Op> = self.ops(ir).collect();
        let check = |run: &[Op]| {
            let mut dominance = Dominance::default();
            let around = run[0].ancestors(ir).take_while(|&op| op != self.op).filter_map(|op| op.parent(ir));
            around.for_each(|op| dominance.add_regions_of(ir, op));
            check_run(ir, run.iter().copied(), dominance, &mut TableMemo::new(run.len())).err()
        };
        ops.par_chunks(ops.len().div_ceil(rayon::current_num_threads())).find_map_first(check).map_or(Ok(()), Err)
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

/// The first round, for ops that follow each other in the text.
fn check_run(ir: &Ir, ops: impl Iterator<Item = Op>, mut dominance: Dominance, memo: &mut TableMemo) -> Result<()> {
    for op in ops {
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
