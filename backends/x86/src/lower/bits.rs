//! Values as strings of bits, in 64-bit words: the way that any type is reinterpreted as any other, and that types
//! with no natural size get to and from memory. Lane 0 is least significant.

use terrace_native::internal::lower::*;

use super::lanes::Lane;
use super::{Builder, Parts};
use crate::simd::Simd;
use crate::ssa::{Alu, Value};

impl Builder {
    pub(crate) fn words(&mut self, val: Val) -> Words {
        self.parts(val).into_iter().map(|word| self.scalar(Type::I64, word)).collect()
    }

    pub(crate) fn of_words(&mut self, ty: Type, words: &[Val]) -> Val {
        self.wrapped(ty, words.iter().map(|&word| self.part(word, 0)).collect())
    }

    /// The scalar integer whose words are `words`, once the bits above its width are cleared.
    pub(super) fn wrapped(&mut self, ty: Type, mut words: Parts) -> Val {
        words.truncate(ty.bits().div_ceil(64) as usize);
        let top = words.len() - 1;
        words[top] = self.wrap(words[top], (ty.bits() - 1) % 64 + 1);
        self.val(ty, 0, &words)
    }

    /// Reads the bits of `val` as `ty`, which has as many.
    pub(crate) fn bitcast(&mut self, val: Val, ty: Type) -> Val {
        let lane = self.usual_lane(ty);
        if val.ty == ty {
            return val;
        } else if val.is_packed() && lane != 0 && !val.ty.is_mask() && !ty.is_mask() {
            return Val { ty, lane, ..val };
        }
        if let Some(opposite) = Some(val)
            .filter(|_| val.ty.is_mask() && ty.scalar == Scalar::Int(val.ty.count() as u32))
            .and_then(|mask| self.complement_of(mask))
        {
            let bits = self.bitcast(opposite, ty);
            return self.int_with(IntOp::Xor, bits, -1);
        }
        let words = self.split_into_words(val);
        self.join_words(ty, &words)
    }

    pub(super) fn split_into_words(&mut self, val: Val) -> Parts {
        let (bits, total) = (val.ty.bits() as usize, val.ty.total_bits());
        let mut words = Parts::from_elem(self.word(0), total.div_ceil(64));
        if val.ty.is_mask() {
            // There is no instruction for the signs of 16-bit lanes, and many registers are better packed first.
            let is_direct = val.lane >= 4 && val.len <= 2 && !self.target.has_avx512();
            let mask = if is_direct { val } else { self.mask_as(val, 1) };
            let (width, signs) = (self.width(mask), [Simd::SignBits, Simd::SignBitsD, Simd::SignBitsQ]);
            let lanes = usize::from(width / mask.lane);
            for (index, part) in self.parts(mask).into_iter().enumerate() {
                let signs = if self.target.has_avx512() {
                    let mask = self.mask_register(part, 1, width);
                    self.simd(Simd::KToGpr, 16, &[mask])
                } else {
                    self.simd(signs[usize::from(mask.lane / 4)], width, &[part])
                };
                let offset = index * lanes;
                let signs = self.wrap(signs, (total - offset).min(lanes) as u32);
                self.deposit(&mut words, offset, signs);
            }
        } else if val.is_packed() || val.ty.scalar.is_native_float() {
            let per_part = usize::from(self.width(val) / 8);
            for index in 0..words.len() {
                let rest = (total - 64 * index).min(64);
                let lane = Lane::int((rest / 8).next_power_of_two() as u8);
                let position = index % per_part * usize::from(8 / lane.bytes);
                let word = self.extract_lane(self.part(val, index / per_part), lane, position);
                words[index] = if rest.is_power_of_two() { word } else { self.wrap(word, rest as u32) };
            }
        } else {
            let per_lane = bits.div_ceil(64);
            for (index, word) in self.parts(val).into_iter().enumerate() {
                self.deposit(&mut words, index / per_lane * bits + index % per_lane * 64, word);
            }
        }
        words
    }

    /// The value of type `ty` whose bits are `words`. Any bits beyond it must be zero.
    pub(super) fn join_words(&mut self, ty: Type, words: &[Value]) -> Val {
        let (lane, bits) = (self.usual_lane(ty), ty.bits() as usize);
        if ty.lanes.is_none() && ty.scalar.is_native_float() {
            let float = self.in_vector_register(words[0], Lane::int((bits / 8) as u8));
            self.scalar(ty, float)
        } else if ty.lanes.is_none() {
            self.val(ty, 0, words)
        } else if lane != 0 && !ty.is_mask() {
            let words: Vec<Val> = words.iter().map(|&word| self.scalar(Type::I64, word)).collect();
            Val { ty, lane, ..self.gather_lanes(Type::I64.with_lanes(words.len()), &words) }
        } else {
            let take_lane = |index: usize| {
                let starts = (index * bits..(index + 1) * bits).step_by(64);
                let fields = starts.map(|offset| self.word_at(words, offset)).collect();
                self.wrapped(ty.element(), fields)
            };
            let lanes: Vec<Val> = (0..ty.count()).map(take_lane).collect();
            self.gather_lanes(ty, &lanes)
        }
    }

    /// Sets the bits of `value` in `words`, from bit `offset` on.
    pub(super) fn deposit(&mut self, words: &mut [Value], offset: usize, value: Value) {
        let (index, shift) = (offset / 64, offset as u64 % 64);
        let low = self.alu_with(Alu::Shl, value, shift);
        words[index] = self.alu(Alu::Or, 8, words[index], low);
        if shift > 0 && index + 1 < words.len() {
            let high = self.alu_with(Alu::Shr, value, 64 - shift);
            words[index + 1] = self.alu(Alu::Or, 8, words[index + 1], high);
        }
    }

    /// The 64 bits of `words` from bit `offset` on.
    pub(super) fn word_at(&mut self, words: &[Value], offset: usize) -> Value {
        let (index, shift) = (offset / 64, offset as u64 % 64);
        let low = self.alu_with(Alu::Shr, words[index], shift);
        let Some(&next) = words.get(index + 1).filter(|_| shift > 0) else { return low };
        let high = self.alu_with(Alu::Shl, next, 64 - shift);
        self.alu(Alu::Or, 8, low, high)
    }
}
