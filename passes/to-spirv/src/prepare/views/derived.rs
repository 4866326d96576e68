//! The ops that make one view of another, and those that ask about one, as arithmetic on its numbers.

use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::indexing::kept;
use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;
use terrace_memref as memref;

use super::{UNRANKED, View};
use crate::prepare::{dense_strides, product, sum};

/// Adds the pattern for an op that gives another view of its first operand.
fn add_view<Root: OpView + Copy + 'static>(set: &mut ConversionSet, derive: fn(&mut Builder, Root, View) -> View) {
    set.add_always(move |c, root: Root| {
        let op = root.op();
        ensure!(c, op, op.result_at(c, 0).ty(c).ranked_shape(c).is_some(), "{UNRANKED}");
        let source = op.operand(c, 0);
        let source = View::of(c, op, source)?;
        let parts = derive(c, root, source).parts();
        c.replace_op_parts(op, &[&parts]);
        Ok(())
    });
}

pub(super) fn views(set: &mut ConversionSet) {
    add_view::<memref::CastOp>(set, |_, _, source| source);
    add_view::<memref::MemorySpaceCastOp>(set, |_, _, source| source);
    add_view::<memref::AssumeAlignmentOp>(set, |_, _, source| source);
    add_view::<memref::ReinterpretCastOp>(set, |b, op, source| {
        let slice = op.slice(b);
        let [offsets, sizes, strides] =
            [slice.offsets, slice.sizes, slice.strides].map(|it| arith::index_values(b, &it));
        View { offset: offsets[0], sizes, strides, ..source }
    });
    add_view::<memref::SubViewOp>(set, |b, op, source| {
        let (slice, dropped) = (op.slice(b), op.dropped_dims(b));
        let [offsets, sizes, steps] = [slice.offsets, slice.sizes, slice.strides].map(|it| arith::index_values(b, &it));
        let strides: Vec<Value> =
            steps.iter().zip(&source.strides).map(|(&step, &stride)| product(b, step, stride)).collect();
        View {
            offset: source.position(b, &offsets),
            sizes: kept(&sizes, &dropped),
            strides: kept(&strides, &dropped),
            ..source
        }
    });
    add_view::<memref::TransposeOp>(set, |b, op, source| {
        let order = op.permutation(b).results(b).iter().filter_map(|it| it.as_dim(b));
        let (sizes, strides) = order.map(|dim| (source.sizes[dim], source.strides[dim])).unzip();
        View { sizes, strides, ..source }
    });
    add_view::<memref::ExpandShapeOp>(set, |b, op, source| {
        let (sizes, groups, one) = (op.output_sizes(b), op.groups(b), arith::const_index(b, 1));
        let sizes = arith::index_values(b, &sizes);
        let split = groups.iter().zip(&source.strides);
        let mut strides: Vec<Value> =
            split.flat_map(|(group, &stride)| dense_strides(b, &sizes[group.clone()], stride)).collect();
        strides.resize(sizes.len(), one);
        View { sizes, strides, ..source }
    });
    // The stride of a dimension of size 1 says nothing, so a group takes that of the last one that is longer.
    add_view::<memref::CollapseShapeOp>(set, |b, op, source| {
        let groups = op.groups(b);
        let merged = groups.iter().map(|group| {
            group.clone().skip(1).fold(
                (source.sizes[group.start], source.strides[group.start]),
                |(size, outer), dim| {
                    let is_unit = arith::cmpi(b, IntPredicate::Eq, source.sizes[dim], 1);
                    (product(b, size, source.sizes[dim]), arith::select(b, is_unit, outer, source.strides[dim]))
                },
            )
        });
        let (sizes, strides) = merged.unzip();
        View { sizes, strides, ..source }
    });
    add_view::<memref::ReshapeOp>(set, |b, op, source| {
        let (shape, rank) = (op.shape(b), op.result(b).ty(b).rank(b));
        let size = |dim: usize| {
            let dim = arith::const_index(b, dim as i64);
            let size = memref::load(b, shape, &[dim]);
            arith::cast_int(b, size, Type::INDEX, Signedness::Unsigned)
        };
        let sizes = (0..rank).map(size).collect();
        source.dense(b, sizes)
    });
    add_view::<memref::ViewOp>(set, |b, op, source| {
        let (sizes, bytes) = (IndexValue::merge(op.result(b).ty(b).shape(b), op.sizes(b)), op.byte_shift(b));
        let (sizes, shift) = (arith::index_values(b, &sizes), sum(b, source.shift, bytes));
        View { shift, ..source.dense(b, sizes) }
    });
}

pub(super) fn queries(set: &mut ConversionSet) {
    set.add_always(|c, op: memref::DimOp| {
        let (source, dim) = (op.source(c), op.index(c));
        let sizes = View::of(c, *op, source)?.sizes;
        let size = (1_i64..).zip(&sizes[1..]).fold(sizes[0], |size, (candidate, &other)| match dim.constant_i64(c) {
            Some(known) => {
                if known == candidate {
                    other
                } else {
                    size
                }
            }
            None => nested!(arith::select(c, arith::cmpi(c, IntPredicate::Eq, dim, candidate), other, size)),
        });
        c.replace_op(*op, &[size]);
        Ok(())
    });
    set.add_always(|c, op: memref::RankOp| {
        let source = op.memref(c);
        let rank = View::of(c, *op, source)?.sizes.len();
        let rank = arith::const_index(c, rank as i64);
        c.replace_op(*op, &[rank]);
        Ok(())
    });
    set.add_always(|c, op: memref::ExtractStridedMetadataOp| {
        let source = op.source(c);
        let mut parts = View::of(c, *op, source)?.parts();
        // The base is a memref of rank 0 at the start.
        parts.insert(2, arith::const_index(c, 0));
        c.replace_op_flat(*op, &parts)
    });
}
