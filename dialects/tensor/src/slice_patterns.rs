//! Making slices more static. A slice drops the same dimensions afterwards, although more of them may have size one.

use terrace_ir::indexing::{SlicingOp, kept};
use terrace_ir::prelude::*;

use crate::slice::{dims_dropped_by, with_reduced_shape};
use crate::{EmptyOp, ExtractSliceOp, cast_if_needed, refine_result, relaxed_source};

pub(crate) fn extract_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: ExtractSliceOp| {
        let (old, source) = (op.slice(ir), relaxed_source(ir, op.source(ir)).unwrap_or(op.source(ir)));
        let slice = old.folded(ir);
        require(slice != old || source != op.source(ir), "it has no constant operand and no cast")?;
        require(slice.overrun(source.ty(ir).shape(ir)).is_none(), "the slice would be out of bounds")?;
        Ok((source, slice))
    };
    set.add_fn("more static extraction", find, |b, op: ExtractSliceOp, (source, slice): (Value, Slice)| {
        let shape = kept(&slice.shape(), &op.dropped_dims(b));
        op.set_source(b, source);
        op.set_slice(b, &slice);
        refine_result(b, op.result(b), &shape);
        Ok(())
    });
    // An empty tensor outside a loop is scratch space for the slices that are taken inside it, and must stay.
    let find_empty = |ir: &Ir, op: ExtractSliceOp| {
        let empty = op.source(ir).defined_by::<EmptyOp>(ir).ok_or("its source is not empty")?;
        let is_local = empty.parent_block(ir) == op.parent_block(ir) && op.source(ir).single_use(ir).is_some();
        require(is_local, "the empty tensor is shared")
    };
    set.add_fn("slice of an empty tensor", find_empty, |b, op: ExtractSliceOp, ()| {
        let sizes = op.sizes(b).to_vec();
        let empty = EmptyOp::build(b, &sizes, op.result(b).ty(b));
        b.replace_op_with(*op, *empty);
        Ok(())
    });
}

/// An insertion with its casts skipped and its constants folded.
struct Insertion {
    op: SlicingOp,
    source: Value,
    source_type: Type,
    dest: Value,
    slice: Slice,
}

/// The patterns of an op whose first two operands are the source and the destination of an insertion.
pub(crate) fn insert_patterns<T: OpView>(set: &mut PatternSet) {
    set.add_fn("more static insertion", find_insertion::<T>, |b, _, found: Insertion| {
        let Insertion { op, source, source_type, dest, slice } = found;
        // The terminator of a parallel loop holds nothing but insertions.
        if let Some(terminator) = op.parent(b).filter(|_| op.results(b).is_empty()) {
            b.move_to(Point::Before(terminator));
        }
        let source = cast_if_needed(b, source, source_type);
        b.set_operand(*op, 0, source);
        b.set_operand(*op, 1, dest);
        op.set_slice(b, &slice);
        if let Some(result) = op.results(b).get(0) {
            refine_result(b, result, dest.ty(b).shape(b));
        }
        Ok(())
    });
}

fn find_insertion<T: OpView>(ir: &Ir, root: T) -> Result<Insertion, Declined> {
    let op = root.op().cast::<SlicingOp>(ir).ok_or("it holds no slice")?;
    let [source, dest] = [0, 1].map(|position| op.operand(ir, position)).map(|it| relaxed_source(ir, it).unwrap_or(it));
    let old = op.slice(ir);
    let (folded, dropped) = (old.folded(ir), dims_dropped_by(ir, &old.shape(), op.operand(ir, 0)));
    let shape = source.ty(ir).shape(ir);
    require(terrace_ir::shapes_compatible(&kept(&folded.shape(), &dropped), shape), "the sizes disagree")?;
    let slice = with_reduced_shape(folded, &dropped, shape);
    require(slice != old || op.operands(ir)[..2] != [source, dest], "it has no constant operand and no cast")?;
    require(slice.overrun(dest.ty(ir).shape(ir)).is_none(), "the slice would be out of bounds")?;
    let source_type = source.ty(ir).with_shape(ir, &kept(&slice.shape(), &dropped));
    Ok(Insertion { op, source, source_type, dest, slice })
}
