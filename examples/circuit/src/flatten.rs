//! Replacing instances by what they hold.

use terrace::analysis::Graph;
use terrace::passes::transforms::CallGraph;
use terrace::prelude::*;

/// Replaces each instance of a module that has a body by a copy of that body.
#[derive(Pass)]
#[pass(name = "ckt-flatten", on = "builtin.module")]
pub struct Flatten;

impl Run for Flatten {
    fn run(&self, ir: &mut Ir, top: Op, _: &mut PassContext) -> Result<()> {
        // Inner modules come first, so what is copied is flat already.
        for modules in CallGraph::new(ir, top).components() {
            for instance in modules[0].find_all::<CallOp>(ir) {
                let Some(inner) = instance.resolve(ir) else { continue };
                ensure!(ir, instance, !modules.contains(&inner), "makes a module hold itself");
                let Some(body) = inner.definition(ir).map(|body| body.block(ir)) else { continue };
                let inputs = instance.arguments(ir).to_vec();
                let outputs = Builder::before(ir, *instance).copy_body(body, &inputs);
                ensure!(ir, instance, ir.can_replace_op(*instance, &outputs), "closes a loop that nothing drives");
                ir.replace_op(*instance, &outputs);
            }
        }
        Ok(())
    }
}
