//! Casts between tensor types, and folding them into the ops around them.

use terrace_ir::indexing::kept;
use terrace_ir::prelude::*;
use terrace_ir::shapes_compatible;

use crate::{EmptyOp, ExtractSliceOp};

/// Gives a tensor a type that tells more or less about its sizes or rank.
#[derive(Op)]
#[op(name = "tensor.cast", traits(Pure), interfaces(CastLike, ResultSizes), fold, canonicalize = patterns)]
#[op(result_name = "cast", format = "$source attr-dict `:` type($source) `to` type($dest)")]
pub struct Cast {
    source: Operand<AnyTensor>,
    dest: Output<AnyTensor>,
}

fn shapes_fit(ctx: &Context, a: Type, b: Type) -> bool {
    a.ranked_shape(ctx).zip(b.ranked_shape(ctx)).is_none_or(|(a, b)| shapes_compatible(a, b))
}

/// Whether `to` is the ranked tensor type `from`, but for sizes that it leaves dynamic.
pub fn is_relaxation(ctx: &Context, from: Type, to: Type) -> bool {
    let forgets = |(a, b): (&[i64], &[i64])| {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || b == DYNAMIC) && from.with_shape(ctx, b) == to
    };
    from.ranked_shape(ctx).zip(to.ranked_shape(ctx)).is_some_and(forgets)
}

/// The source of `value`, if that is a cast which only forgets static sizes.
pub fn relaxed_source(ir: &Ir, value: Value) -> Option<Value> {
    value.defined_by::<CastOp>(ir).map(|cast| cast.source(ir)).filter(|it| is_relaxation(ir, it.ty(ir), value.ty(ir)))
}

/// `value` as a `ty`, through a cast if it is not one.
pub fn cast_if_needed(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { cast(b, value, ty) }
}

/// Gives the result `value` this shape, and has its users see the old type through a cast.
pub fn refine_result(b: &mut Builder, value: Value, shape: &[i64]) {
    b.retype_result(value, value.ty(b).with_shape(b, shape), cast);
}

/// The fold of an op whose results do not depend on the sizes of its operands: those skip casts that forget sizes.
pub fn fold_casts(ir: &Ir, op: Op) -> Option<Folded> {
    Folded::with_operands(ir, op, |_, value| relaxed_source(ir, value))
}

/// Makes the operands of an op of destination style skip the casts that forget sizes. Its results follow its inits.
pub fn absorb_casts(b: &mut Builder, op: DestinationStyleOp) {
    for position in 0..op.operands(b).len() {
        let Some(source) = relaxed_source(b, op.operand(b, position)) else { continue };
        b.set_operand(*op, position, source);
        if let Some(result) = op.tied_result(b, position) {
            refine_result(b, result, source.ty(b).shape(b));
        }
    }
}

/// `sizes`, made static wherever `shape` is.
pub(crate) fn with_static_sizes(sizes: &[IndexValue], shape: &[i64]) -> Vec<IndexValue> {
    sizes.iter().zip(shape).map(|(&old, &size)| if size == DYNAMIC { old } else { size.into() }).collect()
}

impl CastLike for CastOp {
    fn is_valid_cast(self, ir: &Ir) -> bool {
        let (from, to) = (self.source(ir).ty(ir), self.dest(ir).ty(ir));
        from.element(ir) == to.element(ir) && shapes_fit(ir, from, to)
    }
}

impl ResultSizes for CastOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Some(Size::Of(self.source(ir), dim))
    }
}

impl Fold for CastOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (middle, ty) = (self.source(ir), self.dest(ir).ty(ir));
        let origin = middle.defined_by::<CastOp>(ir)?.source(ir);
        if origin.ty(ir) == ty {
            return Some(origin.into());
        }
        // Sizes that only the type in the middle knows are worth keeping.
        let told =
            |(dim, size)| size == &DYNAMIC || [origin.ty(ir), ty].iter().any(|it| it.shape(ir).get(dim) == Some(size));
        let is_redundant = shapes_fit(ir, origin.ty(ir), ty) && middle.ty(ir).shape(ir).iter().enumerate().all(told);
        is_redundant.then(|| Folded::InPlace(Box::new(move |ir| self.set_source(ir, origin))))
    }
}

fn patterns(set: &mut PatternSet) {
    /// The producer, if the cast tells more about its result and runs whenever that is made.
    fn refined<T: OpView>(ir: &Ir, op: CastOp) -> Result<T, Declined> {
        let source = op.source(ir);
        require(is_relaxation(ir, op.dest(ir).ty(ir), source.ty(ir)), "the cast adds no size")?;
        source.defined_by(ir).ok_or(Declined("the producer is another op"))
    }
    set.add_fn("cast of an empty tensor", refined::<EmptyOp>, |b, op: CastOp, empty| {
        let ty = op.dest(b).ty(b);
        let sizes = IndexValue::split(&with_static_sizes(&empty.sizes(b), ty.shape(b))).1;
        let new = EmptyOp::build(b, &sizes, ty);
        b.replace_op_with(*op, *new);
        Ok(())
    });
    let find_slice = |ir: &Ir, op: CastOp| {
        let extract = refined::<ExtractSliceOp>(ir, op)?;
        let (dropped, old) = (extract.dropped_dims(ir), extract.slice(ir));
        let slice = crate::slice::with_reduced_shape(old, &dropped, op.dest(ir).ty(ir).shape(ir));
        require(slice.overrun(extract.source(ir).ty(ir).shape(ir)).is_none(), "the slice would be out of bounds")?;
        debug_assert_eq!(kept(&slice.shape(), &dropped), op.dest(ir).ty(ir).shape(ir));
        Ok((extract.source(ir), slice))
    };
    set.add_fn("cast of a slice", find_slice, |b, op: CastOp, (source, slice): (Value, Slice)| {
        let new = crate::extract_slice_as(b, source, &slice, op.dest(b).ty(b));
        b.replace_op(*op, &[new]);
        Ok(())
    });
}

/// Reads the bits of each element as another type of the same width.
#[derive(Op)]
#[op(name = "tensor.bitcast", traits(Pure), interfaces(CastLike), fold)]
#[op(format = "$source attr-dict `:` type($source) `to` type($dest)")]
pub struct Bitcast {
    source: Operand<TensorOf<Or<AnyInteger, AnyFloat>>>,
    dest: Output<TensorOf<Or<AnyInteger, AnyFloat>>>,
}

impl CastLike for BitcastOp {
    fn is_valid_cast(self, ir: &Ir) -> bool {
        let (from, to) = (self.source(ir).ty(ir), self.dest(ir).ty(ir));
        from.element(ir).bit_width(ir) == to.element(ir).bit_width(ir) && shapes_fit(ir, from, to)
    }
}

impl Fold for BitcastOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let origin = self.source(ir).defined_by::<Self>(ir)?.source(ir);
        Folded::with_operands(ir, *self, |_, _| shapes_fit(ir, origin.ty(ir), self.dest(ir).ty(ir)).then_some(origin))
    }
}
