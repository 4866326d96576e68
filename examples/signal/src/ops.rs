//! The ops that work on each sample alone.

use terrace::arith;
use terrace::prelude::*;

use crate::{RampAttr, WaveType};

/// Halves each sample `bits` times, rounding down.
#[derive(Op)]
#[op(name = "sig.damp", traits(Pure, SameOperandsAndResultType))]
#[op(format = "$input `by` $bits attr-dict `:` type($result)")]
#[op(verify, fold, canonicalize(Merge))]
pub struct Damp {
    input: Operand<WaveType>,
    bits: i32,
    result: Output<WaveType>,
}

impl Verify for DampOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, self.bits(ir) as u32 <= 31, "needs 0 to 31 bits");
        Ok(())
    }
}

impl Fold for DampOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        (self.bits(ir) == 0).then(|| self.input(ir).into())
    }
}

rewrite! { Merge: DampOp(DampOp(x) { bits: m }) { bits: n } => damp(b, x, (m + n).min(31)) }

/// A wave that is known in advance.
#[derive(Op)]
#[op(name = "sig.constant", traits(Pure, ConstantLike), format = "$value attr-dict `:` type($result)")]
pub struct Constant {
    value: RampAttr,
    result: Output<WaveType>,
}

/// Adds two waves, sample by sample.
#[derive(Op)]
#[op(name = "sig.mix", traits(Pure, Commutative, SameOperandsAndResultType), fold)]
#[op(format = "$lhs `,` $rhs attr-dict `:` type($result)", canonicalize(GatherConstants))]
pub struct Mix {
    lhs: Operand<WaveType>,
    rhs: Operand<WaveType>,
    result: Output<WaveType>,
}

impl Fold for MixOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let right = RampAttr::cast(ir, constants[1]?)?;
        if right == RampAttr::new(ir, 0, 0) {
            return Some(self.lhs(ir).into());
        }
        let left = RampAttr::cast(ir, constants[0]?)?;
        let (start, step) = (left.start(ir).wrapping_add(right.start(ir)), left.step(ir).wrapping_add(right.step(ir)));
        Some(Folded::Attr(*RampAttr::new(ir, start, step)))
    }
}

rewrite! {
    /// Brings two constants together, where they fold. The order of sums that wrap does not matter.
    GatherConstants: MixOp(MixOp(x, c @ ConstantOp()), d @ ConstantOp())
        => mix(b, x, mix(b, c.result(b), d.result(b)));
}

/// An op each of whose samples follows from the same sample of its operands.
#[interface]
pub trait Pointwise {
    /// Builds the sample at `position` from those of the operands. All are `i32`.
    fn sample(self, b: &mut Builder, position: Value, inputs: &[Value]) -> Value;
}

impl Pointwise for ConstantOp {
    fn sample(self, b: &mut Builder, position: Value, _: &[Value]) -> Value {
        let ramp = self.value(b);
        nested!(arith::addi(b, arith::muli(b, position, ramp.step(b)), ramp.start(b)))
    }
}

impl Pointwise for DampOp {
    fn sample(self, b: &mut Builder, _: Value, inputs: &[Value]) -> Value {
        arith::shrsi(b, inputs[0], self.bits(b))
    }
}

impl Pointwise for MixOp {
    fn sample(self, b: &mut Builder, _: Value, inputs: &[Value]) -> Value {
        arith::addi(b, inputs[0], inputs[1])
    }
}

attach!(ConstantOp: Pointwise, DampOp: Pointwise, MixOp: Pointwise);
