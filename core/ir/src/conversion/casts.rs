//! Making `builtin.unrealized_conversion_cast` ops, and removing those that cancel.

use crate::builtin::UnrealizedConversionCastOp;
use crate::def::ConcreteOp;
use crate::{Ir, Loc, Op, OpState, Point, Type, Value, Values};

pub(super) fn create(ir: &mut Ir, point: Point, loc: Loc, inputs: &[Value], types: &[Type]) -> Op {
    let mut state = OpState::new(UnrealizedConversionCastOp::definition(), loc);
    (state.operands, state.types) = (inputs.into(), types.into());
    ir.create_op(&state, point)
}

pub(super) fn is_cast(ir: &Ir, op: Op) -> bool {
    op.is::<UnrealizedConversionCastOp>(ir)
}

/// The cast whose results are exactly `values`.
fn producer(ir: &Ir, values: &[Value]) -> Option<Op> {
    values.first()?.defining_op(ir).filter(|&op| is_cast(ir, op) && op.results(ir).iter().eq(values.iter().copied()))
}

/// The nearest values of `types` among `values` and what casts have made them from.
pub(crate) fn source_of_types<'a>(ir: &'a Ir, mut values: &'a [Value], types: &[Type]) -> Option<&'a [Value]> {
    // In a graph region casts can form a cycle. Brent's method notices, with no table.
    let (mut landmark, mut steps) = (None, 0_usize);
    while !values.iter().map(|value| value.ty(ir)).eq(types.iter().copied()) {
        let cast = producer(ir, values).filter(|&cast| Some(cast) != landmark)?;
        steps += 1;
        landmark = if steps.is_power_of_two() { Some(cast) } else { landmark };
        values = cast.operands(ir);
    }
    Some(values)
}

/// Bypasses each of `casts` that leads back to the types that a chain of casts started from, and erases those that are
/// then unused, along with the casts that only they used. Erased ops among `casts` are skipped.
pub fn reconcile_casts(ir: &mut Ir, casts: &[Op]) {
    for &cast in casts {
        if cast.is_erased(ir) {
            continue;
        }
        let types: crate::def::Types = cast.result_types(ir).collect();
        if let Some(sources) = source_of_types(ir, cast.operands(ir), &types).map(Values::from) {
            cast.results(ir).iter().zip(sources).for_each(|(result, source)| ir.replace_all_uses(result, source));
        }
    }
    let mut pending = casts.to_vec();
    while let Some(cast) = pending.pop() {
        if !cast.is_erased(ir) && cast.is_unused(ir) {
            pending.extend(
                cast.operands(ir).iter().filter_map(|input| input.defining_op(ir)).filter(|&op| is_cast(ir, op)),
            );
            ir.erase_op(cast);
        }
    }
}
