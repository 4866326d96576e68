//! Views that merge or split dimensions.

use std::ops::Range;

use terrace_ir::indexing::{DynamicIndexList, Groups, Reassociation, verify_reshape};
use terrace_ir::prelude::*;
use terrace_ir::{Strides, dynamic_mul};

use crate::{
    StridedMemRef, can_cast, has_identity_layout, refine_result, relaxed_source, type_like, verify_identity_layouts,
    verify_same_memory,
};

/// Splits each dimension into a group of dimensions.
#[derive(Op)]
#[op(name = "memref.expand_shape", traits(Pure), interfaces(ViewLike, ResultSizes), verify, fold, no_builder)]
#[op(canonicalize = expand_patterns, result_name = "expand_shape")]
#[op(format = "$source $groups `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)
    attr-dict `:` type($source) `into` type($result)")]
pub struct ExpandShape {
    source: Operand<StridedMemRef>,
    #[attr(name = "reassociation")]
    groups: Reassociation,
    output_shape: Vec<Operand<Index>>,
    static_output_shape: Array<i64>,
    result: Output<StridedMemRef>,
}

/// Merges each group of dimensions, which must be contiguous, into one.
#[derive(Op)]
#[op(name = "memref.collapse_shape", traits(Pure), interfaces(ViewLike, ResultSizes), verify, fold, no_builder)]
#[op(canonicalize = collapse_patterns, result_name = "collapse_shape")]
#[op(format = "$source $groups attr-dict `:` type($source) `into` type($result)")]
pub struct CollapseShape {
    source: Operand<StridedMemRef>,
    #[attr(name = "reassociation")]
    groups: Reassociation,
    result: Output<StridedMemRef>,
}

views_first_operand!(ExpandShapeOp, CollapseShapeOp);

/// Splits the dimensions of `source` into `groups`, which have `sizes`.
pub fn expand_shape(b: &mut Builder, source: Value, groups: &[Range<usize>], sizes: &[IndexValue]) -> Value {
    let (shape, values) = IndexValue::split(sizes);
    let ty = expanded_type(b, source.ty(b), groups, &shape);
    ExpandShapeOp::build(b, source, groups, &values, &shape, ty).result(b)
}

/// Merges `groups` of dimensions of `source`.
///
/// # Panics
/// If a group is known not to be contiguous; see [`can_collapse`].
pub fn collapse_shape(b: &mut Builder, source: Value, groups: &[Range<usize>]) -> Value {
    let ty = collapsed_type(b, source.ty(b), groups).expect("the groups are contiguous");
    CollapseShapeOp::build(b, source, groups, ty).result(b)
}

/// The type of `source` once it is expanded to `shape`.
pub fn expanded_type(ctx: &Context, source: Type, groups: &[Range<usize>], shape: &[i64]) -> Type {
    let layout = source.strides(ctx).filter(|_| !has_identity_layout(ctx, source)).map(|outer| {
        let mut layout = Strides { strides: vec![1; shape.len()].into(), offset: outer.offset };
        for (dims, mut stride) in groups.iter().cloned().zip(outer.strides) {
            for dim in dims.rev() {
                layout.strides[dim] = stride;
                stride = dynamic_mul(stride, shape[dim]);
            }
        }
        layout.attr(ctx)
    });
    type_like(ctx, source, shape, layout)
}

/// The type of `source` once it is collapsed, unless a group is known not to be contiguous.
pub fn collapsed_type(ctx: &Context, source: Type, groups: &[Range<usize>]) -> Option<Type> {
    let (shape, collapsed) = (source.shape(ctx), Groups::collapse(groups, source.shape(ctx)));
    if has_identity_layout(ctx, source) {
        return Some(type_like(ctx, source, &collapsed, None));
    }
    let Strides { strides, offset } = source.strides(ctx)?;
    let group_stride = |dims: &Range<usize>| {
        let last = dims.clone().rfind(|&dim| shape[dim] != 1).unwrap_or(dims.start);
        // A dynamic size may be one, and then the stride of that dimension means nothing.
        let stride = if shape[last] == DYNAMIC && last != dims.start { DYNAMIC } else { strides[last] };
        let fits = |(found, expected)| found == expected || found == DYNAMIC || expected == DYNAMIC;
        run_strides(shape, &strides, dims, stride).all(fits).then_some(stride)
    };
    let layout = Strides { strides: groups.iter().map(group_stride).collect::<Option<_>>()?, offset };
    Some(type_like(ctx, source, &collapsed, Some(layout.attr(ctx))))
}

/// Whether each group of dimensions of `source` is known to be contiguous.
pub fn can_collapse(ctx: &Context, source: Type, groups: &[Range<usize>]) -> bool {
    let (Some(Strides { strides, .. }), shape) = (source.strides(ctx), source.shape(ctx)) else { return false };
    let is_contiguous = |dims: &Range<usize>| {
        let Some(last) = dims.clone().rfind(|&dim| shape[dim] != 1) else { return true };
        let mut pairs = run_strides(shape, &strides, dims, strides[last]).skip(1);
        pairs.all(|(found, expected)| found == expected && found != DYNAMIC)
    };
    source.layout(ctx).is_none() || groups.iter().all(is_contiguous)
}

/// For each of `dims` whose size is not one, from the last on: its stride, and the one that it has in a contiguous
/// run whose elements are `step` apart.
fn run_strides(shape: &[i64], strides: &[i64], dims: &Range<usize>, mut step: i64) -> impl Iterator<Item = (i64, i64)> {
    dims.clone().rev().filter(|&dim| shape[dim] != 1).map(move |dim| {
        let expected = step;
        step = dynamic_mul(step, shape[dim]);
        (strides[dim], expected)
    })
}

fn verify_result(ir: &Ir, op: Op, expected: Type) -> Result<()> {
    let found = op.result_at(ir, 0).ty(ir);
    ensure!(ir, op, found == expected, "gives `{}`, expected `{}`", found.display(ir), expected.display(ir));
    Ok(())
}

impl ExpandShapeOp {
    /// The sizes of the result.
    pub fn output_sizes(self, ir: &Ir) -> Vec<IndexValue> {
        IndexValue::merge(self.static_output_shape(ir), self.output_shape(ir))
    }
}

impl Verify for ExpandShapeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (source, shape, groups) = (self.source(ir).ty(ir), self.result(ir).ty(ir).shape(ir), self.groups(ir));
        groups.verify(ir, *self, shape, source.shape(ir))?;
        Groups::verify_output_shape(ir, *self, shape, self.static_output_shape(ir), self.output_shape(ir))?;
        verify_result(ir, *self, expanded_type(ir, source, &groups, shape))
    }
}

impl Verify for CollapseShapeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (source, groups) = (self.source(ir).ty(ir), self.groups(ir));
        groups.verify(ir, *self, source.shape(ir), self.result(ir).ty(ir).shape(ir))?;
        let expected = collapsed_type(ir, source, &groups);
        verify_result(ir, *self, expected.ok_or_else(|| self.error(ir, "merges dimensions that are not contiguous"))?)
    }
}

impl ResultSizes for ExpandShapeOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Some(Size::Known(self.output_sizes(ir)[dim]))
    }
}

impl ResultSizes for CollapseShapeOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        let source = self.source(ir);
        Some(Size::Of(source, self.groups(ir).sole_dim(dim, source.ty(ir).shape(ir))?))
    }
}

impl Fold for ExpandShapeOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty, groups) = (self.source(ir), self.result(ir).ty(ir), self.groups(ir));
        let undone = source.defined_by::<CollapseShapeOp>(ir).filter(|collapse| {
            ty.has_static_shape(ir) || collapse.groups(ir) == groups && groups.determines(ty.shape(ir))
        });
        [source].into_iter().chain(undone.map(|it| it.source(ir))).find(|it| it.ty(ir) == ty).map(Folded::from)
    }
}

impl Fold for CollapseShapeOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        let undone = source.defined_by::<ExpandShapeOp>(ir);
        let undone = undone.filter(|expand| ty.has_static_shape(ir) || expand.groups(ir) == self.groups(ir));
        [source].into_iter().chain(undone.map(|it| it.source(ir))).find(|it| it.ty(ir) == ty).map(Folded::from)
    }
}

/// Turns a collapse and an expansion in a row, of static shapes with the identity layout, into one of the two.
fn pair_pattern<T: OpView>(set: &mut PatternSet) {
    let find = |ir: &Ir, root: T| {
        let is_reshape = |op: &Op| op.is::<ExpandShapeOp>(ir) || op.is::<CollapseShapeOp>(ir);
        let first = root.op().operand(ir, 0).defining_op(ir).filter(is_reshape).ok_or("its source is not reshaped")?;
        let (from, to) = (first.operand(ir, 0).ty(ir), root.op().result_at(ir, 0).ty(ir));
        require([from, to].iter().all(|ty| ty.has_static_shape(ir) && ty.layout(ir).is_none()), "a type is not plain")?;
        let (larger, smaller) = if from.rank(ir) > to.rank(ir) { (from, to) } else { (to, from) };
        let groups = Groups::between(larger.shape(ir), smaller.shape(ir)).filter(|_| from.rank(ir) != to.rank(ir));
        Ok((first.operand(ir, 0), groups.ok_or("no single reshape does it")?))
    };
    set.add_fn("reshape of a reshaped view", find, |b, root: T, (origin, groups): (Value, Groups)| {
        let shape = root.op().result_at(b, 0).ty(b).shape(b);
        let new = match origin.ty(b).rank(b) > shape.len() {
            true => collapse_shape(b, origin, &groups),
            false => expand_shape(b, origin, &groups, &IndexValue::merge(shape, &[])),
        };
        b.replace_op(root.op(), &[new]);
        Ok(())
    });
}

fn expand_patterns(set: &mut PatternSet) {
    pair_pattern::<ExpandShapeOp>(set);
    let find = |ir: &Ir, op: ExpandShapeOp| {
        let inner = op.source(ir).defined_by::<ExpandShapeOp>(ir).ok_or("its source is not expanded")?;
        let (groups, ty) = (op.groups(ir).then(&inner.groups(ir)), op.result(ir).ty(ir));
        require(expanded_type(ir, inner.source(ir).ty(ir), &groups, ty.shape(ir)) == ty, "the layout would differ")?;
        Ok((inner.source(ir), groups))
    };
    set.add_fn("expansion of an expansion", find, |b, op: ExpandShapeOp, (source, groups): (Value, Groups)| {
        op.set_source(b, source);
        op.set_groups(b, &groups);
        Ok(())
    });
}

fn collapse_patterns(set: &mut PatternSet) {
    pair_pattern::<CollapseShapeOp>(set);
    let find = |ir: &Ir, op: CollapseShapeOp| {
        let (source, groups) = match op.source(ir).defined_by::<CollapseShapeOp>(ir) {
            Some(inner) => (inner.source(ir), inner.groups(ir).then(&op.groups(ir))),
            None => (relaxed_source(ir, op.source(ir)).ok_or("its source is no collapse and no cast")?, op.groups(ir)),
        };
        let ty = collapsed_type(ir, source.ty(ir), &groups).filter(|&ty| can_cast(ir, ty, op.result(ir).ty(ir)));
        Ok((source, groups, ty.ok_or("the layout would differ")?))
    };
    set.add_fn("collapse of a view", find, |b, op: CollapseShapeOp, (source, groups, ty): (Value, Groups, Type)| {
        op.set_source(b, source);
        op.set_groups(b, &groups);
        refine_result(b, op.result(b), ty);
        Ok(())
    });
}

/// Views a buffer with the identity layout in the shape that the memref `shape` holds.
#[derive(Op)]
#[op(name = "memref.reshape", interfaces(ViewLike), verify, result_name = "reshape")]
#[op(format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")]
pub struct Reshape {
    source: Operand<AnyRankedOrUnrankedMemRef>,
    #[effects(read)]
    shape: Operand<And<MemRefOf<IntOrIndex>, Rank<1>>>,
    result: Output<AnyRankedOrUnrankedMemRef>,
}

views_first_operand!(ReshapeOp);

impl Verify for ReshapeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let result = self.result(ir).ty(ir);
        verify_same_memory(ir, *self)?;
        verify_identity_layouts(ir, *self)?;
        verify_reshape(ir, *self, self.shape(ir).ty(ir), result)
    }
}
