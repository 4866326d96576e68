//! Lowers the ops of `bufferization` that work on buffers alone.

use terrace_bufferization::{CloneOp, DeallocOp};
use terrace_ir::prelude::*;

use super::transfer::{Truth, free_if};
use crate::Allocator;
use crate::allocator::disown;

/// Replaces `bufferization.clone` and `bufferization.dealloc` by ops of `memref` and `scf`.
#[derive(Pass, Debug)]
#[pass(name = "convert-bufferization-to-memref")]
#[non_exhaustive]
pub struct ConvertBufferizationToMemref;

impl Run for ConvertBufferizationToMemref {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        lower_all(ir, root)
    }
}

pub(super) fn lower_all(ir: &mut Ir, root: Op) -> Result<()> {
    for op in root.find_all::<CloneOp>(ir) {
        let b = &mut Builder::before(ir, *op);
        let copy = Allocator::new(None).duplicate_as(b, op.input(b), op.output(b).ty(b), true)?;
        disown(b, copy);
        b.replace_op(*op, &[copy]);
    }
    lower_deallocs(ir, root);
    Ok(())
}

pub(super) fn lower_deallocs(ir: &mut Ir, root: Op) {
    root.find_all::<DeallocOp>(ir).into_iter().for_each(|op| lower_dealloc(&mut Builder::before(ir, *op), op));
}

fn lower_dealloc(b: &mut Builder, op: DeallocOp) {
    let (memrefs, retained) = (op.memrefs(b).to_vec(), op.retained(b).to_vec());
    let conditions: Vec<_> = op.conditions(b).iter().map(|&condition| Truth::of(b, condition)).collect();
    let (mut ownerships, mut frees) = (vec![Truth::Known(false); retained.len()], Vec::<(Truth, Value)>::new());
    for (memref, condition) in memrefs.into_iter().zip(conditions) {
        let mut is_freed = condition;
        for (&kept, ownership) in retained.iter().zip(&mut ownerships) {
            let same = Truth::same_buffer(b, memref, kept);
            let claimed = condition.and(b, same);
            (*ownership, is_freed) = (ownership.or(b, claimed), is_freed.and_not(b, same));
        }
        for &(was_freed, earlier) in &frees {
            let repeated = Truth::same_buffer(b, memref, earlier).and(b, was_freed);
            is_freed = is_freed.and_not(b, repeated);
        }
        frees.push((is_freed, memref));
    }
    frees.into_iter().for_each(|(condition, memref)| free_if(b, condition, memref));
    let results: Vec<_> = ownerships.into_iter().map(|ownership| ownership.value(b)).collect();
    b.replace_op(*op, &results);
}
