//! Addresses, and the accesses that are made of plain ones.

use super::*;

/// Covers `bytes` bytes with powers of two up to `largest`, largest first, as offsets and sizes.
pub fn pieces(bytes: usize, largest: usize) -> impl Iterator<Item = (usize, u8)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let size = 1 << (bytes - offset).min(largest).checked_ilog2()?;
        offset += size;
        Some((offset - size, size as u8))
    })
}

impl<B: Build + ?Sized> Accesses for B {}

/// What any builder can do with pointers.
pub trait Accesses: Build {
    /// `pointer + index * scale`, for a signed index. Either may be a vector.
    fn advance(&mut self, pointer: Val, index: Val, scale: u64) -> Val {
        let index = self.resize_int(index, index.ty.with_int(64), true);
        let offset = match scale {
            1 => index,
            _ if scale.is_power_of_two() => self.int_with(IntOp::Shl, index, scale.ilog2().into()),
            _ => self.int_with(IntOp::Mul, index, scale as i64),
        };
        let ty = if pointer.ty.lanes.is_some() { pointer.ty } else { offset.ty };
        let [pointer, offset] = [pointer, offset].map(|val| if val.ty == ty { val } else { self.splat(ty, val) });
        self.int(IntOp::Add, pointer, offset)
    }

    /// `pointer`, `offset` bytes further.
    fn at(&mut self, pointer: Val, offset: u64) -> Val {
        if offset == 0 { pointer } else { self.int_with(IntOp::Add, pointer, offset as i64) }
    }

    /// How many lanes are on, if `mask` is a constant in which they come first.
    fn leading_lanes(&self, mask: Val) -> Option<usize> {
        let known = self.known_lanes(mask).filter(|known| known.is_sorted_by(|a, b| a >= b))?;
        Some(known.partition_point(|&lane| lane == 1))
    }

    /// The address of each lane of a vector at `pointer`. With `present`, only the lanes that it selects take up room.
    fn consecutive(&mut self, mut pointer: Val, ty: Type, present: Option<Val>) -> Vec<Val> {
        if !ty.bits().is_multiple_of(8) {
            self.unsupported(ty, "masked access to lanes that are not whole bytes");
        }
        let next = |index| {
            let step = match present {
                Some(mask) => self.extract(mask, index),
                None => self.ints(Type::I1, 1),
            };
            let (here, step) = (pointer, self.resize_int(step, Type::I64, false));
            pointer = self.advance(here, step, u64::from(ty.bits() / 8));
            here
        };
        (0..ty.count()).map(next).collect()
    }

    /// Loads each lane that `mask` selects from its own address, and takes the others from `rest`.
    fn load_lanes(&mut self, pointers: &[Val], mask: Val, rest: Val) -> Val {
        let load = |(index, &pointer)| {
            let pointer = pointer_or_scratch(self, pointer, mask, index, rest.ty);
            self.load(rest.ty.element(), pointer, false)
        };
        let lanes: Vec<Val> = pointers.iter().enumerate().map(load).collect();
        let loaded = self.gather_lanes(rest.ty, &lanes);
        self.select(mask, loaded, rest)
    }

    /// Stores each lane that `mask` selects at its own address, first lane first.
    fn store_lanes(&mut self, pointers: &[Val], mask: Val, val: Val) {
        for (index, &pointer) in pointers.iter().enumerate() {
            let (pointer, lane) = (pointer_or_scratch(self, pointer, mask, index, val.ty), self.extract(val, index));
            self.store(pointer, lane);
        }
    }

    /// Atomically replaces the `ty` in memory by `update` of it, and returns the old value.
    fn atomically(&mut self, ty: Type, pointer: Val, update: impl FnOnce(&mut Self, Val) -> Val) -> Val {
        let bits = ty.element().with_int(ty.total_bits() as u32);
        let ((retry, params), done) = (self.new_block(&[bits]), self.new_block(&[]).0);
        let first = self.load_atomically(bits, pointer);
        self.jump(&Edge { block: retry, args: vec![first] });
        self.begin(retry);
        let old = self.bitcast(params[0], ty);
        let new = update(self, old);
        let new = self.bitcast(new, bits);
        let found = self.compare_exchange(pointer, params[0], new);
        let succeeded = self.compare(IntCond::Eq, found, params[0]);
        self.branch(
            succeeded,
            [&Edge { block: done, args: Vec::new() }, &Edge { block: retry, args: vec![found] }],
            &[0, 0],
        );
        self.begin(done);
        old
    }
}

/// `pointer` if a lane is on, else scratch space. So a masked access needs no branch.
fn pointer_or_scratch(b: &mut (impl Build + ?Sized), pointer: Val, mask: Val, index: usize, ty: Type) -> Val {
    let (is_on, scratch) = (b.extract(mask, index), b.scratch(ty.bits().div_ceil(8).into()));
    b.select(is_on, pointer, scratch)
}
