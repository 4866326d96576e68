//! Casts between memref types, and folding them into their users.

use terrace_ir::prelude::*;
use terrace_ir::{Strides, shapes_compatible};

/// Views a buffer through a type that tells more or less about its sizes, strides or rank.
#[derive(Op)]
#[op(name = "memref.cast", traits(Pure), interfaces(CastLike, ViewLike, ResultSizes), fold, result_name = "cast")]
#[op(format = "$source attr-dict `:` type($source) `to` type($dest)")]
pub struct Cast {
    source: Operand<AnyRankedOrUnrankedMemRef>,
    dest: Output<AnyRankedOrUnrankedMemRef>,
}

/// Whether `memref.cast` may go from one type to the other.
pub fn can_cast(ctx: &Context, from: Type, to: Type) -> bool {
    let same_memory = from.element(ctx) == to.element(ctx) && from.memory_space(ctx) == to.memory_space(ctx);
    let layouts_fit = || {
        let (a, b) = (from.strides(ctx)?, to.strides(ctx)?);
        Some(shapes_compatible(&a.strides, &b.strides) && shapes_compatible(&[a.offset], &[b.offset]))
    };
    same_memory
        && match (from.ranked_shape(ctx), to.ranked_shape(ctx)) {
            (Some(a), Some(b)) => {
                shapes_compatible(a, b) && (from.layout(ctx) == to.layout(ctx) || layouts_fit() == Some(true))
            }
            (a, b) => a.is_some() || b.is_some(),
        }
}

/// Whether the type `to` tells nothing about a buffer that `from` does not, and both are strided.
pub fn is_relaxation(ctx: &Context, from: Type, to: Type) -> bool {
    let numbers =
        |ty: Type| ty.strides(ctx).map(|Strides { strides, offset }| [ty.shape(ctx), &strides, &[offset]].concat());
    let relaxed =
        numbers(from).zip(numbers(to)).is_some_and(|(a, b)| a.iter().zip(b).all(|(&a, b)| a == b || b == DYNAMIC));
    relaxed && can_cast(ctx, from, to)
}

/// The source of `value`, if that is a cast which only forgets static information.
pub fn relaxed_source(ir: &Ir, value: Value) -> Option<Value> {
    value.defined_by::<CastOp>(ir).map(|cast| cast.source(ir)).filter(|it| is_relaxation(ir, it.ty(ir), value.ty(ir)))
}

/// `value` as a `ty`, through a cast if it is not one.
pub fn cast_if_needed(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { cast(b, value, ty) }
}

/// Gives the result `value` the type `ty`, and has its users see the old type through a cast.
pub fn refine_result(b: &mut Builder, value: Value, ty: Type) {
    b.retype_result(value, ty, cast);
}

/// The fold of an op that accepts any memref of the same rank: its operands skip the casts that forget information.
pub fn fold_casts(ir: &Ir, op: Op) -> Option<Folded> {
    fold_casts_from(ir, op, 0)
}

/// Like [`fold_casts`], for the operands from position `first` on.
pub(crate) fn fold_casts_from(ir: &Ir, op: Op, first: usize) -> Option<Folded> {
    let source = |value: Value| {
        let source = value.defined_by::<CastOp>(ir)?.source(ir);
        // A ranked type that says less about the layout could be one that the op does not accept.
        let (from, to) = (source.ty(ir), value.ty(ir));
        let fits = !to.is::<AnyMemRef>(ir) || from.layout(ir).is_none() || is_relaxation(ir, from, to);
        (from.is::<AnyMemRef>(ir) && fits).then_some(source)
    };
    Folded::with_operands(ir, op, |position, value| source(value).filter(|_| position >= first))
}

/// [`fold_casts`], as the option `fold` takes it.
pub fn skip_casts(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    fold_casts(ir, op)
}

impl CastLike for CastOp {
    fn is_valid_cast(self, ir: &Ir) -> bool {
        can_cast(ir, self.source(ir).ty(ir), self.dest(ir).ty(ir))
    }
}

impl ResultSizes for CastOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Some(Size::Of(self.source(ir), dim))
    }
}

impl Fold for CastOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.dest(ir).ty(ir));
        if source.ty(ir) == ty {
            return Some(source.into());
        }
        let origin = source.defined_by::<CastOp>(ir)?.source(ir);
        can_cast(ir, origin.ty(ir), ty).then(|| Folded::InPlace(Box::new(move |ir| self.set_source(ir, origin))))
    }
}

/// Views a buffer from another memory space.
#[derive(Op)]
#[op(name = "memref.memory_space_cast", traits(Pure), interfaces(CastLike, ViewLike), fold)]
#[op(result_name = "memspacecast", format = "$source attr-dict `:` type($source) `to` type($dest)")]
pub struct MemorySpaceCast {
    source: Operand<AnyRankedOrUnrankedMemRef>,
    dest: Output<AnyRankedOrUnrankedMemRef>,
}

impl CastLike for MemorySpaceCastOp {
    fn is_valid_cast(self, ir: &Ir) -> bool {
        let rest = |value: Value| (value.ty(ir).ranked_shape(ir), value.ty(ir).element(ir), value.ty(ir).layout(ir));
        rest(self.source(ir)) == rest(self.dest(ir))
    }
}

impl Fold for MemorySpaceCastOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let source = self.source(ir);
        if source.ty(ir) == self.dest(ir).ty(ir) {
            return Some(source.into());
        }
        Folded::with_operands(ir, *self, |_, value| Some(value.defined_by::<Self>(ir)?.source(ir)))
    }
}

attr_constraint!(/** An alignment that is promised. */ pub PromisedAlignment: i32, "an i32 power of two", |_, bytes| {
    bytes > 0 && bytes.count_ones() == 1
});

/// Gives its operand, with the promise that the first element is aligned to `alignment` bytes.
#[derive(Op)]
#[op(name = "memref.assume_alignment", traits(Pure, SameOperandsAndResultType), interfaces(ViewLike, ResultSizes))]
#[op(fold, result_name = "assume_align", format = "$memref `,` $alignment attr-dict `:` type($memref)")]
pub struct AssumeAlignment {
    memref: Operand<AnyMemRef>,
    alignment: PromisedAlignment,
    result: Output<AnyMemRef>,
}

impl ResultSizes for AssumeAlignmentOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Some(Size::Of(self.memref(ir), dim))
    }
}

impl Fold for AssumeAlignmentOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let earlier = self.memref(ir).defined_by::<Self>(ir)?;
        (earlier.alignment(ir) >= self.alignment(ir)).then(|| self.memref(ir).into())
    }
}

/// Gives its operands, with the promise that no two of them overlap.
#[derive(Op)]
#[op(name = "memref.distinct_objects", traits(Pure), verify, format = "$objects attr-dict `:` type($objects)")]
pub struct DistinctObjects {
    objects: Vec<Operand<AnyMemRef>>,
    #[type_of(objects)]
    views: Vec<Output<AnyMemRef>>,
}

impl Verify for DistinctObjectsOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, !self.objects(ir).is_empty(), "expects at least one operand");
        Ok(())
    }
}

views_first_operand!(CastOp, MemorySpaceCastOp, AssumeAlignmentOp);
