//! Pipelines that upstream offers under the name of a pass.

use terrace_ir::pass::Pipeline;
use terrace_ir::prelude::*;

/// Lowers bufferized IR to `llvm` by the plain route, as upstream's integration tests do.
#[derive(Pass, Debug)]
#[pass(name = "test-lower-to-llvm", on = "builtin.module")]
#[non_exhaustive]
pub struct LowerToLlvm;

impl Run for LowerToLlvm {
    fn run(&self, ir: &mut Ir, module: Op, cx: &mut PassContext) -> Result<()> {
        let pipeline = Pipeline::parse(
            "builtin.module(convert-linalg-to-loops,convert-vector-to-scf,unroll-vectors,lower-affine,\
             convert-scf-to-cf,canonicalize,cse,convert-to-llvm,reconcile-unrealized-casts)",
        )?;
        cx.run_pipeline(ir, module, &pipeline)
    }
}
