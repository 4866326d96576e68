//! Reads a shader, moves its resources to descriptor set 0 with bindings 0, 1, 2..., and writes it back.
//!
//! `cargo run --example renumber-bindings -- IN.spv OUT.spv`

use std::collections::BTreeMap;
use std::error::Error;

use terrace_ir::Store;
use terrace_ir::pass::{Emitted, Pipeline, RunOptions};
use terrace_ir::prelude::*;
use terrace_spirv::{self as spirv, GlobalVariableOp};

/// Packs all bindings into one descriptor set, in their order. Variables that share a binding still do.
#[derive(Pass)]
#[pass(name = "renumber-bindings", on = "spirv.module")]
struct RenumberBindings {
    /// The descriptor set.
    set: u32,
}

impl Run for RenumberBindings {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let mut by_binding = BTreeMap::<_, Vec<GlobalVariableOp>>::new();
        for variable in module.find_all::<GlobalVariableOp>(ir) {
            if let Some(binding) = variable.descriptor_set(ir).zip(variable.binding(ir)) {
                by_binding.entry(binding).or_default().push(variable);
            }
        }
        for (variables, binding) in by_binding.into_values().zip(0..) {
            for variable in variables {
                variable.set_descriptor_set(ir, Some(self.set as i32));
                variable.set_binding(ir, Some(binding));
            }
        }
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [input, output] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: renumber-bindings IN.spv OUT.spv".into());
    };
    let store = Store::new(&[&spirv::DIALECT]);
    let (mut ir, module) = spirv::deserialize(&store.context(), &spirv::words_of(&std::fs::read(input)?)?)?;

    let mut pipeline = Pipeline::new("builtin.module");
    pipeline.push(RenumberBindings { set: 0 });
    pipeline.run(&mut ir, &RunOptions::default(), &mut Emitted::default())?;

    let bytes: Vec<u8> = spirv::serialize(&ir, module)?.into_iter().flat_map(u32::to_le_bytes).collect();
    Ok(std::fs::write(output, bytes)?)
}
