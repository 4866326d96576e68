//! Printing at run time.

use terrace_ir::prelude::*;

use crate::Punctuation;

type Printable = Or<AnyVector, Or<AnyInteger, Or<Index, AnyFloat>>>;

/// Writes a scalar or vector and then punctuation, or else a string, to standard output.
#[derive(Op)]
#[op(name = "vector.print", interfaces(MemoryEffects), verify)]
#[op(format = "($source^ `:` type($source))? oilist(`str` $string | `punctuation` $punctuation) attr-dict")]
pub struct Print {
    source: Option<Operand<Printable>>,
    #[attr(default = Punctuation::Newline, build)]
    punctuation: Punctuation,
    #[attr(name = "stringLiteral")]
    string: Option<Name>,
}

impl Verify for PrintOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let alone = self.source(ir).is_none() && self.punctuation(ir) == Punctuation::Newline;
        ensure!(ir, self, alone || self.string(ir).is_none(), "cannot print a string with a source or punctuation");
        Ok(())
    }
}

impl MemoryEffects for PrintOp {
    fn effects(self, _: &Ir, effects: &mut Vec<Effect>) {
        effects.push(Effect::anywhere(EffectKind::Write));
    }
}
