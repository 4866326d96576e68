//! Passes that replace `tensor.empty` before bufferization. Its elements are unspecified, so any tensor will do.

use terrace_bufferization::{AllocTensorOp, MaterializeInDestinationOp};
use terrace_ir::analysis::Dominance;
use terrace_ir::indexing::SlicingOp;
use terrace_ir::prelude::*;
use terrace_scf as scf;
use terrace_tensor::{self as tensor, CollapseShapeOp, ConcatOp, EmptyOp, InsertSliceOp, ParallelInsertSliceOp};

/// How many ops a tensor is followed back through.
const MAX_STEPS: usize = 64;

/// Replaces each `tensor.empty` by a `bufferization.alloc_tensor`.
#[derive(Pass, Debug)]
#[pass(name = "empty-tensor-to-alloc-tensor")]
#[non_exhaustive]
pub struct EmptyTensorToAllocTensor;

impl Run for EmptyTensorToAllocTensor {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.find_all::<EmptyOp>(ir) {
            let (ty, sizes, b) = (op.result(ir).ty(ir), op.dynamic_sizes(ir).to_vec(), &mut Builder::before(ir, *op));
            let new = AllocTensorOp::build(b, &sizes, None, None, ty);
            b.replace_op_with(*op, *new);
        }
        Ok(())
    }
}

/// Computes a tensor that starts as `tensor.empty` and is then inserted or concatenated right where it goes.
#[derive(Pass, Debug)]
#[pass(name = "eliminate-empty-tensors")]
#[non_exhaustive]
pub struct EliminateEmptyTensors;

impl Run for EliminateEmptyTensors {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        root.find_all::<ConcatOp>(ir).into_iter().for_each(|op| _ = insert_parts(ir, op));
        let is_insertion = |op: &Op| {
            op.is::<InsertSliceOp>(ir) || op.is::<ParallelInsertSliceOp>(ir) || op.is::<MaterializeInDestinationOp>(ir)
        };
        let insertions: Vec<_> = root.walk(ir).filter(is_insertion).collect();
        if !insertions.is_empty() {
            let dominance = Dominance::new(ir, root);
            // The last goes first, so that a tensor that is put together is known to lie in a larger one.
            insertions.into_iter().rev().for_each(|op| _ = eliminate(ir, &dominance, op));
        }
        Ok(())
    }
}

/// The use of a `tensor.empty` that becomes `value` by updates in place, all in one block.
fn starting_use(ir: &Ir, mut value: Value) -> Option<Use> {
    let block = value.parent_block(ir);
    for _ in 0..MAX_STEPS {
        let ValueDef::Result(op, result) = value.def(ir) else { return None };
        let position = match op.cast::<scf::ForOp>(ir) {
            // An iteration may yield a tensor of another size.
            Some(op) => op.init_operands(ir).nth(result).filter(|_| value.ty(ir).has_static_shape(ir))?,
            None => op.cast::<DestinationStyleOp>(ir)?.tensor_inits(ir).nth(result)?,
        };
        value = op.operand(ir, position);
        if op.parent_block(ir) != block {
            return None;
        } else if value.defined_by::<EmptyOp>(ir).is_some() {
            return Some(Use { op, position });
        }
    }
    None
}

/// Has the source of `insertion` start from the part of the destination that it replaces.
fn eliminate(ir: &mut Ir, dominance: &Dominance, insertion: Op) -> Option<()> {
    let (source, dest) = (insertion.operand(ir, 0), insertion.operand(ir, 1));
    let start = starting_use(ir, source).filter(|_| dest.ty(ir).is_tensor(ir))?;
    // These users need a dense buffer, and would each copy a part of a larger one.
    let needs_copy = |user: Op| user.is::<CollapseShapeOp>(ir) || user.is::<CallOp>(ir);
    if source.users(ir).any(needs_copy) {
        return None;
    }
    // If the insertion is repeated or conditional, computing in the destination would be a write at another time.
    let place = if insertion.is::<ParallelInsertSliceOp>(ir) { insertion.parent(ir)? } else { insertion };
    let is_early = |value: &Value| dominance.value_dominates(ir, *value, start.op);
    let can_move = |op: &Op| {
        let is_cheap = op.is::<EmptyOp>(ir) || op.has(ir, Trait::ConstantLike) || op.result_types(ir).eq([Type::INDEX]);
        is_cheap && op.regions(ir).is_empty() && op.is_pure(ir) && op.operands(ir).iter().all(is_early)
    };
    let late = insertion.operands(ir)[1..].iter().filter(|value| !is_early(value));
    let moved: Vec<_> = late.map(|value| value.defining_op(ir).filter(can_move)).collect::<Option<_>>()?;
    if place.parent_block(ir) != start.op.parent_block(ir) {
        return None;
    }
    moved.into_iter().for_each(|op| ir.move_op(op, Point::Before(start.op)));
    let (empty, b) = (start.op.operand(ir, start.position), &mut Builder::before(ir, start.op));
    let part = match insertion.cast::<SlicingOp>(b) {
        Some(op) => tensor::extract_slice_as(b, dest, &op.slice(b), source.ty(b)),
        None => tensor::cast_if_needed(b, dest, source.ty(b)),
    };
    ir.set_operand(start.op, start.position, part);
    if empty.is_unused(ir) {
        ir.erase_op(empty.defining_op(ir)?);
    }
    Some(())
}

/// Turns a concatenation of static shape into insertions, each as early as can be, if a part starts as `tensor.empty`.
fn insert_parts(ir: &mut Ir, op: ConcatOp) -> Option<()> {
    let (inputs, dim, ty) = (op.inputs(ir).to_vec(), op.dim(ir) as usize, op.result(ir).ty(ir));
    let is_plain = |ty: Type| ty.has_static_shape(ir) && !ty.shape(ir).contains(&0);
    let definer = |input: Value| input.defining_op(ir).filter(|it| it.parent_block(ir) == op.parent_block(ir));
    let (mut parts, mut offset) = (Vec::new(), 0);
    for input in inputs {
        let shape = Some(input.ty(ir)).filter(|&part| is_plain(part) && is_plain(ty))?.shape(ir);
        let mut slice = Slice::from_origin(&shape.iter().map(|&size| size.into()).collect::<Vec<_>>());
        (slice.offsets[dim], offset) = (offset.into(), offset + shape[dim]);
        parts.push((definer(input).filter(|_| starting_use(ir, input).is_some()).unwrap_or(*op), input, slice));
    }
    parts.sort_by(|a, b| b.0.is_before(ir, a.0).cmp(&a.0.is_before(ir, b.0)));
    let first = starting_use(ir, parts[0].1).filter(|_| parts[0].0 != *op)?.op;
    let (loc, mut point) = (op.loc(ir), Point::Before(first));
    let mut whole = EmptyOp::build(&mut Builder::new(ir, point, loc), &[], ty).result(ir);
    let mut previous = None;
    for (definer, input, slice) in parts {
        if previous.replace(definer) != Some(definer) {
            point = if definer == *op { Point::Before(definer) } else { Point::after(ir, definer) };
        }
        whole = tensor::insert_slice(&mut Builder::new(ir, point, loc), input, whole, &slice);
    }
    ir.replace_op(*op, &[whole]);
    Some(())
}
