//! The ops inside a module.

use terrace::prelude::*;

use crate::{BundleType, ClockType, Data};

/// Wires that are tied to a number.
#[derive(Op)]
#[op(name = "ckt.constant", traits(Pure, ConstantLike), format = "$value attr-dict")]
pub struct Constant {
    value: IntAttr,
    #[type_of(value)]
    result: Output<AnyInteger>,
}

/// Inverts each bit.
#[derive(Op)]
#[op(name = "ckt.not", traits(Pure, Involution, SameOperandsAndResultType), fold)]
#[op(format = "$input attr-dict `:` type($result)")]
pub struct Not {
    input: Operand<AnyInteger>,
    result: Output<AnyInteger>,
}

impl Fold for NotOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        Some(Attr::from_int(ir, self.result(ir).ty(ir), &constants[0]?.as_int(ir)?.not()).into())
    }
}

/// Sets the bits that both operands have.
#[derive(Op)]
#[op(name = "ckt.and", traits(Pure, Commutative, Idempotent, SameOperandsAndResultType), fold)]
#[op(format = "$lhs `,` $rhs attr-dict `:` type($result)", canonicalize(Contradiction))]
pub struct And {
    lhs: Operand<AnyInteger>,
    rhs: Operand<AnyInteger>,
    result: Output<AnyInteger>,
}

impl Fold for AndOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let mask = constants[1]?;
        if mask.is_zero(ir) {
            return Some(mask.into());
        }
        let bits = constants[0]?.as_int(ir)?.and(&mask.as_int(ir)?);
        Some(Attr::from_int(ir, self.result(ir).ty(ir), &bits).into())
    }
}

/// Sets the bits in which the operands differ.
#[derive(Op)]
#[op(name = "ckt.xor", traits(Pure, Commutative, SameOperandsAndResultType))]
#[op(format = "$lhs `,` $rhs attr-dict `:` type($result)", canonicalize(XorZero, XorSelf, XorOnes))]
pub struct Xor {
    lhs: Operand<AnyInteger>,
    rhs: Operand<AnyInteger>,
    result: Output<AnyInteger>,
}

/// Starts with all bits clear, and takes the value of `next` at each tick of `clock`.
#[derive(Op)]
#[op(name = "ckt.reg", traits(Pure), canonicalize(Stuck, NeverSet))]
#[op(format = "$next `on` $clock attr-dict `:` type($state)")]
pub struct Reg {
    #[type_of(state)]
    next: Operand,
    clock: Operand<ClockType>,
    state: Output<Data>,
}

rewrite! {
    /// No bit is both set and clear.
    Contradiction: AndOp(x, NotOp(x)) => 0;
    XorZero: XorOp(x, 0) => x;
    XorSelf: XorOp(x, x) => 0;
    XorOnes: XorOp(x, -1) => not(b, x);
    /// A register that takes its own value keeps its first.
    Stuck: reg @ RegOp(reg, _) if reg.state(ir).ty(ir).is::<AnyInteger>(ir) => 0;
    NeverSet: RegOp(0, _) => 0;
    UnpackPacked: UnpackOp(PackOp(wires @ ..)) => wires;
}

/// Ties wires into a bundle.
#[derive(Op)]
#[op(name = "ckt.pack", traits(Pure), format = "`(` ($wires^ `:` type($wires))? `)` attr-dict", infer)]
pub struct Pack {
    wires: Vec<Operand<Data>>,
    bundle: Output<BundleType>,
}

impl InferTypes for PackOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        let wires: Types = self.operand_types(ir).collect();
        Ok([*BundleType::new(ir, &wires)].into_iter().collect())
    }
}

/// Gives the wires of a bundle.
#[derive(Op)]
#[op(name = "ckt.unpack", traits(Pure), format = "$bundle attr-dict `:` type($bundle)", infer)]
#[op(canonicalize(UnpackPacked))]
pub struct Unpack {
    bundle: Operand<BundleType>,
    wires: Vec<Output>,
}

impl InferTypes for UnpackOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        let bundle = BundleType::cast(ir, self.bundle(ir).ty(ir)).ok_or_else(|| self.error(ir, "needs a bundle"))?;
        Ok(bundle.wires(ir).into())
    }
}
