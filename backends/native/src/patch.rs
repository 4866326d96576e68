//! The fields of instructions that relocations fill in: what a linker does, for the loader.

use crate::Architecture;
use crate::image::RelocationKind;

/// The room for a [stub](Architecture::stub).
pub(crate) const STUB_BYTES: usize = 24;

impl Architecture {
    /// Code that jumps to any `address`, for calls that would not reach it. It must lie at a multiple of 8.
    pub(crate) fn stub(self, address: u64) -> Vec<u8> {
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let mut code: Vec<u8> = match self {
            // jmp [rip + 2]; int3; int3
            Architecture::X86_64 => vec![0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc],
            // ldr x16, .+8; br x16
            Architecture::AArch64 => words(&[0x5800_0050, 0xd61f_0200]),
            // auipc t1, 0; ld t1, 16(t1); jr t1; nop
            Architecture::RiscV64 => words(&[0x0000_0317, 0x0103_3303, 0x0003_0067, 0x0000_0013]),
            // lgrl %r1, .+8; br %r1
            Architecture::S390x => vec![0xc4, 0x18, 0, 0, 0, 4, 0x07, 0xf1],
        };
        code.extend(if self.is_big_endian() { address.to_be_bytes() } else { address.to_le_bytes() });
        code
    }

    /// Makes the field that `bytes` start with, which lies at the address `at`, refer to the address `to`. Gives `None`
    /// if that is out of its reach.
    pub(crate) fn patch(self, kind: RelocationKind, bytes: &mut [u8], at: u64, to: u64) -> Option<()> {
        use RelocationKind::{Absolute, Address, Call};
        let distance = to.wrapping_sub(at) as i64;
        let within = |number: i64, bits: u32| (number == number << (64 - bits) >> (64 - bits)).then_some(number as u32);
        let mut write = |number: u64, size: usize| match self.is_big_endian() {
            true => bytes[..size].copy_from_slice(&number.to_be_bytes()[8 - size..]),
            false => bytes[..size].copy_from_slice(&number.to_le_bytes()[..size]),
        };
        match (self, kind) {
            (_, Absolute) => write(to, 8),
            (Architecture::S390x, Call | Address) => write(within(distance >> 1, 32)?.into(), 4),
            (Architecture::AArch64, Call) => set_bits(bytes, within(distance >> 2, 26)? & 0x03ff_ffff),
            (Architecture::AArch64, Address) => {
                let pages = within((to >> 12).wrapping_sub(at >> 12) as i64, 21)?;
                set_bits(bytes, (pages & 3) << 29 | (pages >> 2 & 0x7_ffff) << 5);
                set_bits(&mut bytes[4..], (to as u32 & 0xfff) << 10);
            }
            // The second instruction adds its 12 bits with their sign.
            (Architecture::RiscV64, Call | Address) => {
                set_bits(bytes, within(distance.wrapping_add(0x800), 32)? & !0xfff);
                set_bits(&mut bytes[4..], (distance as u32) << 20);
            }
            _ => write(within(distance, 32)?.into(), 4),
        }
        Some(())
    }
}

/// Sets `bits` in the little-endian instruction that `bytes` start with.
fn set_bits(bytes: &mut [u8], bits: u32) {
    bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(old, new)| *old |= new);
}
