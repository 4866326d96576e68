//! From `sig` to `linalg` on tensors, and `scf`.

use terrace::conversion::{Target, convert_partially};
use terrace::linalg::IteratorType;
use terrace::prelude::*;
use terrace::{arith, linalg, scf, tensor};

use crate::{PointwiseOp, RepeatOp, WaveType, YieldOp};

/// Turns waves into tensors, and the ops of `sig` into those of `linalg` and `scf`.
#[derive(Pass)]
#[pass(name = "lower-sig", on = "builtin.module")]
pub struct LowerSig;

impl Run for LowerSig {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let types = TypeConverter::identity()
            .add(|_, ctx, ty| Some(Type::tensor(ctx, &[WaveType::cast(ctx, ty)?.length(ctx)], Type::I32)));
        let target =
            Target::new().illegal_dialect(&crate::DIALECT).otherwise_legal_if(|ir, op| types.keeps_types_of(ir, op));
        let mut patterns = ConversionSet::new();
        patterns.add_always(lower_pointwise).add_always(lower_repeat).add_always(lower_yield).add_retyping::<Op>();
        convert_partially(ir, module, &target, &types, &patterns)
    }
}

fn lower_pointwise(c: &mut Converter, op: PointwiseOp) -> Result<()> {
    let (inputs, ty) = (c.converted_operands(*op), c.converted_type(op.result_at(c, 0).ty(c))?);
    let init = tensor::EmptyOp::build(c, &[], ty).result(c);
    let maps = vec![AffineMap::identity(c, 1); inputs.len() + 1];
    let generic = linalg::generic(c, &inputs, &[init], &maps, &[IteratorType::Parallel], |b, samples| {
        let position = nested!(arith::index_cast(b, linalg::index(b, 0), Type::I32));
        vec![op.sample(b, position, samples)]
    });
    c.replace_op_with(*op, *generic);
    Ok(())
}

fn lower_repeat(c: &mut Converter, op: RepeatOp) -> Result<()> {
    let (input, times) = (c.converted(op.input(c)), op.times(c));
    let body = nested!(c.take_region(op.body(c)));
    c.convert_region(body)?;
    nested!(c.insert_arg(body.block(c), 0, Type::INDEX, c.loc()));
    let lowered = scf::ForOp::build(c, 0, times, 1, &[input], body);
    c.replace_op_with(*op, *lowered);
    Ok(())
}

fn lower_yield(c: &mut Converter, op: YieldOp) -> Result<()> {
    let wave = c.converted(op.wave(c));
    scf::yield_(c, &[wave]);
    c.replace_op(*op, &[]);
    Ok(())
}
