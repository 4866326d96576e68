//! `convert-gpu-to-spirv`, and the way from a kernel to what it has become.
//!
//! A `gpu.module` stays as it is, since its launches name it. The work is done on a copy, in which each kernel is made to
//! stand alone, and from which it is then taken with the variables that it uses.

use foldhash::{HashMap, HashSet};
use terrace_gpu::{self as gpu, AddressSpace, LaunchFuncOp};
use terrace_gpu_passes::LowerAllReduce;
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::pass::Pipeline;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_spirv::spec::{AddressingModel, Capability, MemoryModel, StorageClass};
use terrace_spirv::{self as spirv, EntryPointAbiAttr, GlobalVariableOp, InterfaceVarAbiAttr};

use crate::convert::types::storage_class;
use crate::convert::{self, function_like, pointer_type_of_root};
use crate::dialect_passes::index_type;
use crate::entry_points::{ENTRY_POINT_ABI, INTERFACE_VAR_ABI, workgroup_size};
use crate::target::{TARGET_ENV, capabilities_of, target_of};
use crate::{ArgumentLayout, Place, StructureBranches, emit};

/// Which kernels share a `spirv.module`.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq)]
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
                let mut lower = LowerAllReduce::default();
                lower.max_threads = 1024;
                lower.run(ir, *copy, cx)?;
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

/// The names that several kernels have.
fn shared_names(ir: &Ir, root: Op) -> HashSet<Name> {
    let (kernels, mut seen) =
        (root.find_all::<gpu::ModuleOp>(ir).into_iter().flat_map(|it| kernels_of(ir, it)), HashSet::default());
    kernels.filter_map(|kernel| kernel.symbol_name(ir)).filter(|&name| !seen.insert(name)).collect()
}

fn name_of<'c>(ir: &Ir<'c>, op: Option<Op>) -> &'c str {
    op.and_then(|op| op.symbol_name(ir)).map_or("", |name| name.as_str(ir))
}

fn long_name(ir: &Ir, kernel: gpu::FuncOp) -> String {
    format!("{}.{}", name_of(ir, kernel.parent(ir)), name_of(ir, Some(*kernel)))
}

fn entry_name(ir: &Ir, kernel: gpu::FuncOp, grouping: Grouping, shared: &HashSet<Name>) -> String {
    let is_ambiguous = grouping == Grouping::One && kernel.symbol_name(ir).is_some_and(|name| shared.contains(&name));
    if is_ambiguous { long_name(ir, kernel) } else { name_of(ir, Some(*kernel)).into() }
}

fn module_name(ir: &Ir, kernel: gpu::FuncOp, grouping: Grouping) -> Name {
    let suffix = match grouping {
        Grouping::PerModule => name_of(ir, kernel.parent(ir)).into(),
        Grouping::PerKernel => long_name(ir, kernel),
        Grouping::One => String::new(),
    };
    Name::new(ir, &format!("__spv__{suffix}"))
}

/// A copy of `module` that has only its kernels, with all calls inlined, and its globals.
fn working_copy(ir: &mut Ir, module: gpu::ModuleOp, cx: &mut PassContext) -> Result<gpu::ModuleOp> {
    let copy = ir.clone_op(*module, Point::Before(*module), &mut Mapping::default());
    let name = ir.fresh_symbol_name(module.parent(ir).expect("it is nested"), "__kernels");
    ir.set_attr(copy, "sym_name", Some(name.attr()));
    StructureBranches.run(ir, copy, cx)?;
    if copy.walk(ir).any(|op| op.is::<CallOp>(ir)) {
        // A function of SPIR-V can take neither a buffer nor a view, and drivers inline all anyway.
        let marked: Vec<Op> = copy.walk(ir).filter(|op| op.attr(ir, "no_inline").is_some()).collect();
        marked.into_iter().for_each(|op| ir.set_attr(op, "no_inline", None));
        cx.run_pipeline(ir, copy, &Pipeline::parse("gpu.module(inline)")?)?;
    }
    let stays =
        |op: &Op| op.is::<memref::GlobalOp>(ir) || op.cast::<gpu::FuncOp>(ir).is_some_and(|it| it.is_kernel(ir));
    let others: Vec<Op> = copy.region_at(ir, 0).ops(ir).filter(|op| !stays(op)).collect();
    ir.erase_ops(&others);
    if let Some(call) = copy.walk(ir).find(|op| op.is::<CallOp>(ir)) {
        return Err(call.error(ir, "cannot be in a kernel: its callee is recursive, external or unknown"));
    }
    Ok(copy.cast(ir).expect("it is a copy"))
}

/// Fixes in `kernel` what all its launches agree on: the size of a workgroup, and that of its dynamic memory.
///
/// MLIR lets the size that a kernel declares override that of a launch. If it `must_agree`, that is an error.
fn absorb_launches(ir: &mut Ir, kernel: gpu::FuncOp, launches: &[LaunchFuncOp], must_agree: bool) -> Result<()> {
    let block_of = |launch: &LaunchFuncOp| {
        let sizes = [launch.block_x(ir), launch.block_y(ir), launch.block_z(ir)];
        let sizes = sizes.map(|size| size.constant_i64(ir).and_then(|it| i32::try_from(it).ok()).filter(|&it| it > 0));
        Some([sizes[0]?, sizes[1]?, sizes[2]?].map(|size| size as u32))
    };
    let (declared, first) = (workgroup_size(ir, *kernel), launches.first().and_then(block_of));
    let abi = kernel.attr(ir, ENTRY_POINT_ABI).and_then(|it| EntryPointAbiAttr::cast(ir, it));
    let is_sound = declared.is_some() || abi.is_none_or(|it| it.workgroup_size(ir).is_none());
    ensure!(ir, kernel, is_sound, "must have a workgroup size of three positive numbers");
    if let Some(fixed) = declared.filter(|_| must_agree)
        && let Some(launch) = launches.iter().find(|it| block_of(it).is_some_and(|size| size != fixed))
    {
        let error = launch.error(ir, format!("launches a kernel whose workgroup size is {fixed:?} with another"));
        return Err(error.with_note(kernel.loc(ir), "the kernel is here"));
    }
    let sizes = declared.or(first.filter(|_| launches.iter().all(|launch| block_of(launch) == first)));
    let sizes = sizes.map(|sizes| sizes.map(|size| size as i32));
    let abi =
        abi.unwrap_or_else(|| EntryPointAbiAttr::new(ir)).with_workgroup_size(ir, sizes.as_ref().map(|it| &it[..]));
    ir.set_attr(*kernel, ENTRY_POINT_ABI, Some(*abi));
    kernel.set_known_block_size(ir, sizes.as_ref().map(|it| &it[..]));

    let queries = kernel.find_all::<gpu::DynamicSharedMemoryOp>(ir);
    let Some(&first) = queries.first() else { return Ok(()) };
    let bytes = launches.iter().map(|it| it.shared_memory_size(ir).map_or(Some(0), |size| size.constant_i64(ir)));
    let bytes = bytes.collect::<Option<Vec<i64>>>().and_then(|all| all.into_iter().max()).filter(|&bytes| bytes >= 0);
    let bytes = bytes.ok_or_else(|| first.error(ir, "needs a constant size in each launch under Vulkan"))?;
    let (ty, entry) = (first.result_at(ir, 0).ty(ir), kernel.body(ir).entry(ir).expect("a kernel has a body"));
    let b = &mut Builder::new(ir, Point::start(ir, entry), first.loc(ir));
    let shared = nested!(memref::cast(b, memref::alloc(b, ty.with_shape(b, &[bytes]), &[]), ty));
    queries.into_iter().for_each(|query| b.replace_op(*query, &[shared]));
    Ok(())
}

/// Turns the attributions of `kernel` into allocations.
fn absorb_attributions(ir: &mut Ir, kernel: gpu::FuncOp) {
    let (entry, count) = (kernel.body(ir).entry(ir).expect("a kernel has a body"), kernel.signature(ir).0.len());
    let (shared, start) = (kernel.attributions(ir).workgroup.len(), Point::start(ir, entry));
    for (position, buffer) in Values::from(&entry.args(ir)[count..]).into_iter().enumerate() {
        let (ty, b) = (buffer.ty(ir), &mut Builder::new(ir, start, buffer.loc(ir)));
        let space = Attr::of::<AddressSpace>(
            b,
            if position < shared { AddressSpace::Workgroup } else { AddressSpace::Private },
        );
        let placed =
            TypeKind::MemRef { shape: ty.shape(b), element: ty.element(b), layout: ty.layout(b), space: Some(space) };
        let own = nested!(memref::memory_space_cast(b, memref::alloca(b, Type::new(b, placed), &[]), ty));
        b.replace_all_uses(buffer, own);
    }
    ir.erase_args(entry, |position| position >= count);
    for name in ["workgroup_attributions", "workgroup_attrib_attrs", "private_attrib_attrs"] {
        ir.set_attr(*kernel, name, None);
    }
}

impl ConvertGpuToSpirv {
    /// Where each parameter of `kernel` is bound, and as what type a scalar is passed.
    fn bindings(&self, ir: &Ir, kernel: gpu::FuncOp, types: &[Type]) -> Result<Vec<InterfaceVarAbiAttr>> {
        let at = |binding: usize, class: Option<StorageClass>| {
            InterfaceVarAbiAttr::new(ir, 0, binding as i64, class.map(|it| it as u32))
        };
        if !self.push_constants {
            let given = |position: usize| {
                InterfaceVarAbiAttr::cast(ir, kernel.arg_attrs(ir)?.get(position)?.entry(ir, INTERFACE_VAR_ABI)?)
            };
            let plain =
                |position: usize| at(position, (!types[position].is_memref(ir)).then_some(StorageClass::StorageBuffer));
            return Ok((0..types.len()).map(|position| given(position).unwrap_or_else(|| plain(position))).collect());
        }
        let layout = layout_of(ir, kernel, types)?;
        let scalars = match layout.scalar_binding() {
            Some(binding) => at(binding as usize, Some(StorageClass::StorageBuffer)),
            None => at(0, Some(StorageClass::PushConstant)),
        };
        let binding =
            |place: &Place| if let Place::Buffer { binding } = *place { at(binding as usize, None) } else { scalars };
        Ok(layout.places.iter().map(binding).collect())
    }

    /// Replaces `kernel` by a `spirv.func`, whose body gets its old arguments through casts.
    fn convert_signature(&self, ir: &mut Ir, kernel: gpu::FuncOp) -> Result<Op> {
        let (entry, index) =
            (kernel.body(ir).entry(ir).expect("a kernel has a body"), index_type(self.use_64bit_index));
        let (old, start, rules) =
            (entry.args(ir).to_vec(), Point::start(ir, entry), convert::types::type_converter(index));
        let passed: Types = entry.arg_types(ir).map(|ty| if ty == Type::INDEX { index } else { ty }).collect();
        let bindings = self.bindings(ir, kernel, &passed)?;
        for &arg in &old {
            let ty = arg.ty(ir);
            let converted = match ty.is_memref(ir) {
                true => storage_class(ir, ty.memory_space(ir))
                    .filter(|&it| it == StorageClass::StorageBuffer)
                    .and_then(|it| pointer_type_of_root(ir, arg, it, index)),
                false => rules.convert(ir, ty),
            };
            let converted = converted
                .ok_or_else(|| kernel.error(ir, format!("cannot be given a '{}' under Vulkan", ty.display(ir))))?;
            let is_narrow =
                converted.bit_width(ir).is_some_and(|width| width < 32 && (self.push_constants || width == 1));
            let b = &mut Builder::new(ir, start, arg.loc(ir));
            let loc = b.loc();
            let mut value = b.add_arg(entry, if is_narrow { Type::I32 } else { converted }, loc);
            if arg.is_unused(b) {
                continue;
            }
            if is_narrow {
                value = narrowed(b, value, converted);
            }
            if converted != ty {
                value = UnrealizedConversionCastOp::build(b, &[value], &[ty]).result_at(b, 0);
            }
            b.replace_all_uses(arg, value);
        }
        ir.erase_args(entry, |position| position < old.len());
        let (parameters, abi) = (entry.arg_types(ir).collect::<Types>(), kernel.attr(ir, ENTRY_POINT_ABI));
        let function = function_like(&mut Builder::after(ir, *kernel), *kernel, &parameters, &[]);
        let attrs: Vec<Attr> =
            bindings.iter().map(|&it| Attr::dictionary(ir, &[(Name::new(ir, INTERFACE_VAR_ABI), *it)])).collect();
        let attrs = (!attrs.is_empty()).then(|| Attr::array(ir, &attrs));
        ir.set_attr(function, "arg_attrs", attrs);
        ir.set_attr(function, ENTRY_POINT_ABI, abi);
        Ok(function)
    }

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

fn layout_of(ir: &Ir, kernel: gpu::FuncOp, types: &[Type]) -> Result<ArgumentLayout> {
    ArgumentLayout::of(ir, types)
        .map_err(|ty| kernel.error(ir, format!("cannot be given a '{}' under Vulkan", ty.display(ir))))
}

/// The number of type `ty` that lies in the low bits of `word`.
fn narrowed(b: &mut Builder, word: Value, ty: Type) -> Value {
    if ty.is_int(b) {
        return emit::resize(b, word, ty, true);
    }
    let halves = emit::bitcast(b, word, Type::vector(b, &[2], ty));
    emit::part(b, halves, 0)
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
