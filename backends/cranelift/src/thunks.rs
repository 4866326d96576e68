//! The pieces of code that variadic functions need, and Cranelift does not make.

use terrace_native::internal::FrameRule;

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
