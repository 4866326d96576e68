//! Named ops as `linalg.generic`.

use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, GenericOp, LinalgOp};

/// Turns each other structured op into the `linalg.generic` that spells out its maps and its body.
#[derive(Pass, Debug)]
#[pass(name = "linalg-generalize-named-ops")]
#[non_exhaustive]
pub struct Generalize;

impl Run for Generalize {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.post_order(ir) {
            let Some(op) = op.cast::<LinalgOp>(ir).filter(|it| it.op() != root && !it.is::<GenericOp>(ir)) else {
                continue;
            };
            let (inputs, inits) = (op.inputs(ir).to_vec(), op.inits(ir).to_vec());
            let (maps, iterators) = (op.indexing_maps(ir), op.iterator_types(ir));
            let body = ir.take_region(op.region_at(ir, 0));
            let b = &mut Builder::before(ir, *op);
            let generic = linalg::generic_with_region(b, &inputs, &inits, &maps, &iterators, body);
            b.replace_op_with(*op, *generic);
        }
        Ok(())
    }
}
