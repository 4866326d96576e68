//! Operations on vectors that are made of moves of lanes: computed positions, parts and reductions.

use super::*;

impl<B: Build + ?Sized> Vectors for B {}

/// What any builder can do with the lanes of vectors.
pub trait Vectors: Build {
    /// The vector 0, 1, 2, and so on.
    fn steps(&mut self, ty: Type) -> Val {
        let lanes: Vec<Val> = (0..ty.count()).map(|index| self.ints(ty.element(), index as i64)).collect();
        self.gather_lanes(ty, &lanes)
    }

    /// Computes a value of type `ty` one lane at a time. Scalars count as one lane.
    fn by_lane<const N: usize>(
        &mut self,
        ty: Type,
        operands: [Val; N],
        mut build: impl FnMut(&mut Self, [Val; N]) -> Val,
    ) -> Val {
        let build_lane = |index| {
            let lanes = operands.map(|operand| self.extract(operand, index));
            build(self, lanes)
        };
        let lanes: Vec<Val> = (0..ty.count()).map(build_lane).collect();
        self.gather_lanes(ty, &lanes)
    }

    /// Whether `mask` is a constant with `bit` in every lane.
    fn is_all(&self, mask: Val, bit: u64) -> bool {
        self.known_lanes(mask).is_some_and(|known| known.iter().all(|&lane| lane == bit))
    }

    /// `count` lanes of `vector`, from `start` on.
    fn subvector(&mut self, vector: Val, start: usize, count: usize) -> Val {
        self.shuffle(vector, vector, &(start..start + count).map(Some).collect::<Vec<_>>())
    }

    /// `vector` with the lanes from `start` on replaced by those of `new`.
    fn replace_lanes(&mut self, vector: Val, start: usize, new: Val) -> Val {
        let (count, inside) = (vector.ty.count(), start..start + new.ty.count());
        let moved: Vec<_> = (0..count).map(|at| inside.contains(&at).then(|| at - start)).collect();
        let moved = self.shuffle(new, new, &moved);
        let picks: Vec<_> = (0..count).map(|at| Some(if inside.contains(&at) { count + at } else { at })).collect();
        self.shuffle(vector, moved, &picks)
    }

    /// The lane of `vector` at a computed index.
    fn extract_at(&mut self, vector: Val, index: Val) -> Val {
        let index = clamp_index(self, vector, index);
        if let Some(known) = self.known_lanes(index) {
            return self.extract(vector, known[0] as usize);
        }
        let bits = vector.ty.bits().next_power_of_two().max(8);
        let stored =
            if bits == vector.ty.bits() { vector } else { self.resize_int(vector, vector.ty.with_int(bits), false) };
        let slot = self.scratch(stored.ty.total_bits() as u64 / 8);
        self.store(slot, stored);
        let address = self.advance(slot, index, u64::from(bits / 8));
        let lane = self.load(stored.ty.element(), address, false);
        self.resize_int(lane, vector.ty.element(), false)
    }

    /// `vector` with the lane at a computed index replaced.
    fn insert_at(&mut self, vector: Val, index: Val, scalar: Val) -> Val {
        let index = clamp_index(self, vector, index);
        if let Some(known) = self.known_lanes(index) {
            return self.insert(vector, known[0] as usize, scalar);
        }
        let (indices, index) = (vector.ty.with_int(32), self.resize_int(index, Type::I32, false));
        let (steps, index) = (self.steps(indices), self.splat(indices, index));
        let (is_here, everywhere) = (self.compare(IntCond::Eq, steps, index), self.splat(vector.ty, scalar));
        self.select(is_here, everywhere, vector)
    }

    /// Combines the lanes of `vector` in any order.
    fn reduce(&mut self, mut vector: Val, combine: impl Fn(&mut Self, Val, Val) -> Val) -> Val {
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
    fn reduce_in_order(&mut self, start: Val, vector: Val, combine: impl Fn(&mut Self, Val, Val) -> Val) -> Val {
        (0..vector.ty.count()).fold(start, |total, index| {
            let lane = self.extract(vector, index);
            combine(self, total, lane)
        })
    }

    /// Combines the lanes of `vector` with `op`.
    fn reduce_ints(&mut self, op: IntOp, vector: Val) -> Val {
        let is_test = vector.ty.is_mask() && matches!(op, IntOp::Or | IntOp::And);
        let tested = is_test.then(|| self.shortcut(Shortcut::TestMask { all: op == IntOp::And, mask: vector }));
        tested.flatten().unwrap_or_else(|| self.reduce(vector, |b, x, y| b.int(op, x, y)))
    }

    /// Adds each lane of `terms` to some lane of `total`, whose length divides theirs.
    fn add_partially(&mut self, total: Val, terms: Val) -> Val {
        let count = total.ty.count();
        let mut sum = self.subvector(terms, 0, count);
        for start in (count..terms.ty.count()).step_by(count) {
            let next = self.subvector(terms, start, count);
            sum = self.int(IntOp::Add, sum, next);
        }
        self.int(IntOp::Add, total, sum)
    }
}

/// `index` as an `i64` within the lanes of `vector`. Any lane will do for an index outside them.
fn clamp_index(b: &mut (impl Build + ?Sized), vector: Val, index: Val) -> Val {
    let index = b.resize_int(index, Type::I64, false);
    b.int_with(IntOp::UMin, index, vector.ty.count() as i64 - 1)
}
