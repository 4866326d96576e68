//! Patterns that turn two ops that move lanes about, or a chain of them, into one.

use terrace_ir::prelude::*;

use crate::shape::{Dim, dims, linearize};
use crate::{
    BroadcastOp, ConstantMaskOp, CreateMaskOp, ExtractOp, ExtractStridedSliceOp, FromElementsOp, InsertOp, RearrangeOp,
    ShapeCastOp, TransposeOp, broadcast, constant_mask, create_mask, extract, from_elements, shape_cast,
};

const UNIT: Dim = (1, false);

/// Adds all patterns of this file. `vector.broadcast` lists them, for all the ops.
pub(crate) fn patterns(set: &mut PatternSet) {
    set.add(RearrangedBroadcast).add(SkipReshape).add(ExtractOfSlice).add(RearrangedMask);
    set.add(InsertOfEverything).add(InsertChain).add(ConsecutiveElements);
}

fn dims_of(ir: &Ir, value: Value) -> Vec<Dim> {
    dims(ir, value.ty(ir))
}

fn without_leading_units(all: &[Dim]) -> &[Dim] {
    &all[all.iter().take_while(|&&dim| dim == UNIT).count()..]
}

/// Broadcasts straight to the result of a transpose, shape cast or slice that only touches repeated dimensions.
struct RearrangedBroadcast;

impl Pattern for RearrangedBroadcast {
    type Root = RearrangeOp;
    type Match = Value;

    fn find(&self, ir: &Ir, op: RearrangeOp) -> Result<Value, Declined> {
        let spread = op.operand(ir, 0).defined_by::<BroadcastOp>(ir).ok_or("the source is no broadcast")?;
        let suits = op.is::<TransposeOp>(ir) || op.is::<ShapeCastOp>(ir) || op.is::<ExtractStridedSliceOp>(ir);
        require(suits, "it is another op")?;
        let [source, middle, result] =
            [spread.source(ir), spread.vector(ir), op.result_at(ir, 0)].map(|it| dims_of(ir, it));
        require(source.len() <= result.len(), "the result has too few dimensions")?;
        // Dimensions are counted from the last.
        let varying = || source.iter().rev().enumerate().filter(|&(_, &dim)| dim != UNIT).map(|(back, _)| back + 1);
        let same_size = |back: usize| middle[middle.len() - back] == result[result.len() - back];
        let untouched = match op.cast::<TransposeOp>(ir) {
            Some(op) => varying().all(|back| op.permutation(ir)[result.len() - back] as usize == result.len() - back),
            None if op.is::<ShapeCastOp>(ir) => (1..=without_leading_units(&source).len()).all(same_size),
            None => varying().all(same_size),
        };
        require(untouched, "the op changes a dimension of the source").map(|()| spread.source(ir))
    }

    fn apply(&self, b: &mut Builder, op: RearrangeOp, source: Value) -> Result<()> {
        let spread = broadcast(b, source, op.result_at(b, 0).ty(b));
        b.replace_op(*op, &[spread]);
        Ok(())
    }
}

/// Whether `op` keeps all lanes of a vector in their row-major order.
fn only_reshapes(ir: &Ir, op: Op) -> bool {
    if let Some(transpose) = op.cast::<TransposeOp>(ir) {
        let source = dims_of(ir, transpose.vector(ir));
        return transpose.permutation(ir).iter().filter(|&&dim| source[dim as usize] != UNIT).is_sorted();
    }
    let adds_units = |op: BroadcastOp| {
        let (source, result) = (dims_of(ir, op.source(ir)), dims_of(ir, op.vector(ir)));
        op.source(ir).ty(ir).is_vector(ir) && without_leading_units(&source) == without_leading_units(&result)
    };
    op.is::<ShapeCastOp>(ir) || op.cast(ir).is_some_and(adds_units)
}

/// Merges a shape cast with a neighbour that only reshapes, or into a broadcast that does its work too.
struct SkipReshape;

impl Pattern for SkipReshape {
    type Root = RearrangeOp;
    type Match = Value;

    fn find(&self, ir: &Ir, op: RearrangeOp) -> Result<Value, Declined> {
        let first = op.operand(ir, 0).defining_op(ir).ok_or("the source is an argument")?;
        require(first.is::<ShapeCastOp>(ir) != op.is::<ShapeCastOp>(ir), "not exactly one of the two is a shape cast")?;
        require(only_reshapes(ir, first), "the source does more than reshape")?;
        let (origin, middle) = (dims_of(ir, first.operand(ir, 0)), dims_of(ir, op.operand(ir, 0)));
        let merges = match op.cast::<BroadcastOp>(ir) {
            Some(spread) => {
                let same = without_leading_units(&origin) == without_leading_units(&middle);
                same && origin.len() <= spread.vector(ir).ty(ir).rank(ir)
            }
            None => only_reshapes(ir, *op),
        };
        require(merges, "one op cannot do both").map(|()| first.operand(ir, 0))
    }

    fn apply(&self, b: &mut Builder, op: RearrangeOp, origin: Value) -> Result<()> {
        let ty = op.result_at(b, 0).ty(b);
        let new = if op.is::<BroadcastOp>(b) { broadcast(b, origin, ty) } else { shape_cast(b, origin, ty) };
        b.replace_op(*op, &[new]);
        Ok(())
    }
}

/// Extracts from the whole vector what is extracted from a slice of it, if the slice does not cut that part.
struct ExtractOfSlice;

impl Pattern for ExtractOfSlice {
    type Root = ExtractOp;
    type Match = (Value, Vec<i64>);

    fn find(&self, ir: &Ir, op: ExtractOp) -> Result<Self::Match, Declined> {
        let slice = op.source(ir).defined_by::<ExtractStridedSliceOp>(ir).ok_or("the source is no slice")?;
        let mut position = op.static_position(ir).to_vec();
        require(position.iter().all(|&index| index >= 0), "the position is not known")?;
        let inner = |value: Value| &value.ty(ir).shape(ir)[position.len()..];
        require(inner(slice.source(ir)) == inner(op.source(ir)), "the slice cuts the part")?;
        position.iter_mut().zip(slice.offsets(ir)).for_each(|(index, offset)| *index += offset);
        Ok((slice.source(ir), position))
    }

    fn apply(&self, b: &mut Builder, op: ExtractOp, (source, position): Self::Match) -> Result<()> {
        let part = extract(b, source, &position);
        b.replace_op(*op, &[part]);
        Ok(())
    }
}

/// Makes directly the mask that is transposed, sliced or extracted from another.
struct RearrangedMask;

impl Pattern for RearrangedMask {
    type Root = RearrangeOp;
    type Match = Vec<IndexValue>;

    fn find(&self, ir: &Ir, op: RearrangeOp) -> Result<Vec<IndexValue>, Declined> {
        let mask = op.operand(ir, 0);
        let mut sizes: Vec<IndexValue> = match mask.defined_by::<ConstantMaskOp>(ir) {
            Some(mask) => mask.mask_dim_sizes(ir).iter().map(|&size| size.into()).collect(),
            None => {
                let mask = mask.defined_by::<CreateMaskOp>(ir).ok_or("the source is no mask")?;
                mask.sizes(ir).iter().map(|&size| size.into()).collect()
            }
        };
        require(op.results(ir).len() == 1 && op.result_at(ir, 0).ty(ir).rank(ir) > 0, "the result has no dimension")?;
        if let Some(transpose) = op.cast::<TransposeOp>(ir) {
            return Ok(transpose.permutation(ir).iter().map(|&dim| sizes[dim as usize]).collect());
        }
        if let Some(slice) = op.cast::<ExtractStridedSliceOp>(ir) {
            for (size, offset) in sizes.iter_mut().zip(slice.offsets(ir)).filter(|(_, offset)| *offset != 0) {
                *size = size.constant(ir).ok_or("a size is not known")?.saturating_sub(offset).into();
            }
            return Ok(sizes);
        }
        let position = op.cast::<ExtractOp>(ir).ok_or("it is another op")?.static_position(ir);
        let is_on = |(&index, size): (&i64, &IndexValue)| Some(index < size.constant(ir)?).filter(|_| index >= 0);
        let on: Vec<bool> =
            position.iter().zip(&sizes).map(is_on).collect::<Option<_>>().ok_or("the row may be on or off")?;
        Ok(sizes[position.len()..].iter().map(|&size| if on.contains(&false) { 0.into() } else { size }).collect())
    }

    fn apply(&self, b: &mut Builder, op: RearrangeOp, sizes: Vec<IndexValue>) -> Result<()> {
        let ty = op.result_at(b, 0).ty(b);
        // In a constant mask, a scalable dimension's size stands for all of it.
        let mask = match op.operand(b, 0).defined_by::<ConstantMaskOp>(b) {
            Some(_) => {
                let sizes = sizes.iter().zip(ty.shape(b)).map(|(size, &limit)| size.or_dynamic().clamp(0, limit));
                let on = sizes.clone().all(|size| size > 0);
                constant_mask(b, &sizes.map(|size| if on { size } else { 0 }).collect::<Vec<_>>(), ty)
            }
            None => {
                let values = terrace_arith::index_values(b, &sizes);
                create_mask(b, &values, ty)
            }
        };
        b.replace_op(*op, &[mask]);
        Ok(())
    }
}

/// Turns an insertion that replaces all lanes into a broadcast.
struct InsertOfEverything;

impl Pattern for InsertOfEverything {
    type Root = InsertOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: InsertOp) -> Result<(), Declined> {
        let mut indexed = op.static_position(ir).iter().zip(dims_of(ir, op.dest(ir)));
        require(indexed.all(|(&index, dim)| index == 0 && dim == UNIT), "other lanes stay")
    }

    fn apply(&self, b: &mut Builder, op: InsertOp, (): ()) -> Result<()> {
        let spread = broadcast(b, op.value(b), op.result(b).ty(b));
        b.replace_op(*op, &[spread]);
        Ok(())
    }
}

/// Turns a chain of insertions of scalars that sets every lane into a list of elements.
struct InsertChain;

impl Pattern for InsertChain {
    type Root = InsertOp;
    type Match = Vec<Value>;

    fn find(&self, ir: &Ir, last: InsertOp) -> Result<Vec<Value>, Declined> {
        let (result, ty) = (last.result(ir), last.result(ir).ty(ir));
        let continues = |usage: Use| usage.op.is::<InsertOp>(ir) && usage.position == InsertOp::DEST;
        require(!result.uses(ir).any(continues), "the chain goes on")?;
        require(ty.scalable_dims(ir).is_empty(), "the vector is scalable")?;
        let earlier =
            |op: &InsertOp| op.dest(ir).defined_by::<InsertOp>(ir).filter(|it| it.result(ir).single_use(ir).is_some());
        let is_lane =
            |op: &InsertOp| !op.value(ir).ty(ir).is_vector(ir) && op.static_position(ir).iter().all(|&at| at >= 0);
        let count = ty.element_count(ir).ok_or("the vector is too large")? as usize;
        let chain: Vec<InsertOp> = std::iter::successors(Some(last), earlier).take_while(is_lane).take(count).collect();
        require(count > 1 && chain.len() == count, "there are too few insertions")?;
        let mut elements = vec![None; count];
        chain
            .iter()
            .for_each(|op| elements[linearize(ty.shape(ir), op.static_position(ir)) as usize] = Some(op.value(ir)));
        Ok(elements.into_iter().collect::<Option<_>>().ok_or("a lane is not set")?)
    }

    fn apply(&self, b: &mut Builder, last: InsertOp, elements: Vec<Value>) -> Result<()> {
        let vector = from_elements(b, &elements, last.result(b).ty(b));
        b.replace_op(*last, &[vector]);
        Ok(())
    }
}

/// Turns a list of all elements of one part of a vector, in their order, into that part.
struct ConsecutiveElements;

impl Pattern for ConsecutiveElements {
    type Root = FromElementsOp;
    type Match = (Value, Vec<i64>);

    fn find(&self, ir: &Ir, op: FromElementsOp) -> Result<Self::Match, Declined> {
        let (elements, count) = (op.elements(ir), op.elements(ir).len() as i64);
        let first = elements[0].defined_by::<ExtractOp>(ir).filter(|_| count > 1).ok_or("no element is extracted")?;
        let (source, ty) = (first.source(ir), first.source(ir).ty(ir));
        let fixed = ty.scalable_dims(ir).is_empty() && ty.element_count(ir).is_some();
        let is_part = |&outer: &usize| terrace_ir::element_count(&ty.shape(ir)[outer..]) == Some(count);
        let outer = (0..ty.rank(ir)).rfind(is_part).filter(|_| fixed).ok_or("no part has this many elements")?;
        let lane = |value: &Value| {
            let position = value.defined_by::<ExtractOp>(ir).filter(|it| it.source(ir) == source)?.static_position(ir);
            position.iter().all(|&index| index >= 0).then(|| linearize(ty.shape(ir), position))
        };
        let start = lane(&elements[0]).filter(|start| start % count == 0).ok_or("it starts inside a part")?;
        require(elements.iter().map(lane).eq((start..start + count).map(Some)), "the elements are not consecutive")?;
        Ok((source, first.static_position(ir)[..outer].to_vec()))
    }

    fn apply(&self, b: &mut Builder, op: FromElementsOp, (source, position): Self::Match) -> Result<()> {
        let part = extract(b, source, &position);
        let reshaped = shape_cast(b, part, op.dest(b).ty(b));
        b.replace_op(*op, &[reshaped]);
        Ok(())
    }
}
