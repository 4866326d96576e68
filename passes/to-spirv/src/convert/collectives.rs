//! What the threads of a subgroup do together.

use terrace_arith::{self as arith, AtomicRmwKind, FloatPredicate, IntPredicate, cmpi};
use terrace_gpu::{self as gpu, ShuffleMode};
use terrace_ir::numeric::FloatFormat;
use terrace_ir::prelude::*;
use terrace_spirv::enums::GROUP_OPERATION;
use terrace_spirv::spec::{Capability, GroupOperation, Op as Opcode, Scope};

use crate::emit;
use crate::target::{capabilities_of, target_of};

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_always(|c, op: gpu::ShuffleOp| {
        let (offset, width, lane) = (op.offset(c), op.width(c), lane(c));
        let source = match op.mode(c) {
            ShuffleMode::Xor => arith::xori(c, lane, offset),
            ShuffleMode::Down => arith::addi(c, lane, offset),
            ShuffleMode::Up => arith::subi(c, lane, offset),
            ShuffleMode::Idx => offset,
        };
        let is_valid = cmpi(c, IntPredicate::Ult, source, width);
        let source = arith::select(c, is_valid, source, lane);
        exchange(c, *op, source, &[is_valid])
    });
    set.add_always(|c, op: gpu::RotateOp| {
        let (offset, width, lane) = (op.offset(c), op.width(c), lane(c));
        let (further, first) = (arith::addi(c, lane, offset), arith::andi(c, lane, -width));
        let within = arith::andi(c, further, width - 1);
        let (source, is_valid) = (arith::ori(c, first, within), cmpi(c, IntPredicate::Ult, lane, width));
        exchange(c, *op, source, &[is_valid])
    });
    set.add_always(|c, op: gpu::SubgroupBroadcastOp| {
        let source = op.lane(c).unwrap_or_else(|| nested!(reduce(c, Opcode::GroupNonUniformUMin, lane(c), None)));
        exchange(c, *op, source, &[])
    });
    set.add_always(reduce_in_subgroup);
}

/// The position of the thread in its subgroup, as an `i32`.
fn lane(b: &mut Builder) -> Value {
    let lane = gpu::lane_id(b);
    arith::index_cast(b, lane, Type::I32)
}

/// Replaces `op` by the value that its first operand has in the lane `source`, and by the `others`.
fn exchange(c: &mut Converter, op: Op, source: Value, others: &[Value]) -> Result<()> {
    let (value, scope) = (op.operand(c, 0), [("execution_scope", emit::scope(c, Scope::Subgroup))]);
    ensure!(c, op, !value.ty(c).is_memref(c), "can only pass numbers between threads");
    let pieces = c.converted_parts(value);
    let shuffle = |piece: Value| {
        let ty = piece.ty(c);
        // SPIR-V shuffles booleans too, but MLIR's op does not.
        let sent = if ty.element(c) == Type::I1 { ty.with_element(c, Type::I32) } else { ty };
        let piece = if sent == ty { piece } else { emit::resize(c, piece, sent, false) };
        let got =
            emit::with_attrs(c, Opcode::GroupNonUniformShuffle, &[piece, source], &scope, Some(sent)).result_at(c, 0);
        if sent == ty { got } else { emit::resize(c, got, ty, false) }
    };
    let pieces: Values = pieces.into_iter().map(shuffle).collect();
    c.replace_op_flat(op, &[&pieces[..], others].concat())
}

/// Builds the reduction `opcode` over the subgroup, or over each `cluster` of so many neighbours.
fn reduce(b: &mut Builder, opcode: Opcode, value: Value, cluster: Option<i32>) -> Value {
    let how = cluster.map_or(GroupOperation::Reduce, |_| GroupOperation::ClusteredReduce);
    let attrs = [
        ("execution_scope", emit::scope(b, Scope::Subgroup)),
        ("group_operation", GROUP_OPERATION.attr(b, how as u32)),
    ];
    let operands: Values =
        [value].into_iter().chain(cluster.map(|size| emit::number(b, Type::I32, size.into()))).collect();
    emit::with_attrs(b, opcode, &operands, &attrs, Some(value.ty(b))).result_at(b, 0)
}

fn reduce_in_subgroup(c: &mut Converter, op: gpu::SubgroupReduceOp) -> Result<()> {
    let (value, cluster, stride) = (op.value(c), op.cluster_size(c), op.cluster_stride(c));
    let (ty, kind) = (value.ty(c), op.reduction(c).for_type(c, value.ty(c)));
    let has_clusters =
        target_of(c, *op).is_none_or(|it| capabilities_of(c, it).contains(&Capability::GroupNonUniformClustered));
    let result = if let Some(size) = cluster.filter(|_| stride != 1 || !has_clusters) {
        let everyone = arith::const_int(c, Type::I32, i32::MAX.into());
        (0..size.ilog2()).fold(value, |all, step| {
            let distance = arith::const_int(c, Type::I32, i64::from(stride) << step);
            let other = gpu::ShuffleOp::build(c, all, distance, everyone, ShuffleMode::Xor).result(c);
            kind.combine(c, all, other)
        })
    } else if ty.is_vector(c) {
        let lanes = super::vector::lanes_of(c, value);
        let lanes = lanes.into_iter().map(|lane| reduce_number(c, kind, lane, cluster)).collect::<Result<Vec<_>>>()?;
        terrace_vector::from_elements(c, &lanes, ty)
    } else {
        reduce_number(c, kind, value, cluster)?
    };
    c.replace_op(*op, &[result]);
    Ok(())
}

fn reduce_number(b: &mut Builder, kind: AtomicRmwKind, value: Value, cluster: Option<i32>) -> Result<Value> {
    use AtomicRmwKind::*;
    let ty = value.ty(b);
    if ty == Type::I1 {
        let word = arith::extsi(b, value, Type::I32);
        let all = reduce_number(b, kind, word, cluster)?;
        return Ok(arith::trunci(b, all, ty));
    }
    if ty.float_format(b) == Some(FloatFormat::BF16) {
        let single = arith::extf(b, value, Type::F32);
        let all = reduce_number(b, kind, single, cluster)?;
        return Ok(arith::truncf(b, all, ty));
    }
    let opcode = match kind {
        Addf => Opcode::GroupNonUniformFAdd,
        Addi => Opcode::GroupNonUniformIAdd,
        Mulf => Opcode::GroupNonUniformFMul,
        Muli => Opcode::GroupNonUniformIMul,
        Andi => Opcode::GroupNonUniformBitwiseAnd,
        Ori => Opcode::GroupNonUniformBitwiseOr,
        Xori => Opcode::GroupNonUniformBitwiseXor,
        Maxs => Opcode::GroupNonUniformSMax,
        Maxu => Opcode::GroupNonUniformUMax,
        Mins => Opcode::GroupNonUniformSMin,
        Minu => Opcode::GroupNonUniformUMin,
        Maxnumf | Maximumf => Opcode::GroupNonUniformFMax,
        Minnumf | Minimumf => Opcode::GroupNonUniformFMin,
        _ => return Err(Diagnostic::error(b.loc(), format!("SPIR-V has no reduction by `{}`", kind.keyword()))),
    };
    let all = reduce(b, opcode, value, cluster);
    if !matches!(kind, Maximumf | Minimumf) {
        return Ok(all);
    }
    // The instructions pass over NaNs.
    let is_nan = arith::cmpf(b, FloatPredicate::Uno, value, value);
    let has_nan = reduce_number(b, Ori, is_nan, cluster)?;
    Ok(arith::select(b, has_nan, f64::NAN, all))
}
