//! `gpu-merge-kernels`.

use foldhash::HashMap;
use terrace_gpu::{self as gpu, LaunchFuncOp};
use terrace_ir::prelude::*;

/// Makes launches of equal kernels use one of them, so that the kernels of a repeated layer are compiled once.
///
/// A kernel takes part if it is all that its `gpu.module` holds, and only launches refer to that.
#[derive(Pass, Debug)]
#[pass(name = "gpu-merge-kernels", on = "builtin.module")]
#[non_exhaustive]
pub struct MergeKernels;

impl Run for MergeKernels {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let mut users: HashMap<Name, Vec<Op>> = HashMap::default();
        for used in module.region_at(ir, 0).ops(ir).flat_map(|op| op.symbol_uses(ir)) {
            if let AttrKind::SymbolRef { root, .. } = used.reference.kind(ir) {
                users.entry(root).or_default().push(used.user);
            }
        }
        let mut kept: HashMap<u64, Vec<(gpu::ModuleOp, Op, Attr)>> = HashMap::default();
        for home in module.region_at(ir, 0).ops(ir).filter_map(|op| op.cast::<gpu::ModuleOp>(ir)).collect::<Vec<_>>() {
            let [kernel] = home.body(ir).ops(ir).collect::<Vec<_>>()[..] else { continue };
            let launches = users.get(&home.sym_name(ir)).into_iter().flatten().map(|op| op.cast::<LaunchFuncOp>(ir));
            let Some(launches) = launches.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()) else { continue };
            let alike = kept.entry(kernel.equivalence_hash(ir)).or_default();
            let settings = |it: gpu::ModuleOp| (it.targets(ir), it.offloading_handler(ir), it.extra_attrs(ir));
            match alike.iter().find(|other| settings(other.0) == settings(home) && other.1.is_equivalent(ir, kernel)) {
                Some(&(_, _, path)) => {
                    launches.into_iter().for_each(|launch| launch.set_kernel(ir, path));
                    ir.erase_op(*home);
                }
                None => alike.push((home, kernel, launches[0].kernel(ir))),
            }
        }
        Ok(())
    }
}
