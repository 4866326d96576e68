//! Addresses, loads and stores. No access touches a byte outside its value, or in a lane that is masked off.

use terrace_native::internal::lower::*;

use super::lanes::Lane;
use super::shuffle::Pick;
use super::{Builder, Parts};
use crate::simd::Simd;
use crate::ssa::{Alu, Class, Op, Part, Value};

/// Copies and fills of up to this many registers are done in line.
const INLINE_REGISTERS: u64 = 8;

impl Builder {
    /// Space in the frame.
    pub(crate) fn slot(&mut self, size: u64, align: u64) -> Val {
        self.function.slots.push(Slot { size, align });
        let address = self.pure(Op::Slot(self.function.slots.len() as u32 - 1), Part::WORD, &[]);
        self.scalar(Type::I64, address)
    }

    /// Space in the frame that the next operation may use again.
    pub(super) fn scratch(&mut self, size: u64) -> Val {
        if let Some(&address) = self.scratch.get(&size) {
            return self.scalar(Type::I64, address);
        }
        let slot = self.slot(size, 16);
        self.scratch.insert(size, self.part(slot, 0));
        slot
    }

    /// `size` bytes of stack, until the function returns or the stack is restored.
    pub(crate) fn alloca(&mut self, size: Val, align: u32) -> Val {
        self.zip([size], |b, _, size| b.append(Op::Alloca(align), Part::WORD, &size))
    }

    pub(crate) fn save_stack(&mut self) -> Val {
        let saved = self.append(Op::StackSave, Part::WORD, &[]);
        self.scalar(Type::I64, saved)
    }

    pub(crate) fn restore_stack(&mut self, saved: Val) {
        self.append(Op::StackRestore, Part::WORD, &[self.part(saved, 0)]);
    }

    pub(crate) fn prefetch(&mut self, pointer: Val, locality: u8) {
        self.append(Op::Prefetch(locality), Part::WORD, &[self.part(pointer, 0)]);
    }

    pub(super) fn load_part(&mut self, base: Value, offset: usize, part: Part, volatile: bool) -> Value {
        let address = self.alu_with(Alu::Add, base, offset as u64);
        self.append(Op::Load { volatile }, part, &[address])
    }

    pub(super) fn store_part(&mut self, base: Value, offset: usize, part: Part, value: Value) {
        let address = self.alu_with(Alu::Add, base, offset as u64);
        let value = if part.class == Class::Int { self.low_part(value, 8 * u32::from(part.bytes)) } else { value };
        self.append(Op::Store, part, &[address, value]);
    }

    /// Reads some of `value` from memory again, if it was loaded and nothing has been written since. That is cheaper
    /// than a shuffle or a move between register classes.
    pub(super) fn reload(&mut self, value: Value, offset: usize, part: Part) -> Option<Value> {
        let node = &self.function[value];
        let is_current = node.op == Op::Load { volatile: false } && node.epoch == self.epoch;
        let is_inside = offset + usize::from(part.bytes) <= usize::from(node.part.bytes);
        let address = *node.args.first().filter(|_| is_current && is_inside)?;
        Some(self.load_part(address, offset, part, false))
    }

    pub(crate) fn load(&mut self, ty: Type, pointer: Val, volatile: bool) -> Val {
        let (base, lane, bytes) = (self.part(pointer, 0), self.usual_lane(ty), ty.total_bits().div_ceil(8));
        if lane != 0 && !ty.is_mask() {
            let width = usize::from(self.packing(ty, lane).0);
            let load = |start: usize| self.load_register(base, start, (bytes - start).min(width), volatile);
            let parts: Parts = (0..bytes).step_by(width).map(load).collect();
            return self.val(ty, lane, &parts);
        } else if ty.scalar.is_native_float() {
            let float = self.load_part(base, 0, Part::vector(bytes as u8), volatile);
            return self.scalar(ty, float);
        }
        let mut words = Parts::from_elem(self.word(0), bytes.div_ceil(8));
        for (offset, size) in pieces(bytes, 8) {
            let piece = self.load_part(base, offset, Part::int(size), volatile);
            self.deposit(&mut words[offset / 8..=offset / 8], 8 * (offset % 8), piece);
        }
        if !ty.total_bits().is_multiple_of(8) {
            words[bytes.div_ceil(8) - 1] = self.wrap(words[bytes.div_ceil(8) - 1], ty.total_bits() as u32 % 64);
        }
        self.join_words(ty, &words)
    }

    fn load_register(&mut self, base: Value, start: usize, bytes: usize, volatile: bool) -> Value {
        if bytes.is_power_of_two() && bytes >= 4 {
            return self.load_part(base, start, Part::vector(bytes as u8), volatile);
        }
        let mut picks: Vec<Pick> = Vec::new();
        let mut tail = self.any_bytes();
        for (offset, size) in pieces(bytes, 32) {
            if size >= 16 {
                let piece = self.load_part(base, start + offset, Part::vector(size), volatile);
                picks.extend((0..size).map(|byte| Some((piece, byte))));
            } else {
                let piece = self.load_part(base, start + offset, Part::int(size), volatile);
                tail = self.insert_lane(tail, 16, Lane::int(size), offset % 16 / usize::from(size), piece);
            }
        }
        picks.extend((0..16).map(|byte| Some((tail, byte))));
        self.permute(&picks)
    }

    pub(crate) fn store(&mut self, pointer: Val, val: Val) {
        let (base, bytes) = (self.part(pointer, 0), val.ty.total_bits().div_ceil(8));
        if val.ty.is_mask() || !(val.is_packed() || val.ty.scalar.is_native_float()) {
            let words = self.split_into_words(val);
            for (offset, size) in pieces(bytes, 8) {
                let piece = self.word_at(&words[offset / 8..=offset / 8], 8 * (offset % 8));
                self.store_part(base, offset, Part::int(size), piece);
            }
            return;
        }
        let source = self.bytes_of(val);
        for (offset, size) in pieces(bytes, source.each) {
            let (part, within) = (source.parts[offset / source.each], offset % source.each);
            if size >= 4 {
                let picks: Vec<Pick> = (offset..offset + usize::from(size)).map(|byte| source.get(byte)).collect();
                let piece = if within == 0 { part } else { self.permute(&picks) };
                self.store_part(base, offset, Part::vector(size), piece);
            } else {
                let piece = self.extract_lane(part, Lane::int(size), within / usize::from(size));
                self.store_part(base, offset, Part::int(size), piece);
            }
        }
    }

    fn has_masked_moves(&self, val: Val) -> bool {
        val.is_packed() && !val.ty.is_mask() && (val.lane >= 4 || self.target.has_avx512())
    }

    /// The operands of the masked moves of a vector like `val`: each register's address and mask.
    fn masked_registers(&mut self, pointer: Val, mask: Val, val: Val) -> Vec<[Value; 2]> {
        let (mask, width) = (self.mask_as(mask, val.lane), self.width(val));
        let mut masks = self.parts(mask);
        let (last, tail) = (masks.len() - 1, val.ty.total_bits() / 8 % usize::from(width));
        if tail != 0 {
            let inside: Vec<u8> = (0..width.into()).map(|byte| if byte < tail { 0xff } else { 0 }).collect();
            let args = [masks[last], self.bytes(&inside)];
            masks[last] = self.at_definition(&args, |b| b.simd(Simd::And, width, &args));
        }
        let operands = |(index, mask)| {
            let address = self.alu_with(Alu::Add, self.part(pointer, 0), index as u64 * u64::from(width));
            [address, self.mask_operand(mask, val.lane, width)]
        };
        masks.into_iter().enumerate().map(operands).collect()
    }

    /// Loads the lanes that `mask` selects, and takes the others from `rest`.
    pub(crate) fn masked_load(&mut self, pointer: Val, mask: Val, rest: Val) -> Val {
        if self.is_all(mask, 1) {
            return self.load(rest.ty, pointer, false);
        } else if !self.has_masked_moves(rest) {
            let pointers = self.consecutive(pointer, rest.ty, None);
            return self.load_lanes(&pointers, mask, rest);
        }
        let part = Part::vector(self.width(rest));
        let whole = self.leading_lanes(mask).unwrap_or(0) / usize::from(part.bytes / rest.lane);
        let registers = self.masked_registers(pointer, mask, rest);
        let load = |(index, args): (usize, [Value; 2])| match index < whole {
            true => self.load_part(args[0], 0, part, false),
            false => self.append(Op::MaskedLoad(rest.lane), part, &args),
        };
        let parts: Parts = registers.into_iter().enumerate().map(load).collect();
        let loaded = self.val(rest.ty, rest.lane, &parts);
        if self.is_all(rest, 0) { loaded } else { self.select(mask, loaded, rest) }
    }

    pub(crate) fn masked_store(&mut self, pointer: Val, mask: Val, val: Val) {
        // On AMD's processors a few plain stores are far faster than one `vmaskmov`.
        if let Some(count @ 1..) = self.leading_lanes(mask).filter(|_| val.ty.bits().is_multiple_of(8)) {
            let leading = self.subvector(val, 0, count);
            return self.store(pointer, leading);
        } else if !self.has_masked_moves(val) {
            let pointers = self.consecutive(pointer, val.ty, None);
            return self.store_lanes(&pointers, mask, val);
        }
        for (index, [address, mask]) in self.masked_registers(pointer, mask, val).into_iter().enumerate() {
            self.append(
                Op::MaskedStore(val.lane),
                Part::vector(self.width(val)),
                &[address, mask, self.part(val, index)],
            );
        }
    }

    /// The type that holds `length` bytes, if that is constant and small.
    fn inline_bytes(&self, length: Val) -> Option<Type> {
        let limit = INLINE_REGISTERS * self.register_bytes() as u64;
        let bytes = self.known_lanes(length).map(|known| known[0]).filter(|bytes| (1..=limit).contains(bytes))?;
        Some(Type::I1.with_int(8).with_lanes(bytes as usize))
    }

    /// Copies bytes with the C function `name`, or in line by loading all before storing any.
    pub(crate) fn copy(&mut self, name: &str, to: Val, from: Val, length: Val) {
        let Some(ty) = self.inline_bytes(length) else {
            let length = self.resize_int(length, Type::I64, false);
            self.call_library(name, &[to, from, length], Type::I64);
            return;
        };
        let (to, from, largest) = (self.part(to, 0), self.part(from, 0), self.register_bytes());
        let load = |(offset, size)| {
            let part = if size > 8 { Part::vector(size) } else { Part::int(size) };
            (offset, part, self.load_part(from, offset, part, false))
        };
        for (offset, part, value) in pieces(ty.count(), largest).map(load).collect::<Vec<_>>() {
            self.store_part(to, offset, part, value);
        }
    }

    pub(crate) fn fill(&mut self, to: Val, byte: Val, length: Val) {
        if let Some(ty) = self.inline_bytes(length) {
            let bytes = self.splat(ty, byte);
            return self.store(to, bytes);
        }
        let length = self.resize_int(length, Type::I64, false);
        self.call_library("memset", &[to, byte, length], Type::I64);
    }
}
