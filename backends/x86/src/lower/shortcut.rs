//! The operations that have instructions for some types, and a shared expansion for the others.

use terrace_native::internal::lower::*;

use super::Builder;
use super::word::operating_bytes;
use crate::machine::log2;
use crate::simd::Simd::{self, *};
use crate::ssa::{Alu, Op, Part, Value};

impl Builder {
    pub(crate) fn shortcut(&mut self, shortcut: Shortcut) -> Option<Val> {
        Some(match shortcut {
            Shortcut::Abs(val) if matches!(val.lane, 1 | 2 | 4) && !val.ty.is_mask() => {
                self.map([AbsB, AbsW, AbsD][log2(val.lane)], None, [val])
            }
            Shortcut::ByteSwap(val) if val.ty.lanes.is_none() && val.ty.bits() <= 64 => {
                let bytes = operating_bytes(val.ty.bits());
                let swapped = self.pure(Op::ByteSwap, Part::int(bytes), &[self.part(val, 0)]);
                let lowered = self.alu_with(Alu::Shr, swapped, u64::from(8 * u32::from(bytes) - val.ty.bits()));
                self.scalar(val.ty, lowered)
            }
            Shortcut::ByteSwap(val) if val.lane > 1 && !val.ty.is_mask() => {
                let picks = self.repeated_bytes(val, |at| at ^ (val.lane - 1));
                self.zip([val], |b, width, [part]| b.simd(ShuffleB, width, &[part, picks]))
            }
            Shortcut::FunnelShift { left, high, low, count }
                if matches!(high.ty, Type::I32 | Type::I64) && self.parts(high) == self.parts(low) =>
            {
                let (zero, bytes) = (self.zero(count.ty), (high.ty.bits() / 8) as u8);
                let count = if left { count } else { self.int(IntOp::Sub, zero, count) };
                self.zip([high, count], |b, _, [word, count]| b.alu(Alu::Rol, bytes, word, count))
            }
            Shortcut::Saturating { op, signed, a, b } if matches!(a.lane, 1 | 2) && !a.ty.is_mask() => {
                let forms = match op {
                    IntOp::Add => [[UAddSatB, UAddSatW], [SAddSatB, SAddSatW]],
                    _ => [[USubSatB, USubSatW], [SSubSatB, SSubSatW]],
                };
                self.map(forms[usize::from(signed)][log2(a.lane)], None, [a, b])
            }
            Shortcut::LowHalvesProduct { signed, a, b } => self.multiply_low_halves(a, b, signed),
            Shortcut::PairSums(a, b) => self.multiply_add_pairs(a, b),
            Shortcut::TestMask { all, mask } => self.test_mask(all, mask),
            _ => return None,
        })
    }

    pub(crate) fn count(&mut self, count: Count, val: Val) -> Val {
        match val.ty {
            _ if count == Count::Ones && val.is_packed() && !val.ty.is_mask() => self.count_ones_in_lanes(val),
            Type { lanes: Some(_), .. } => self.by_lane(val.ty, [val], |b, [lane]| b.count(count, lane)),
            Type::I32 | Type::I64 => {
                self.zip([val], |b, _, word| b.pure(Op::Count(count), Part::int((val.ty.bits() / 8) as u8), &word))
            }
            _ => self.count_in_words(count, val),
        }
    }

    /// A register as wide as those of `val`, in which each 16 bytes are what `byte` makes of their positions.
    fn repeated_bytes(&mut self, val: Val, byte: impl Fn(u8) -> u8) -> Value {
        let bytes: Vec<u8> = (0..self.width(val)).map(|at| byte(at % 16)).collect();
        self.bytes(&bytes)
    }

    /// Looks each half of each byte up in a table, and adds up the bytes of a lane.
    fn count_ones_in_lanes(&mut self, val: Val) -> Val {
        let table = self.repeated_bytes(val, |nibble| nibble.count_ones() as u8);
        let [nibbles, zeros] = [0x0f, 0].map(|byte| self.repeated_bytes(val, |_| byte));
        let [low_bytes, ones] = [0xff, 1].map(|low| self.repeated_bytes(val, |at| if at % 2 == 0 { low } else { 0 }));
        self.zip([val], |b, width, [part]| {
            let high = b.simd_with(ShrW, Some(4), width, &[part]);
            let halves = [part, high].map(|bits| {
                let nibble = b.simd(And, width, &[bits, nibbles]);
                b.simd(ShuffleB, width, &[table, nibble])
            });
            let bytes = b.simd(AddB, width, &halves);
            match val.lane {
                1 => bytes,
                8 => b.simd(SumDistances, width, &[bytes, zeros]),
                lane => {
                    let pair = [b.simd(And, width, &[bytes, low_bytes]), b.simd_with(ShrW, Some(8), width, &[bytes])];
                    let words = b.simd(AddW, width, &pair);
                    if lane == 2 { words } else { b.simd(MulAddPairs, width, &[words, ones]) }
                }
            }
        })
    }

    pub(crate) fn multiply_high(&mut self, a: Val, b: Val) -> Val {
        self.zip([a, b], |b, _, [x, y]| b.alu(Alu::UMulHigh, 8, x, y))
    }

    /// Whether `all` lanes of `mask` are on, or else any.
    fn test_mask(&mut self, all: bool, mut mask: Val) -> Val {
        if let Some(opposite) = self.complement_of(mask) {
            let result = self.test_mask(!all, opposite);
            return self.int_with(IntOp::Xor, result, 1);
        }
        while mask.len > 1 && mask.ty.count().is_power_of_two() {
            let half = mask.ty.count() / 2;
            let [low, high] = [0, half].map(|start| self.subvector(mask, start, half));
            mask = self.int(if all { IntOp::And } else { IntOp::Or }, low, high);
        }
        let bits = self.bitcast(mask, Type::I1.with_int(mask.ty.count() as u32));
        let expected = self.ints(bits.ty, if all { -1 } else { 0 });
        self.compare(if all { IntCond::Eq } else { IntCond::Ne }, bits, expected)
    }

    /// The `i32` sums of the products of each two neighbouring lanes of two `i16` vectors of even length.
    fn multiply_add_pairs(&mut self, a: Val, b: Val) -> Val {
        let sums = self.map(Simd::MulAddPairs, None, [a, b]);
        Val { ty: Type::I32.with_lanes(a.ty.count() / 2), lane: 4, ..sums }
    }
}
