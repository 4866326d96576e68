//! `llvm-combine-vectors`: takes lanes from where they are made, and stops making those that nothing uses.
//!
//! An op that works lane by lane keeps its poison flags. What changes in it are only lanes that nothing reads, and those
//! may be poison.

use terrace_ir::SideTable;
use terrace_ir::prelude::*;
use terrace_ir::rewrite::erase_dead_values;
use terrace_llvm::{self as llvm, ExtractElementOp, InsertElementOp, ShuffleVectorOp, VectorExtractOp};
use terrace_llvm_passes::internal::analysis::{Order, body_of};
use terrace_llvm_passes::internal::int_constant;

use crate::machine::is_lanewise;

/// The most shuffles and insertions that a lane is followed through.
const MAX_STEPS: usize = 32;

/// Simplifies extractions from shuffles and insertions, and the lanes of vectors that are never used.
#[derive(Pass, Debug)]
#[pass(name = "llvm-combine-vectors", on = "llvm.func")]
#[non_exhaustive]
pub struct CombineVectors;

impl Run for CombineVectors {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        // Every rule starts at an op that takes only some lanes.
        let has_parts = function.region_at(ir, 0).blocks(ir).any(|block| block.ops(ir).any(|op| takes_part(ir, op)));
        let Some(body) = has_parts.then(|| body_of(ir, function)).flatten() else { return Ok(()) };
        let order = Order::new(ir, body).order;
        let ops = |ir: &Ir| order.iter().flat_map(|block| block.ops(ir)).collect::<Vec<Op>>();
        for op in ops(ir) {
            if let Some(value) = trace_lane(ir, op).or_else(|| narrow_shuffle(ir, op)) {
                ir.replace_op(op, &[value]);
            }
        }
        erase_dead_values(ir, body);
        let mut used = SideTable::default();
        ops(ir).into_iter().rev().for_each(|op| drop_unused_lanes(ir, op, &mut used));
        erase_dead_values(ir, body);
        Ok(())
    }
}

/// The number of lanes of `value`, if it is a vector of a fixed length.
fn length(ir: &Ir, value: Value) -> Option<i64> {
    let ty = value.ty(ir);
    (ty.is_vector(ir) && ty.scalable_dims(ir).is_empty()).then(|| ty.shape(ir)[0])
}

fn takes_part(ir: &Ir, op: Op) -> bool {
    let is_shorter = || length(ir, op.result_at(ir, 0)) < length(ir, op.operand(ir, 0));
    op.is::<ExtractElementOp>(ir) || op.is::<VectorExtractOp>(ir) || op.is::<ShuffleVectorOp>(ir) && is_shorter()
}

/// The lane of its first operand that `op` extracts or replaces, if that is a constant.
fn position(ir: &Ir, op: Op) -> Option<i64> {
    let count = length(ir, op.operand(ir, 0))?;
    int_constant(ir, *op.operands(ir).last()?).filter(|lane| (0..count).contains(lane))
}

/// Follows the lane that `op` extracts back through shuffles and insertions.
fn trace_lane(ir: &mut Ir, op: Op) -> Option<Value> {
    let start = op.cast::<ExtractElementOp>(ir)?.vector(ir);
    let (mut vector, mut lane) = (start, position(ir, op)?);
    for _ in 0..MAX_STEPS {
        if let Some(shuffle) = vector.defined_by::<ShuffleVectorOp>(ir) {
            let (count, pick) = (length(ir, shuffle.first(ir))?, i64::from(shuffle.mask(ir)[lane as usize]));
            if pick < 0 {
                let ty = op.result_at(ir, 0).ty(ir);
                return Some(llvm::poison(&mut Builder::before(ir, op), ty));
            }
            (vector, lane) = (shuffle.operand(ir, (pick / count) as usize), pick % count);
            continue;
        }
        match vector.defined_by::<InsertElementOp>(ir).and_then(|it| Some((it, position(ir, *it)?))) {
            Some((insert, at)) if at == lane => return Some(insert.value(ir)),
            Some((insert, _)) => vector = insert.vector(ir),
            None => break,
        }
    }
    (vector != start).then(|| {
        let b = &mut Builder::before(ir, op);
        let lane = llvm::number(b, Type::I64, lane);
        llvm::extractelement(b, vector, lane)
    })
}

/// The run of lanes of its first operand that `op` gives, if that is not all of them.
fn slice(ir: &Ir, op: Op) -> Option<std::ops::Range<usize>> {
    let start = match op.cast::<ShuffleVectorOp>(ir) {
        Some(shuffle) => {
            let mask = shuffle.mask(ir);
            mask.windows(2).all(|pair| pair[1] == pair[0] + 1).then_some(mask[0].into())?
        }
        None => op.cast::<VectorExtractOp>(ir)?.position(ir),
    };
    let (count, all) = (length(ir, op.result_at(ir, 0))?, length(ir, op.operand(ir, 0))?);
    (count < all && (0..=all - count).contains(&start)).then(|| start as usize..(start + count) as usize)
}

/// Some lanes of a shuffle that has no other use are a narrower shuffle.
fn narrow_shuffle(ir: &mut Ir, op: Op) -> Option<Value> {
    let (lanes, source) = (slice(ir, op)?, op.operand(ir, 0));
    let inner = source.defined_by::<ShuffleVectorOp>(ir).filter(|_| source.users(ir).all(|user| user == op))?;
    let (first, second, picks) = (inner.first(ir), inner.second(ir), inner.mask(ir)[lanes].to_vec());
    Some(llvm::shufflevector(&mut Builder::before(ir, op), first, second, &picks))
}

/// For vectors of up to 64 lanes, a bit for each that is used, and how many of their uses have been seen.
type Used = SideTable<Value, (u64, u32)>;

/// Simplifies `op`, whose users have been visited, and notes the lanes that it uses in turn.
fn drop_unused_lanes(ir: &mut Ir, op: Op, used: &mut Used) {
    let result = op.results(ir).get(0);
    let count = result.and_then(|it| length(ir, it)).filter(|&count| count <= 64);
    // A user that says nothing of lanes is not counted, and needs them all.
    let known = count.and(result).filter(|&it| used.get(it).1 > 0 && used.get(it).1 as usize == it.uses(ir).count());
    let wanted = known.map_or(u64::MAX, |it| used.get(it).0);
    let mut note = |ir: &Ir, at: usize, lanes: u64| {
        let seen = used.get_mut(op.operand(ir, at));
        *seen = (seen.0 | lanes, seen.1 + 1);
    };
    let bit = |lane: i64| 1_u64.checked_shl(lane as u32).unwrap_or(0);
    if op.is::<ExtractElementOp>(ir) {
        position(ir, op).into_iter().for_each(|lane| note(ir, 0, bit(lane)));
    } else if op.is::<VectorExtractOp>(ir) {
        slice(ir, op).into_iter().for_each(|lanes| note(ir, 0, lanes.fold(0, |all, lane| all | bit(lane as i64))));
    } else if count.is_none() {
    } else if let Some(lane) = op.cast::<InsertElementOp>(ir).and_then(|_| position(ir, op)) {
        if wanted & bit(lane) != 0 {
            return note(ir, 0, wanted & !bit(lane));
        }
        (0..op.result_at(ir, 0).uses(ir).count()).for_each(|_| note(ir, 0, wanted));
        ir.replace_op(op, &[op.operand(ir, 0)]);
    } else if let Some(shuffle) = op.cast::<ShuffleVectorOp>(ir) {
        let Some(each) = length(ir, shuffle.first(ir)) else { return };
        let keep = |(lane, &pick): (i64, &i32)| if wanted & bit(lane) == 0 { -1 } else { pick };
        let picks: Vec<i32> = (0..).zip(shuffle.mask(ir)).map(keep).collect();
        for side in 0..2 {
            let lanes = picks.iter().map(|&pick| i64::from(pick) - side * each).filter(|lane| (0..each).contains(lane));
            let lanes: Vec<u64> = lanes.map(bit).collect();
            if lanes.is_empty() && picks != shuffle.mask(ir) {
                let ty = shuffle.first(ir).ty(ir);
                let unused = llvm::poison(&mut Builder::before(ir, op), ty);
                ir.set_operand(op, side as usize, unused);
            }
            note(ir, side as usize, lanes.into_iter().fold(0, |all, lane| all | lane));
        }
        if picks != shuffle.mask(ir) {
            shuffle.set_mask(ir, &picks);
        }
    } else if known.is_some() && op.is_pure(ir) && is_lanewise(ir, op) {
        (0..op.operands(ir).len())
            .filter(|&at| length(ir, op.operand(ir, at)) == count)
            .for_each(|at| note(ir, at, wanted));
    }
}
