//! `cf.assert`.

use terrace_ir::prelude::*;

/// Aborts the program with a message unless a condition holds.
#[derive(Op)]
#[op(
    name = "cf.assert",
    interfaces(MemoryEffects),
    format = "$condition `,` $message attr-dict",
    canonicalize(EraseTrueAssert)
)]
pub struct Assert {
    condition: Operand<I1>,
    #[attr(name = "msg")]
    message: Name,
}

impl MemoryEffects for AssertOp {
    fn effects(self, _: &Ir, effects: &mut Vec<Effect>) {
        effects.push(Effect::anywhere(EffectKind::Write));
    }
}

/// Erases an assertion of `true`.
struct EraseTrueAssert;

impl Pattern for EraseTrueAssert {
    type Root = AssertOp;
    type Match = ();

    fn find(&self, ir: &Ir, assert: AssertOp) -> Result<(), Declined> {
        require(assert.condition(ir).constant(ir) == Some(Attr::TRUE), "the condition may be false")
    }

    fn apply(&self, b: &mut Builder, assert: AssertOp, (): ()) -> Result<()> {
        b.erase_op(*assert);
        Ok(())
    }
}
