//! Views that give a buffer a layout or an element type of their own.

use terrace_ir::Strides;
use terrace_ir::indexing::{DynamicIndexList, refined_sizes, verify_dynamic_sizes};
use terrace_ir::prelude::*;

use crate::cast::skip_casts;
use crate::{
    CastOp, ExtractStridedMetadataOp, StridedMemRef, SubViewOp, can_cast, refine_result, type_like,
    verify_identity_layouts, verify_same_memory,
};

/// Views the buffer behind `source` with a new offset, sizes and strides. Those of `source` play no part.
#[derive(Op)]
#[op(name = "memref.reinterpret_cast", traits(Pure), interfaces(Slicing, ViewLike, ResultSizes), verify, fold)]
#[op(canonicalize = reinterpret_patterns, no_builder, result_name = "reinterpret_cast")]
#[op(format = "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets)
    `` `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes)
    `` `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides)
    attr-dict `:` type($source) `to` type($result)")]
pub struct ReinterpretCast {
    source: Operand<AnyRankedOrUnrankedMemRef>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Array<i64>,
    static_sizes: Array<i64>,
    static_strides: Array<i64>,
    result: Output<StridedMemRef>,
}

/// Views the buffer behind `source` as a `ty`. `layout` has a single offset.
pub fn reinterpret_cast(b: &mut Builder, source: Value, layout: &Slice, ty: Type) -> Value {
    let (values, numbers) = layout.split();
    ReinterpretCastOp::build(b, source, &values[0], &values[1], &values[2], &numbers[0], &numbers[1], &numbers[2], ty)
        .result(b)
}

/// The offset, the sizes and the strides of a strided memref type.
fn layout_numbers(ctx: &Context, ty: Type) -> Option<Vec<i64>> {
    ty.strides(ctx).map(|layout| [&[layout.offset], ty.shape(ctx), &layout.strides].concat())
}

impl Slicing for ReinterpretCastOp {}

impl ReinterpretCastOp {
    fn numbers(self, ir: &Ir) -> Vec<i64> {
        [self.static_offsets(ir), self.static_sizes(ir), self.static_strides(ir)].concat()
    }
}

impl Verify for ReinterpretCastOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = self.result(ir).ty(ir);
        verify_same_memory(ir, *self)?;
        self.verify_lists(ir, [1, ty.rank(ir), ty.rank(ir)])?;
        let stated = layout_numbers(ir, ty).unwrap_or_default();
        let fits = stated.into_iter().zip(self.numbers(ir)).all(|(stated, given)| stated == DYNAMIC || stated == given);
        ensure!(ir, self, fits, "gives `{}`, whose offset, sizes or strides are not the op's", ty.display(ir));
        Ok(())
    }
}

impl ResultSizes for ReinterpretCastOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Some(Size::Known(self.slice(ir).sizes[dim]))
    }
}

impl Fold for ReinterpretCastOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        if source.ty(ir) == ty && layout_numbers(ir, ty).is_some_and(|numbers| !numbers.contains(&DYNAMIC)) {
            return Some(source.into());
        }
        let view = source.defining_op(ir)?;
        if let Some(parts) = view.cast::<ExtractStridedMetadataOp>(ir) {
            let same = self.operands(ir).iter().copied().eq(parts.results(ir)) && parts.source(ir).ty(ir) == ty;
            // The op looks only at the address of the buffer, which is that of the memref it was taken from.
            let origin = parts.source(ir);
            return Some(if same {
                origin.into()
            } else {
                Folded::InPlace(Box::new(move |ir| self.set_source(ir, origin)))
            });
        }
        let from_start = view.cast::<SubViewOp>(ir).is_some_and(|it| it.static_offsets(ir).iter().all(|&at| at == 0));
        let origin = (view.is::<Self>(ir) || view.is::<CastOp>(ir) || from_start).then(|| view.operand(ir, 0))?;
        Some(Folded::InPlace(Box::new(move |ir| self.set_source(ir, origin))))
    }
}

fn reinterpret_patterns(set: &mut PatternSet) {
    let find_same = |ir: &Ir, op: ReinterpretCastOp| {
        let (from, numbers) = (op.source(ir).ty(ir), op.numbers(ir));
        let same = !numbers.contains(&DYNAMIC) && layout_numbers(ir, from) == Some(numbers);
        require(same && can_cast(ir, from, op.result(ir).ty(ir)), "the layout may change")
    };
    set.add_fn("unchanged layout", find_same, |b, op: ReinterpretCastOp, ()| {
        let cast = crate::cast(b, op.source(b), op.result(b).ty(b));
        b.replace_op(*op, &[cast]);
        Ok(())
    });
    let find = |ir: &Ir, op: ReinterpretCastOp| {
        let (old, new) = (op.slice(ir), op.slice(ir).folded(ir));
        require(old != new, "no operand is constant")?;
        let layout = Strides { strides: IndexValue::split(&new.strides).0.into(), offset: new.offsets[0].or_dynamic() };
        let ty = type_like(ir, op.source(ir).ty(ir), &new.shape(), Some(layout.attr(ir)));
        require(can_cast(ir, ty, op.result(ir).ty(ir)), "the types disagree").map(|()| (new, ty))
    };
    set.add_fn("constant layout", find, |b, op: ReinterpretCastOp, (layout, ty): (Slice, Type)| {
        op.set_slice(b, &layout);
        refine_result(b, op.result(b), ty);
        Ok(())
    });
}

/// Views the bytes of `source`, from `byte_shift` on, as a buffer with the identity layout and any element type.
#[derive(Op)]
#[op(name = "memref.view", traits(Pure), interfaces(ViewLike, ResultSizes), verify, fold, result_name = "view")]
#[op(canonicalize = view_patterns)]
#[op(format = "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)")]
pub struct View {
    source: Operand<And<MemRefOf<I8>, Rank<1>>>,
    byte_shift: Operand<Index>,
    sizes: Vec<Operand<Index>>,
    result: Output<AnyMemRef>,
}

impl Verify for ViewOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (source, result) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        verify_identity_layouts(ir, *self)?;
        ensure!(ir, self, source.memory_space(ir) == result.memory_space(ir), "changes the memory space");
        verify_dynamic_sizes(ir, *self, result, self.sizes(ir))
    }
}

impl ResultSizes for ViewOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Size::among(ir, self.result(ir).ty(ir), self.sizes(ir), dim)
    }
}

impl Fold for ViewOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        if source.ty(ir) == ty && ty.has_static_shape(ir) && constants[1].is_some_and(|shift| shift.is_zero(ir)) {
            return Some(source.into());
        }
        source.defined_by::<CastOp>(ir).filter(|cast| cast.source(ir).ty(ir).layout(ir).is_none())?;
        skip_casts(ir, *self, constants)
    }
}

fn view_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: ViewOp| {
        refined_sizes(ir, op.result(ir).ty(ir), op.sizes(ir)).ok_or(Declined("no size is constant"))
    };
    set.add_fn("constant sizes of a view", find, |b, op: ViewOp, sizes: Vec<IndexValue>| {
        let (shape, values) = IndexValue::split(&sizes);
        op.set_sizes(b, &values);
        refine_result(b, op.result(b), op.result(b).ty(b).with_shape(b, &shape));
        Ok(())
    });
}

/// Views a buffer with its dimensions in another order.
#[derive(Op)]
#[op(name = "memref.transpose", traits(Pure), interfaces(ViewLike, ResultSizes), verify, fold, no_builder)]
#[op(result_name = "transpose")]
#[op(format = "$source custom<BareMap>($permutation) attr-dict `:` type($source) `to` type($result)")]
pub struct Transpose {
    source: Operand<StridedMemRef>,
    permutation: AffineMap,
    result: Output<StridedMemRef>,
}

views_first_operand!(ReinterpretCastOp, ViewOp, TransposeOp);

/// Views `source` so that dimension `i` is its dimension `order[i]`.
///
/// # Panics
/// If `order` is no permutation of the dimensions.
pub fn transpose(b: &mut Builder, source: Value, order: &[usize]) -> Value {
    let map = AffineMap::projection(b, order.len(), order.iter().copied());
    let ty = transposed_type(b, source.ty(b), map).expect("the order is a permutation of the dimensions");
    TransposeOp::build(b, source, map, ty).result(b)
}

fn transposed_type(ctx: &Context, source: Type, map: AffineMap) -> Option<Type> {
    let Strides { strides, offset } = source.strides(ctx).filter(|it| it.strides.len() == map.dims(ctx))?;
    let layout = Strides { strides: map.permute(ctx, &strides)?.into(), offset };
    Some(type_like(ctx, source, &map.permute(ctx, source.shape(ctx))?, Some(layout.attr(ctx))))
}

impl Verify for TransposeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (map, found) = (self.permutation(ir), self.result(ir).ty(ir));
        verify_same_memory(ir, *self)?;
        let expected = transposed_type(ir, self.source(ir).ty(ir), map).filter(|_| map.is_permutation(ir));
        let expected =
            expected.ok_or_else(|| self.error(ir, "expects a permutation of the dimensions of its source"))?;
        let fits = layout_numbers(ir, found) == layout_numbers(ir, expected);
        ensure!(ir, self, fits, "gives `{}`, expected `{}`", found.display(ir), expected.display(ir));
        Ok(())
    }
}

impl ResultSizes for TransposeOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Some(Size::Of(self.source(ir), self.permutation(ir).results(ir)[dim].as_dim(ir)?))
    }
}

impl Fold for TransposeOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (source, map) = (self.source(ir), self.permutation(ir));
        if map.is_identity(ir) && source.ty(ir) == self.result(ir).ty(ir) {
            return Some(source.into());
        }
        let inner = source.defined_by::<Self>(ir)?;
        let (origin, map) = (inner.source(ir), map.compose(ir, inner.permutation(ir)));
        Some(Folded::InPlace(Box::new(move |ir| {
            self.set_source(ir, origin);
            self.set_permutation(ir, map);
        })))
    }
}

/// `(d0, d1) -> (d1, d0)`, without `affine_map<...>` around it.
struct BareMap;

impl Directive for BareMap {
    fn parse(p: &mut Parser, args: &mut Bindings) -> Result<()> {
        let map = p.affine_map()?;
        args.set::<AffineMap>(p, 0, map);
        Ok(())
    }

    fn print(p: &mut Printer, args: &Arguments) {
        p.affine_map(args.get::<AffineMap>(0).expect("the op is verified"));
    }
}
