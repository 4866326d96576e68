//! `spirv-lower-abi-attrs`: the parameters of an entry point become global variables.

use foldhash::HashSet;
use terrace_ir::prelude::*;
use terrace_spirv::spec::{Capability, ExecutionMode, ExecutionModel, Op as Opcode, StorageClass};
use terrace_spirv::{
    self as spirv, AddressOfOp, EntryPointAbiAttr, EntryPointOp, ExecutionModeOp, FuncOp, FunctionCallOp,
    GlobalVariableOp, InstructionOp, InterfaceVarAbiAttr, PointerType, SpecConstantCompositeOp, StructType,
    TypeDecoration,
};

use crate::convert::{SIZE_CONSTANTS, declare_size_constants};
use crate::emit;
use crate::target::{capabilities_of, target_of};

/// The attribute that makes a function an entry point.
pub(crate) const ENTRY_POINT_ABI: &str = "spirv.entry_point_abi";
/// The attribute that says where a parameter of an entry point is bound.
pub(crate) const INTERFACE_VAR_ABI: &str = "spirv.interface_var_abi";
/// The constant that is the workgroup size of a module whose kernels fix none.
pub(crate) const FREE_SIZE: &str = "__workgroup_size";

/// Makes an entry point of each function that has a `spirv.entry_point_abi`, and global variables of its parameters.
///
/// Scalars with the same `spirv.interface_var_abi` share one block, in which each lies at a multiple of its size.
#[derive(Pass, Debug)]
#[pass(name = "spirv-lower-abi-attrs", on = "spirv.module")]
#[non_exhaustive]
pub struct LowerAbiAttrs;

impl Run for LowerAbiAttrs {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let module = op.cast::<spirv::ModuleOp>(ir).expect("the pass runs on modules");
        let with_abi = |op: Op| Some((op.cast::<FuncOp>(ir)?, abi_of(ir, op)?));
        let functions: Vec<_> = module.body(ir).ops(ir).filter_map(with_abi).collect();
        let (fixed, free): (Vec<_>, Vec<_>) = functions.iter().partition(|it| it.1.workgroup_size(ir).is_some());
        if let Some(&&(function, _)) = free.first() {
            let reason = "has no fixed workgroup size, so it cannot share a module with a kernel that has one";
            ensure!(ir, function, fixed.is_empty(), "{reason}");
            declare_free_size(&mut Builder::before(ir, *function), *function);
        }
        for (function, abi) in functions {
            let sizes = abi.workgroup_size(ir).map_or(Some([1; 3]), |_| workgroup_size(ir, *function));
            let sizes =
                sizes.ok_or_else(|| function.error(ir, "must have a workgroup size of three positive numbers"))?;
            lower_parameters(ir, function)?;
            declare_entry_point(
                &mut Builder::new(ir, Point::End(module.body(ir).block(ir)), function.loc(ir)),
                function,
                abi,
                sizes,
            );
            let rest = abi.subgroup_size(ir).map(|_| *abi.with_workgroup_size(ir, None).with_target_width(ir, None));
            ir.set_attr(*function, ENTRY_POINT_ABI, rest);
        }
        list_interfaces(ir, module, module.vce_triple(ir).is_some_and(|it| it.minor_version(ir) >= 4));
        Ok(())
    }
}

/// What a function says of its launch, unless it is an entry point already.
fn abi_of(ir: &Ir, function: Op) -> Option<EntryPointAbiAttr> {
    let abi = EntryPointAbiAttr::cast(ir, function.attr(ir, ENTRY_POINT_ABI)?)?;
    let names_it =
        |op: Op| op.cast::<EntryPointOp>(ir).is_some_and(|it| Some(it.function(ir)) == function.symbol_name(ir));
    (abi.workgroup_size(ir).is_some() || !function.parent_block(ir)?.ops(ir).any(names_it)).then_some(abi)
}

/// The size of a workgroup that the attributes of `function` fix.
pub(crate) fn workgroup_size(ir: &Ir, function: Op) -> Option<[u32; 3]> {
    let declared =
        function.attr(ir, ENTRY_POINT_ABI).and_then(|it| EntryPointAbiAttr::cast(ir, it)?.workgroup_size(ir));
    let known =
        || ["known_block_size", "gpu.known_block_size"].iter().find_map(|it| function.attr(ir, it)?.as_dense_array(ir));
    let sizes: [i32; 3] = declared.or_else(known)?.try_into().ok()?;
    sizes.iter().all(|&size| size > 0).then(|| sizes.map(|size| size as u32))
}

/// Makes specialization constants the workgroup size of the module around `from`.
fn declare_free_size(b: &mut Builder, from: Op) {
    declare_size_constants(b, from);
    let name = Name::new(b, FREE_SIZE);
    b.declare_symbol(from, name, move |b| {
        let (mut state, parts) = (
            OpState::new(SpecConstantCompositeOp::DEF, b.loc()),
            SIZE_CONSTANTS.map(|it| Attr::symbol_ref(b, Name::new(b, it))),
        );
        state.set(b, SpecConstantCompositeOp::SYM_NAME, name);
        state.set(b, SpecConstantCompositeOp::COMPOSITE_TYPE, Type::vector(b, &[3], Type::I32));
        state.set(b, SpecConstantCompositeOp::CONSTITUENTS, &parts);
        state.add_attrs(b, &[(Name::new(b, "built_in"), Attr::string(b, "WorkgroupSize"))]);
        b.create(state);
    });
}

/// What a function may do with the memory behind a pointer.
#[derive(Clone, Copy, Default)]
struct Access {
    reads: bool,
    writes: bool,
}

impl Access {
    fn of(ir: &Ir, pointer: Value) -> Self {
        let (mut access, mut pending) = (Self::default(), pointer.users(ir).collect::<Vec<_>>());
        while let Some(user) = pending.pop() {
            match user.cast::<InstructionOp>(ir).map(InstructionOp::opcode) {
                Some(Opcode::AccessChain | Opcode::InBoundsAccessChain) => {
                    pending.extend(user.result_at(ir, 0).users(ir))
                }
                Some(Opcode::ArrayLength) => {}
                Some(Opcode::Load) => access.reads = true,
                Some(Opcode::Store) => access.writes = true,
                _ => access = Self { reads: true, writes: true },
            }
        }
        access
    }
}

fn lower_parameters(ir: &mut Ir, function: FuncOp) -> Result<()> {
    let Some(entry) = function.body(ir).entry(ir) else {
        return Err(function.error(ir, "must have a body to be an entry point"));
    };
    ensure!(ir, function, function.signature(ir).1.is_empty(), "cannot return a value as an entry point");
    // The parameters that each variable holds.
    let mut groups: Vec<(InterfaceVarAbiAttr, Vec<(usize, Value)>)> = Vec::new();
    for (position, &arg) in entry.args(ir).iter().enumerate() {
        let abi = function
            .arg_attrs(ir)
            .and_then(|all| InterfaceVarAbiAttr::cast(ir, all.get(position)?.entry(ir, INTERFACE_VAR_ABI)?));
        let abi =
            abi.ok_or_else(|| function.error(ir, format!("has no '{INTERFACE_VAR_ABI}' for parameter #{position}")))?;
        let is_scalar = |value: Value| !value.ty(ir).is::<PointerType>(ir);
        let is_number = matches!(arg.ty(ir).element(ir).bit_width(ir), Some(8 | 16 | 32 | 64))
            && arg.ty(ir).element(ir) != Type::INDEX;
        ensure!(ir, function, is_number || !is_scalar(arg), "cannot have '{}' in a buffer", arg.ty(ir).display(ir));
        match groups.iter_mut().find(|group| group.0 == abi && is_scalar(arg) && is_scalar(group.1[0].1)) {
            Some(group) => group.1.push((position, arg)),
            None => groups.push((abi, vec![(position, arg)])),
        }
    }
    let buffers = || entry.args(ir).iter().filter(|arg| arg.ty(ir).is::<PointerType>(ir));
    let may_alias = buffers().count() > 1 && buffers().any(|&arg| Access::of(ir, arg).writes);
    let is_barrier = |op: Op| op.cast::<InstructionOp>(ir).is_some_and(|it| it.opcode() == Opcode::ControlBarrier);
    let (has_barrier, start) = (function.walk(ir).any(is_barrier), Point::start(ir, entry));
    let module = function.parent(ir).expect("it is in a module");
    for (abi, members) in groups {
        let (position, first) = members[0];
        let name = ir.fresh_symbol_name(module, &format!("{}_arg_{position}", function.sym_name(ir).as_str(ir)));
        let (is_buffer, class) =
            (first.ty(ir).is::<PointerType>(ir), abi.storage_class(ir).and_then(StorageClass::from_u32));
        let (ty, access) = match is_buffer {
            true => (as_block(ir, first), Access::of(ir, first)),
            false => (scalar_block(ir, &members, class.unwrap_or(StorageClass::StorageBuffer)), Access::default()),
        };
        let class = emit::pointer_parts(ir, ty).map(|parts| parts.0);
        let variable = emit::global_variable(&mut Builder::new(ir, Point::Before(*function), first.loc(ir)), name, ty);
        if class != Some(StorageClass::PushConstant) {
            for (key, number) in [("descriptor_set", abi.descriptor_set(ir)), ("binding", abi.binding(ir))] {
                let number = Attr::int(ir, Type::I32, number);
                ir.set_attr(variable, key, Some(number));
            }
        }
        // Two bindings may be one buffer. What one thread writes, another may read behind a barrier.
        let decorations = [
            ("non_writable", !access.writes),
            ("aliased", is_buffer && may_alias),
            ("coherent", has_barrier && access.reads && access.writes),
        ];
        for (key, _) in decorations.into_iter().filter(|it| it.1 && class == Some(StorageClass::StorageBuffer)) {
            ir.set_attr(variable, key, Some(Attr::UNIT));
        }
        let b = &mut Builder::new(ir, start, first.loc(ir));
        let address = spirv::address_of(b, name, ty);
        for (member, (_, arg)) in (0..).zip(members) {
            let value = match is_buffer {
                true => address,
                false => {
                    nested!(emit::load(b, emit::access(b, address, &[emit::number(b, Type::I32, member)], arg.ty(b))))
                }
            };
            b.replace_all_uses(arg, value);
        }
    }
    ir.erase_args(entry, |_| true);
    function.set_signature(ir, &[], &[]);
    ir.set_attr(*function, "arg_attrs", None);
    Ok(())
}

/// The type of `buffer`, with its struct marked as a `Block` if only the addresses of parts are taken from it.
fn as_block(ir: &Ir, buffer: Value) -> Type {
    let pointer = PointerType::cast(ir, buffer.ty(ir)).expect("a buffer is a pointer");
    let is_bare =
        |it: &StructType| it.decorations(ir).is_empty() && buffer.users(ir).all(|it| it.is::<spirv::AccessChainOp>(ir));
    let Some(bare) = StructType::cast(ir, pointer.pointee(ir)).filter(is_bare) else { return *pointer };
    *pointer.with_pointee(ir, *bare.with_decorations(ir, &[TypeDecoration::attr(ir, "Block", &[])]))
}

fn scalar_block(ir: &Ir, members: &[(usize, Value)], class: StorageClass) -> Type {
    let mut end = 0_u32;
    let place = |&(_, value): &(usize, Value)| {
        let ty = value.ty(ir);
        let size = emit::width(ir, ty) / 8 * spirv::part_count(ir, ty).unwrap_or(1) as u32;
        let offset = end.next_multiple_of(size.next_power_of_two());
        end = offset + size;
        (ty, offset)
    };
    emit::pointer_type(ir, emit::block_type(ir, &members.iter().map(place).collect::<Vec<_>>()), class)
}

fn declare_entry_point(b: &mut Builder, function: FuncOp, abi: EntryPointAbiAttr, sizes: [u32; 3]) {
    let (name, mut state) = (function.sym_name(b), OpState::new(EntryPointOp::DEF, b.loc()));
    state.set(b, EntryPointOp::EXECUTION_MODEL, ExecutionModel::GLCompute as u32);
    state.set(b, EntryPointOp::FUNCTION, name);
    state.set(b, EntryPointOp::INTERFACE, &[]);
    b.create(state);

    // Unless it is asked to, a driver need not keep NaNs, signed zeros and subnormal numbers, or round to nearest.
    let offered = target_of(b, *function).map(|target| capabilities_of(b, target)).unwrap_or_default();
    let floats = function.walk(b).flat_map(|op| op.result_types(b)).map(|ty| ty.element(b)).filter(|ty| ty.is_float(b));
    let widths: HashSet<u32> =
        floats.map(|ty| emit::width(b, ty)).chain(abi.target_width(b).map(|it| it as u32)).collect();
    let mut modes = vec![(ExecutionMode::LocalSize, sizes.to_vec())];
    for (capability, mode) in [
        (Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve),
        (Capability::DenormPreserve, ExecutionMode::DenormPreserve),
        (Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
    ] {
        let wanted = [16, 32, 64].into_iter().filter(|it| widths.contains(it) && offered.contains(&capability));
        modes.extend(wanted.map(|width| (mode, vec![width])));
    }
    for (mode, values) in modes {
        let values: Vec<Attr> = values.into_iter().map(|value| Attr::int(b, Type::I32, value.into())).collect();
        let mut state = OpState::new(ExecutionModeOp::DEF, b.loc());
        state.set(b, ExecutionModeOp::FUNCTION, name);
        state.set(b, ExecutionModeOp::EXECUTION_MODE, mode as u32);
        state.set(b, ExecutionModeOp::VALUES, &values);
        b.create(state);
    }
}

/// Adds to each entry point the inputs and outputs that it uses, or `all` its variables, as SPIR-V 1.4 has it.
pub(crate) fn list_interfaces(ir: &mut Ir, module: spirv::ModuleOp, all: bool) {
    for entry in module.body(ir).ops(ir).filter_map(|op| op.cast::<EntryPointOp>(ir)).collect::<Vec<_>>() {
        let (mut listed, mut pending) = (entry.interface(ir), vec![entry.function(ir)]);
        let mut seen: HashSet<Name> = listed.iter().chain(&pending).copied().collect();
        while let Some(name) = pending.pop() {
            for op in ir.symbol_in(*module, name).into_iter().flat_map(|function| function.walk(ir)) {
                pending.extend(op.cast::<FunctionCallOp>(ir).map(|call| call.callee(ir)).filter(|&it| seen.insert(it)));
                listed.extend(op.cast::<AddressOfOp>(ir).map(|it| it.variable(ir)).filter(|&it| seen.insert(it)));
            }
        }
        listed.retain(|&name| {
            let variable = ir.symbol_in(*module, name).and_then(|op| op.cast::<GlobalVariableOp>(ir));
            let class = variable.and_then(|it| emit::pointer_parts(ir, it.pointer_type(ir))).map(|parts| parts.0);
            all || matches!(class, Some(StorageClass::Input | StorageClass::Output))
        });
        entry.set_interface(ir, &listed);
    }
}
