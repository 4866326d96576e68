//! Putting a border around a tensor.

use terrace_ir::indexing::{DynamicIndexList, verify_index_list};
use terrace_ir::prelude::*;
use terrace_ir::{dynamic_add, shapes_compatible};

use crate::create::{element_body, verify_element_body};
use crate::{CastOp, is_relaxation, refine_result, relaxed_source, verify_same_elements};

/// Gives `source` with `low` more elements before and `high` more after each dimension, which its body computes.
#[derive(Op)]
#[op(name = "tensor.pad", traits(Pure), terminator = "tensor.yield", interfaces(ResultSizes), verify, fold, no_builder)]
#[op(canonicalize = patterns, result_name = "padded")]
#[op(format = "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low)
    `high` `` custom<DynamicIndexList>($high, $static_high) $body attr-dict `:` type($source) `to` type($result)")]
pub struct Pad {
    source: Operand<AnyRankedTensor>,
    low: Vec<Operand<Index>>,
    high: Vec<Operand<Index>>,
    static_low: Array<i64>,
    static_high: Array<i64>,
    /// Whether the op stays, as a copy, even if it adds nothing.
    nofold: Flag,
    body: SingleBlock,
    result: Output<AnyRankedTensor>,
}

/// `source` with a border of `value`.
pub fn pad(b: &mut Builder, source: Value, low: &[IndexValue], high: &[IndexValue], value: Value) -> Value {
    pad_as(b, source, low, high, value, source.ty(b).with_shape(b, &padded_shape(source.ty(b).shape(b), low, high)))
}

/// Like [`pad`], with a result type that may have more static sizes than the operands tell.
pub fn pad_as(
    b: &mut Builder,
    source: Value,
    low: &[IndexValue],
    high: &[IndexValue],
    value: Value,
    ty: Type,
) -> Value {
    let (body, low, high) = (element_body(b, low.len(), |_, _| value), IndexValue::split(low), IndexValue::split(high));
    PadOp::build(b, source, &low.1, &high.1, &low.0, &high.0, body, ty).result(b)
}

fn padded_shape(shape: &[i64], low: &[IndexValue], high: &[IndexValue]) -> Vec<i64> {
    let padded = |dim: usize| dynamic_add(shape[dim], dynamic_add(low[dim].or_dynamic(), high[dim].or_dynamic()));
    (0..shape.len()).map(padded).collect()
}

impl PadOp {
    /// How many elements are added before each dimension.
    pub fn low_sizes(self, ir: &Ir) -> Vec<IndexValue> {
        IndexValue::merge(self.static_low(ir), self.low(ir))
    }

    /// How many elements are added after each dimension.
    pub fn high_sizes(self, ir: &Ir) -> Vec<IndexValue> {
        IndexValue::merge(self.static_high(ir), self.high(ir))
    }

    /// The value of the whole border, if there is one. A constant may be defined in the body.
    pub fn uniform_value(self, ir: &Ir) -> Option<Value> {
        let value = self.body(ir).block(ir).last_op(ir)?.operand(ir, 0);
        (!value.is_defined_inside(ir, *self) || value.constant(ir).is_some()).then_some(value)
    }

    pub(crate) fn set_sizes(self, ir: &mut Ir, low: &[IndexValue], high: &[IndexValue]) {
        let (low, high) = (IndexValue::split(low), IndexValue::split(high));
        self.set_static_low(ir, &low.0);
        self.set_low(ir, &low.1);
        self.set_static_high(ir, &high.0);
        self.set_high(ir, &high.1);
    }
}

impl Verify for PadOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (source, ty) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        verify_same_elements(ir, *self, ty)?;
        verify_index_list(ir, *self, "low paddings", source.rank(ir), self.static_low(ir), self.low(ir))?;
        verify_index_list(ir, *self, "high paddings", source.rank(ir), self.static_high(ir), self.high(ir))?;
        let shape = padded_shape(source.shape(ir), &self.low_sizes(ir), &self.high_sizes(ir));
        let (found, expected) =
            (Type::tensor(ir, ty.shape(ir), ty.element(ir)), Type::tensor(ir, &shape, ty.element(ir)));
        ensure!(
            ir,
            self,
            is_relaxation(ir, found, expected),
            "gives `{}`, expected `{}`",
            ty.display(ir),
            expected.display(ir)
        );
        verify_element_body(ir, *self)
    }
}

impl ResultSizes for PadOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        (self.static_low(ir)[dim] == 0 && self.static_high(ir)[dim] == 0).then(|| Size::Of(self.source(ir), dim))
    }
}

impl Fold for PadOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        let zero = |sizes: &[i64]| sizes.iter().all(|&size| size == 0);
        let not_cut = self.static_low(ir).iter().chain(self.static_high(ir)).all(|&size| size >= 0 || size == DYNAMIC);
        let adds_nothing =
            ty.has_static_shape(ir) && not_cut || zero(self.static_low(ir)) && zero(self.static_high(ir));
        (source.ty(ir) == ty && adds_nothing && !self.nofold(ir)).then(|| source.into())
    }
}

/// What a pad is changed to.
struct Padding {
    source: Value,
    low: Vec<IndexValue>,
    high: Vec<IndexValue>,
    shape: Vec<i64>,
}

fn patterns(set: &mut PatternSet) {
    let apply = |b: &mut Builder, op: PadOp, new: Padding| {
        op.set_source(b, new.source);
        op.set_sizes(b, &new.low, &new.high);
        refine_result(b, op.result(b), &new.shape);
        Ok(())
    };
    set.add_fn("more static pad", find_refinement, apply).add_fn("pad of a pad", find_inner_pad, apply);
    set.add(crate::pad_chain::ComposeAcrossSlice);
    let find_nothing = |ir: &Ir, op: PadOp| {
        let is_zero = op.static_low(ir).iter().chain(op.static_high(ir)).all(|&size| size == 0);
        require(is_zero && !op.nofold(ir), "it adds elements")
    };
    set.add_fn("pad by nothing", find_nothing, |b, op: PadOp, ()| {
        let source = crate::cast(b, op.source(b), op.result(b).ty(b));
        b.replace_op(*op, &[source]);
        Ok(())
    });
}

fn find_refinement(ir: &Ir, op: PadOp) -> Result<Padding, Declined> {
    let (source, old) = (relaxed_source(ir, op.source(ir)).unwrap_or(op.source(ir)), op.result(ir).ty(ir));
    let fold = |sizes: Vec<IndexValue>| sizes.iter().map(|size| size.folded_size(ir)).collect::<Vec<_>>();
    let (low, high) = (fold(op.low_sizes(ir)), fold(op.high_sizes(ir)));
    let only_user = op.result(ir).single_use(ir).filter(|it| it.op.parent_block(ir) == op.parent_block(ir));
    let cast_to = only_user.and_then(|it| it.op.cast::<CastOp>(ir)).map(|cast| cast.dest(ir).ty(ir));
    let known = cast_to.filter(|&ty| is_relaxation(ir, ty, old)).unwrap_or(old).shape(ir);
    let inferred = padded_shape(source.ty(ir).shape(ir), &low, &high);
    require(
        shapes_compatible(&inferred, known) && inferred.iter().all(|&it| it >= 0 || it == DYNAMIC),
        "the sizes disagree",
    )?;
    let shape: Vec<_> = inferred.into_iter().zip(known).map(|(a, &b)| a.max(b)).collect();
    let same =
        source == op.source(ir) && low == op.low_sizes(ir) && high == op.high_sizes(ir) && shape == old.shape(ir);
    require(!same, "it has no constant operand and no cast").map(|()| Padding { source, low, high, shape })
}

pub(crate) fn require_same_border(ir: &Ir, op: PadOp, other: PadOp) -> Result<(), Declined> {
    let (a, b) = op.uniform_value(ir).zip(other.uniform_value(ir)).ok_or("a border is not uniform")?;
    require(a == b || a.constant(ir).is_some() && a.constant(ir) == b.constant(ir), "the borders differ")
}

fn find_inner_pad(ir: &Ir, op: PadOp) -> Result<Padding, Declined> {
    let inner = op.source(ir).defined_by::<PadOp>(ir).filter(|it| !it.nofold(ir)).ok_or("its source is not padded")?;
    require_same_border(ir, op, inner)?;
    let sum = |(&a, &b): (&i64, &i64)| a.checked_add(b).filter(|_| a >= 0 && b >= 0).map(IndexValue::Static);
    let sums =
        |a: &[i64], b: &[i64]| a.iter().zip(b).map(sum).collect::<Option<Vec<_>>>().ok_or("a padding is dynamic");
    let (low, high) =
        (sums(op.static_low(ir), inner.static_low(ir))?, sums(op.static_high(ir), inner.static_high(ir))?);
    Ok(Padding { source: inner.source(ir), low, high, shape: op.result(ir).ty(ir).shape(ir).into() })
}
