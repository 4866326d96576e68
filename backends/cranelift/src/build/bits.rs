//! Any value as the words of one integer, which is how it is reinterpreted as any other type.
//!
//! Lane 0 is the part of the integer that memory has first: the least significant, or on s390x the most.

use super::*;

impl Builder<'_> {
    /// The bit of the integer at which a lane of `ty` starts.
    fn lane_start(&self, ty: Type, index: usize) -> usize {
        (if self.is_big_endian() { ty.count() - 1 - index } else { index }) * ty.bits() as usize
    }

    /// The type with the fewest lanes that the registers of `ty` can be read as.
    fn coarsest(&self, ty: Type) -> Type {
        if self.usual_lane(ty) == 0 || ty.is_mask() {
            return ty;
        }
        let bits = 1 << ty.total_bits().trailing_zeros().min(6);
        ty.with_int(bits as u32).with_lanes(ty.total_bits() / bits)
    }

    pub(super) fn spell_out(&mut self, val: Val) -> Words {
        let mut fields = Vec::new();
        if val.ty.is_mask() && val.is_packed() && !self.is_big_endian() {
            let (per_part, count) = (lanes_per_register(val.lane), val.ty.count());
            for (start, part) in (0..count).step_by(per_part).zip(self.parts(val)) {
                let signs = self.ins().vhigh_bits(types::I32, part);
                fields.push((start, self.wrapped(Type::I1.with_int(per_part.min(count - start) as u32), signs)));
            }
        } else {
            let val = self.bitcast(val, self.coarsest(val.ty));
            for index in 0..val.ty.count() {
                let lane = self.extract(val, index);
                fields.push((self.lane_start(val.ty, index), self.bitcast(lane, lane.ty.with_int(lane.ty.bits()))));
            }
        }
        self.join_fields(val.ty.total_bits(), &fields)
    }

    /// The words of an integer of `bits` bits that has each of `fields` from its bit on.
    pub(super) fn join_fields(&mut self, bits: usize, fields: &[(usize, Val)]) -> Words {
        let mut words = Words::from_elem(self.zero(Type::I64), bits.div_ceil(64));
        for &(start, field) in fields {
            let shift = start as i64 % 64;
            let crosses = shift + i64::from(field.ty.bits()) > 64 && shift > 0;
            for (index, word) in (start / 64..).zip(self.words(field)) {
                let low = self.int_with(IntOp::Shl, word, shift);
                words[index] = self.int(IntOp::Or, words[index], low);
                if crosses && index + 1 < words.len() {
                    let high = self.int_with(IntOp::LShr, word, 64 - shift);
                    words[index + 1] = self.int(IntOp::Or, words[index + 1], high);
                }
            }
        }
        words
    }

    /// The integer of `bits` bits that `words` have from bit `start` on.
    pub(super) fn field(&mut self, words: &[Val], start: usize, bits: u32) -> Val {
        let shift = start as i64 % 64;
        let word = |index: usize| {
            let low = self.int_with(IntOp::LShr, words[index], shift);
            let next = words.get(index + 1).filter(|_| shift > 0 && shift + i64::from(bits) > 64);
            next.map_or(low, |&next| {
                let high = self.int_with(IntOp::Shl, next, 64 - shift);
                self.int(IntOp::Or, low, high)
            })
        };
        let words: Words = (start / 64..).take(bits.div_ceil(64) as usize).map(word).collect();
        self.of_words(Type::I1.with_int(bits), &words)
    }

    pub(super) fn read_back(&mut self, ty: Type, words: &[Val]) -> Val {
        let coarse = self.coarsest(ty);
        let lane = |index| {
            let bits = self.field(words, self.lane_start(coarse, index), coarse.bits());
            self.bitcast(bits, coarse.element())
        };
        let lanes: Vec<Val> = (0..coarse.count()).map(lane).collect();
        let val = self.gather_lanes(coarse, &lanes);
        self.bitcast(val, ty)
    }
}
