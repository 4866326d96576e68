//! Giving the elements of a tensor another shape, in the same row-major order.

use std::ops::Range;

use terrace_ir::indexing::{DynamicIndexList, Groups, Reassociation, verify_reshape};
use terrace_ir::prelude::*;
use terrace_ir::shapes_compatible;

use crate::cast::with_static_sizes;
use crate::{
    EmptyOp, FromElementsOp, SplatOp, cast_if_needed, refine_result, relaxed_source, resized_splat,
    verify_same_elements,
};

/// Splits each dimension into a group of dimensions.
#[derive(Op)]
#[op(name = "tensor.expand_shape", traits(Pure), interfaces(ResultSizes), verify, fold, no_builder)]
#[op(canonicalize = expand_patterns, result_name = "expanded")]
#[op(format = "$source $groups `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)
    attr-dict `:` type($source) `into` type($result)")]
pub struct ExpandShape {
    source: Operand<AnyRankedTensor>,
    #[attr(name = "reassociation")]
    groups: Reassociation,
    output_shape: Vec<Operand<Index>>,
    static_output_shape: Array<i64>,
    result: Output<AnyRankedTensor>,
}

/// Merges each group of dimensions into one.
#[derive(Op)]
#[op(name = "tensor.collapse_shape", traits(Pure), interfaces(ResultSizes), verify, fold, no_builder)]
#[op(canonicalize = collapse_patterns, result_name = "collapsed")]
#[op(format = "$source $groups attr-dict `:` type($source) `into` type($result)")]
pub struct CollapseShape {
    source: Operand<AnyRankedTensor>,
    #[attr(name = "reassociation")]
    groups: Reassociation,
    result: Output<AnyRankedTensor>,
}

/// Splits the dimensions of `source` into `groups`, which have `sizes`.
pub fn expand_shape(b: &mut Builder, source: Value, groups: &[Range<usize>], sizes: &[IndexValue]) -> Value {
    let (shape, values) = IndexValue::split(sizes);
    let source = cast_if_needed(b, source, source.ty(b).with_shape(b, &Groups::collapse(groups, &shape)));
    ExpandShapeOp::build(b, source, groups, &values, &shape, source.ty(b).with_shape(b, &shape)).result(b)
}

/// Merges `groups` of dimensions of `source`.
pub fn collapse_shape(b: &mut Builder, source: Value, groups: &[Range<usize>]) -> Value {
    let ty = source.ty(b).with_shape(b, &Groups::collapse(groups, source.ty(b).shape(b)));
    CollapseShapeOp::build(b, source, groups, ty).result(b)
}

impl ExpandShapeOp {
    /// The sizes of the result.
    pub fn output_sizes(self, ir: &Ir) -> Vec<IndexValue> {
        let given = IndexValue::merge(self.static_output_shape(ir), self.output_shape(ir));
        with_static_sizes(&given, self.result(ir).ty(ir).shape(ir))
    }
}

impl Verify for ExpandShapeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = self.result(ir).ty(ir);
        verify_same_elements(ir, *self, ty)?;
        self.groups(ir).verify(ir, *self, ty.shape(ir), self.source(ir).ty(ir).shape(ir))?;
        Groups::verify_output_shape(ir, *self, ty.shape(ir), self.static_output_shape(ir), self.output_shape(ir))
    }
}

impl Verify for CollapseShapeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = self.result(ir).ty(ir);
        verify_same_elements(ir, *self, ty)?;
        self.groups(ir).verify(ir, *self, self.source(ir).ty(ir).shape(ir), ty.shape(ir))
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

/// The source of `value`, if that is the result of any reshape.
fn reshaped_source(ir: &Ir, value: Value) -> Option<Value> {
    let is_reshape = |op: &Op| op.is::<ExpandShapeOp>(ir) || op.is::<CollapseShapeOp>(ir) || op.is::<ReshapeOp>(ir);
    value.defining_op(ir).filter(is_reshape).map(|op| op.operand(ir, 0))
}

/// What any reshape to a static shape folds to.
fn fold_static(ir: &Ir, op: Op, constant: Option<Attr>) -> Option<Folded> {
    let (source, ty) = (op.operand(ir, 0), Some(op.result_at(ir, 0).ty(ir)).filter(|ty| ty.has_static_shape(ir))?);
    if let Some(same) = [Some(source), reshaped_source(ir, source)].into_iter().flatten().find(|it| it.ty(ir) == ty) {
        return Some(same.into());
    }
    match constant?.kind(ir) {
        AttrKind::Dense { data, splat: false, .. } => {
            Some(Attr::new(ir, AttrKind::Dense { ty, data, splat: false }).into())
        }
        _ => resized_splat(ir, constant, ty),
    }
}

impl Fold for ExpandShapeOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        let undone = source.defined_by::<CollapseShapeOp>(ir).filter(|collapse| {
            let (groups, origin) = (self.groups(ir), collapse.source(ir));
            let same_size = |(dim, size)| Size::of_index(ir, size) == Size::of(ir, origin, dim);
            collapse.groups(ir) == groups
                && (groups.determines(ty.shape(ir)) || self.output_sizes(ir).into_iter().enumerate().all(same_size))
        });
        let same = [source].into_iter().chain(undone.map(|it| it.source(ir))).find(|it| it.ty(ir) == ty);
        same.map(Folded::from).or_else(|| fold_static(ir, *self, constants[0]))
    }
}

impl Fold for CollapseShapeOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        let undone = source.defined_by::<ExpandShapeOp>(ir).filter(|expand| expand.groups(ir) == self.groups(ir));
        let same = [source].into_iter().chain(undone.map(|it| it.source(ir))).find(|it| it.ty(ir) == ty);
        same.map(Folded::from).or_else(|| fold_static(ir, *self, constants[0]))
    }
}

fn expand_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: ExpandShapeOp| {
        let (source, groups) = match op.source(ir).defined_by::<ExpandShapeOp>(ir) {
            Some(inner) => (inner.source(ir), op.groups(ir).then(&inner.groups(ir))),
            None => (op.source(ir), op.groups(ir)),
        };
        let sizes: Vec<_> = op.output_sizes(ir).iter().map(|size| size.folded_size(ir)).collect();
        let shape = IndexValue::split(&sizes).0;
        require(source != op.source(ir) || shape != op.result(ir).ty(ir).shape(ir), "there is nothing to fold")?;
        let known = relaxed_source(ir, source).unwrap_or(source).ty(ir).shape(ir);
        require(shapes_compatible(&Groups::collapse(&groups, &shape), known), "the sizes disagree")?;
        Ok((source, groups, sizes))
    };
    set.add_fn("simpler expansion", find, |b, op: ExpandShapeOp, (source, groups, sizes): (Value, Groups, Vec<_>)| {
        let expanded = expand_shape(b, source, &groups, &sizes);
        let expanded = cast_if_needed(b, expanded, op.result(b).ty(b));
        b.replace_op(*op, &[expanded]);
        Ok(())
    });
    set.add_fn("expansion that partly undoes a collapse", find_remaining_collapse, |b, op, (origin, groups)| {
        let collapsed = collapse_shape(b, origin, &groups);
        b.replace_op(*op, &[collapsed]);
        Ok(())
    });
    static_patterns::<ExpandShapeOp>(set);
}

/// The groups that stay collapsed, if `op` restores each other group of the collapse before it to what it was.
fn find_remaining_collapse(ir: &Ir, op: ExpandShapeOp) -> Result<(Value, Vec<Range<usize>>), Declined> {
    let collapse = op.source(ir).defined_by::<CollapseShapeOp>(ir).ok_or("its source is no collapse")?;
    let (origin, ty) = (collapse.source(ir), op.result(ir).ty(ir));
    require(op.groups(ir).determines(ty.shape(ir)), "a group has several dynamic sizes")?;
    let mut groups = Vec::new();
    for (merged, split) in collapse.groups(ir).iter().zip(op.groups(ir).iter()) {
        if split.len() == 1 {
            groups.push(merged.clone());
        } else {
            require(origin.ty(ir).shape(ir)[merged.clone()] == ty.shape(ir)[split.clone()], "a group is split anew")?;
            groups.extend(merged.clone().map(|dim| dim..dim + 1));
        }
    }
    let collapsed = origin.ty(ir).with_shape(ir, &Groups::collapse(&groups, origin.ty(ir).shape(ir)));
    require(collapsed == ty && !groups.is_empty() && groups.len() < origin.ty(ir).rank(ir), "the types disagree")?;
    Ok((origin, groups))
}

fn collapse_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: CollapseShapeOp| match op.source(ir).defined_by::<CollapseShapeOp>(ir) {
        Some(inner) => Ok((inner.source(ir), inner.groups(ir).then(&op.groups(ir)))),
        None => Ok((relaxed_source(ir, op.source(ir)).ok_or("its source is no collapse and no cast")?, op.groups(ir))),
    };
    set.add_fn("simpler collapse", find, |b, op: CollapseShapeOp, (source, groups): (Value, Groups)| {
        op.set_source(b, source);
        op.set_groups(b, &groups);
        refine_result(b, op.result(b), &Groups::collapse(&groups, source.ty(b).shape(b)));
        Ok(())
    });
    static_patterns::<CollapseShapeOp>(set);
}

/// The patterns of any reshape to a static shape.
fn static_patterns<T: OpView>(set: &mut PatternSet) {
    let find_creation = |ir: &Ir, root: T| {
        let (source, ty) = (root.op().operand(ir, 0), root.op().result_at(ir, 0).ty(ir));
        let is_creation = |op: &Op| op.is::<SplatOp>(ir) || op.is::<FromElementsOp>(ir) || op.is::<EmptyOp>(ir);
        let is_local = |op: &Op| !op.is::<EmptyOp>(ir) || op.parent_block(ir) == root.op().parent_block(ir);
        require(ty.has_static_shape(ir) && source.ty(ir).has_static_shape(ir), "a size is dynamic")?;
        source.defining_op(ir).filter(is_creation).filter(is_local).ok_or(Declined("its source is not a new tensor"))
    };
    set.add_fn("reshape of a new tensor", find_creation, |b, root: T, creation: Op| {
        let mut state = OpState::of(b, creation);
        state.types[0] = root.op().result_at(b, 0).ty(b);
        let new = b.create(state);
        b.replace_op_with(root.op(), new);
        Ok(())
    });
    let find_pair = |ir: &Ir, root: T| {
        let origin = reshaped_source(ir, root.op().operand(ir, 0)).ok_or("its source is not reshaped")?;
        let (from, to) = (origin.ty(ir), root.op().result_at(ir, 0).ty(ir));
        require(from.has_static_shape(ir) && from.with_shape(ir, to.shape(ir)) == to, "a size is dynamic")?;
        let (larger, smaller) = if from.rank(ir) > to.rank(ir) { (from, to) } else { (to, from) };
        require(to.has_static_shape(ir) && from.rank(ir) != to.rank(ir), "no single reshape does it")?;
        Ok((origin, Groups::between(larger.shape(ir), smaller.shape(ir)).ok_or("no single reshape does it")?))
    };
    set.add_fn("reshape of a reshape", find_pair, |b, root: T, (origin, groups): (Value, Groups)| {
        let shape = root.op().result_at(b, 0).ty(b).shape(b);
        let new = match origin.ty(b).rank(b) > shape.len() {
            true => collapse_shape(b, origin, &groups),
            false => expand_shape(b, origin, &groups, &IndexValue::merge(shape, &[])),
        };
        b.replace_op(root.op(), &[new]);
        Ok(())
    });
}

/// Gives the elements of `source` the shape that the tensor `shape` holds.
#[derive(Op)]
#[op(name = "tensor.reshape", traits(Pure), verify, fold, result_name = "reshape")]
#[op(format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")]
pub struct Reshape {
    source: Operand<AnyTensor>,
    shape: Operand<And<RankedTensorOf<IntOrIndex>, Rank<1>>>,
    result: Output<AnyTensor>,
}

impl Verify for ReshapeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = self.result(ir).ty(ir);
        verify_same_elements(ir, *self, ty)?;
        if let Some((from, to)) = self.source(ir).ty(ir).element_count(ir).zip(ty.element_count(ir)) {
            ensure!(ir, self, from == to, "changes the number of elements from {from} to {to}");
        }
        verify_reshape(ir, *self, self.shape(ir).ty(ir), ty)
    }
}

impl Fold for ReshapeOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        if source.ty(ir) == ty && ty.ranked_shape(ir).is_some_and(|shape| shape.len() <= 1) {
            return Some(source.into());
        }
        fold_static(ir, *self, constants[0]).or_else(|| {
            let origin = source.defined_by::<Self>(ir)?.source(ir);
            let counts = origin.ty(ir).element_count(ir).zip(ty.element_count(ir));
            counts
                .is_none_or(|(from, to)| from == to)
                .then(|| Folded::InPlace(Box::new(move |ir| self.set_source(ir, origin))))
        })
    }
}
