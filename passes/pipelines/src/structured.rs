//! Running passes only on the functions that still have structured control flow.

use terrace_ir::pass::Pipeline;
use terrace_ir::prelude::*;

/// Runs `pipeline` on a function if some op in it has regions. A function that came as blocks and branches is spared.
#[derive(Pass, Debug)]
#[pass(name = "if-structured", on = "llvm.func")]
#[non_exhaustive]
pub struct IfStructured {
    /// The passes.
    #[pass(default = "canonicalize,loop-invariant-code-motion,cse")]
    pub pipeline: Pipeline,
}

impl Run for IfStructured {
    fn run(&self, ir: &mut Ir, function: Op, cx: &mut PassContext) -> Result<()> {
        let is_structured = function.region_at(ir, 0).ops(ir).any(|op| !op.regions(ir).is_empty());
        if is_structured { cx.run_pipeline(ir, function, &self.pipeline) } else { Ok(()) }
    }
}
