//! Taking vectors apart and putting them together.

use terrace_ir::indexing::DynamicIndexList;
use terrace_ir::prelude::*;

use crate::chains::{SkipInserts, is_far_from_its_part};
use crate::rearrange::{Lane, Rearrange, RearrangeOp, fold_rearrangement};
use crate::shape::{Fixed, delinearize, dims, linearize, same_lanes, vector_or_scalar};
use crate::{BroadcastOp, broadcast};

/// A position that makes the result poison.
const POISON: i64 = -1;

/// Gives the element, or the vector of lower rank, at a position in the outer dimensions.
#[derive(Op)]
#[op(name = "vector.extract", traits(Pure), interfaces(Rearrange), verify, fold, no_builder)]
#[op(canonicalize(ExtractOfBroadcast, SkipInserts))]
#[op(format = "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict `:` type($result) \
               `from` type($source)")]
pub struct Extract {
    source: Operand<AnyVector>,
    dynamic_position: Vec<Operand<Index>>,
    static_position: Array<i64>,
    result: Output,
}

/// Replaces the element, or the vector of lower rank, at a position in the outer dimensions.
#[derive(Op)]
#[op(name = "vector.insert", traits(Pure), interfaces(Rearrange), verify, fold, no_builder)]
#[op(format = "$value `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict `:` \
               type($value) `into` type($dest)")]
pub struct Insert {
    value: Operand,
    dest: Operand<AnyVector>,
    dynamic_position: Vec<Operand<Index>>,
    static_position: Array<i64>,
    #[type_of(dest)]
    result: Output<AnyVector>,
}

fn split<I: Copy + Into<IndexValue>>(position: &[I]) -> (Vec<i64>, Vec<Value>) {
    IndexValue::split(&position.iter().map(|&index| index.into()).collect::<Vec<_>>())
}

/// The part of `source` at `position`: a scalar if that has an index for each dimension.
pub fn extract<I: Copy + Into<IndexValue>>(b: &mut Builder, source: Value, position: &[I]) -> Value {
    let ((statics, dynamics), ty) = (split(position), source.ty(b));
    let part = vector_or_scalar(b, &dims(b, ty)[position.len()..], ty.element(b));
    ExtractOp::build(b, source, &dynamics, &statics, part).result(b)
}

/// `dest` with `value` at `position`.
pub fn insert<I: Copy + Into<IndexValue>>(b: &mut Builder, value: Value, dest: Value, position: &[I]) -> Value {
    let (statics, dynamics) = split(position);
    InsertOp::build(b, value, dest, &dynamics, &statics).result(b)
}

/// Checks that `part` is what `whole` has at a position.
fn check_part(ir: &Ir, op: Op, whole: Value, part: Value, statics: &[i64], dynamics: &[Value]) -> Result<()> {
    same_lanes(ir, op, &[whole, part])?;
    let (all, count) = (dims(ir, whole.ty(ir)), statics.iter().filter(|&&index| index == DYNAMIC).count());
    ensure!(ir, op, count == dynamics.len(), "has {count} dynamic positions, but {} values for them", dynamics.len());
    ensure!(ir, op, statics.len() <= all.len(), "expected a position of rank no greater than the vector's rank");
    for (dim, (&index, &(size, _))) in statics.iter().zip(&all).enumerate() {
        let fits = index == DYNAMIC || (POISON..size).contains(&index);
        ensure!(ir, op, fits, "expected position #{dim} to be below {size} and not negative, or -1 for poison");
    }
    let (found, expected) = (part.ty(ir), vector_or_scalar(ir, &all[statics.len()..], whole.ty(ir).element(ir)));
    ensure!(
        ir,
        op,
        found == expected,
        "expected {} at this position, found {}",
        expected.display(ir),
        found.display(ir)
    );
    Ok(())
}

/// The position with its constant indices made static, if that changes it.
fn folded_position(ir: &Ir, shape: &[i64], position: Vec<IndexValue>) -> Option<(Vec<i64>, Vec<Value>)> {
    let fold = |(index, &size): (&IndexValue, &i64)| {
        index.constant(ir).filter(|number| (0..size).contains(number)).map_or(*index, IndexValue::Static)
    };
    let folded: Vec<IndexValue> = position.iter().zip(shape).map(fold).collect();
    (folded != position).then(|| IndexValue::split(&folded))
}

impl ExtractOp {
    /// The position.
    pub fn position(self, ir: &Ir) -> Vec<IndexValue> {
        IndexValue::merge(self.static_position(ir), self.dynamic_position(ir))
    }

    /// The fold that makes the op read `source` at `position`.
    fn redirect(self, ir: &Ir, source: Value, position: Vec<i64>) -> Folded {
        if source.ty(ir) == self.result(ir).ty(ir) {
            return source.into();
        }
        Folded::InPlace(Box::new(move |ir| {
            ir.set_operands(*self, &[source]);
            self.set_static_position(ir, &position);
        }))
    }

    /// Looks through the ops that the source is made by, for the nearest place where the part exists whole.
    fn trace(self, ir: &Ir) -> Option<Folded> {
        let (mut source, position) = (self.source(ir), self.static_position(ir).to_vec());
        if is_far_from_its_part(ir, self) {
            return None;
        }
        while let Some(insert) = source.defined_by::<InsertOp>(ir).filter(|insert| insert.is_plain(ir)) {
            let at = insert.static_position(ir);
            if at.iter().zip(&position).any(|(a, b)| a != b) {
                source = insert.dest(ir);
            } else if at.len() <= position.len() {
                return Some(self.redirect(ir, insert.value(ir), position[at.len()..].to_vec()));
            } else {
                break;
            }
        }
        if source != self.source(ir) {
            return Some(self.redirect(ir, source, position));
        }
        if let Some(outer) = source.defined_by::<ExtractOp>(ir).filter(|outer| outer.is_static(ir)) {
            return Some(self.redirect(ir, outer.source(ir), [outer.static_position(ir), &position].concat()));
        }
        let ValueDef::Result(op, result) = source.def(ir) else { return None };
        let op = RearrangeOp::traceable(ir, op).filter(|_| !self.result(ir).ty(ir).is_vector(ir))?;
        let lane = op.source_of(ir, result, &position)?;
        Some(self.redirect(ir, lane.value, lane.position))
    }
}

impl Verify for ExtractOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        check_part(ir, *self, self.source(ir), self.result(ir), self.static_position(ir), self.dynamic_position(ir))
    }
}

impl Rearrange for ExtractOp {
    fn is_static(self, ir: &Ir) -> bool {
        self.dynamic_position(ir).is_empty()
    }

    fn source_of(self, ir: &Ir, _: usize, position: &[i64]) -> Option<Lane> {
        let at = self.static_position(ir);
        (!at.contains(&POISON)).then(|| Lane::new(self.source(ir), [at, position].concat()))
    }
}

impl Fold for ExtractOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        if let Some((statics, dynamics)) = folded_position(ir, source.ty(ir).shape(ir), self.position(ir)) {
            return Some(Folded::InPlace(Box::new(move |ir| {
                self.set_dynamic_position(ir, &dynamics);
                self.set_static_position(ir, &statics);
            })));
        }
        let spread = source.defined_by::<BroadcastOp>(ir).map_or(source, |broadcast| broadcast.source(ir));
        if spread.ty(ir) == ty {
            return Some(spread.into());
        }
        let plain = self.static_position(ir).iter().all(|&index| index >= 0);
        fold_rearrangement(ir, *self, &constants[..1]).or_else(|| plain.then(|| self.trace(ir))?)
    }
}

/// Broadcasts to the extracted vector alone: all parts of a broadcast along new dimensions are alike.
struct ExtractOfBroadcast;

impl Pattern for ExtractOfBroadcast {
    type Root = ExtractOp;
    type Match = Value;

    fn find(&self, ir: &Ir, extract: ExtractOp) -> Result<Value, Declined> {
        let source = extract.source(ir).defined_by::<BroadcastOp>(ir).ok_or("the source is no broadcast")?.source(ir);
        let ty = extract.result(ir).ty(ir);
        require(ty.is_vector(ir) && source.ty(ir).rank(ir) <= ty.rank(ir), "the position selects in the source")?;
        Ok(source)
    }

    fn apply(&self, b: &mut Builder, extract: ExtractOp, source: Value) -> Result<()> {
        let spread = broadcast(b, source, extract.result(b).ty(b));
        b.replace_op(*extract, &[spread]);
        Ok(())
    }
}

impl InsertOp {
    /// The position.
    pub fn position(self, ir: &Ir) -> Vec<IndexValue> {
        IndexValue::merge(self.static_position(ir), self.dynamic_position(ir))
    }

    /// Whether the position is neither dynamic nor poison.
    pub(crate) fn is_plain(self, ir: &Ir) -> bool {
        self.static_position(ir).iter().all(|&index| index >= 0)
    }
}

impl Verify for InsertOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        check_part(ir, *self, self.dest(ir), self.value(ir), self.static_position(ir), self.dynamic_position(ir))
    }
}

impl Rearrange for InsertOp {
    fn is_static(self, ir: &Ir) -> bool {
        self.dynamic_position(ir).is_empty()
    }

    fn source_of(self, ir: &Ir, _: usize, position: &[i64]) -> Option<Lane> {
        self.is_plain(ir).then(|| match position.strip_prefix(self.static_position(ir)) {
            Some(inner) => Lane::new(self.value(ir), inner),
            None => Lane::new(self.dest(ir), position),
        })
    }
}

impl Fold for InsertOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (value, dest, position) = (self.value(ir), self.dest(ir), self.position(ir));
        if value.ty(ir) == dest.ty(ir) {
            return Some(value.into());
        }
        if value.defined_by::<ExtractOp>(ir).is_some_and(|it| it.source(ir) == dest && it.position(ir) == position) {
            return Some(dest.into());
        }
        if let Some(hidden) = dest.defined_by::<InsertOp>(ir).filter(|earlier| earlier.position(ir) == position) {
            return Some(Folded::InPlace(Box::new(move |ir| self.set_dest(ir, hidden.dest(ir)))));
        }
        if let Some((statics, dynamics)) = folded_position(ir, dest.ty(ir).shape(ir), position) {
            return Some(Folded::InPlace(Box::new(move |ir| {
                self.set_dynamic_position(ir, &dynamics);
                self.set_static_position(ir, &statics);
            })));
        }
        constants[0].and(constants[1]).and_then(|_| fold_rearrangement(ir, *self, &constants[..2]))
    }
}

/// Makes a vector from its elements, in row-major order.
#[derive(Op)]
#[op(name = "vector.from_elements", traits(Pure), interfaces(Rearrange), verify, fold, canonicalize(SameElements))]
#[op(format = "$elements attr-dict `:` type($dest)")]
pub struct FromElements {
    #[type_of(dest, via = element_type)]
    elements: Vec<Operand>,
    dest: Output<Fixed>,
}

impl Verify for FromElementsOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (found, expected) = (self.elements(ir).len(), self.dest(ir).ty(ir).element_count(ir).unwrap_or(i64::MAX));
        ensure!(ir, self, found as i64 == expected, "expected {expected} elements, found {found}");
        Ok(())
    }
}

impl Rearrange for FromElementsOp {
    fn source_of(self, ir: &Ir, _: usize, position: &[i64]) -> Option<Lane> {
        Some(Lane::new(self.elements(ir)[linearize(self.dest(ir).ty(ir).shape(ir), position) as usize], []))
    }
}

impl Fold for FromElementsOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let elements = self.elements(ir);
        let whole = elements[0].defined_by::<ToElementsOp>(ir).filter(|parts| {
            parts.source(ir).ty(ir) == self.dest(ir).ty(ir) && parts.elements(ir).iter().eq(elements.iter().copied())
        });
        whole.map(|parts| parts.source(ir).into()).or_else(|| fold_rearrangement(ir, *self, constants))
    }
}

/// Turns a list of one repeated element into a broadcast.
struct SameElements;

impl Pattern for SameElements {
    type Root = FromElementsOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: FromElementsOp) -> Result<(), Declined> {
        require(op.elements(ir).windows(2).all(|pair| pair[0] == pair[1]), "the elements differ")
    }

    fn apply(&self, b: &mut Builder, op: FromElementsOp, (): ()) -> Result<()> {
        let spread = broadcast(b, op.elements(b)[0], op.dest(b).ty(b));
        b.replace_op(*op, &[spread]);
        Ok(())
    }
}

/// Gives all elements of a vector, in row-major order.
#[derive(Op)]
#[op(name = "vector.to_elements", traits(Pure), interfaces(Rearrange), infer, fold)]
#[op(format = "$source attr-dict `:` type($source)")]
pub struct ToElements {
    source: Operand<AnyVector>,
    elements: Vec<Output>,
}

impl InferTypes for ToElementsOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        const LIMIT: i64 = 1 << 20;
        let ty = self.source(ir).ty(ir);
        let count = ty.element_count(ir).unwrap_or(i64::MAX);
        ensure!(ir, self, count <= LIMIT, "would have more than {LIMIT} results");
        Ok(Types::from_elem(ty.element(ir), count as usize))
    }
}

impl Rearrange for ToElementsOp {
    fn source_of(self, ir: &Ir, result: usize, _: &[i64]) -> Option<Lane> {
        let source = self.source(ir);
        Some(Lane::new(source, delinearize(source.ty(ir).shape(ir), result as i64)))
    }
}

impl Fold for ToElementsOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let source = self.source(ir);
        let maker = RearrangeOp::traceable(ir, source.defining_op(ir)?).filter(|op| op.results(ir).len() == 1)?;
        let scalar = |position: Vec<i64>| {
            let value = maker.source_of(ir, 0, &position)?.value;
            (!value.ty(ir).is_vector(ir)).then_some(FoldResult::Value(value))
        };
        crate::positions(source.ty(ir).shape(ir)).map(scalar).collect::<Option<_>>().map(Folded::Results)
    }
}

/// The vector `0, 1, 2, ...`.
#[derive(Op)]
#[op(name = "vector.step", traits(Pure), format = "attr-dict `:` type($result)")]
pub struct Step {
    result: Output<And<VectorOf<Index>, Rank<1>>>,
}

/// The number that scalable dimensions are multiplied by.
#[derive(Op)]
#[op(name = "vector.vscale", traits(Pure), format = "attr-dict", result_name = "vscale")]
pub struct Vscale {
    result: Output<Index>,
}

type_constraint!(Scalable1D, "scalable vector of rank 1", |ctx, ty| ty.scalable_dims(ctx) == [true]);

/// Gives a stretch of a scalable vector.
#[derive(Op)]
#[op(name = "vector.scalable.extract", traits(Pure, SameOperandsAndResultElementType), verify)]
#[op(format = "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)")]
pub struct ScalableExtract {
    source: Operand<Scalable1D>,
    pos: i64,
    result: Output<And<AnyVector, Rank<1>>>,
}

/// Replaces a stretch of a scalable vector.
#[derive(Op)]
#[op(name = "vector.scalable.insert", traits(Pure, SameOperandsAndResultElementType), verify)]
#[op(format = "$value `,` $dest `[` $pos `]` attr-dict `:` type($value) `into` type($dest)")]
pub struct ScalableInsert {
    value: Operand<And<AnyVector, Rank<1>>>,
    dest: Operand<Scalable1D>,
    pos: i64,
    #[type_of(dest)]
    result: Output<Scalable1D>,
}

fn check_stretch(ir: &Ir, op: Op, position: i64, stretch: Value) -> Result<()> {
    let length = stretch.ty(ir).shape(ir)[0];
    ensure!(ir, op, position % length == 0, "expected a position that is a multiple of {length}, found {position}");
    Ok(())
}

impl Verify for ScalableExtractOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        check_stretch(ir, *self, self.pos(ir), self.result(ir))
    }
}

impl Verify for ScalableInsertOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        check_stretch(ir, *self, self.pos(ir), self.value(ir))
    }
}
