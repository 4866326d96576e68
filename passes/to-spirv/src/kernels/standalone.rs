//! Makes the copy of a kernel stand alone: it takes in its callees, what its launches agree on, and its attributions.

use terrace_gpu::{self as gpu, AddressSpace, LaunchFuncOp};
use terrace_ir::pass::Pipeline;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_spirv::EntryPointAbiAttr;

use crate::StructureBranches;
use crate::entry_points::{ENTRY_POINT_ABI, workgroup_size};

/// A copy of `module` that has only its kernels, with all calls inlined, and its globals.
pub(super) fn working_copy(ir: &mut Ir, module: gpu::ModuleOp, cx: &mut PassContext) -> Result<gpu::ModuleOp> {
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
pub(super) fn absorb_launches(
    ir: &mut Ir,
    kernel: gpu::FuncOp,
    launches: &[LaunchFuncOp],
    must_agree: bool,
) -> Result<()> {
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
pub(super) fn absorb_attributions(ir: &mut Ir, kernel: gpu::FuncOp) {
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
