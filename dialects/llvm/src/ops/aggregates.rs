//! Taking apart and putting together arrays, structs and vectors.

use terrace_ir::prelude::*;

use crate::syntax::MemberType;
use crate::{Aggregate, Compatible, Lanes, PoisonValueAttr, Primitive, UndefValueAttr, ZeroValueAttr, nested_type};

/// How many insertions a fold looks through, so that folding all of a long chain does not take quadratic time.
const MAX_INSERTIONS: usize = 256;

/// The member of an array or struct at a path of positions.
#[derive(Op)]
#[op(name = "llvm.extractvalue", traits(Pure), infer, fold)]
#[op(format = "$container `` $position attr-dict `:` type($container) ` `")]
pub struct ExtractValue {
    container: Operand<Aggregate>,
    position: Array<i64>,
    result: Output<Compatible>,
}

fn type_at(ir: &Ir, op: Op, container: Value, path: &[i64]) -> Result<Type> {
    let ty = container.ty(ir);
    nested_type(ir, ty, path).ok_or_else(|| op.error(ir, format!("`{}` has no member at {path:?}", ty.display(ir))))
}

impl InferTypes for ExtractValueOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        Ok(Types::from_slice(&[type_at(ir, self.op(), self.container(ir), self.position(ir))?]))
    }
}

/// Follows insertions and extractions to the earliest value known to hold the member of `container` at `path`, and
/// gives it with the path that is left.
fn trace_member(ir: &Ir, mut container: Value, path: &[i64]) -> (Value, Vec<i64>) {
    let mut path = path.to_vec();
    for _ in 0..MAX_INSERTIONS {
        if path.is_empty() {
            break;
        }
        if let Some(extract) = container.defined_by::<ExtractValueOp>(ir) {
            container = extract.container(ir);
            path.splice(..0, extract.position(ir).iter().copied());
            continue;
        }
        let Some(insert) = container.defined_by::<InsertValueOp>(ir) else { break };
        let written = insert.position(ir);
        if path.starts_with(written) {
            container = insert.value(ir);
            path.drain(..written.len());
        } else if written.starts_with(&path) {
            break;
        } else {
            container = insert.container(ir);
        }
    }
    (container, path)
}

/// The member of `container` at `path`: the value that was inserted there if that is known, or else an extraction.
pub fn member(b: &mut Builder, container: Value, path: &[i64]) -> Value {
    match trace_member(b, container, path) {
        (value, rest) if rest.is_empty() => value,
        (value, rest) => extractvalue(b, value, &rest),
    }
}

impl Fold for ExtractValueOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        if let Some(constant) = constants[0].and_then(|all| constant_member(ir, all, self.result(ir).ty(ir))) {
            return Some(constant.into());
        }
        let (source, path) = trace_member(ir, self.container(ir), self.position(ir));
        if source == self.result(ir) || source == self.container(ir) && !path.is_empty() {
            return None;
        }
        if path.is_empty() {
            return Some(source.into());
        }
        Some(Folded::InPlace(Box::new(move |ir| {
            self.set_container(ir, source);
            self.set_position(ir, &path);
        })))
    }
}

/// The member of type `ty` of a constant whose members are all alike.
fn constant_member(ctx: &Context, all: Attr, ty: Type) -> Option<Attr> {
    let uniform: [Attr; 3] =
        [UndefValueAttr::new(ctx).into(), PoisonValueAttr::new(ctx).into(), ZeroValueAttr::new(ctx).into()];
    if uniform.contains(&all) {
        return Some(all);
    }
    all.as_splat(ctx).filter(|scalar| scalar.ty(ctx) == Some(ty.element(ctx)))?.broadcast(ctx, ty)
}

/// An array or struct with the member at a path of positions replaced.
#[derive(Op)]
#[op(name = "llvm.insertvalue", traits(Pure), verify, fold)]
#[op(format = "$value `,` $container `` $position attr-dict `:` type($container) \
               custom<MemberType>(type($value), ref(type($container)), ref($position), ref($container))")]
pub struct InsertValue {
    container: Operand<Aggregate>,
    value: Operand<Primitive>,
    position: Array<i64>,
    #[type_of(container)]
    result: Output<Aggregate>,
}

impl Verify for InsertValueOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (found, member) = (self.value(ir).ty(ir), type_at(ir, self.op(), self.container(ir), self.position(ir))?);
        ensure!(ir, self, found == member, "inserts `{}` in place of `{}`", found.display(ir), member.display(ir));
        Ok(())
    }
}

impl Fold for InsertValueOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let extract = self.value(ir).defined_by::<ExtractValueOp>(ir)?;
        let puts_back = extract.container(ir) == self.container(ir) && extract.position(ir) == self.position(ir);
        puts_back.then(|| self.container(ir).into())
    }
}

/// The array or struct of type `ty` that holds `members`.
pub fn aggregate(b: &mut Builder, ty: Type, members: &[Value]) -> Value {
    let empty = crate::poison(b, ty);
    members.iter().zip(0..).fold(empty, |all, (&member, position)| insertvalue(b, all, member, &[position]))
}

/// One lane of a vector.
#[derive(Op)]
#[op(name = "llvm.extractelement", traits(Pure))]
#[op(format = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)")]
pub struct ExtractElement {
    vector: Operand<Lanes>,
    position: Operand<SignlessInteger>,
    #[type_of(vector, via = element_type)]
    result: Output,
}

/// A vector with one lane replaced.
#[derive(Op)]
#[op(name = "llvm.insertelement", traits(Pure))]
#[op(format = "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)")]
pub struct InsertElement {
    vector: Operand<Lanes>,
    #[type_of(vector, via = element_type)]
    value: Operand,
    position: Operand<SignlessInteger>,
    #[type_of(vector)]
    result: Output<Lanes>,
}

/// Picks lanes from two vectors, numbered through both. -1 picks poison.
#[derive(Op)]
#[op(name = "llvm.shufflevector", traits(Pure, SameTypeOperands), infer, fold)]
#[op(format = "$first `,` $second $mask attr-dict `:` type($first) ` `")]
pub struct ShuffleVector {
    first: Operand<Lanes>,
    second: Operand<Lanes>,
    mask: Array<i32>,
    result: Output<Lanes>,
}

impl InferTypes for ShuffleVectorOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        let (ty, mask) = (self.first(ir).ty(ir), self.mask(ir));
        let (lanes, scalable) = (ty.shape(ir)[0], ty.scalable_dims(ir));
        ensure!(ir, self, !mask.is_empty(), "needs a mask that is not empty");
        ensure!(
            ir,
            self,
            scalable.is_empty() || mask.iter().all(|&lane| lane == 0),
            "can only splat a scalable vector"
        );
        if let Some(lane) = mask.iter().find(|&&lane| lane < -1 || i64::from(lane) / 2 >= lanes) {
            return Err(self.error(ir, format!("picks lane {lane} of two vectors of {lanes}")));
        }
        let kind = TypeKind::Vector { shape: &[mask.len() as i64], scalable, element: ty.element(ir) };
        Ok(Types::from_slice(&[Type::new(ir, kind)]))
    }
}

impl Fold for ShuffleVectorOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (ty, mask) = (self.result(ir).ty(ir), self.mask(ir));
        if ty != self.first(ir).ty(ir) || !ty.scalable_dims(ir).is_empty() {
            return None;
        }
        let counts_from = |start: usize| mask.iter().zip(start..).all(|(&lane, expected)| lane as usize == expected);
        let source = if counts_from(0) { self.first(ir) } else { counts_from(mask.len()).then(|| self.second(ir))? };
        Some(source.into())
    }
}

/// The vector of type `ty` with `scalar` in every lane.
pub fn splat(b: &mut Builder, scalar: Value, ty: Type) -> Value {
    let empty = crate::poison(b, ty);
    let lane = crate::number(b, Type::I32, 0);
    let first = insertelement(b, empty, scalar, lane);
    shufflevector(b, first, empty, &vec![0; ty.shape(b)[0] as usize])
}
