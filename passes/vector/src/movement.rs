//! Unrolls element-wise ops, and ops that only move lanes about.

use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::prelude::*;
use terrace_vector::{self as vector, BitcastOp, BroadcastOp, ExtractOp, InsertOp, RearrangeOp, ShuffleOp, positions};

use crate::rows::{check_size, from_parts, from_rows, outer_shape, pick_row, row_of, row_type};
use crate::transpose;

pub(crate) fn add_patterns(set: &mut PatternSet) {
    set.add_fn("transpose by shuffles", transpose::square_side, transpose::lower);
    set.add(UnrollElementwise).add(UnrollRearrangement).add(DynamicExtract).add(DynamicInsert);
}

/// Applies an element-wise op to each row on its own.
struct UnrollElementwise;

impl Pattern for UnrollElementwise {
    type Root = Op;
    type Match = ();

    fn find(&self, ir: &Ir, op: Op) -> Result<(), Declined> {
        require(op.has(ir, Trait::Elementwise) || op.is::<BitcastOp>(ir), "the op is not element-wise")?;
        require(op.result_types(ir).any(|ty| ty.is_vector(ir) && ty.rank(ir) > 1), "it has just one row")
    }

    fn apply(&self, b: &mut Builder, op: Op, (): ()) -> Result<()> {
        check_size(b, op)?;
        let mut copies = Vec::new();
        for outer in positions(outer_shape(b, op.result_at(b, 0).ty(b))) {
            let mut state = OpState::of(b, op);
            for operand in &mut state.operands {
                // The condition of a select may be a scalar.
                *operand = if operand.ty(b).is_vector(b) { row_of(b, *operand, &outer) } else { *operand };
            }
            state.types.iter_mut().for_each(|ty| *ty = row_type(b, *ty));
            copies.push(b.create(state));
        }
        let mut results = Vec::new();
        for (position, result) in op.results(b).iter().enumerate() {
            let mut copies = copies.iter();
            let row = |b: &mut Builder, _: &[i64]| copies.next().expect("a copy per row").result_at(b, position);
            results.push(from_rows(b, result.ty(b), row));
        }
        b.replace_op(op, &results);
        Ok(())
    }
}

/// Builds each row of an op that moves lanes from where its lanes come from.
struct UnrollRearrangement;

/// Whether `op` is one of those that the others are spelt out with.
fn is_primitive(ir: &Ir, op: Op) -> bool {
    let (source, result) = (op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir));
    op.is::<ExtractOp>(ir)
        || op.is::<InsertOp>(ir)
        || (op.is::<BroadcastOp>(ir) && !source.is_vector(ir) && result.rank(ir) < 2)
        || (op.is::<ShuffleOp>(ir) && source.rank(ir) == 1 && op.operand(ir, 1).ty(ir) == source)
}

impl Pattern for UnrollRearrangement {
    type Root = RearrangeOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: RearrangeOp) -> Result<(), Declined> {
        require(op.cast(ir).is_none_or(|op| transpose::square_side(ir, op).is_err()), "fewer shuffles do it")?;
        require(!is_primitive(ir, *op), "machines have this op")
    }

    fn apply(&self, b: &mut Builder, op: RearrangeOp, (): ()) -> Result<()> {
        check_size(b, *op)?;
        let mut results = Vec::new();
        for (number, result) in op.results(b).iter().enumerate() {
            let ty = result.ty(b);
            results.push(from_rows(b, ty, |b, outer| {
                let source = |ir: &Ir, index| op.source_of(ir, number, &[outer, &[index]].concat()[..ty.rank(ir)]);
                pick_row(b, row_type(b, ty), source)
            }));
        }
        b.replace_op(*op, &results);
        Ok(())
    }
}

/// Whether a position chooses among rows at run time, which registers cannot do.
fn picks_row_late(ir: &Ir, whole: Value, position: &[IndexValue]) -> Result<(), Declined> {
    let late = position.iter().take(outer_shape(ir, whole.ty(ir)).len()).any(|index| index.as_value().is_some());
    require(late, "the row is known")
}

/// The part of `whole` at `index` of its outermost dimension, found by comparing with each index there is.
fn outer_part(b: &mut Builder, whole: Value, index: IndexValue) -> Value {
    let IndexValue::Dynamic(index) = index else { return vector::extract(b, whole, &[index]) };
    (1..whole.ty(b).shape(b)[0]).fold(vector::extract(b, whole, &[0]), |found, candidate| {
        let (part, hit) = (vector::extract(b, whole, &[candidate]), arith::cmpi(b, IntPredicate::Eq, index, candidate));
        arith::select(b, hit, part, found)
    })
}

/// Turns the choice of a row at run time into selects, one dimension at a time.
struct DynamicExtract;

impl Pattern for DynamicExtract {
    type Root = ExtractOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: ExtractOp) -> Result<(), Declined> {
        picks_row_late(ir, op.source(ir), &op.position(ir))
    }

    fn apply(&self, b: &mut Builder, op: ExtractOp, (): ()) -> Result<()> {
        check_size(b, *op)?;
        let position = op.position(b);
        let part = outer_part(b, op.source(b), position[0]);
        let part = vector::extract(b, part, &position[1..]);
        b.replace_op(*op, &[part]);
        Ok(())
    }
}

/// Turns the choice of a row to replace at run time into selects, one dimension at a time.
struct DynamicInsert;

impl Pattern for DynamicInsert {
    type Root = InsertOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: InsertOp) -> Result<(), Declined> {
        picks_row_late(ir, op.dest(ir), &op.position(ir))
    }

    fn apply(&self, b: &mut Builder, op: InsertOp, (): ()) -> Result<()> {
        check_size(b, *op)?;
        let (position, dest) = (op.position(b), op.dest(b));
        let part = outer_part(b, dest, position[0]);
        let changed = vector::insert(b, op.value(b), part, &position[1..]);
        let whole = match position[0] {
            IndexValue::Static(index) => vector::insert(b, changed, dest, &[index]),
            IndexValue::Dynamic(index) => from_parts(b, dest.ty(b), &dest.ty(b).shape(b)[..1], |b, candidate| {
                let (old, hit) =
                    (vector::extract(b, dest, candidate), arith::cmpi(b, IntPredicate::Eq, index, candidate[0]));
                arith::select(b, hit, changed, old)
            }),
        };
        b.replace_op(*op, &[whole]);
        Ok(())
    }
}
