//! Makes a function fit to be entered again in its middle, as after `setjmp`.
//!
//! By then, the register allocator may have given the place of a value to another, since no branch leads back. So every
//! value that outlives a call or its block gets a slot of its own, and is read from there at each use.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind, Value, ValueDef};

/// Moves the long-lived values of `func` to the frame. The function must not be optimized afterwards.
pub(crate) fn keep_values_in_frame(func: &mut ir::Function) {
    func.dfg.resolve_all_aliases();
    // A stretch starts at each block, and with the results of each call.
    let (mut stretch, mut stretches, mut far_uses) = (0u32, SecondaryMap::<Value, u32>::new(), Vec::new());
    for block in func.layout.blocks() {
        stretch += 1;
        func.dfg.block_params(block).iter().for_each(|&param| stretches[param] = stretch);
        for inst in func.layout.block_insts(block) {
            let far = func.dfg.inst_values(inst).enumerate().filter(|&(_, value)| stretches[value] != stretch);
            far_uses.push((inst, far.collect::<Vec<_>>()));
            stretch += u32::from(func.dfg.insts[inst].opcode().is_call());
            func.dfg.inst_results(inst).iter().for_each(|&result| stretches[result] = stretch);
        }
    }
    let (mut slots, flags) = (SecondaryMap::<Value, Option<ir::StackSlot>>::new(), MemFlagsData::new().with_notrap());
    let (mut at, mut kept) = (FuncCursor::new(func), Vec::new());
    for (inst, far) in far_uses {
        let mut values: Vec<Value> = at.func.dfg.inst_values(inst).collect();
        at.goto_inst(inst);
        at.use_srcloc(inst);
        for (position, value) in far {
            let ty = at.func.dfg.value_type(value);
            let slot = *slots[value].get_or_insert_with(|| {
                let slot =
                    at.func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, ty.bytes(), 3));
                kept.push((value, slot));
                slot
            });
            let address = at.ins().stack_addr(I64, slot, 0);
            values[position] = at.ins().load(ty, flags, address, 0);
        }
        at.func.dfg.overwrite_inst_values(inst, values.into_iter());
    }
    for (value, slot) in kept {
        match at.func.dfg.value_def(value) {
            ValueDef::Param(block, _) => at.goto_first_insertion_point(block),
            definition => at.goto_after_inst(definition.unwrap_inst()),
        }
        at.set_srcloc(ir::SourceLoc::default());
        let address = at.ins().stack_addr(I64, slot, 0);
        at.ins().store(flags, value, address, 0);
    }
}
