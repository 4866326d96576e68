//! Conversions between scalar types, which work lane by lane on vectors, and `llvm.bitcast`.

use terrace_ir::numeric::Int;
use terrace_ir::prelude::*;

use super::arithmetic::int_constant;
use crate::layout::scalar_bits;
use crate::syntax::OverflowFlags;
use crate::{Aggregate, DereferenceableAttr, Floats, Ints, Overflow, PointerType, Pointers, Primitive};

macro_rules! casts {
    ($($(#[$meta:meta])* $schema:ident $name:literal: $from:ty => $to:ty;)*) => {$(
        #[derive(Op)]
        $(#[$meta])*
        #[op(name = $name, traits(Pure), format = "$input attr-dict `:` type($input) `to` type($result)")]
        pub struct $schema {
            input: Operand<$from>,
            result: Output<$to>,
        }
    )*};
}

casts! {
    /// Widens an integer, filling with its sign.
    #[op(verify = verify_wider, fold)] SExt "llvm.sext": Ints => Ints;
    /// Widens a float.
    #[op(verify = verify_wider)] FpExt "llvm.fpext": Floats => Floats;
    /// Rounds a float to a narrower type.
    #[op(verify = verify_narrower)] FpTrunc "llvm.fptrunc": Floats => Floats;
    /// Rounds a float towards zero. It gives poison if the signed integer cannot hold that.
    #[op(verify = verify_lanes)] FpToSi "llvm.fptosi": Floats => Ints;
    /// Rounds a float towards zero. It gives poison if the unsigned integer cannot hold that.
    #[op(verify = verify_lanes)] FpToUi "llvm.fptoui": Floats => Ints;
    /// The float nearest to a signed integer.
    #[op(verify = verify_lanes)] SiToFp "llvm.sitofp": Ints => Floats;
    /// An address as an integer.
    #[op(verify = verify_lanes)] PtrToInt "llvm.ptrtoint": Pointers => Ints;
    /// A pointer to the same memory in another address space.
    #[op(verify = verify_lanes, fold = fold_round_trip)] AddrSpaceCast "llvm.addrspacecast": Pointers => Pointers;
    /// The same bits as another type.
    #[op(verify, fold = fold_round_trip)] Bitcast "llvm.bitcast": Bits => Bits;
}

type Bits = And<Primitive, Not<Aggregate>>;

/// Keeps the low bits of an integer.
#[derive(Op)]
#[op(name = "llvm.trunc", traits(Pure), verify = verify_narrower, fold)]
#[op(format = "$input `` custom<OverflowFlags>($overflow) attr-dict `:` type($input) `to` type($result)")]
pub struct Trunc {
    input: Operand<Ints>,
    result: Output<Ints>,
    #[attr(name = "overflowFlags", default)]
    overflow: BareFlags<Overflow>,
}

/// Widens an integer, filling with zeros.
#[derive(Op)]
#[op(name = "llvm.zext", traits(Pure), verify = verify_wider, fold)]
#[op(format = "(`nneg` $non_negative^)? $input attr-dict `:` type($input) `to` type($result)")]
pub struct ZExt {
    input: Operand<Ints>,
    result: Output<Ints>,
    #[attr(name = "nonNeg")]
    non_negative: Flag,
}

/// The float nearest to an unsigned integer.
#[derive(Op)]
#[op(name = "llvm.uitofp", traits(Pure), verify = verify_lanes)]
#[op(format = "(`nneg` $non_negative^)? $input attr-dict `:` type($input) `to` type($result)")]
pub struct UiToFp {
    input: Operand<Ints>,
    result: Output<Floats>,
    #[attr(name = "nonNeg")]
    non_negative: Flag,
}

/// An integer as an address.
#[derive(Op)]
#[op(name = "llvm.inttoptr", traits(Pure), verify = verify_lanes)]
#[op(format = "$input (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($input) `to` type($result)")]
pub struct IntToPtr {
    input: Operand<Ints>,
    result: Output<Pointers>,
    dereferenceable: Option<DereferenceableAttr>,
}

/// Converts integers to the type `to`, whether that is wider, narrower or the same.
pub fn resize(b: &mut Builder, input: Value, to: Type, is_signed: bool) -> Value {
    match input.ty(b).element(b).int_width(b).cmp(&to.element(b).int_width(b)) {
        std::cmp::Ordering::Equal => input,
        std::cmp::Ordering::Greater => trunc(b, input, to),
        std::cmp::Ordering::Less if is_signed => sext(b, input, to),
        std::cmp::Ordering::Less => zext(b, input, to),
    }
}

fn types(ir: &Ir, op: Op) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir))
}

fn verify_lanes(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = types(ir, op);
    let keeps_lanes = from.with_element(ir, to.element(ir)) == to;
    ensure!(ir, op, keeps_lanes, "`{}` and `{}` differ in their lanes", from.display(ir), to.display(ir));
    Ok(())
}

fn verify_wider(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = types(ir, op);
    let is_wider = to.element(ir).bit_width(ir) > from.element(ir).bit_width(ir);
    ensure!(ir, op, is_wider, "`{}` is not wider than `{}`", to.display(ir), from.display(ir));
    verify_lanes(ir, op)
}

fn verify_narrower(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = types(ir, op);
    let is_narrower = to.element(ir).bit_width(ir) < from.element(ir).bit_width(ir);
    ensure!(ir, op, is_narrower, "`{}` is not narrower than `{}`", to.display(ir), from.display(ir));
    verify_lanes(ir, op)
}

impl Verify for BitcastOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (from, to) = types(ir, self.op());
        let pointer = |ty: Type| PointerType::cast(ir, ty.element(ir));
        ensure!(ir, self, pointer(from) == pointer(to), "can only cast a pointer to a pointer of its address space");
        let bits = |ty: Type| {
            let lanes = if ty.is_vector(ir) { ty.element_count(ir)? } else { 1 };
            scalar_bits(ir, ty.element(ir))?.checked_mul(lanes as u64)
        };
        ensure!(ir, self, bits(from) == bits(to), "`{}` and `{}` differ in size", from.display(ir), to.display(ir));
        Ok(())
    }
}

/// Folds a cast that changes nothing, or that follows another of its kind.
fn fold_round_trip(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let (input, (from, to)) = (op.operand(ir, 0), types(ir, op));
    if from == to {
        return Some(input.into());
    }
    let source = input.defining_op(ir).filter(|earlier| earlier.def(ir) == op.def(ir))?.operand(ir, 0);
    if source.ty(ir) == to {
        return Some(source.into());
    }
    (source != input).then(|| Folded::InPlace(Box::new(move |ir| ir.set_operand(op, 0, source))))
}

fn fold_resize(ir: &Ir, op: Op, constant: Option<Attr>, resize: fn(&Int, u32) -> Int) -> Option<Folded> {
    let (from, to) = types(ir, op);
    Some(Attr::from_int(ir, to, &resize(&int_constant(ir, constant, from)?, to.int_width(ir)?)).into())
}

impl Fold for SExtOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        fold_resize(ir, self.op(), constants[0], Int::sext)
    }
}

impl Fold for ZExtOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        fold_resize(ir, self.op(), constants[0], Int::zext)
    }
}

impl Fold for TruncOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let widened = self.input(ir).defining_op(ir).filter(|op| op.is::<SExtOp>(ir) || op.is::<ZExtOp>(ir));
        match widened.map(|op| op.operand(ir, 0)) {
            Some(source) if source.ty(ir) == self.result(ir).ty(ir) => Some(source.into()),
            _ => fold_resize(ir, self.op(), constants[0], Int::zext),
        }
    }
}
