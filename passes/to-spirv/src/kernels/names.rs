//! The names of the module that a kernel goes to, and of its entry point there.

use foldhash::HashSet;
use terrace_gpu as gpu;
use terrace_ir::prelude::*;

use super::kernels_of;

/// Which kernels share a `spirv.module`.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grouping {
    /// Those of one `gpu.module`, in `@__spv__MODULE`.
    #[keyword("per-module")]
    PerModule,
    /// None: each is in `@__spv__MODULE.KERNEL`.
    #[keyword("per-kernel")]
    PerKernel,
    /// All, in `@__spv__`. A kernel whose name another has too is called `MODULE.KERNEL`.
    One,
}

/// The names that several kernels have.
pub(super) fn shared_names(ir: &Ir, root: Op) -> HashSet<Name> {
    let (kernels, mut seen) =
        (root.find_all::<gpu::ModuleOp>(ir).into_iter().flat_map(|it| kernels_of(ir, it)), HashSet::default());
    kernels.filter_map(|kernel| kernel.symbol_name(ir)).filter(|&name| !seen.insert(name)).collect()
}

pub(super) fn name_of<'c>(ir: &Ir<'c>, op: Option<Op>) -> &'c str {
    op.and_then(|op| op.symbol_name(ir)).map_or("", |name| name.as_str(ir))
}

pub(super) fn long_name(ir: &Ir, kernel: gpu::FuncOp) -> String {
    format!("{}.{}", name_of(ir, kernel.parent(ir)), name_of(ir, Some(*kernel)))
}

pub(super) fn entry_name(ir: &Ir, kernel: gpu::FuncOp, grouping: Grouping, shared: &HashSet<Name>) -> String {
    let is_ambiguous = grouping == Grouping::One && kernel.symbol_name(ir).is_some_and(|name| shared.contains(&name));
    if is_ambiguous { long_name(ir, kernel) } else { name_of(ir, Some(*kernel)).into() }
}

pub(super) fn module_name(ir: &Ir, kernel: gpu::FuncOp, grouping: Grouping) -> Name {
    let suffix = match grouping {
        Grouping::PerModule => name_of(ir, kernel.parent(ir)).into(),
        Grouping::PerKernel => long_name(ir, kernel),
        Grouping::One => String::new(),
    };
    Name::new(ir, &format!("__spv__{suffix}"))
}
