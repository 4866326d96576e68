//! The traits that tie the types of an op's operands and results together.

use crate::def::{Trait, Traits, Types};
use crate::{DYNAMIC, Ir, Op, Result, Type, ensure};

const ON_TYPES: Traits = Traits::of(&[
    Trait::SameOperandsAndResultType,
    Trait::SameTypeOperands,
    Trait::SameOperandsAndResultShape,
    Trait::SameOperandsShape,
    Trait::SameOperandsAndResultElementType,
    Trait::SameOperandsElementType,
    Trait::Elementwise,
]);

#[inline]
pub(super) fn check(ir: &Ir, op: Op) -> Result<()> {
    if !op.def(ir).traits.intersects(ON_TYPES) {
        return Ok(());
    }
    // Nearly always there is just one type, which satisfies all of these traits.
    if let (Some(operand), Some(_)) = (op.operands(ir).first(), op.results(ir).get(0)) {
        let ty = operand.ty(ir);
        if op.operand_types(ir).all(|other| other == ty) && op.result_types(ir).all(|other| other == ty) {
            return Ok(());
        }
    }
    check_mixed(ir, op)
}

fn check_mixed(ir: &Ir, op: Op) -> Result<()> {
    let all: Types = op.operand_types(ir).chain(op.result_types(ir)).collect();
    let (operands, results) = all.split_at(op.operands(ir).len());
    let same = |types: &[Type]| types.windows(2).all(|pair| pair[0] == pair[1]);
    let same_element = |types: &[Type]| types.windows(2).all(|pair| pair[0].element(ir) == pair[1].element(ir));
    let lacks = |op_trait| !op.has(ir, op_trait);
    let require = |holds: bool, what: &str| {
        if holds { Ok(()) } else { Err(op.error(ir, format!("requires {what}"))) }
    };
    require(lacks(Trait::SameOperandsAndResultType) || same(&all), "the same type for all operands and results")?;
    require(lacks(Trait::SameTypeOperands) || same(operands), "all operands to have the same type")?;
    let shapes = lacks(Trait::SameOperandsAndResultShape) || shapes_agree(ir, &all);
    require(shapes, "the same shape for all operands and results")?;
    require(lacks(Trait::SameOperandsShape) || shapes_agree(ir, operands), "the same shape for all operands")?;
    let elements = lacks(Trait::SameOperandsAndResultElementType) || same_element(&all);
    require(elements, "the same element type for all operands and results")?;
    require(lacks(Trait::SameOperandsElementType) || same_element(operands), "the same element type for all operands")?;
    if lacks(Trait::Elementwise) { Ok(()) } else { check_elementwise(ir, op, operands, results) }
}

/// Whether all types are scalars, or all could have one shape at run time.
fn shapes_agree(ir: &Ir, types: &[Type]) -> bool {
    if types.iter().any(|ty| !ty.is_shaped(ir)) {
        return types.iter().all(|ty| !ty.is_shaped(ir));
    }
    let mut shapes = types.iter().filter_map(|ty| ty.ranked_shape(ir));
    let Some(mut known) = shapes.next().map(smallvec::SmallVec::<[i64; 6]>::from) else { return true };
    let merge = |(known, &size): (&mut i64, &i64)| {
        *known = if *known == DYNAMIC { size } else { *known };
        size == DYNAMIC || size == *known
    };
    types.windows(2).all(|pair| pair[0].scalable_dims(ir) == pair[1].scalable_dims(ir))
        && shapes.all(|shape| shape.len() == known.len() && known.iter_mut().zip(shape).all(merge))
}

fn check_elementwise(ir: &Ir, op: Op, operands: &[Type], results: &[Type]) -> Result<()> {
    let is_mapped = |ty: &Type| ty.is_vector(ir) || ty.is_tensor(ir);
    let mapped: Types = operands.iter().chain(results).copied().filter(is_mapped).collect();
    let Some(first) = mapped.first() else { return Ok(()) };
    let (some_operand, some_result) = (operands.iter().any(is_mapped), results.iter().any(is_mapped));
    ensure!(ir, op, some_operand, "if a result is non-scalar, then at least one operand must be non-scalar");
    ensure!(ir, op, some_result, "if an operand is non-scalar, then there must be at least one non-scalar result");
    ensure!(ir, op, results.iter().all(is_mapped), "if an operand is non-scalar, then all results must be non-scalar");
    let kind = |ty: &Type| std::mem::discriminant(&ty.kind(ir));
    let agree = mapped.iter().all(|ty| kind(ty) == kind(first)) && shapes_agree(ir, &mapped);
    ensure!(ir, op, agree, "all non-scalar operands/results must have the same shape and base type");
    Ok(())
}
