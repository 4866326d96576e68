//! From bundles to their wires.

use terrace::conversion::{Target, convert_partially};
use terrace::prelude::*;

use crate::{BundleType, InstanceOp, ModuleOp, OutputsOp, PackOp, RegOp, UnpackOp, reg};

/// Replaces each bundle by its wires, in ports and registers too.
#[derive(Pass)]
#[pass(name = "ckt-split-bundles", on = "builtin.module")]
pub struct SplitBundles;

impl Run for SplitBundles {
    fn run(&self, ir: &mut Ir, top: Op, _: &mut PassContext) -> Result<()> {
        let types = TypeConverter::identity()
            .add_parts(|types, ctx, ty| types.convert_all(ctx, BundleType::cast(ctx, ty)?.wires(ctx)));
        let target = Target::new().otherwise_legal_if(|ir, op| types.keeps_types_of(ir, op));
        let mut patterns = ConversionSet::new();
        patterns.add_retyping::<ModuleOp>().add_retyping::<InstanceOp>().add_retyping::<OutputsOp>();
        patterns.add_always(|c, op: PackOp| pass_on(c, *op)).add_always(|c, op: UnpackOp| pass_on(c, *op));
        patterns.add_always(split_reg);
        convert_partially(ir, top, &target, &types, &patterns)
    }
}

/// The wires that go into `op` are those that come out.
fn pass_on(c: &mut Converter, op: Op) -> Result<()> {
    let wires = c.converted_operands(op);
    c.replace_op_flat(op, &wires)
}

fn split_reg(c: &mut Converter, op: RegOp) -> Result<()> {
    let clock = op.clock(c);
    let states: Values = c.converted_parts(op.next(c)).into_iter().map(|next| reg(c, next, clock)).collect();
    c.replace_op_flat(*op, &states)
}
