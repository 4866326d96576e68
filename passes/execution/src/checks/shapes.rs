//! Dynamic sizes that have to agree with each other, or with a type.

use terrace_arith::{self as arith, IntPredicate};
use terrace_bufferization::{AllocTensorOp, MaterializeInDestinationOp};
use terrace_ir::indexing::{SlicingOp, dropped_dims, kept};
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_tensor as tensor;

use super::guard::Guard;

pub(super) fn check(g: &mut Guard, op: Op) {
    let (def, operands) = (op.def(g), op.operands(g).to_vec());
    let allocating = [
        memref::AllocOp::DEF,
        memref::AllocaOp::DEF,
        tensor::EmptyOp::DEF,
        tensor::GenerateOp::DEF,
        AllocTensorOp::DEF,
    ];
    if def == tensor::CastOp::DEF || def == memref::CastOp::DEF {
        check_cast(g, operands[0], op.result_at(g, 0).ty(g));
    } else if def == memref::CopyOp::DEF
        || def == MaterializeInDestinationOp::DEF
        || op.is::<terrace_linalg::SoftmaxOp>(g)
        || op.has(g, Trait::Elementwise)
    {
        check_same_shapes(g, &operands, None);
    } else if let Some(op) = op.cast::<tensor::ConcatOp>(g) {
        check_same_shapes(g, &operands, Some(op.dim(g) as usize));
    } else if def == tensor::InsertSliceOp::DEF || def == tensor::ParallelInsertSliceOp::DEF {
        let slice = op.cast::<SlicingOp>(g).expect("an insertion has a slice").slice(g);
        let dropped = dropped_dims(&slice.shape(), operands[0].ty(g).shape(g)).unwrap_or_default();
        for (dim, length) in kept(&slice.sizes, &dropped).into_iter().enumerate() {
            let sizes = [g.traced(operands[0], dim), g.traced_index(Size::Known(length))];
            g.require_equal(sizes, &format!("inserts a tensor of another size than its slice in dimension {dim}"));
        }
    } else if let Some(op) = op.cast::<tensor::ExpandShapeOp>(g) {
        check_expansion(g, operands[0], &op.groups(g), &op.output_sizes(g));
    } else if let Some(op) = op.cast::<memref::ExpandShapeOp>(g) {
        check_expansion(g, operands[0], &op.groups(g), &op.output_sizes(g));
    } else if def == tensor::ReshapeOp::DEF || def == memref::ReshapeOp::DEF {
        check_reshape(g, operands[0], operands[1]);
    } else if def == tensor::DimOp::DEF || def == memref::DimOp::DEF {
        let rank = rank_of(g, operands[0]);
        if operands[1].constant_i64(g).zip(rank.as_static()).is_none_or(|(dim, rank)| !(0..rank).contains(&dim)) {
            let holds = g.compare(IntPredicate::Ult, operands[1], rank);
            g.require(
                holds,
                "asks for a dimension that does not exist",
                &[("dimension", operands[1].into()), ("rank", rank)],
            );
        }
    } else if allocating.contains(&def) || def == tensor::PadOp::DEF {
        let count = if def == memref::AllocOp::DEF || def == memref::AllocaOp::DEF {
            op.operand_group(g, 0).len()
        } else {
            operands.len()
        };
        for &size in &operands[..count] {
            if size.ty(g) == Type::INDEX && matches!(g.traced_index(Size::Known(size.into())), Size::Known(_)) {
                let holds = g.compare(IntPredicate::Sge, size, 0);
                g.require(holds, "is given a negative size", &[("size", size.into())]);
            }
        }
    }
}

fn rank_of(g: &mut Guard, shaped: Value) -> IndexValue {
    match shaped.ty(g).ranked_shape(g) {
        Some(shape) => (shape.len() as i64).into(),
        None if shaped.ty(g).is_tensor(g) => tensor::rank(g, shaped).into(),
        None => memref::rank(g, shaped).into(),
    }
}

fn check_cast(g: &mut Guard, source: Value, to: Type) {
    let (Some(shape), is_ranked) = (to.ranked_shape(g), source.ty(g).ranked_shape(g).is_some()) else { return };
    let rank = rank_of(g, source);
    g.require_equal([rank, (shape.len() as i64).into()].map(Size::Known), "casts a value of another rank");
    for (dim, &size) in shape.iter().enumerate().filter(|&(_, &size)| size != DYNAMIC) {
        let found = if is_ranked { g.traced(source, dim) } else { Size::Of(source, dim) };
        g.require_equal(
            [found, Size::Known(size.into())],
            &format!("casts a value of another size in dimension {dim}"),
        );
    }
    let layouts = (is_ranked && to.is_memref(g)).then(|| source.ty(g).strides(g).zip(to.strides(g))).flatten();
    let Some((from, to)) = layouts.filter(|(from, to)| from != to) else { return };
    let is_promised = |(from, to): (i64, i64)| from == DYNAMIC && to != DYNAMIC;
    if is_promised((from.offset, to.offset)) {
        let found = memref::extract_strided_metadata(g, source).offset(g);
        g.require_equal([found.into(), to.offset.into()].map(Size::Known), "casts a memref of another offset");
    }
    for (dim, (_, stride)) in
        from.strides.into_iter().zip(to.strides).enumerate().filter(|&(_, pair)| is_promised(pair))
    {
        // The stride of a dimension with at most one element is never used.
        let (found, size) = (memref::extract_strided_metadata(g, source).strides(g).at(dim), g.size(source, dim));
        let (is_same, is_unused) = (g.compare(IntPredicate::Eq, found, stride), g.compare(IntPredicate::Sle, size, 1));
        let holds = g.or(is_same, is_unused);
        let numbers = [("found", found.into()), ("expected", stride.into())];
        g.require(holds, &format!("casts a memref of another stride in dimension {dim}"), &numbers);
    }
}

/// Checks the ranked tensors and memrefs among `operands` against the first, but for the dimension `except`.
fn check_same_shapes(g: &mut Guard, operands: &[Value], except: Option<usize>) {
    let is_ranked = |(_, value): &(usize, Value)| value.ty(g).is::<Or<AnyRankedTensor, AnyMemRef>>(g);
    let shaped: Vec<_> = operands.iter().copied().enumerate().filter(is_ranked).collect();
    for &(position, value) in shaped.iter().skip(1) {
        for dim in (0..value.ty(g).rank(g).min(shaped[0].1.ty(g).rank(g))).filter(|&dim| Some(dim) != except) {
            let problem =
                format!("has another size in dimension {dim} of operand #{position} than in that of #{}", shaped[0].0);
            let sizes = [g.traced(value, dim), g.traced(shaped[0].1, dim)];
            g.require_equal(sizes, &problem);
        }
    }
}

fn check_expansion(g: &mut Guard, source: Value, groups: &[std::ops::Range<usize>], sizes: &[IndexValue]) {
    if !source.ty(g).has_static_shape(g) || sizes.iter().any(|size| size.as_value().is_some()) {
        for (dim, group) in groups.iter().enumerate() {
            let product = sizes[group.clone()].iter().fold(1.into(), |product: IndexValue, &size| g.mul(size, product));
            let sizes = [g.traced_index(Size::Known(product)), g.traced(source, dim)];
            g.require_equal(sizes, &format!("splits dimension {dim} into sizes with another product"));
        }
    }
}

fn check_reshape(g: &mut Guard, source: Value, shape: Value) {
    let (Some(old), &[rank @ 0..=64]) = (source.ty(g).ranked_shape(g), shape.ty(g).shape(g)) else { return };
    let (mut before, mut after) = (IndexValue::Static(1), IndexValue::Static(1));
    for dim in 0..old.len() {
        let size = g.size(source, dim);
        before = g.mul(size, before);
    }
    for dim in 0..rank {
        let dim = [arith::const_index(g, dim)];
        let size =
            if shape.ty(g).is_tensor(g) { tensor::extract(g, shape, &dim) } else { memref::load(g, shape, &dim) };
        let size = if size.ty(g) == Type::INDEX { size } else { arith::index_cast(g, size, Type::INDEX) };
        after = g.mul(size, after);
    }
    g.require_equal([after, before].map(Size::Known), "changes the number of elements");
}
