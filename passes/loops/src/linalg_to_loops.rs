//! Structured ops on memrefs, as the loop nests that they stand for.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_linalg::{IndexOp, LinalgOp};
use terrace_memref as memref;
use terrace_scf as scf;

/// Turns each structured linalg op on memrefs into `scf.for` loops around loads, its body, and stores.
///
/// Ops on tensors stay as they are.
#[derive(Pass)]
#[pass(name = "convert-linalg-to-loops")]
pub struct LinalgToLoops;

impl Run for LinalgToLoops {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        // Inner ops go first, so that each `linalg.index` that is left belongs to the op at hand.
        for op in root.post_order(ir) {
            if let Some(op) = op.cast::<LinalgOp>(ir).filter(|it| it.op() != root && !it.is_on_tensors(ir)) {
                lower(&mut Builder::before(ir, *op), op);
            }
        }
        Ok(())
    }
}

fn lower(b: &mut Builder, op: LinalgOp) {
    let (operands, maps, inputs) = (op.operands(b).to_vec(), op.indexing_maps(b), op.input_count(b));
    let from_zero = |upper| LoopBounds { lower: 0.into(), upper, step: 1.into() };
    let bounds: Vec<_> = op.loop_ranges(b).into_iter().map(from_zero).collect();
    scf::for_nest(b, &bounds, &[], |b, point, _| {
        let position: Vec<IndexValue> = point.iter().map(|&index| index.into()).collect();
        let indices = |b: &mut Builder, operand: usize| {
            let results = affine::composed_results(b, maps[operand], &position);
            arith::index_values(b, &results)
        };
        let body = op.body(b);
        for (operand, &value) in operands.iter().enumerate() {
            if op.reads_operand(b, operand) {
                let element = if value.ty(b).is_memref(b) {
                    let indices = indices(b, operand);
                    memref::load(b, value, &indices)
                } else {
                    value
                };
                let arg = body.arg(b, operand);
                b.replace_all_uses(arg, element);
            }
        }
        for inner in body.ops(b).collect::<Vec<_>>() {
            match inner.cast::<IndexOp>(b).map(|index| point[index.dim(b) as usize]) {
                Some(index) => b.replace_op(inner, &[index]),
                None if inner.next(b).is_some() => {
                    let cursor = b.point();
                    b.move_op(inner, cursor);
                }
                None => {}
            }
        }
        for (operand, element) in (inputs..).zip(op.yielded(b).to_vec()) {
            let indices = indices(b, operand);
            memref::store(b, element, operands[operand], &indices);
        }
        []
    });
    b.erase_op(*op);
}
