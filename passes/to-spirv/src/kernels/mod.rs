//! `convert-gpu-to-spirv`.
//!
//! A `gpu.module` stays as it is, since its launches name it. The work is done on a copy, in which each kernel is made to
//! stand alone, and from which it is then taken with the variables that it uses.

mod lowered;
mod names;
mod signature;
mod standalone;

use foldhash::{HashMap, HashSet};
use terrace_gpu::{self as gpu, LaunchFuncOp};
use terrace_gpu_passes::LowerAllReduce;
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::pass::Pipeline;
use terrace_ir::prelude::*;
use terrace_spirv as spirv;
use terrace_spirv::spec::{AddressingModel, Capability, MemoryModel};

pub use self::lowered::Kernel;
pub use self::names::Grouping;
use self::names::{entry_name, module_name, name_of, shared_names};
use self::standalone::{absorb_attributions, absorb_launches, working_copy};
use crate::convert;
use crate::dialect_passes::index_type;
use crate::target::{TARGET_ENV, capabilities_of, target_of};

/// Adds a `spirv.module` for the kernels of each `gpu.module`.
#[derive(Pass, Debug)]
#[pass(name = "convert-gpu-to-spirv", on = "builtin.module")]
#[non_exhaustive]
pub struct ConvertGpuToSpirv {
    /// Gives `index` 64 bits rather than 32.
    pub use_64bit_index: bool,
    /// Binds the memrefs in their order and pushes the scalars. Otherwise each argument has the binding of its position.
    pub push_constants: bool,
    /// Computes each elementary function by a polynomial, also where GLSL.std.450 has a less accurate instruction.
    pub accurate_math: bool,
    /// Which kernels share a module: `per-module`, `per-kernel` or `one`.
    #[pass(default = Grouping::PerModule)]
    pub modules: Grouping,
}

/// What leaves a kernel only ops that have a pattern.
const PREPARATION: &str = "convert-linalg-to-loops,memref-expand,lower-affine,scf-forall-to-for,\
    scf-parallel-for-to-nested-fors,spirv-flatten-memrefs";
const SIMPLIFICATION: &str = "canonicalize,cse,loop-invariant-code-motion";

impl Run for ConvertGpuToSpirv {
    fn run(&self, ir: &mut Ir, root: Op, cx: &mut PassContext) -> Result<()> {
        let mut launches: HashMap<Op, Vec<LaunchFuncOp>> = HashMap::default();
        for launch in root.find_all::<LaunchFuncOp>(ir) {
            launches.entry(ir.resolve_symbol(*launch, launch.kernel(ir)).unwrap_or(root)).or_default().push(launch);
        }
        let polynomials = if self.accurate_math { "math-polynomial-approximation{standalone}," } else { "" };
        let preparation =
            Pipeline::parse(&format!("gpu.module(gpu.func({PREPARATION},{polynomials}{SIMPLIFICATION}))"))?;
        let shared = shared_names(ir, root);
        for module in root.find_all::<gpu::ModuleOp>(ir) {
            let kernels = kernels_of(ir, module);
            if kernels.is_empty() {
                continue;
            }
            let has_shaders =
                target_of(ir, *module).is_none_or(|it| capabilities_of(ir, it).contains(&Capability::Shader));
            ensure!(ir, module, has_shaders, "has a target without the capability Shader; only Vulkan is supported");
            let copy = working_copy(ir, module, cx)?;
            let (copies, patterns) = (kernels_of(ir, copy), convert::patterns());
            for (&kernel, &copy) in kernels.iter().zip(&copies) {
                let name = Name::new(ir, &entry_name(ir, kernel, self.modules, &shared));
                ir.set_attr(*copy, "sym_name", Some(name.attr()));
                absorb_launches(ir, copy, launches.get(&*kernel).map_or(&[], Vec::as_slice), self.push_constants)?;
                LowerAllReduce::default().run(ir, *copy, cx)?;
                absorb_attributions(ir, copy);
            }
            cx.run_pipeline(ir, *copy, &preparation)?;
            for (kernel, copy) in kernels.into_iter().zip(copies) {
                let function = self.convert_signature(ir, copy)?;
                convert::convert(ir, function, &patterns, index_type(self.use_64bit_index), &HashSet::default())?;
                if let Some(cast) = function.walk(ir).find(|op| op.is::<UnrealizedConversionCastOp>(ir)) {
                    let user = cast.results(ir).iter().flat_map(|it| it.users(ir)).next().unwrap_or(cast);
                    return Err(user.error(ir, "uses a value that SPIR-V has no type for"));
                }
                let home = self.home_of(ir, kernel);
                take_over(ir, function, home)?;
            }
            ir.erase_op(*copy);
        }
        Ok(())
    }
}

fn kernels_of(ir: &Ir, module: gpu::ModuleOp) -> Vec<gpu::FuncOp> {
    module.body(ir).ops(ir).filter_map(|op| op.cast::<gpu::FuncOp>(ir)).filter(|it| it.is_kernel(ir)).collect()
}

impl ConvertGpuToSpirv {
    /// The module that `kernel` goes to, which is made if it is not there.
    fn home_of(&self, ir: &mut Ir, kernel: gpu::FuncOp) -> Op {
        let (source, name) =
            (kernel.enclosing::<gpu::ModuleOp>(ir).expect("it is in a module"), module_name(ir, kernel, self.modules));
        // As in MLIR, the code for a module that names its targets goes into that module.
        let is_inside = self.modules == Grouping::PerModule && source.targets(ir).is_some();
        let table = if is_inside { *source } else { source.parent(ir).expect("it is nested") };
        if let Some(home) = ir.symbol_in(table, name) {
            return home;
        }
        let (target, point) = (
            target_of(ir, *source),
            if is_inside { Point::start(ir, source.body(ir).block(ir)) } else { Point::Before(*source) },
        );
        let b = &mut Builder::new(ir, point, source.loc(ir));
        let mut state = OpState::new(spirv::ModuleOp::DEF, b.loc());
        state.set(b, spirv::ModuleOp::SYM_NAME, name);
        state.set(b, spirv::ModuleOp::ADDRESSING_MODEL, AddressingModel::Logical as u32);
        state.set(b, spirv::ModuleOp::MEMORY_MODEL, MemoryModel::GLSL450 as u32);
        state.regions.push(b.isolated_region(&[], |_, _| {}));
        let home = b.create(state);
        if target_of(ir, home) != target {
            ir.set_attr(home, TARGET_ENV, target.map(|it| *it));
        }
        home
    }
}

/// Copies `function` to the module `home`, after the variables and constants that it uses and that are not there.
fn take_over(ir: &mut Ir, function: Op, home: Op) -> Result<()> {
    let is_free =
        home.is::<spirv::ModuleOp>(ir) && function.symbol_name(ir).is_some_and(|it| ir.symbol_in(home, it).is_none());
    ensure!(ir, function, is_free, "cannot be converted: '@{}' is there already", name_of(ir, Some(home)));
    let named = |op: Op| {
        let variable = op.cast::<spirv::AddressOfOp>(ir).map(|it| it.variable(ir));
        variable.or_else(|| Some(op.cast::<spirv::ReferenceOfOp>(ir)?.spec_const(ir)))
    };
    let (used, end) =
        (function.walk(ir).filter_map(named).collect::<Vec<_>>(), Point::End(home.region_at(ir, 0).block(ir)));
    for name in used {
        if let Some(symbol) = ir.lookup_symbol(function, name).filter(|_| ir.symbol_in(home, name).is_none()) {
            ir.clone_op(symbol, end, &mut Mapping::default());
        }
    }
    ir.clone_op(function, end, &mut Mapping::default());
    Ok(())
}
