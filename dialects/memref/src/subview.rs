//! Views of a rectangular part of a buffer.

use terrace_ir::indexing::{DynamicIndexList, dropped_dims, dropped_dims_where, kept};
use terrace_ir::prelude::*;
use terrace_ir::{Strides, dynamic_add, dynamic_mul};

use crate::{StridedMemRef, can_cast, cast, refine_result, relaxed_source, type_like, verify_same_memory};

/// Views a slice of `source`. The type of the result may leave out dimensions of size one.
#[derive(Op)]
#[op(name = "memref.subview", traits(Pure), interfaces(Slicing, ViewLike, ResultSizes), verify, fold, no_builder)]
#[op(canonicalize = patterns, result_name = "subview")]
#[op(format = "$source `` custom<DynamicIndexList>($offsets, $static_offsets)
    custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
    attr-dict `:` type($source) `to` type($result)")]
pub struct SubView {
    source: Operand<StridedMemRef>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Array<i64>,
    static_sizes: Array<i64>,
    static_strides: Array<i64>,
    result: Output<StridedMemRef>,
}

/// Views a slice of `source`, with the same rank.
pub fn subview(b: &mut Builder, source: Value, slice: &Slice) -> Value {
    subview_dropping(b, source, slice, &vec![false; slice.sizes.len()])
}

/// Views a slice of `source` without the `dropped` dimensions, which have size one.
pub fn subview_dropping(b: &mut Builder, source: Value, slice: &Slice, dropped: &[bool]) -> Value {
    let (ty, (values, numbers)) = (subview_type(b, source.ty(b), slice, dropped), slice.split());
    SubViewOp::build(b, source, &values[0], &values[1], &values[2], &numbers[0], &numbers[1], &numbers[2], ty).result(b)
}

/// The type of a slice of the strided memref type `source`, without the `dropped` dimensions.
pub fn subview_type(ctx: &Context, source: Type, slice: &Slice, dropped: &[bool]) -> Type {
    let Strides { strides, offset } = slice_layout(ctx, source, slice);
    let layout = Strides { strides: kept(&strides, dropped).into(), offset };
    type_like(ctx, source, &kept(&slice.shape(), dropped), Some(layout.attr(ctx)))
}

fn slice_layout(ctx: &Context, source: Type, slice: &Slice) -> Strides {
    let mut layout = source.strides(ctx).expect("the source of a subview is strided");
    for (dim, stride) in layout.strides.iter_mut().enumerate() {
        layout.offset = dynamic_add(layout.offset, dynamic_mul(slice.offsets[dim].or_dynamic(), *stride));
        *stride = dynamic_mul(*stride, slice.strides[dim].or_dynamic());
    }
    layout
}

impl SubViewOp {
    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        self.match_result(ir, &self.slice(ir)).expect("the op is verified")
    }

    /// Of several unit dimensions, the strides of the result tell which are left.
    fn match_result(self, ir: &Ir, slice: &Slice) -> Option<Vec<bool>> {
        let ty = self.result(ir).ty(ir);
        let (full, found) = (slice_layout(ir, self.source(ir).ty(ir), slice), ty.strides(ir)?);
        dropped_dims_where(self.static_sizes(ir), ty.shape(ir), |from, to| full.strides[from] == found.strides[to])
            .filter(|_| full.offset == found.offset)
    }
}

impl Slicing for SubViewOp {}

views_first_operand!(SubViewOp);

impl Verify for SubViewOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (source, ty) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        verify_same_memory(ir, *self)?;
        let slice = self.verify_slice(ir, source.shape(ir))?;
        if self.match_result(ir, &slice).is_some() {
            return Ok(());
        }
        let dropped = dropped_dims(&slice.shape(), ty.shape(ir));
        let part = if dropped.is_some() { "layout" } else { "shape" };
        let expected = subview_type(ir, source, &slice, &dropped.unwrap_or_else(|| vec![false; source.rank(ir)]));
        let (found, expected) = (ty.display(ir), expected.display(ir));
        Err(self.error(ir, format!("gives `{found}`, which does not have the {part} of the slice, `{expected}`")))
    }
}

impl ResultSizes for SubViewOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Size::among(ir, self.result(ir).ty(ir), self.sizes(ir), dim)
    }
}

impl Fold for SubViewOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let source = self.source(ir);
        (source.ty(ir) == self.result(ir).ty(ir) && self.slice(ir).covers(ir, source)).then(|| source.into())
    }
}

fn patterns(set: &mut PatternSet) {
    set.add_fn("more static subview", find_refinement, |b, op: SubViewOp, (source, slice, ty)| {
        op.set_source(b, source);
        op.set_slice(b, &slice);
        refine_result(b, op.result(b), ty);
        Ok(())
    });
    let find_whole = |ir: &Ir, op: SubViewOp| {
        let source = op.source(ir);
        require(
            can_cast(ir, source.ty(ir), op.result(ir).ty(ir)) && op.slice(ir).covers(ir, source),
            "it is a true part",
        )
    };
    set.add_fn("subview of everything", find_whole, |b, op: SubViewOp, ()| {
        let whole = cast(b, op.source(b), op.result(b).ty(b));
        b.replace_op(*op, &[whole]);
        Ok(())
    });
}

/// The source without its cast, the slice with its constants, and the type that follows. The same dimensions as
/// before are dropped, although more of them may now have size one.
fn find_refinement(ir: &Ir, op: SubViewOp) -> Result<(Value, Slice, Type), Declined> {
    let (old, source) = (op.slice(ir), relaxed_source(ir, op.source(ir)).unwrap_or(op.source(ir)));
    let slice = old.folded(ir);
    require(slice != old || source != op.source(ir), "it has no constant operand and no cast")?;
    require(slice.overrun(source.ty(ir).shape(ir)).is_none(), "the slice would be out of bounds")?;
    let ty = subview_type(ir, source.ty(ir), &slice, &op.dropped_dims(ir));
    require(can_cast(ir, ty, op.result(ir).ty(ir)), "the types disagree")?;
    Ok((source, slice, ty))
}
