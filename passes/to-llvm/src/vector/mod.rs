//! `vector`, as `convert-vector-to-scf` and `unroll-vectors` leave it: ops on single rows, and on bundles of rows.

mod lanes;
mod memory;
mod print;

use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;

pub(crate) fn patterns(set: &mut ConversionSet) {
    lanes::patterns(set);
    memory::patterns(set);
    print::patterns(set);
}

/// Adds a pattern for an op all of whose vectors are single rows. `lower` gives the result, if there is one.
fn add_for_rows<Root: OpView>(set: &mut ConversionSet, lower: fn(&mut Converter, Root) -> Option<Value>) {
    set.add_fn("Row", on_rows, move |c, root, ()| {
        let result = lower(c, root);
        c.replace_op(root.op(), result.as_slice());
        Ok(())
    });
}

/// Declines unless all vectors of `root` are single rows.
fn on_rows<Root: OpView>(ir: &Ir, root: Root, _: &TypeConverter) -> Result<(), Declined> {
    let mut vectors = root.op().operand_types(ir).chain(root.op().result_types(ir)).filter(|ty| ty.is_vector(ir));
    let is_row = |ty: Type| ty.rank(ir) < 2 && ty.scalable_dims(ir).is_empty();
    require(terrace_vector::masking_op(ir, root.op()).is_none(), "it is still under a `vector.mask`")?;
    require(vectors.all(is_row), "it works on a vector that is scalable or has several rows")
}

/// The converted operand of `op` that is the first of its `field`th field.
fn operand(c: &mut Converter, op: Op, field: usize) -> Value {
    let value = op.operand_group(c, field)[0];
    c.converted(value)
}
