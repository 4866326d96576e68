//! `affine-scalrep`.

use terrace_affine as affine;
use terrace_ir::prelude::*;
use terrace_memref as memref;

use crate::analysis::{Aliasing, Reference, have_same_place};

/// How many elements are remembered at a time.
const MAX_KNOWN: usize = 64;

/// Replaces each `affine.load` by the value that was last stored or loaded there. Erases stores that are overwritten unread,
/// and buffers that are no longer read.
#[derive(Pass, Debug)]
#[pass(name = "affine-scalrep")]
#[non_exhaustive]
pub struct AffineScalarReplacement;

/// An element whose value is known.
#[derive(Clone)]
struct Known {
    place: Reference,
    value: Value,
    /// Whether it is a store in the block at hand that nothing can have read yet.
    is_unread: bool,
}

impl Run for AffineScalarReplacement {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let (aliasing, mut pending) = (Aliasing::new(ir, root), vec![(root, Vec::new())]);
        while let Some((op, known)) = pending.pop() {
            for block in op.regions(ir).iter().flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
                forward_in(ir, &aliasing, block, known.clone(), &mut pending);
            }
        }
        let is_allocation = |op: &Op| op.is::<memref::AllocOp>(ir) || op.is::<memref::AllocaOp>(ir);
        for op in root.walk(ir).filter(is_allocation).collect::<Vec<_>>() {
            let buffer = op.result_at(ir, 0);
            let is_blind =
                |it: Use| it.op.is::<memref::DeallocOp>(ir) || it.op.is::<affine::StoreOp>(ir) && it.position == 1;
            if buffer.uses(ir).all(is_blind) {
                let ops: Vec<Op> = buffer.users(ir).chain([op]).collect();
                ir.erase_ops(&ops);
            }
        }
        Ok(())
    }
}

/// Goes through `block`, and adds each op that has regions to `pending`, with what is known throughout it.
fn forward_in(
    ir: &mut Ir,
    aliasing: &Aliasing,
    block: Block,
    mut known: Vec<Known>,
    pending: &mut Vec<(Op, Vec<Known>)>,
) {
    for op in block.ops(ir).collect::<Vec<_>>() {
        let references = Reference::all_in(ir, op);
        let store = op.cast::<affine::StoreOp>(ir);
        let own =
            references.as_ref().and_then(|all| all.first()).filter(|_| store.is_some() || op.is::<affine::LoadOp>(ir));
        let earlier = own.and_then(|own| known.iter().position(|it| have_same_place(ir, &it.place, own) == Some(true)));
        match (earlier, store) {
            (Some(at), None) => {
                ir.replace_op(op, &[known[at].value]);
                continue;
            }
            (Some(at), Some(_)) if known[at].is_unread => ir.erase_op(known.remove(at).place.op),
            _ => {}
        }
        if references.is_none() {
            known.clear();
        }
        for reference in references.iter().flatten() {
            known.retain_mut(|it| {
                // The counter of a loop inside `op` is no operand of a known place, so equal operands are equal values.
                let may_meet = aliasing.may_overlap(ir, it.place.memref, reference.memref)
                    && have_same_place(ir, &it.place, reference) != Some(false);
                it.is_unread &= !may_meet;
                !(may_meet && reference.writes)
            });
        }
        if let Some(place) = own.cloned() {
            let value = store.map_or_else(|| op.result_at(ir, 0), |store| store.value(ir));
            known.push(Known { place, value, is_unread: store.is_some() });
            known.drain(..known.len().saturating_sub(MAX_KNOWN));
        } else if !op.regions(ir).is_empty() {
            let runs_here = op.has(ir, Trait::RecursiveMemoryEffects) && !op.has(ir, Trait::IsolatedFromAbove);
            let inherited = known.iter().filter(|_| runs_here).map(|it| Known { is_unread: false, ..it.clone() });
            pending.push((op, inherited.collect()));
        }
    }
}
