//! The rules for the operands of instructions. They follow SPIR-V, so integers may differ in signedness.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use terrace_ir::prelude::*;

use super::{Instruction, Part};
use crate::enums::{MEMORY_ACCESS, STORAGE_CLASS};
use crate::{
    CooperativeMatrixType, MatrixType, OtherType, PointerType, StructType, agree, is_reference, nested_type,
    part_count, part_type, pointee_type, spec,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Bool,
    Int,
    Float,
}

/// What the types of an instruction must be. Where it speaks of a scalar, vectors of it are meant too.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    Any,
    /// Operands and result have one width and length.
    Same(Scalar),
    /// Operands have one width and length, and the result is as many booleans.
    Compares(Scalar),
    /// Operands and result have one length.
    Converts(Scalar, Scalar),
    /// Operands are floats of one type, and the result is its scalar.
    Reduces,
    Bitcast,
    Copy,
    Select,
    Scales,
    Product,
    Transpose,
    Construct,
    Extract,
    Insert,
    Shuffle,
    Variable,
    Load,
    Store,
    /// The indices start at this operand.
    Chain(usize),
}

pub(super) fn verify(ir: &Ir, op: Op) -> Result<()> {
    let instruction = Instruction::of(op.def(ir)).expect("the op is an instruction");
    if is_plainly_valid(ir, op, instruction) { Ok(()) } else { verify_fully(ir, op, instruction) }
}

/// Accepts the commonest forms of the commonest instructions at little cost. It accepts nothing that the rules refuse.
#[inline]
fn is_plainly_valid(ir: &Ir, op: Op, instruction: &Instruction) -> bool {
    let (Some(family), result) = (instruction.family, op.results(ir).get(0).map(|it| it.ty(ir))) else { return false };
    let is_bare = || op.slots(ir).iter().all(Option::is_none);
    match (family.rule, op.operands(ir)) {
        (Rule::Same(scalar), operands) if operands.len() == instruction.parts.len() => result.is_some_and(|result| {
            operands.iter().all(|it| it.ty(ir) == result) && layout(ir, result).is_some_and(|it| it.0 == scalar)
        }),
        (Rule::Load, [pointer]) if instruction.opcode == spec::Op::Load => {
            is_bare() && result.is_some() && pointee_type(ir, pointer.ty(ir)) == result
        }
        (Rule::Store, [pointer, value]) => is_bare() && pointee_type(ir, pointer.ty(ir)) == Some(value.ty(ir)),
        _ => false,
    }
}

#[inline(never)]
fn verify_fully(ir: &Ir, op: Op, instruction: &Instruction) -> Result<()> {
    verify_count(ir, op, instruction)?;
    let Some(family) = instruction.family else { return Ok(()) };
    let (mut operands, result) = (Types::new(), op.results(ir).get(0).map(|result| result.ty(ir)));
    op.operands(ir).iter().for_each(|operand| operands.push(operand.ty(ir)));
    ensure!(ir, op, result.is_some() == instruction.has_result, "must have a result");
    match check(ir, op, family.rule, &operands, result.unwrap_or(Type::NONE)) {
        Ok(()) => Ok(()),
        // Nothing is known of the shape of such a type.
        Err(_) if operands.iter().chain(&result).any(|ty| ty.is::<OtherType>(ir)) => Ok(()),
        Err(needed) => {
            let signature = Type::function(ir, &operands, result.as_slice());
            Err(op.error(ir, format!("needs {needed}, but has the type '{}'", signature.display(ir))))
        }
    }
}

fn verify_count(ir: &Ir, op: Op, instruction: &Instruction) -> Result<()> {
    let (slots, mut least, mut spare) = (op.slots(ir), 0, 0usize);
    for &(part, quantifier) in &instruction.parts {
        match (part, quantifier) {
            (Part::Id, OperandQuantifier::One) => least += 1,
            (Part::Id, OperandQuantifier::ZeroOrOne) => spare = spare.saturating_add(1),
            (Part::Id, OperandQuantifier::ZeroOrMore) => spare = usize::MAX,
            (Part::IdCase(_, slot), _) => least += usize::from(slots[slot].is_none()),
            (Part::Case(kind, slot), _) => {
                let value = slots[slot].and_then(|attr| kind.value_in(ir, attr));
                if let Some(value) = value {
                    // What is optional before it can no longer be left out.
                    let is_id = |it: &&rspirv::grammar::LogicalOperand| it.kind != OperandKind::LiteralInteger;
                    least += kind.parameters(value).iter().filter(is_id).count() + std::mem::take(&mut spare);
                }
                if std::ptr::eq(kind, &MEMORY_ACCESS) {
                    let is_aligned = value.is_some_and(|value| value & spec::MemoryAccess::ALIGNED.bits() != 0);
                    let fits = is_aligned == slots[slot + 1].is_some();
                    ensure!(ir, op, fits, "must have an alignment if and only if its memory access is `Aligned`");
                }
            }
            _ => {}
        }
    }
    let count = op.operands(ir).len();
    let bound = if spare == 0 { "" } else { "at least " };
    ensure!(ir, op, count >= least, "takes {bound}{least} operands, but has {count}");
    ensure!(ir, op, count - least <= spare, "takes at most {} operands, but has {count}", least + spare);
    Ok(())
}

/// The kind and width of the scalars in a type, and how many there are; none for a cooperative matrix.
#[inline]
fn layout(ctx: &Context, ty: Type) -> Option<(Scalar, u32, usize)> {
    let (element, count) = match ty.kind(ctx) {
        TypeKind::Vector { shape: &[count], element, .. } => (element, count as usize),
        TypeKind::Dialect { .. } => (CooperativeMatrixType::cast(ctx, ty)?.element(ctx), 0),
        _ => (ty, 1),
    };
    match element.kind(ctx) {
        TypeKind::Integer { width: 1, .. } => Some((Scalar::Bool, 1, count)),
        TypeKind::Integer { width, .. } => Some((Scalar::Int, width, count)),
        TypeKind::Float(format) => Some((Scalar::Float, format.width(), count)),
        _ => None,
    }
}

/// The rows and columns of a matrix, or of a vector taken as one column, and the type of the elements.
fn dimensions(ctx: &Context, ty: Type) -> Option<(usize, usize, Type)> {
    let (column, columns) = MatrixType::cast(ctx, ty).map_or((ty, 1), |it| (it.column(ctx), it.columns(ctx) as usize));
    column.is_vector(ctx).then(|| Some((part_count(ctx, column)?, columns, column.element(ctx))))?
}

/// Checks the types, of which there are as many as the instruction takes. The error says what is needed.
fn check(ir: &Ir, op: Op, rule: Rule, operands: &[Type], result: Type) -> Result<(), String> {
    let need = |holds: bool, what: &str| if holds { Ok(()) } else { Err(what.to_owned()) };
    let of = |ty: Type, scalar: Scalar| layout(ir, ty).filter(|layout| layout.0 == scalar);
    let length = |ty: Type, scalar: Scalar| of(ty, scalar).map(|layout| layout.2);
    let name = |scalar: Scalar| ["booleans", "integers", "floats"][scalar as usize];
    let alike = |scalar: Scalar, model: Type| {
        let is_alike = |&ty: &Type| ty == model || scalar == Scalar::Int && layout(ir, ty) == layout(ir, model);
        of(model, scalar).is_some() && operands.iter().all(is_alike)
    };
    match rule {
        Rule::Any => Ok(()),
        Rule::Same(scalar) if alike(scalar, result) => Ok(()),
        Rule::Same(scalar) => Err(format!("operands and a result that are {} of one size", name(scalar))),
        Rule::Compares(scalar) => {
            let fits = alike(scalar, operands[0]) && length(result, Scalar::Bool) == length(operands[0], scalar);
            if fits { Ok(()) } else { Err(format!("{} of one size, and a boolean result for each", name(scalar))) }
        }
        Rule::Converts(from, to) => {
            let count = length(result, to);
            let fits = count.is_some() && operands.iter().all(|&ty| length(ty, from) == count);
            if fits {
                Ok(())
            } else {
                Err(format!("{} as operands, and as many {} as its result", name(from), name(to)))
            }
        }
        Rule::Reduces => {
            let fits = alike(Scalar::Float, operands[0]) && result.is_float(ir);
            need(fits, "operands that are floats of one type, and a scalar result")
        }
        Rule::Bitcast => {
            let bits = |ty| layout(ir, ty).map(|(_, width, count)| width as usize * count);
            let has_pointer = [operands[0], result].iter().any(|ty| ty.is::<PointerType>(ir));
            need(has_pointer || bits(result).is_some() && bits(result) == bits(operands[0]), "types of the same size")
        }
        Rule::Copy => need(agree(ir, operands[0], result), "a result of its operand's type"),
        Rule::Select => {
            let count = length(operands[0], Scalar::Bool);
            need(
                count == Some(1) || count.is_some() && count == part_count(ir, result),
                "a boolean, or one per element",
            )?;
            need(operands[1..].iter().all(|&ty| agree(ir, ty, result)), "two choices of the result's type")
        }
        Rule::Scales => {
            let element = dimensions(ir, result).map(|it| it.2).or_else(|| part_type(ir, result, 0));
            need(operands[0] == result && element == Some(operands[1]), "a factor of the element type of the result")
        }
        Rule::Product => {
            let row = |ty: Type| {
                dimensions(ir, ty).map(|(a, b, it)| if operands[0].is_vector(ir) { (b, a, it) } else { (a, b, it) })
            };
            let fits = match (row(operands[0]), dimensions(ir, operands[1]), row(result)) {
                (Some(a), Some(b), Some(c)) => a.1 == b.0 && a.2 == b.2 && c == (a.0, b.1, a.2),
                _ => false,
            };
            need(fits, "sizes that can be multiplied")
        }
        Rule::Transpose => {
            let flipped = dimensions(ir, operands[0]).map(|(rows, columns, element)| (columns, rows, element));
            need(flipped.is_some() && flipped == dimensions(ir, result), "a result with rows and columns swapped")
        }
        Rule::Construct if result.is_vector(ir) => {
            let count = |ty: &Type| (ty.element(ir) == result.element(ir)).then(|| part_count(ir, *ty).unwrap_or(1));
            need(
                operands.iter().map(count).sum::<Option<usize>>() == part_count(ir, result),
                "each element of the result",
            )
        }
        Rule::Construct => {
            let fits = |(index, &ty): (usize, &Type)| part_type(ir, result, index).is_some_and(|it| agree(ir, it, ty));
            let counts_fit = part_count(ir, result).is_none_or(|count| count == operands.len());
            need(counts_fit && operands.iter().enumerate().all(fits), "an operand for each part of the result")
        }
        Rule::Extract | Rule::Insert => {
            let is_insert = matches!(rule, Rule::Insert);
            let (whole, part) = if is_insert { (operands[1], operands[0]) } else { (operands[0], result) };
            let found = op.slots(ir)[0].and_then(|indices| nested_type(ir, whole, indices));
            need(found.is_some_and(|found| agree(ir, found, part)), "indices that lead to a part of the right type")?;
            need(!is_insert || whole == result, "a result of the composite's type")
        }
        Rule::Shuffle => {
            let fits = |ty: &Type| ty.is_vector(ir) && ty.element(ir) == result.element(ir);
            need(operands.iter().chain([&result]).all(fits), "vectors of one element type")?;
            let available = operands.iter().filter_map(|&ty| part_count(ir, ty)).sum::<usize>() as i64;
            let components = op.slots(ir)[0].and_then(|list| list.as_array(ir)).unwrap_or_default();
            let is_valid = |component: &Attr| component.as_i64(ir).is_some_and(|it| (-1..available).contains(&it));
            let fit = Some(components.len()) == part_count(ir, result) && components.iter().all(is_valid);
            need(fit, "a component in range for each element of the result")
        }
        Rule::Variable => {
            let class = PointerType::cast(ir, result).map(|pointer| pointer.storage_class(ir));
            let is_local = class == Some(spec::StorageClass::Function as u32);
            let own = op.slots(ir)[0].and_then(|attr| STORAGE_CLASS.value_in(ir, attr));
            need(is_local && own == class, "the storage class Function")?;
            need(operands.iter().all(|&ty| points_to(ir, result, ty)), "an initializer of the type that it holds")
        }
        Rule::Load => need(points_to(ir, operands[0], result), "a pointer to the type of its result"),
        Rule::Store => need(points_to(ir, operands[0], operands[1]), "a pointer to the type of the value"),
        Rule::Chain(first) => check_chain(ir, op, first, result),
    }
}

fn points_to(ctx: &Context, pointer: Type, ty: Type) -> bool {
    pointee_type(ctx, pointer).is_some_and(|pointee| agree(ctx, pointee, ty))
}

fn check_chain(ir: &Ir, op: Op, first: usize, result: Type) -> Result<(), String> {
    let base = PointerType::cast(ir, op.operand(ir, 0).ty(ir));
    let pointers = base.zip(PointerType::cast(ir, result)).filter(|(a, b)| a.storage_class(ir) == b.storage_class(ir));
    let (base, result) = pointers.ok_or("a base and a result that are pointers of one storage class")?;
    if !op.operands(ir)[1..].iter().all(|index| index.ty(ir).is_int(ir)) {
        return Err("indices that are integers".into());
    }
    let mut ty = base.pointee(ir);
    for index in &op.operands(ir)[first..] {
        let position = match ty.is::<StructType>(ir) {
            _ if is_reference(ir, ty) => return Ok(()),
            true if index.defined_by::<crate::ReferenceOfOp>(ir).is_some() => return Ok(()),
            true => index.constant_i64(ir).ok_or("a constant to index a struct")? as usize,
            false => 0,
        };
        ty = part_type(ir, ty, position).ok_or("indices that lead to a part of the base")?;
    }
    if agree(ir, ty, result.pointee(ir)) {
        Ok(())
    } else {
        Err(format!("a result that points to '{}'", ty.display(ir)))
    }
}
