//! Loads and stores of any type, in the target's byte order.

use ir::MemFlagsData;
use terrace_llvm::Ordering;

use super::*;

/// Copies and fills of up to this many registers are done in line.
const INLINE_REGISTERS: usize = 8;
/// An access that may be unaligned, and may be dropped.
const PLAIN: MemFlagsData = MemFlagsData::new().with_notrap();

fn bytes_of(ty: Type) -> usize {
    ty.total_bits().div_ceil(8)
}

impl Builder<'_> {
    /// Where an integer of `bytes` bytes has the `size` that are `offset` from its least significant.
    fn place(&self, bytes: usize, offset: usize, size: u8) -> i32 {
        (if self.is_big_endian() { bytes - offset - usize::from(size) } else { offset }) as i32
    }

    fn load_at(&mut self, ty: Type, flags: MemFlagsData, base: Value, start: i32) -> Val {
        let (bytes, lane) = (bytes_of(ty), self.usual_lane(ty));
        if lane != 0 && !ty.is_mask() {
            let mut parts = Parts::new();
            for (offset, size) in pieces(bytes, REGISTER_BYTES) {
                let (at, within) = (start + offset as i32, offset % REGISTER_BYTES);
                if usize::from(size) == REGISTER_BYTES {
                    parts.push(self.ins().load(register_type(ty, lane), flags, base, at));
                    continue;
                }
                let (piece, view) = (self.ins().load(int_type(size), flags, base, at), filled_with(int_type(size)));
                let register = match (within > 0).then(|| parts.pop()).flatten() {
                    Some(earlier) => {
                        let earlier = self.reinterpret(earlier, view);
                        self.ins().insertlane(earlier, piece, within as u8 / size)
                    }
                    None => self.assemble(view, &[piece]),
                };
                parts.push(self.reinterpret(register, register_type(ty, lane)));
            }
            self.val(ty, lane, &parts)
        } else if ty.lanes.is_some() && ty.bits().is_multiple_of(8) {
            let starts = (start..).step_by(bytes_of(ty.element())).take(ty.count());
            let lanes: Vec<Val> = starts.map(|start| self.load_at(ty.element(), flags, base, start)).collect();
            self.gather_lanes(ty, &lanes)
        } else if ty.lanes.is_none() && ty.bits() == scalar_type(ty).bits() {
            let value = self.ins().load(scalar_type(ty), flags, base, start);
            self.val(ty, 0, &[value])
        } else {
            let load = |(offset, size): (usize, u8)| {
                let at = start + self.place(bytes, offset, size);
                (8 * offset, self.load_at(Type::I1.with_int(8 * u32::from(size)), flags, base, at))
            };
            let fields: Vec<_> = pieces(bytes, 8).map(load).collect();
            let words = self.join_fields(8 * bytes, &fields);
            self.read_back(ty, &words)
        }
    }

    fn store_at(&mut self, val: Val, base: Value, start: i32) {
        let (ty, bytes) = (val.ty, bytes_of(val.ty));
        if val.is_packed() && !ty.is_mask() {
            for (offset, size) in pieces(bytes, REGISTER_BYTES) {
                let mut piece = self.part(val, offset / REGISTER_BYTES);
                if usize::from(size) < REGISTER_BYTES {
                    let view = self.reinterpret(piece, filled_with(int_type(size)));
                    piece = self.extract_lane(view, offset % REGISTER_BYTES / usize::from(size));
                }
                self.ins().store(PLAIN, piece, base, start + offset as i32);
            }
        } else if ty.lanes.is_some() && ty.bits().is_multiple_of(8) {
            for (index, start) in (0..ty.count()).zip((start..).step_by(bytes_of(ty.element()))) {
                let lane = self.extract(val, index);
                self.store_at(lane, base, start);
            }
        } else if ty.lanes.is_none() && bytes == scalar_type(ty).bytes() as usize {
            let value = self.part(val, 0);
            self.ins().store(PLAIN, value, base, start);
        } else {
            let words = self.spell_out(val);
            for (offset, size) in pieces(bytes, 8) {
                let piece = self.field(&words, 8 * offset, 8 * u32::from(size));
                self.store_at(piece, base, start + self.place(bytes, offset, size));
            }
        }
    }

    /// The offsets and types of the registers that cover `length` bytes, if that is constant and small.
    fn inline_pieces(&self, length: Val) -> Option<Vec<(i32, Type)>> {
        let (largest, bytes) = (if self.has_vectors { REGISTER_BYTES } else { 8 }, self.known_lanes(length)?[0]);
        let ty = |size: u8| if size > 8 { Type::I64.with_lanes(2) } else { Type::I1.with_int(8 * u32::from(size)) };
        let cover = || pieces(bytes as usize, largest).map(|(offset, size)| (offset as i32, ty(size))).collect();
        (bytes <= (INLINE_REGISTERS * largest) as u64).then(cover)
    }

    /// Builds an access once for when all lanes of `mask` are on, and once for otherwise. It gives values of `types`.
    fn by_mask(&mut self, mask: Val, types: &[Type], build: impl Fn(&mut Self, bool) -> Vec<Val>) -> Vec<Val> {
        if self.known_lanes(mask).is_some() {
            return build(self, self.is_all(mask, 1));
        }
        let is_whole = self.reduce_ints(IntOp::And, mask);
        let (ways, (block, results)) = (self.fork(is_whole, &[0, 0]), self.new_block(types));
        for (way, is_whole) in ways.into_iter().zip([true, false]) {
            self.begin(way);
            let args = build(self, is_whole);
            self.jump(&Edge { block, args });
        }
        self.begin(block);
        results
    }

    /// Does an atomic instruction on the bits of `operands`, and reads its result as `ty`.
    fn atomic<const N: usize>(
        &mut self,
        ty: Type,
        operands: [Val; N],
        build: impl FnOnce(&mut Self, ir::Type, [Value; N]) -> Value,
    ) -> Val {
        let bits = Type::I1.with_int(ty.total_bits() as u32);
        let operands = operands.map(|operand| self.bitcast(operand, bits));
        let old = build(self, scalar_type(bits), operands.map(|operand| self.part(operand, 0)));
        let old = self.val(bits, 0, &[old]);
        self.bitcast(old, ty)
    }
}

impl Memory for Builder<'_> {
    fn slot(&mut self, size: u64, align: u64) -> Val {
        self.aligned_slot(size, align)
    }

    fn scratch(&mut self, size: u64) -> Val {
        self.shared_slot(size)
    }

    fn alloca(&mut self, size: Val, align: u32) -> Val {
        self.allocate(size, align.into())
    }

    fn save_stack(&mut self) -> Val {
        let arena = self.arena();
        self.load(Type::I64, arena, false)
    }

    fn restore_stack(&mut self, saved: Val) {
        self.leave_gap(Some(saved));
    }

    /// Cranelift has no such instruction.
    fn prefetch(&mut self, _: Val, _: u8) {}

    fn load(&mut self, ty: Type, pointer: Val, volatile: bool) -> Val {
        if !volatile {
            return self.load_at(ty, PLAIN, self.part(pointer, 0), 0);
        }
        // Nothing is known about memory after a sequence point, and a load that may trap is kept.
        self.ins().sequence_point();
        self.load_at(ty, MemFlagsData::new(), self.part(pointer, 0), 0)
    }

    fn store(&mut self, pointer: Val, val: Val) {
        self.store_at(val, self.part(pointer, 0), 0);
    }

    fn masked_load(&mut self, pointer: Val, mask: Val, rest: Val) -> Val {
        let load = |b: &mut Self, is_whole: bool| {
            let pointers = (!is_whole).then(|| b.consecutive(pointer, rest.ty, None));
            vec![match pointers {
                Some(pointers) => b.load_lanes(&pointers, mask, rest),
                None => b.load(rest.ty, pointer, false),
            }]
        };
        self.by_mask(mask, &[rest.ty], load)[0]
    }

    fn masked_store(&mut self, pointer: Val, mask: Val, val: Val) {
        self.by_mask(mask, &[], |b, is_whole| {
            match (!is_whole).then(|| b.consecutive(pointer, val.ty, None)) {
                Some(pointers) => b.store_lanes(&pointers, mask, val),
                None => b.store(pointer, val),
            }
            Vec::new()
        });
    }

    /// In line, all is loaded before any is stored, so the two may overlap.
    fn copy(&mut self, name: &str, to: Val, from: Val, length: Val) {
        let length = self.resize_int(length, Type::I64, false);
        let Some(pieces) = self.inline_pieces(length) else {
            self.call_library(name, &[to, from, length], Type::I64);
            return;
        };
        let (to, from) = (self.part(to, 0), self.part(from, 0));
        let loaded: Vec<Val> = pieces.iter().map(|&(at, ty)| self.load_at(ty, PLAIN, from, at)).collect();
        pieces.iter().zip(loaded).for_each(|(&(at, _), val)| self.store_at(val, to, at));
    }

    fn fill(&mut self, to: Val, byte: Val, length: Val) {
        let (length, byte) = (self.resize_int(length, Type::I64, false), self.resize_int(byte, Type::I32, false));
        let Some(pieces) = self.inline_pieces(length) else {
            self.call_library("memset", &[to, byte, length], Type::I64);
            return;
        };
        let word = self.resize_int(byte, Type::I64, false);
        let word = self.int_with(IntOp::Mul, word, 0x0101_0101_0101_0101);
        for (at, ty) in pieces {
            let lane = self.resize_int(word, ty.element(), false);
            let piece = self.splat(ty, lane);
            self.store_at(piece, self.part(to, 0), at);
        }
    }

    fn fence(&mut self, ordering: Ordering) {
        match ordering {
            Ordering::NotAtomic => self.ins().sequence_point(),
            _ => self.ins().fence(),
        };
    }

    fn load_atomically(&mut self, ty: Type, pointer: Val) -> Val {
        let pointer = self.part(pointer, 0);
        self.atomic(ty, [], |b, ty, []| b.ins().atomic_load(ty, MemFlagsData::trusted(), pointer))
    }

    fn store_atomically(&mut self, pointer: Val, val: Val, _: Ordering) {
        let bits = self.bitcast(val, Type::I1.with_int(val.ty.total_bits() as u32));
        let (bits, pointer) = (self.part(bits, 0), self.part(pointer, 0));
        self.ins().atomic_store(MemFlagsData::trusted(), bits, pointer);
    }

    fn compare_exchange(&mut self, pointer: Val, expected: Val, new: Val) -> Val {
        let pointer = self.part(pointer, 0);
        self.atomic(new.ty, [expected, new], |b, _, [expected, new]| {
            b.ins().atomic_cas(MemFlagsData::trusted(), pointer, expected, new)
        })
    }

    fn exchange(&mut self, pointer: Val, val: Val, add: bool) -> Val {
        let (pointer, op) = (self.part(pointer, 0), if add { ir::AtomicRmwOp::Add } else { ir::AtomicRmwOp::Xchg });
        self.atomic(val.ty, [val], |b, ty, [bits]| b.ins().atomic_rmw(ty, MemFlagsData::trusted(), op, pointer, bits))
    }
}
