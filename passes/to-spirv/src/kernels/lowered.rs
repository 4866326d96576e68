//! The way from a `gpu.func` to what it has become.

use terrace_gpu as gpu;
use terrace_ir::prelude::*;
use terrace_spirv::{self as spirv, GlobalVariableOp};

use super::names::{Grouping, long_name, module_name, name_of};
use super::signature::layout_of;
use crate::{ArgumentLayout, Place};

/// What a host must know of a kernel that the passes of `terrace_pipelines::spirv_steps` have lowered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernel {
    /// The module that holds it.
    pub module: spirv::ModuleOp,
    /// The name of its entry point.
    pub entry: String,
    /// The size of its workgroup; `None` if the specialization constants 0, 1 and 2 give it.
    pub workgroup_size: Option<[u32; 3]>,
    /// Where it finds its arguments.
    pub layout: ArgumentLayout,
    /// For the binding of each memref, whether the kernel may write to it.
    pub writes: Vec<bool>,
}

impl Kernel {
    /// What `kernel` has become.
    pub fn of(ir: &Ir, kernel: gpu::FuncOp) -> Result<Self> {
        let table = kernel.parent(ir).and_then(|module| module.parent(ir));
        let find = |grouping| {
            let module = ir.symbol_in(table?, module_name(ir, kernel, grouping))?.cast::<spirv::ModuleOp>(ir)?;
            let names = [long_name(ir, kernel), name_of(ir, Some(*kernel)).into()];
            Some((module, names.into_iter().find(|name| ir.symbol_in(*module, Name::new(ir, name)).is_some())?))
        };
        let found = [Grouping::PerKernel, Grouping::One, Grouping::PerModule].into_iter().find_map(find);
        let (module, entry) = found.ok_or_else(|| kernel.error(ir, "has not been converted to SPIR-V"))?;
        let layout = layout_of(ir, kernel, kernel.signature(ir).0)?;

        let is_buffer = |(position, place): (usize, &Place)| matches!(place, Place::Buffer { .. }).then_some(position);
        let variable = |position| ir.symbol_in(*module, Name::new(ir, &format!("{entry}_arg_{position}")));
        let writes = |position| {
            variable(position).is_none_or(|it| !it.is::<GlobalVariableOp>(ir) || it.attr(ir, "non_writable").is_none())
        };
        let writes = layout.places.iter().enumerate().filter_map(is_buffer).map(writes).collect();

        let is_own = |mode: &spirv::ExecutionModeOp| {
            mode.function(ir).as_str(ir) == entry
                && mode.execution_mode(ir) == spirv::spec::ExecutionMode::LocalSize as u32
        };
        let is_free = ir.symbol_in(*module, Name::new(ir, crate::entry_points::FREE_SIZE)).is_some();
        let mode = module.body(ir).ops(ir).filter_map(|op| op.cast(ir)).find(is_own).filter(|_| !is_free);
        let size = |dim: usize| Some(mode?.values(ir).get(dim)?.as_i64(ir)? as u32);
        let workgroup_size = size(0).zip(size(1)).zip(size(2)).map(|((x, y), z)| [x, y, z]);
        Ok(Self { module, entry, workgroup_size, layout, writes })
    }
}
