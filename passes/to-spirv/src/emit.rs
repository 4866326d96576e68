//! Short ways to build `spirv` ops and types.

use terrace_ir::prelude::*;
use terrace_spirv::enums::{MEMORY_SEMANTICS, SCOPE};
use terrace_spirv::spec::{GlslStd450Op, MemorySemantics, Op as Opcode, Scope, StorageClass};
use terrace_spirv::{self as spirv, CompositeConstructOp, InstructionOp, PointerType, StructType, TypeDecoration};

/// Builds an instruction that has attributes and perhaps a result.
pub(crate) fn with_attrs(
    b: &mut Builder,
    opcode: Opcode,
    operands: &[Value],
    attrs: &[(&str, Attr)],
    ty: Option<Type>,
) -> Op {
    let attrs: Vec<_> = attrs.iter().map(|&(name, attr)| (Name::new(b, name), attr)).collect();
    *InstructionOp::build(b, opcode, operands, &attrs, ty)
}

/// Builds an instruction with a result of type `ty`.
pub(crate) fn inst(b: &mut Builder, opcode: Opcode, operands: &[Value], ty: Type) -> Value {
    with_attrs(b, opcode, operands, &[], Some(ty)).result_at(b, 0)
}

/// Builds an instruction whose result has the type of `lhs`.
pub(crate) fn binary(b: &mut Builder, opcode: Opcode, lhs: Value, rhs: Value) -> Value {
    inst(b, opcode, &[lhs, rhs], lhs.ty(b))
}

/// Builds an instruction of GLSL.std.450 whose result has the type of its first operand.
pub(crate) fn glsl(b: &mut Builder, opcode: GlslStd450Op, operands: &[Value]) -> Value {
    InstructionOp::build_glsl(b, opcode, operands, operands[0].ty(b)).result_at(b, 0)
}

/// Builds an instruction that gives an `i1` for each lane of its operands.
pub(crate) fn test(b: &mut Builder, opcode: Opcode, operands: &[Value]) -> Value {
    inst(b, opcode, operands, operands[0].ty(b).with_element(b, Type::I1))
}

/// Builds the constant `value` as a scalar, or in each lane of a vector.
pub(crate) fn number(b: &mut Builder, ty: Type, value: i64) -> Value {
    spirv::constant(b, Attr::number_like(b, ty, value).expect("the type is of numbers"), ty)
}

pub(crate) fn undefined(b: &mut Builder, ty: Type) -> Value {
    inst(b, Opcode::Undef, &[], ty)
}

/// Builds a choice between two values. Before SPIR-V 1.4, vectors need a condition for each lane.
pub(crate) fn select(b: &mut Builder, mut condition: Value, yes: Value, no: Value) -> Value {
    let ty = yes.ty(b);
    if yes == no {
        return yes;
    }
    if ty.is_vector(b) && !condition.ty(b).is_vector(b) {
        condition = join(b, &vec![condition; ty.shape(b)[0] as usize], ty.with_element(b, Type::I1));
    }
    inst(b, Opcode::Select, &[condition, yes, no], ty)
}

/// The part of a composite at `index`; a scalar is its own only part.
pub(crate) fn part(b: &mut Builder, whole: Value, index: usize) -> Value {
    let Some(ty) = spirv::part_type(b, whole.ty(b), index) else { return whole };
    let joined = whole.defined_by::<CompositeConstructOp>(b).map(|op| op.constituents(b));
    if let Some(parts) = joined.filter(|parts| Some(parts.len()) == spirv::part_count(b, whole.ty(b))) {
        return parts[index];
    }
    let indices = Attr::array(b, &[Attr::int(b, Type::I32, index as i64)]);
    with_attrs(b, Opcode::CompositeExtract, &[whole], &[("indices", indices)], Some(ty)).result_at(b, 0)
}

/// The scalar or vector of type `ty` that has `lanes`.
pub(crate) fn join(b: &mut Builder, lanes: &[Value], ty: Type) -> Value {
    if ty.is_vector(b) { inst(b, Opcode::CompositeConstruct, lanes, ty) } else { lanes[0] }
}

/// `value` as the type `ty` of the same width.
pub(crate) fn bitcast(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { inst(b, Opcode::Bitcast, &[value], ty) }
}

/// The integer `value`, extended or truncated to `ty`. Either may be of `i1`.
pub(crate) fn resize(b: &mut Builder, value: Value, ty: Type, is_signed: bool) -> Value {
    let from = value.ty(b);
    if from == ty {
        value
    } else if from.element(b) == Type::I1 {
        let [yes, no] = [if is_signed { -1 } else { 1 }, 0].map(|it| number(b, ty, it));
        select(b, value, yes, no)
    } else if ty.element(b) == Type::I1 {
        let one = number(b, from, 1);
        let lowest = binary(b, Opcode::BitwiseAnd, value, one);
        test(b, Opcode::IEqual, &[lowest, one])
    } else {
        inst(b, if is_signed { Opcode::SConvert } else { Opcode::UConvert }, &[value], ty)
    }
}

/// The width of a number, or of a lane of a vector.
pub(crate) fn width(ctx: &Context, ty: Type) -> u32 {
    ty.element(ctx).bit_width(ctx).expect("the type is of numbers")
}

/// The integers that have the width of the numbers of `ty`.
pub(crate) fn bits_type(ctx: &Context, ty: Type) -> Type {
    ty.with_element(ctx, Type::int(ctx, width(ctx, ty)))
}

pub(crate) fn pointer_type(ctx: &Context, pointee: Type, class: StorageClass) -> Type {
    *PointerType::new(ctx, pointee, class as u32, &[])
}

/// The storage class and the pointee of a pointer.
pub(crate) fn pointer_parts(ctx: &Context, ty: Type) -> Option<(StorageClass, Type)> {
    let pointer = PointerType::cast(ctx, ty)?;
    Some((StorageClass::from_u32(pointer.storage_class(ctx))?, pointer.pointee(ctx)))
}

/// A decoration of a type that has one number.
pub(crate) fn decoration(ctx: &Context, name: &str, number: i64) -> Attr {
    TypeDecoration::attr(ctx, name, &[Attr::int(ctx, Type::I64, number)])
}

/// The struct that a buffer or the push constants have, with members at the given offsets.
pub(crate) fn block_type(ctx: &Context, members: &[(Type, u32)]) -> Type {
    let types: Vec<Type> = members.iter().map(|member| member.0).collect();
    let offset = |member: &(Type, u32)| Attr::array(ctx, &[decoration(ctx, "Offset", member.1.into())]);
    let (body, offsets) = (Type::new(ctx, TypeKind::Tuple(&types)), members.iter().map(offset).collect::<Vec<_>>());
    *StructType::new(ctx, None, Some(body), &offsets, &[TypeDecoration::attr(ctx, "Block", &[])])
}

/// The address of the part of type `ty` that `indices` lead to.
pub(crate) fn access(b: &mut Builder, pointer: Value, indices: &[Value], ty: Type) -> Value {
    let (class, _) = pointer_parts(b, pointer.ty(b)).expect("it is a pointer");
    inst(b, Opcode::AccessChain, &[&[pointer], indices].concat(), pointer_type(b, ty, class))
}

pub(crate) fn load(b: &mut Builder, pointer: Value) -> Value {
    inst(b, Opcode::Load, &[pointer], spirv::pointee_type(b, pointer.ty(b)).expect("it is a pointer"))
}

pub(crate) fn store(b: &mut Builder, pointer: Value, value: Value) {
    with_attrs(b, Opcode::Store, &[pointer, value], &[], None);
}

/// Builds a `spirv.GlobalVariable` whose address has the type `ty`.
pub(crate) fn global_variable(b: &mut Builder, name: Name, ty: Type) -> Op {
    let mut state = OpState::new(spirv::GlobalVariableOp::DEF, b.loc());
    state.set(b, spirv::GlobalVariableOp::SYM_NAME, name);
    state.set(b, spirv::GlobalVariableOp::POINTER_TYPE, ty);
    b.create(state)
}

pub(crate) fn scope(ctx: &Context, scope: Scope) -> Attr {
    SCOPE.attr(ctx, scope as u32)
}

pub(crate) fn semantics(ctx: &Context, semantics: MemorySemantics) -> Attr {
    MEMORY_SEMANTICS.attr(ctx, semantics.bits())
}
