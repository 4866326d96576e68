//! The op that bridges two type systems while a conversion is under way.

use crate::conversion::source_of_types;
use crate::prelude::*;

/// Gives values other types, with no meaning at run time. A later conversion must remove it.
#[derive(Op)]
#[op(name = "builtin.unrealized_conversion_cast", dialect = super::DIALECT, traits(Pure), verify, fold)]
#[op(format = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")]
pub struct UnrealizedConversionCast {
    inputs: Vec<Operand>,
    outputs: Vec<Output>,
}

impl Verify for UnrealizedConversionCastOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, !self.outputs(ir).is_empty(), "expected at least one result for cast operation");
        Ok(())
    }
}

impl Fold for UnrealizedConversionCastOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let sources = source_of_types(ir, self.inputs(ir), &self.result_types(ir).collect::<Types>())?;
        Some(Folded::Results(sources.iter().copied().map(FoldResult::Value).collect()))
    }
}
