//! `normalize-memrefs`.

use terrace_affine::{self as affine, AccessOp, Applied, Scope};
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_memref as memref;

/// Gives a buffer whose layout is an affine map the identity layout, and applies the map to the subscripts instead.
///
/// The buffer must have a static shape, and be used only by scalar loads and stores and to be freed.
#[derive(Pass, Debug)]
#[pass(name = "normalize-memrefs")]
#[non_exhaustive]
pub struct NormalizeMemRefs;

impl Run for NormalizeMemRefs {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let is_allocation = |op: &Op| op.is::<memref::AllocOp>(ir) || op.is::<memref::AllocaOp>(ir);
        for op in root.walk(ir).filter(is_allocation).collect::<Vec<_>>() {
            normalize(ir, op);
        }
        Ok(())
    }
}

/// The field that holds the subscripts of a scalar access, if `it` is the memref of one.
fn subscript_field(ir: &Ir, it: Use) -> Option<usize> {
    let field = super::aliases::subscript_field(ir, it.op).filter(|(_, vector)| vector.is_none())?.0;
    (it.op.operand_range(ir, field).start == it.position + 1).then_some(field)
}

fn normalize(ir: &mut Ir, op: Op) -> Option<()> {
    let (buffer, ty) = (op.result_at(ir, 0), op.result_at(ir, 0).ty(ir));
    let layout = ty.layout(ir)?.as_affine_map(ir).filter(|_| op.operands(ir).is_empty())?;
    let size = |&result: &AffineExpr| match affine::range_within(ir, result, ty.shape(ir))? {
        (0.., last) => last.checked_add(1),
        _ => None,
    };
    let shape: Vec<i64> = layout.results(ir).iter().map(size).collect::<Option<_>>()?;
    terrace_ir::element_count(&shape)?;
    let accesses = buffer.uses(ir).filter(|it| !it.op.is::<memref::DeallocOp>(ir));
    let accesses: Vec<_> = accesses.map(|it| Some((it.op, subscript_field(ir, it)?))).collect::<Option<_>>()?;
    let plain = memref::type_like(ir, ty, &shape, None);
    ir.set_type(buffer, plain);
    for (op, field) in accesses {
        let b = &mut Builder::before(ir, op);
        if let Some(access) = op.cast::<AccessOp>(b) {
            let Applied { map, operands } = access.subscripts(b);
            let subscripts = Applied::new(layout.compose(b, map), &operands).canonical(b, Scope::of(b, op));
            access.redirect(b, buffer, &subscripts);
        } else {
            let indices: Vec<IndexValue> = op.operand_group(b, field).iter().map(|&index| index.into()).collect();
            let indices = affine::composed_results(b, layout, &indices);
            let indices = arith::index_values(b, &indices);
            b.set_operand_group(op, field, &indices);
        }
    }
    Some(())
}
