//! Encodes instructions whose registers are known, and notes the fields that the linker fills in.

use iced_x86::{Encoder, IcedError, Instruction, OpKind, Register};
use regalloc2::{PReg, RegClass};
use terrace_ir::Loc;

use super::{Anchor, log2};

/// A 32-bit field that holds the distance to a constant or a symbol.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub(crate) offset: usize,
    pub(crate) anchor: Anchor,
    /// What to add to the anchor's address, less the field's.
    pub(crate) addend: i64,
}

/// A growing run of machine code.
pub(super) struct Buffer {
    encoder: Encoder,
    pub(super) len: usize,
    pub(super) references: Vec<Reference>,
    /// The source of the code from each offset on.
    pub(super) lines: Vec<(usize, Loc)>,
}

impl Buffer {
    pub(super) fn new() -> Buffer {
        Buffer { encoder: Encoder::new(64), len: 0, references: Vec::new(), lines: Vec::new() }
    }

    /// Appends an instruction. A branch's target is relative to the branch's own start.
    pub(super) fn encode(&mut self, instruction: &Instruction) {
        match self.encoder.encode(instruction, 0) {
            Ok(len) => self.len += len,
            Err(error) => panic!("cannot encode {:?}: {error}", instruction.code()),
        }
    }

    /// Appends what one of iced's constructors made.
    pub(super) fn put(&mut self, instruction: Result<Instruction, IcedError>) {
        self.encode(&instruction.expect("the operands suit the instruction"));
    }

    /// Appends an instruction that refers to `anchor`, at `offset` from it.
    pub(super) fn encode_relative(&mut self, instruction: &Instruction, anchor: Anchor, offset: i64) {
        let start = self.len;
        self.encode(instruction);
        let is_call = instruction.op0_kind() == OpKind::NearBranch64;
        let field =
            if is_call { self.len - 4 } else { start + self.encoder.get_constant_offsets().displacement_offset() };
        self.references.push(Reference { offset: field, anchor, addend: offset - (self.len - field) as i64 });
    }

    pub(super) fn take_bytes(&mut self) -> Vec<u8> {
        self.encoder.take_buffer()
    }
}

/// Register 0 of a class, wide enough for `bytes`.
pub(super) fn first_register(class: RegClass, bytes: u8) -> Register {
    match class {
        RegClass::Int => [Register::AL, Register::AX, Register::EAX, Register::RAX][log2(bytes)],
        RegClass::Float => [Register::XMM0, Register::YMM0, Register::ZMM0][log2(bytes.max(16) / 16)],
        RegClass::Vector => Register::K0,
    }
}

/// The register `allocated`, at the size of `first`.
pub(super) fn renumber(first: Register, allocated: PReg) -> Register {
    let number = allocated.hw_enc() as u32;
    // iced lists `ah` to `bh` between `bl` and `spl`.
    first + if first == Register::AL && number >= 4 { number + 4 } else { number }
}

/// The register `allocated`, wide enough for `bytes`.
pub(super) fn register(allocated: PReg, bytes: u8) -> Register {
    renumber(first_register(allocated.class(), bytes), allocated)
}

/// Appends `count` bytes of no-ops, in few instructions.
pub(super) fn pad_with_nops(code: &mut Vec<u8>, mut count: usize) {
    const NOPS: [&[u8]; 9] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0x00],
        &[0x0f, 0x1f, 0x40, 0x00],
        &[0x0f, 0x1f, 0x44, 0x00, 0x00],
        &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
        &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
        &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    ];
    while count > 0 {
        let nop = NOPS[count.min(NOPS.len()) - 1];
        code.extend_from_slice(nop);
        count -= nop.len();
    }
}
