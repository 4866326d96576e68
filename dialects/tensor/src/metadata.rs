//! Asking a tensor for its rank and sizes.

use terrace_ir::indexing::{SizeQuery, fold_size_query};
use terrace_ir::prelude::*;

use crate::CastOp;

/// Gives the size of a dimension.
#[derive(Op)]
#[op(name = "tensor.dim", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable, SizeQuery))]
#[op(fold = fold_size_query::<CastOp>)]
#[op(canonicalize = dim_patterns, result_name = "dim", format = "attr-dict $source `,` $index `:` type($source)")]
pub struct Dim {
    source: Operand<And<AnyTensor, Not<terrace_ir::fields::Rank<0>>>>,
    index: Operand<Index>,
    result: Output<Index>,
}

/// The size of a dimension of `tensor`. It creates a `tensor.dim` only if the producers of `tensor` do not tell.
pub fn size_of(b: &mut Builder, tensor: Value, position: usize) -> IndexValue {
    match Size::of(b, tensor, position) {
        Size::Known(size) => size,
        Size::Of(origin, position) => dim(b, origin, position).into(),
    }
}

/// The sizes of all dimensions of a ranked tensor; see [`size_of`].
pub fn sizes_of(b: &mut Builder, tensor: Value) -> Vec<IndexValue> {
    (0..tensor.ty(b).rank(b)).map(|position| size_of(b, tensor, position)).collect()
}

impl SizeQuery for DimOp {}

impl ConditionallySpeculatable for DimOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        self.is_in_range(ir)
    }
}

fn dim_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: DimOp| op.traced(ir).ok_or(Declined("the size is not that of another tensor"));
    set.add_fn("size of a derived tensor", find, |b, op: DimOp, (origin, position)| {
        let size = dim(b, origin, position);
        b.replace_op(*op, &[size]);
        Ok(())
    });
}

/// Gives the number of dimensions.
#[derive(Op)]
#[op(name = "tensor.rank", traits(Pure), fold, result_name = "rank", format = "$tensor attr-dict `:` type($tensor)")]
pub struct Rank {
    tensor: Operand<AnyTensor>,
    result: Output<Index>,
}

impl Fold for RankOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        Some(Attr::index(ir, self.tensor(ir).ty(ir).ranked_shape(ir)?.len() as i64).into())
    }
}
