//! A loop.

use terrace::prelude::*;

use crate::WaveType;

/// Sends a wave through its body `times` times.
#[derive(Op)]
#[op(name = "sig.repeat", interfaces(LoopLike), verify)]
#[op(traits(RecursiveMemoryEffects, RecursivelySpeculatable, SameOperandsAndResultType))]
#[op(format = "$times `from` $input `:` type($result) $body attr-dict")]
pub struct Repeat {
    times: i64,
    input: Operand<WaveType>,
    /// Takes the wave so far, and yields the next.
    body: SingleBlock,
    result: Output<WaveType>,
}

impl LoopLike for RepeatOp {}

impl Verify for RepeatOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (body, ty) = (self.body(ir).block(ir), self.result(ir).ty(ir));
        ensure!(ir, self, body.arg_types(ir).eq([ty]), "needs a body that takes one `{}`", ty.display(ir));
        let end = body.last_op(ir).and_then(|op| op.cast::<YieldOp>(ir));
        ensure!(ir, self, end.is_some_and(|end| end.wave(ir).ty(ir) == ty), "must yield a `{}`", ty.display(ir));
        Ok(())
    }
}

/// Ends the body of a `sig.repeat`.
#[derive(Op)]
#[op(name = "sig.yield", traits(Pure, Terminator), parents("sig.repeat"))]
#[op(format = "$wave attr-dict `:` type($wave)")]
pub struct Yield {
    wave: Operand<WaveType>,
}
