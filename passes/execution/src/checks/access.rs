//! Indices into tensors, memrefs and vectors.

use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::indexing::SlicingOp;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_tensor as tensor;
use terrace_vector::{self as vector, CombiningKind, positions};

use super::guard::Guard;

/// Checks an op that takes a slice of something or writes to one.
pub(super) fn check_slice(g: &mut Guard, op: Op) {
    let Some(slicing) = op.cast::<SlicingOp>(g).filter(|_| !op.is::<memref::ReinterpretCastOp>(g)) else { return };
    let is_insertion = op.is::<tensor::InsertSliceOp>(g) || op.is::<tensor::ParallelInsertSliceOp>(g);
    let (slice, whole) = (slicing.slice(g), op.operand(g, is_insertion.into()));
    for (dim, ((&offset, &length), &stride)) in slice.offsets.iter().zip(&slice.sizes).zip(&slice.strides).enumerate() {
        let is_whole =
            (offset, stride) == (0.into(), 1.into()) && g.traced_index(Size::Known(length)) == g.traced(whole, dim);
        if is_whole {
            continue;
        }
        let (size, steps) = (g.size(whole, dim), g.add(length, -1));
        let distance = g.mul(steps, stride);
        let last = g.add(offset, distance);
        let [starts, ends] = [offset, last].map(|index| g.compare(IntPredicate::Ult, index, size));
        let (is_inside, is_positive) = (g.and(starts, ends), g.compare(IntPredicate::Sgt, length, 0));
        let (is_inside, is_empty) = (g.and(is_inside, is_positive), g.compare(IntPredicate::Eq, length, 0));
        let holds = g.or(is_inside, is_empty);
        g.require(
            holds,
            &out_of_bounds(dim),
            &[("offset", offset), ("length", length), ("stride", stride), ("size", size)],
        );
    }
}

/// Checks an op that reads or writes elements.
pub(super) fn check(g: &mut Guard, op: Op) {
    let is_scalable = |ty: Type| ty.is_vector(g) && !ty.scalable_dims(g).is_empty();
    if op.operand_types(g).chain(op.result_types(g)).any(is_scalable) {
        return;
    }
    let scalar = [
        (memref::LoadOp::DEF, 0),
        (memref::StoreOp::DEF, 1),
        (memref::AtomicRmwOp::DEF, 1),
        (memref::GenericAtomicRmwOp::DEF, 0),
        (tensor::ExtractOp::DEF, 0),
        (tensor::InsertOp::DEF, 1),
    ];
    let (def, operands) = (op.def(g), op.operands(g).to_vec());
    if let Some(&(_, base)) = scalar.iter().find(|row| row.0 == def) {
        check_box(g, operands[base], &operands[base + 1..], &[], None);
    } else if def == vector::LoadOp::DEF || def == vector::StoreOp::DEF {
        let base = usize::from(def == vector::StoreOp::DEF);
        let ty = op.results(g).get(0).unwrap_or(operands[0]).ty(g);
        check_box(g, operands[base], &operands[base + 1..], &trailing(g, operands[base], ty), None);
    } else if def == vector::MaskedLoadOp::DEF || def == vector::MaskedStoreOp::DEF {
        let (indices, mask) = (&operands[1..operands.len() - 2], operands[operands.len() - 2]);
        check_box(g, operands[0], indices, &trailing(g, operands[0], mask.ty(g)), Some(mask));
    } else if def == vector::ExpandLoadOp::DEF || def == vector::CompressStoreOp::DEF {
        check_packed(g, operands[0], &operands[1..operands.len() - 2], operands[operands.len() - 2]);
    } else if def == vector::GatherOp::DEF || def == vector::ScatterOp::DEF {
        let (indices, rest) = operands[1..].split_at(operands.len() - 4);
        check_scattered(g, operands[0], indices, rest[0], rest[1]);
    } else if let Some(transfer) = op.cast::<vector::TransferOp>(g) {
        let access = transfer.access(g);
        let along = access.base_dims(g).into_iter().zip(access.ty.shape(g)).zip(&access.in_bounds);
        let mut runs: Vec<_> =
            along.filter_map(|((dim, &lanes), &checked)| Some(Run { dim: dim?, lanes, checked })).collect();
        runs.sort_by_key(|run| run.dim);
        let mask = access.mask.or(vector::masking_op(g, op).map(|masking| masking.mask(g)));
        check_box(g, access.base, &access.indices, &runs, mask);
    } else if let Some(op) = op.cast::<vector::ExtractOp>(g) {
        check_lane(g, op.source(g), op.position(g));
    } else if let Some(op) = op.cast::<vector::InsertOp>(g) {
        check_lane(g, op.dest(g), op.position(g));
    }
}

fn out_of_bounds(dim: usize) -> String {
    format!("is out of bounds in dimension {dim}")
}

/// A dimension of a vector, and the one of its base that it lies along.
struct Run {
    dim: usize,
    lanes: i64,
    /// Otherwise the op itself stops at the end.
    checked: bool,
}

/// The runs of a vector of type `ty` that lies along the last dimensions of `base`.
fn trailing(ir: &Ir, base: Value, ty: Type) -> Vec<Run> {
    let first = base.ty(ir).rank(ir).checked_sub(ty.rank(ir)).filter(|_| !base.ty(ir).element(ir).is_vector(ir));
    let run = |first| (first..).zip(ty.shape(ir)).map(|(dim, &lanes)| Run { dim, lanes, checked: true }).collect();
    first.map_or(Vec::new(), run)
}

/// Checks the elements from `indices` on. The dimensions of `mask` are those of `runs`.
fn check_box(g: &mut Guard, base: Value, indices: &[Value], runs: &[Run], mask: Option<Value>) {
    for (dim, &index) in indices.iter().enumerate() {
        let (size, along) = (g.size(base, dim), runs.iter().position(|run| run.dim == dim));
        let mut numbers = vec![("index", index.into()), ("size", size)];
        let holds = match (along.map(|along| &runs[along]), mask) {
            (Some(run), _) if !run.checked => g.compare(IntPredicate::Sge, index, 0),
            (_, Some(mask)) => {
                let ty = mask.ty(g).with_element(g, Type::INDEX);
                let steps = positions(ty.shape(g)).map(|lane| Attr::index(g, along.map_or(0, |along| lane[along])));
                let steps = Attr::dense(g, ty, steps);
                let steps = arith::constant(g, steps);
                lanes_are_inside(g, index.into(), steps, size, mask)
            }
            (run, None) => {
                let last = g.add(index, run.map_or(0, |run| run.lanes - 1));
                let (starts, ends) =
                    (g.compare(IntPredicate::Ult, index, size), g.compare(IntPredicate::Ult, last, size));
                g.and(starts, ends)
            }
        };
        numbers.extend(along.map(|along| ("lanes", runs[along].lanes.into())));
        g.require(holds, &out_of_bounds(dim), &numbers);
    }
}

/// Whether `start + steps` is below `size` in each lane of `mask`.
fn lanes_are_inside(g: &mut Guard, start: IndexValue, steps: Value, size: IndexValue, mask: Value) -> Value {
    let ty = steps.ty(g);
    let [start, size] = [start, size].map(|scalar| {
        let scalar = arith::index_value(g, scalar);
        vector::broadcast(g, scalar, ty)
    });
    let indices = arith::addi(g, start, steps);
    let is_inside = g.compare(IntPredicate::Ult, indices, size);
    let is_fine = arith::select(g, mask, is_inside, true);
    g.reduce(CombiningKind::And, is_fine)
}

/// Checks as many elements along the last dimension as `mask` has lanes set.
fn check_packed(g: &mut Guard, base: Value, indices: &[Value], mask: Value) {
    let (ty, Some(dim)) = (mask.ty(g), indices.len().checked_sub(1)) else { return };
    if ty.rank(g) == 1 {
        let (wide, lanes) = (ty.with_element(g, Type::I64), ty.shape(g)[0]);
        let ones = arith::extui(g, mask, wide);
        let count = g.reduce(CombiningKind::Add, ones);
        let count = arith::index_cast(g, count, Type::INDEX);
        let first_lanes = vector::create_mask(g, &[count], ty);
        check_box(g, base, indices, &[Run { dim, lanes, checked: true }], Some(first_lanes));
    }
}

/// Checks the elements at `offsets` from `indices`, which in a dense base may be in other rows.
fn check_scattered(g: &mut Guard, base: Value, indices: &[Value], offsets: Value, mask: Value) {
    if base.ty(g).is_memref(g) && base.ty(g).rank(g) > 1 && !base.ty(g).is_contiguous(g) {
        return;
    }
    let (mut start, mut count) = (IndexValue::Static(0), IndexValue::Static(1));
    for (dim, &index) in indices.iter().enumerate() {
        let size = g.size(base, dim);
        let rows = g.mul(start, size);
        (start, count) = (g.add(rows, index), g.mul(count, size));
    }
    let ty = offsets.ty(g).with_element(g, Type::INDEX);
    let steps = if ty == offsets.ty(g) { offsets } else { arith::index_cast(g, offsets, ty) };
    let holds = lanes_are_inside(g, start, steps, count, mask);
    g.require(holds, "is out of bounds in a lane", &[("start", start), ("elements", count)]);
}

fn check_lane(g: &mut Guard, vector: Value, position: Vec<IndexValue>) {
    for (dim, index) in position.into_iter().enumerate().filter(|(_, index)| index.as_value().is_some()) {
        let size = vector.ty(g).shape(g)[dim];
        let holds = g.compare(IntPredicate::Ult, index, size);
        g.require(holds, &out_of_bounds(dim), &[("index", index), ("size", size.into())]);
    }
}
