//! Reductions of vectors: to a scalar, or to fewer lanes.

use super::{Builder, IntOp, Type, Val};
use crate::simd::Simd;
use crate::ssa::IntCond;

impl Builder {
    /// Combines the lanes of `vector` in any order.
    pub(crate) fn reduce(&mut self, mut vector: Val, combine: impl Fn(&mut Builder, Val, Val) -> Val) -> Val {
        let mut left_over = Vec::new();
        while vector.ty.count() > 1 {
            let (count, half) = (vector.ty.count(), vector.ty.count() / 2);
            if count % 2 == 1 {
                left_over.push(self.extract(vector, count - 1));
            }
            let [low, high] = [0, half].map(|start| self.subvector(vector, start, half));
            vector = combine(self, low, high);
        }
        let first = self.extract(vector, 0);
        left_over.into_iter().fold(first, |total, lane| combine(self, total, lane))
    }

    /// Combines `start` with each lane of `vector` in turn.
    pub(crate) fn reduce_in_order(
        &mut self,
        start: Val,
        vector: Val,
        combine: impl Fn(&mut Builder, Val, Val) -> Val,
    ) -> Val {
        (0..vector.ty.count()).fold(start, |total, index| {
            let lane = self.extract(vector, index);
            combine(self, total, lane)
        })
    }

    pub(crate) fn reduce_ints(&mut self, op: IntOp, vector: Val) -> Val {
        match op {
            IntOp::Or | IntOp::And if vector.ty.is_mask() => self.test_mask(op == IntOp::And, vector),
            _ => self.reduce(vector, |b, x, y| b.int(op, x, y)),
        }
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
    pub(crate) fn multiply_add_pairs(&mut self, a: Val, b: Val) -> Val {
        let sums = self.map(Simd::MulAddPairs, None, [a, b]);
        Val { ty: Type::I32.with_lanes(a.ty.count() / 2), lane: 4, ..sums }
    }

    /// Adds each lane of `terms` to some lane of `total`, whose length divides theirs.
    pub(crate) fn add_partially(&mut self, total: Val, terms: Val) -> Val {
        let count = total.ty.count();
        let mut sum = self.subvector(terms, 0, count);
        for start in (count..terms.ty.count()).step_by(count) {
            let next = self.subvector(terms, start, count);
            sum = self.int(IntOp::Add, sum, next);
        }
        self.int(IntOp::Add, total, sum)
    }
}
