//! Ops on the lanes of vectors in registers.

use terrace_arith::AtomicRmwKind;
use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;
use terrace_vector::{
    self as vector, BitcastOp, BroadcastOp, ExtractOp, FmaOp, FromElementsOp, InsertOp, RearrangeOp, ReductionOp,
    ShapeCastOp, ShuffleOp,
};

use super::{on_rows, operand};
use crate::elementwise::{self, outer_dims, with_flags};
use crate::types::lowered;

pub(super) fn patterns(set: &mut ConversionSet) {
    elementwise::add::<FmaOp>(set, |b, row| llvm::fma(b, row.operands[0], row.operands[1], row.operands[2]));
    elementwise::add::<BitcastOp>(set, |b, row| bitcast(b, row.operands[0], row.ty));
    set.add_fn("Extract", |ir, op: ExtractOp, _| Place::of(ir, op.source(ir), op.position(ir)), extract);
    set.add_fn("Insert", |ir, op: InsertOp, _| Place::of(ir, op.dest(ir), op.position(ir)), insert);
    set.add_fn("Broadcast", is_splat, |c, op, ()| {
        let (scalar, ty) = (operand(c, *op, BroadcastOp::SOURCE), lowered(c, op.vector(c).ty(c)));
        let row = llvm::splat(c, scalar, ty);
        c.replace_op(*op, &[row]);
        Ok(())
    });
    set.add_fn("Shuffle", lane_numbers, |c, op, mask| {
        let (first, second) = (operand(c, *op, ShuffleOp::V1), operand(c, *op, ShuffleOp::V2));
        let row = llvm::shufflevector(c, first, second, &mask);
        c.replace_op(*op, &[row]);
        Ok(())
    });
    set.add_fn("Reduce", on_rows, |c, op: ReductionOp, ()| {
        let all = reduce(c, op)?;
        c.replace_op(*op, &[all]);
        Ok(())
    });
    // Canonicalization makes these from insertions, even once all is unrolled.
    set.add_fn("WrapInUnitDims", added_units, |c, op, position| {
        let (source, ty) = (op.source(c), op.vector(c).ty(c));
        let blank = terrace_ub::poison(c, ty);
        let wrapped = vector::insert(c, source, blank, &position);
        c.replace_op(*op, &[wrapped]);
        Ok(())
    });
    set.add_fn("SplatRows", is_splat_of_rows, splat_rows);
    set.add_fn("LaneByLane", has_few_lanes, |c, op, ()| lane_by_lane(c, op));
}

fn added_units(ir: &Ir, op: BroadcastOp, _: &TypeConverter) -> Result<Vec<i64>, Declined> {
    let (from, to) = (op.source(ir).ty(ir), op.vector(ir).ty(ir));
    let added = to.shape(ir).strip_suffix(from.shape(ir)).filter(|added| added.iter().all(|&size| size == 1));
    let is_part = !from.is_vector(ir) || from.rank(ir) > 0;
    Ok(vec![0; added.filter(|_| is_part).ok_or("it is yet to be unrolled")?.len()])
}

/// Whether the result of `op` has few enough lanes to be spelt out.
fn is_small(ir: &Ir, op: Op) -> bool {
    const MOST: i64 = 1 << 16;
    let ty = op.result_at(ir, 0).ty(ir);
    ty.scalable_dims(ir).is_empty() && ty.element_count(ir).is_some_and(|count| count <= MOST)
}

fn is_splat_of_rows(ir: &Ir, op: BroadcastOp, _: &TypeConverter) -> Result<(), Declined> {
    let suits = !op.source(ir).ty(ir).is_vector(ir) && op.vector(ir).ty(ir).rank(ir) > 1;
    require(suits && is_small(ir, *op), "it is yet to be unrolled")
}

fn splat_rows(c: &mut Converter, op: BroadcastOp, (): ()) -> Result<()> {
    let (scalar, ty) = (op.source(c), op.vector(c).ty(c));
    let (outer, lanes) = ty.shape(c).split_at(ty.rank(c) - 1);
    let row_type = ty.with_shape(c, lanes);
    let (row, blank) = (vector::broadcast(c, scalar, row_type), terrace_ub::poison(c, ty));
    let whole = vector::positions(outer).fold(blank, |whole, position| vector::insert(c, row, whole, &position));
    c.replace_op(*op, &[whole]);
    Ok(())
}

fn has_few_lanes(ir: &Ir, op: RearrangeOp, _: &TypeConverter) -> Result<(), Declined> {
    let reshapes = op.is::<ShapeCastOp>(ir) || op.is::<BroadcastOp>(ir);
    let suits = op.is::<FromElementsOp>(ir) || reshapes && is_small(ir, *op);
    require(suits && RearrangeOp::traceable(ir, *op).is_some(), "it is yet to be unrolled")
}

fn lane_by_lane(c: &mut Converter, op: RearrangeOp) -> Result<()> {
    let ty = op.result_at(c, 0).ty(c);
    let mut whole = terrace_ub::poison(c, ty);
    for position in vector::positions(ty.shape(c)) {
        let Some(lane) = op.source_of(c, 0, &position) else { continue };
        let in_vector = lane.value.ty(c).is_vector(c);
        let scalar = if in_vector { vector::extract(c, lane.value, &lane.position) } else { lane.value };
        whole = vector::insert(c, scalar, whole, &position);
    }
    c.replace_op(*op, &[whole]);
    Ok(())
}

fn is_splat(ir: &Ir, op: BroadcastOp, _: &TypeConverter) -> Result<(), Declined> {
    require(!op.source(ir).ty(ir).is_vector(ir) && op.vector(ir).ty(ir).rank(ir) < 2, "it is yet to be unrolled")
}

fn lane_numbers(ir: &Ir, op: ShuffleOp, _: &TypeConverter) -> Result<Vec<i32>, Declined> {
    let ty = op.v1(ir).ty(ir);
    require(ty.rank(ir) < 2 && op.v2(ir).ty(ir) == ty, "it is yet to be unrolled")?;
    Ok(op
        .mask(ir)
        .iter()
        .map(|&lane| i32::try_from(lane))
        .collect::<Result<_, _>>()
        .or(Err("it has too many lanes"))?)
}

/// A position, as a path through arrays and then perhaps a lane.
struct Place {
    path: Vec<i64>,
    lane: Option<IndexValue>,
}

impl Place {
    /// `None` if the position is poison.
    fn of(ir: &Ir, whole: Value, position: Vec<IndexValue>) -> Result<Option<Self>, Declined> {
        let ty = whole.ty(ir);
        let (outer, inner) = position.split_at(outer_dims(ir, ty).len().min(position.len()));
        let path = outer.iter().map(|index| index.as_static()).collect::<Option<_>>();
        let path = path.ok_or("it chooses a row at run time")?;
        let lane = inner.first().copied().or((ty.rank(ir) == 0).then_some(0.into()));
        Ok((!position.contains(&IndexValue::Static(-1))).then_some(Self { path, lane }))
    }
}

fn lane_index(c: &mut Converter, lane: IndexValue) -> Value {
    match lane {
        IndexValue::Static(number) => llvm::number(c, Type::I64, number),
        IndexValue::Dynamic(value) => c.converted(value),
    }
}

fn member_or_whole(c: &mut Converter, whole: Value, path: &[i64]) -> Value {
    if path.is_empty() { whole } else { llvm::member(c, whole, path) }
}

fn replace(c: &mut Converter, op: Op, value: Option<Value>) -> Result<()> {
    let ty = lowered(c, op.result_at(c, 0).ty(c));
    let value = value.unwrap_or_else(|| llvm::poison(c, ty));
    c.replace_op(op, &[value]);
    Ok(())
}

fn extract(c: &mut Converter, op: ExtractOp, place: Option<Place>) -> Result<()> {
    let value = place.map(|Place { path, lane }| {
        let whole = operand(c, *op, ExtractOp::SOURCE);
        let part = member_or_whole(c, whole, &path);
        lane.map(|lane| lane_index(c, lane)).map_or(part, |lane| llvm::extractelement(c, part, lane))
    });
    replace(c, *op, value)
}

fn insert(c: &mut Converter, op: InsertOp, place: Option<Place>) -> Result<()> {
    let value = place.map(|Place { path, lane }| {
        let (whole, mut part) = (operand(c, *op, InsertOp::DEST), operand(c, *op, InsertOp::VALUE));
        if let Some(lane) = lane {
            let (row, lane) = (member_or_whole(c, whole, &path), lane_index(c, lane));
            part = llvm::insertelement(c, row, part, lane);
        }
        if path.is_empty() { part } else { llvm::insertvalue(c, whole, part, &path) }
    });
    replace(c, *op, value)
}

fn reduce(c: &mut Converter, op: ReductionOp) -> Result<Value> {
    use AtomicRmwKind::*;
    type Reduce = fn(&mut Builder, Value) -> Value;
    type Combine = fn(&mut Builder, Value, Value) -> Value;

    let (row, acc) = (operand(c, *op, ReductionOp::VECTOR), op.acc(c).map(|acc| c.converted(acc)));
    let ty = row.ty(c).element(c);
    let (reduce, combine): (Reduce, Combine) = match op.kind(c).for_type(c, op.dest(c).ty(c)) {
        // These two go through the lanes in order, starting from the accumulator.
        kind @ (Addf | Mulf) => {
            let neutral = Attr::float(c, ty, if kind == Addf { -0.0 } else { 1.0 });
            let start = acc.unwrap_or_else(|| llvm::constant(c, neutral, ty));
            let all = if kind == Addf { llvm::reduce_fadd(c, start, row) } else { llvm::reduce_fmul(c, start, row) };
            return Ok(with_flags(c, *op, all));
        }
        Addi => (|b, row| llvm::reduce_add(b, row), |b, x, y| llvm::add(b, x, y)),
        Muli => (|b, row| llvm::reduce_mul(b, row), |b, x, y| llvm::mul(b, x, y)),
        Andi => (|b, row| llvm::reduce_and(b, row), |b, x, y| llvm::and(b, x, y)),
        Ori => (|b, row| llvm::reduce_or(b, row), |b, x, y| llvm::or(b, x, y)),
        Xori => (|b, row| llvm::reduce_xor(b, row), |b, x, y| llvm::xor(b, x, y)),
        Mins => (|b, row| llvm::reduce_smin(b, row), |b, x, y| llvm::smin(b, x, y)),
        Maxs => (|b, row| llvm::reduce_smax(b, row), |b, x, y| llvm::smax(b, x, y)),
        Minu => (|b, row| llvm::reduce_umin(b, row), |b, x, y| llvm::umin(b, x, y)),
        Maxu => (|b, row| llvm::reduce_umax(b, row), |b, x, y| llvm::umax(b, x, y)),
        Minnumf => (|b, row| llvm::reduce_fmin(b, row), |b, x, y| llvm::minnum(b, x, y)),
        Maxnumf => (|b, row| llvm::reduce_fmax(b, row), |b, x, y| llvm::maxnum(b, x, y)),
        Minimumf => (|b, row| llvm::reduce_fminimum(b, row), |b, x, y| llvm::minimum(b, x, y)),
        Maximumf => (|b, row| llvm::reduce_fmaximum(b, row), |b, x, y| llvm::maximum(b, x, y)),
        kind => return Err(op.error(c, format!("reduces by `{}`, for which LLVM has no op", kind.keyword()))),
    };
    let all = reduce(c, row);
    Ok(acc.map_or(all, |acc| combine(c, acc, all)))
}

/// Reads the bits of a row as other lanes. Earlier lanes are the lower bits of a wider one in either byte order, as they
/// are when constants are folded.
fn bitcast(b: &mut Builder, row: Value, ty: Type) -> Value {
    if row.ty(b).shape(b) == ty.shape(b) || !llvm::is_big_endian(b) {
        return llvm::bitcast(b, row, ty);
    }
    let reversed = |b: &mut Builder, row: Value| {
        let picks: Vec<i32> = (0..row.ty(b).shape(b)[0] as i32).rev().collect();
        llvm::shufflevector(b, row, row, &picks)
    };
    let backwards = reversed(b, row);
    let cast = llvm::bitcast(b, backwards, ty);
    reversed(b, cast)
}
