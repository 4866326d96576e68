//! The few pieces of code that a calling convention or an old processor needs, and Cranelift does not make.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I8, I8X16, I64};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind};
use cranelift_codegen::isa::CallConv;
use terrace_native::FrameRule;

/// On x86-64, a variadic function learns from `al` how many vector registers it may have to save. This sets that, and
/// jumps to the function whose address is a last argument, `offset` bytes into those on the stack.
pub(crate) fn variadic_call(offset: u32) -> Vec<u8> {
    // mov al, 8; jmp [rsp + 8 + offset]
    [&[0xb0, 8, 0xff, 0xa4, 0x24][..], &(8 + offset).to_le_bytes()].concat()
}

/// What [`variadic_entry`] takes of the stack: a spare word, the return address and eight registers.
pub(crate) const VARIADIC_FRAME: u32 = 80;

/// On RISC-V, a `va_list` walks from the saved registers straight into the arguments on the stack, where Cranelift would
/// put its own frame. So a variadic function starts with this code, which saves them there and calls what follows it.
pub(crate) fn variadic_entry() -> (Vec<u8>, Vec<(u32, FrameRule)>) {
    const RA: u32 = 1;
    const SP: u32 = 2;
    const A0: u32 = 10;
    let grow = |bytes: i32| (bytes as u32) << 20 | SP << 15 | SP << 7 | 0x13;
    let save = |register: u32, at: u32| (at >> 5) << 25 | register << 20 | SP << 15 | 3 << 12 | (at & 31) << 7 | 0x23;
    let frame = VARIADIC_FRAME as i32;
    let mut code = vec![grow(-frame), save(RA, 8)];
    code.extend((0..8).map(|number| save(A0 + number, 16 + 8 * number)));
    // jal ra, .+24; ld ra, 8(sp); addi sp, sp, 80; ret; and padding that keeps the function aligned.
    code.extend([0x0180_00ef, 0x0081_3083, grow(frame), 0x0000_8067, 0, 0]);
    let (ra, sp) = (RA as u16, SP as u16);
    let rules = vec![
        (4, FrameRule::Base(sp, frame)),
        (8, FrameRule::Saved(ra, 8 - frame)),
        (52, FrameRule::Base(sp, 0)),
        (52, FrameRule::Unchanged(ra)),
    ];
    (code.into_iter().flat_map(u32::to_le_bytes).collect(), rules)
}

/// `pshufb`, which Cranelift calls as a function on an x86-64 without SSSE3.
pub(crate) fn shuffle_bytes() -> ir::Function {
    let mut signature = ir::Signature::new(CallConv::SystemV);
    (signature.params, signature.returns) = (vec![AbiParam::new(I8X16); 2], vec![AbiParam::new(I8X16)]);
    let mut func = ir::Function::with_name_signature(ir::UserFuncName::default(), signature);
    let (block, slot) = (func.dfg.make_block(), StackSlotData::new(StackSlotKind::ExplicitSlot, 16, 4));
    let ([source, picks], slot) =
        ([I8X16; 2].map(|ty| func.dfg.append_block_param(block, ty)), func.create_sized_stack_slot(slot));
    let mut at = FuncCursor::new(&mut func);
    at.insert_block(block);
    let (table, mut result) = (at.ins().stack_addr(I64, slot, 0), picks);
    at.ins().store(MemFlagsData::trusted(), source, table, 0);
    let [last, sign] = [15, 7].map(|number| at.ins().iconst(I8, number));
    for lane in 0..16 {
        let pick = at.ins().extractlane(picks, lane);
        let (position, is_zero) = (at.ins().band(pick, last), at.ins().sshr(pick, sign));
        let position = at.ins().uextend(I64, position);
        let address = at.ins().iadd(table, position);
        let (byte, kept) = (at.ins().load(I8, MemFlagsData::trusted(), address, 0), at.ins().bnot(is_zero));
        let byte = at.ins().band(byte, kept);
        result = at.ins().insertlane(result, byte, lane);
    }
    at.ins().return_(&[result]);
    func
}
