//! `strip-debuginfo`.

use terrace_ir::prelude::*;

/// Makes the location of each op and block argument unknown.
#[derive(Debug, Pass)]
#[pass(name = "strip-debuginfo")]
#[non_exhaustive]
pub struct StripDebugInfo;

impl Run for StripDebugInfo {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        for op in op.post_order(ir) {
            ir.set_loc(op, Loc::UNKNOWN);
            let args: Values = op.block_args(ir).collect();
            args.into_iter().for_each(|arg| ir.set_arg_loc(arg, Loc::UNKNOWN));
        }
        Ok(())
    }
}
