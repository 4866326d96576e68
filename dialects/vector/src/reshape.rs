//! Ops that give a whole vector another shape or type.

use terrace_ir::prelude::*;

use crate::rearrange::{Lane, Rearrange, fold_rearrangement};
use crate::shape::{Dim, delinearize, dims, has_type, linearize, same_lanes, vector_of};

/// Repeats a scalar or vector along new outer dimensions, and along its dimensions of size 1.
#[derive(Op)]
#[op(name = "vector.broadcast", traits(Pure), interfaces(Rearrange), verify, fold)]
#[op(canonicalize = crate::combine::patterns)]
#[op(format = "$source attr-dict `:` type($source) `to` type($vector)")]
pub struct Broadcast {
    source: Operand,
    vector: Output<AnyVector>,
}

impl Verify for BroadcastOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        same_lanes(ir, *self, &[self.source(ir), self.vector(ir)])?;
        let (from, to) = (dims(ir, self.source(ir).ty(ir)), dims(ir, self.vector(ir).ty(ir)));
        ensure!(ir, self, from.len() <= to.len(), "source rank higher than destination rank");
        for (&from, &to) in from.iter().rev().zip(to.iter().rev()) {
            ensure!(ir, self, from == to || from == (1, false), "dimension mismatch ({} vs. {})", from.0, to.0);
        }
        Ok(())
    }
}

impl Rearrange for BroadcastOp {
    fn source_of(self, ir: &Ir, _: usize, position: &[i64]) -> Option<Lane> {
        let shape = self.source(ir).ty(ir).shape(ir);
        let inner = position[position.len() - shape.len()..].iter().zip(shape).map(|(&index, &size)| index % size);
        Some(Lane::new(self.source(ir), inner.collect::<Vec<_>>()))
    }
}

/// Folds an op whose kind composes: one that changes nothing goes, and of two in a row the second does it all.
fn fold_chain(ir: &Ir, op: Op) -> Option<Folded> {
    let source = op.operand(ir, 0);
    if source.ty(ir) == op.result_at(ir, 0).ty(ir) {
        return Some(source.into());
    }
    let first = source.defining_op(ir).filter(|earlier| earlier.def(ir) == op.def(ir))?.operand(ir, 0);
    Some(Folded::InPlace(Box::new(move |ir| ir.set_operand(op, 0, first))))
}

impl Fold for BroadcastOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        fold_chain(ir, *self).or_else(|| constants[0].and_then(|_| fold_rearrangement(ir, *self, constants)))
    }
}

/// The same elements in the same row-major order, in another shape.
#[derive(Op)]
#[op(name = "vector.shape_cast", traits(Pure, SameOperandsAndResultElementType), interfaces(Rearrange), verify, fold)]
#[op(canonicalize(splat_stays_splat::<ShapeCastOp>()))]
#[op(format = "$source attr-dict `:` type($source) `to` type($result)")]
pub struct ShapeCast {
    source: Operand<AnyVector>,
    result: Output<AnyVector>,
}

impl Verify for ShapeCastOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let size = |value: Value| {
            let ty = value.ty(ir);
            (ty.element_count(ir), ty.scalable_dims(ir).iter().filter(|&&scalable| scalable).count())
        };
        let (from, to) = (size(self.source(ir)), size(self.result(ir)));
        ensure!(ir, self, from.0 == to.0, "has different numbers of elements at source and result");
        ensure!(ir, self, from.1 == to.1, "has different numbers of scalable dimensions at source and result");
        Ok(())
    }
}

impl Rearrange for ShapeCastOp {
    fn source_of(self, ir: &Ir, _: usize, position: &[i64]) -> Option<Lane> {
        let number = linearize(self.result(ir).ty(ir).shape(ir), position);
        Some(Lane::new(self.source(ir), delinearize(self.source(ir).ty(ir).shape(ir), number)))
    }
}

impl Fold for ShapeCastOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let reshaped = || {
            let data = constants[0]?.as_dense(ir)?.data.to_vec();
            Some(Attr::dense_from_bytes(ir, self.result(ir).ty(ir), data).into())
        };
        fold_chain(ir, *self).or_else(reshaped)
    }
}

/// The pattern that turns an op that rearranges the broadcast of a scalar into a broadcast of that scalar.
pub(crate) fn splat_stays_splat<T: OpView>() -> impl Pattern {
    SplatStaysSplat::<T>(std::marker::PhantomData)
}

struct SplatStaysSplat<T>(std::marker::PhantomData<fn() -> T>);

impl<T: OpView> Pattern for SplatStaysSplat<T> {
    type Root = T;
    type Match = Value;

    fn find(&self, ir: &Ir, root: T) -> Result<Value, Declined> {
        let scalar = |value: &Value| {
            Some(value.defined_by::<BroadcastOp>(ir)?.source(ir)).filter(|source| !source.ty(ir).is_vector(ir))
        };
        let mut scalars = root.op().operands(ir).iter().map(scalar);
        let first = scalars.next().flatten().ok_or("the source is no broadcast of a scalar")?;
        require(scalars.all(|other| other == Some(first)), "the sources differ")?;
        Ok(first)
    }

    fn apply(&self, b: &mut Builder, root: T, scalar: Value) -> Result<()> {
        let spread = broadcast(b, scalar, root.op().result_at(b, 0).ty(b));
        b.replace_op(root.op(), &[spread]);
        Ok(())
    }
}

/// The same bits as elements of another type. Only the last dimension may change.
#[derive(Op)]
#[op(name = "vector.bitcast", traits(Pure), verify, fold)]
#[op(format = "$source attr-dict `:` type($source) `to` type($result)")]
pub struct Bitcast {
    source: Operand<AnyVector>,
    result: Output<AnyVector>,
}

impl Verify for BitcastOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (from, to) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        ensure!(ir, self, from.rank(ir) == to.rank(ir), "source and result have different ranks");
        let outer = |ty: Type| &ty.shape(ir)[..ty.rank(ir).saturating_sub(1)];
        ensure!(ir, self, outer(from) == outer(to), "dimension size mismatch: only the last dimension may change");
        let bits =
            |ty: Type| Some(i128::from(ty.element(ir).bit_width(ir)?) * i128::from(*ty.shape(ir).last().unwrap_or(&1)));
        let equal = from == to || bits(from).is_some_and(|count| Some(count) == bits(to));
        ensure!(ir, self, equal, "source and result bit widths of the last dimension must be equal");
        Ok(())
    }
}

impl Fold for BitcastOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let ty = self.result(ir).ty(ir);
        let reinterpreted = || {
            let dense = constants[0]?.as_dense(ir)?;
            let [from, to] = [dense.ty, ty].map(|ty| ty.element(ir).bit_width(ir).filter(|bits| bits % 8 == 0));
            let (from, to) = (from?, to?);
            // A splat stays one only if a new element is a whole number of old ones.
            let copies = if dense.splat { (to % from.max(1) == 0).then(|| to / from.max(1))? } else { 1 };
            Some(Attr::dense_from_bytes(ir, ty, dense.data.repeat(copies as usize)).into())
        };
        fold_chain(ir, *self).or_else(reinterpreted)
    }
}

/// Reorders dimensions: the result's dimension `i` is the source's dimension `permutation[i]`.
#[derive(Op)]
#[op(name = "vector.transpose", traits(Pure), interfaces(Rearrange), verify, fold, no_builder)]
#[op(canonicalize(splat_stays_splat::<TransposeOp>()))]
#[op(format = "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)")]
pub struct Transpose {
    vector: Operand<AnyVector>,
    permutation: Array<i64>,
    result: Output<AnyVector>,
}

fn transposed(ctx: &Context, ty: Type, permutation: &[i64]) -> Type {
    let all = dims(ctx, ty);
    vector_of(ctx, &permutation.iter().map(|&dim| all[dim as usize]).collect::<Vec<Dim>>(), ty.element(ctx))
}

/// `vector` with its dimensions in the order of `permutation`.
pub fn transpose(b: &mut Builder, vector: Value, permutation: &[i64]) -> Value {
    TransposeOp::build(b, vector, permutation, transposed(b, vector.ty(b), permutation)).result(b)
}

impl Verify for TransposeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (ty, permutation) = (self.vector(ir).ty(ir), self.permutation(ir));
        let mut sorted = permutation.to_vec();
        sorted.sort_unstable();
        let rank = ty.rank(ir) as i64;
        ensure!(ir, self, sorted.into_iter().eq(0..rank), "expected a permutation of {rank} dimensions");
        has_type(ir, *self, "a result", self.result(ir), transposed(ir, ty, permutation))
    }
}

impl Rearrange for TransposeOp {
    fn source_of(self, ir: &Ir, _: usize, position: &[i64]) -> Option<Lane> {
        let mut source = vec![0; position.len()];
        self.permutation(ir).iter().zip(position).for_each(|(&dim, &index)| source[dim as usize] = index);
        Some(Lane::new(self.vector(ir), source))
    }
}

impl Fold for TransposeOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (source, permutation) = (self.vector(ir), self.permutation(ir));
        if permutation.is_sorted() {
            return Some(source.into());
        }
        let Some(first) = source.defined_by::<TransposeOp>(ir) else { return fold_rearrangement(ir, *self, constants) };
        let both: Vec<i64> = permutation.iter().map(|&dim| first.permutation(ir)[dim as usize]).collect();
        Some(Folded::InPlace(Box::new(move |ir| {
            self.set_vector(ir, first.vector(ir));
            self.set_permutation(ir, &both);
        })))
    }
}

/// Views a contiguous memref as one whose inner dimensions are a vector element.
#[derive(Op)]
#[op(name = "vector.type_cast", traits(Pure), interfaces(ViewLike), verify)]
#[op(format = "$memref attr-dict `:` type($memref) `to` type($result)")]
pub struct TypeCast {
    memref: Operand<And<AnyMemRef, StaticShape>>,
    result: Output<AnyMemRef>,
}

impl ViewLike for TypeCastOp {
    fn view_source(self, ir: &Ir) -> Value {
        self.memref(ir)
    }
}

impl Verify for TypeCastOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (from, to) = (self.memref(ir).ty(ir), self.result(ir).ty(ir));
        let plain = from.strides(ir) == Type::memref(ir, from.shape(ir), from.element(ir)).strides(ir);
        ensure!(ir, self, plain && to.layout(ir).is_none(), "expects memrefs with the identity layout");
        ensure!(ir, self, from.memory_space(ir) == to.memory_space(ir), "expects result in same memory space");
        let flat = |ty: Type| ([ty.shape(ir), ty.element(ir).shape(ir)].concat(), ty.element(ir).element(ir));
        ensure!(ir, self, flat(from).1 == flat(to).1, "expects result and operand with same underlying scalar type");
        ensure!(ir, self, flat(from).0 == flat(to).0, "expects concatenated result and operand shapes to be equal");
        Ok(())
    }
}
