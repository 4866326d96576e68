//! The ops by which a thread learns where it is, and the barrier.

use terrace_gpu::{self as gpu, Dimension};
use terrace_ir::prelude::*;
use terrace_spirv::spec::{MemorySemantics, Op as Opcode, Scope, StorageClass};
use terrace_spirv::{self as spirv, SpecConstantOp};

use super::{index_type, refuse};
use crate::emit;
use crate::entry_points::workgroup_size;

/// The specialization constants 0, 1 and 2, which give the size of a workgroup if the kernel does not fix it.
pub(crate) const SIZE_CONSTANTS: [&str; 3] = ["__workgroup_size_x", "__workgroup_size_y", "__workgroup_size_z"];

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_always(|c, op: gpu::ThreadIdOp| read(c, *op, "LocalInvocationId", Some(op.dimension(c))));
    set.add_always(|c, op: gpu::BlockIdOp| read(c, *op, "WorkgroupId", Some(op.dimension(c))));
    set.add_always(|c, op: gpu::GlobalIdOp| read(c, *op, "GlobalInvocationId", Some(op.dimension(c))));
    set.add_always(|c, op: gpu::GridDimOp| read(c, *op, "NumWorkgroups", Some(op.dimension(c))));
    set.add_always(|c, op: gpu::LaneIdOp| read(c, *op, "SubgroupLocalInvocationId", None));
    set.add_always(|c, op: gpu::SubgroupIdOp| read(c, *op, "SubgroupId", None));
    set.add_always(|c, op: gpu::NumSubgroupsOp| read(c, *op, "NumSubgroups", None));
    set.add_always(|c, op: gpu::SubgroupSizeOp| read(c, *op, "SubgroupSize", None));
    set.add_always(|c, op: gpu::BlockDimOp| {
        let dim = op.dimension(c) as usize;
        let size = match op.enclosing::<FunctionLikeOp>(c).and_then(|function| workgroup_size(c, *function)) {
            Some(sizes) => emit::number(c, Type::I32, sizes[dim].into()),
            None => {
                declare_size_constants(c, *op);
                let name = Name::new(c, SIZE_CONSTANTS[dim]);
                spirv::reference_of(c, name, Type::I32)
            }
        };
        replace_by_index(c, *op, size)
    });
    set.add_always(|c, op: gpu::BarrierOp| {
        let memory =
            MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::UNIFORM_MEMORY | MemorySemantics::WORKGROUP_MEMORY;
        let (scope, semantics) = (emit::scope(c, Scope::Workgroup), emit::semantics(c, memory));
        let attrs = [("execution_scope", scope), ("memory_scope", scope), ("memory_semantics", semantics)];
        emit::with_attrs(c, Opcode::ControlBarrier, &[], &attrs, None);
        c.erase_op(*op);
        Ok(())
    });
    refuse::<gpu::PrintfOp>(set, "cannot be in a kernel: Vulkan has no way to print");
}

/// Declares the [`SIZE_CONSTANTS`] in the symbol table around `from`, unless they are there.
pub(crate) fn declare_size_constants(ir: &mut Ir, from: Op) {
    for (id, name) in (0..).zip(SIZE_CONSTANTS) {
        let name = Name::new(ir, name);
        ir.declare_symbol(from, name, move |b| {
            let mut state = OpState::new(SpecConstantOp::DEF, b.loc());
            state.set(b, SpecConstantOp::SYM_NAME, name);
            state.set(b, SpecConstantOp::DEFAULT_VALUE, Attr::int(b, Type::I32, 1));
            state.add_attrs(b, &[(Name::new(b, "spec_id"), Attr::int(b, Type::I32, id))]);
            b.create(state);
        });
    }
}

/// Replaces `op` by a built-in variable, or by one `dimension` of it.
fn read(c: &mut Converter, op: Op, built_in: &'static str, dimension: Option<Dimension>) -> Result<()> {
    let pointee = dimension.map_or(Type::I32, |_| Type::vector(c, &[3], Type::I32));
    let (name, ty) =
        (Name::new(c, &format!("__builtin__{built_in}__")), emit::pointer_type(c, pointee, StorageClass::Input));
    c.declare_symbol(op, name, move |b| {
        let (variable, built_in) = (emit::global_variable(b, name, ty), Attr::string(b, built_in));
        b.set_attr(variable, "built_in", Some(built_in));
    });
    let address = spirv::address_of(c, name, ty);
    let whole = emit::load(c, address);
    let value = dimension.map_or(whole, |dimension| emit::part(c, whole, dimension as usize));
    replace_by_index(c, op, value)
}

fn replace_by_index(c: &mut Converter, op: Op, word: Value) -> Result<()> {
    let index = index_type(c);
    let value = emit::resize(c, word, index, false);
    c.replace_op(op, &[value]);
    Ok(())
}
