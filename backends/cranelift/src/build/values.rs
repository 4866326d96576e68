//! Constants, choices, and moving scalars into and out of vectors.

use ir::{InstructionData, Opcode};

use super::*;

/// How far back through insertions a lane is looked for.
const MAX_INSERTIONS: usize = 32;

impl Builder<'_> {
    /// The constant of a scalar register type that has the low bits of `bits`.
    pub(super) fn number(&mut self, ty: ir::Type, bits: u64) -> Value {
        match ty {
            types::F32 => self.ins().f32const(f32::from_bits(bits as u32)),
            types::F64 => self.ins().f64const(f64::from_bits(bits)),
            _ => self.ins().iconst(ty, (bits & low_bits(ty.bits())) as i64),
        }
    }

    /// The constant register that starts with `lanes`.
    pub(super) fn numbers(&mut self, ty: ir::Type, lanes: impl IntoIterator<Item = u64>) -> Value {
        let size = ty.lane_type().bytes() as usize;
        let mut bytes: Vec<u8> = lanes.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect();
        bytes.resize(REGISTER_BYTES, 0);
        let constant = self.func.dfg.constants.insert(bytes.into());
        self.ins().vconst(ty, constant)
    }

    /// The bits of a scalar constant, or of one lane of a constant register.
    pub(super) fn known(&self, value: Value, position: usize) -> Option<u64> {
        let ty = self.type_of(value).lane_type();
        Some(match self.definition(value)? {
            InstructionData::UnaryImm { imm, .. } => imm.bits() as u64 & low_bits(ty.bits()),
            InstructionData::UnaryIeee32 { imm, .. } => imm.bits().into(),
            InstructionData::UnaryIeee64 { imm, .. } => imm.bits(),
            InstructionData::UnaryConst { constant_handle, .. } => {
                let bytes = self.func.dfg.constants.get(constant_handle).as_slice();
                let lane = bytes.chunks(ty.bytes() as usize).nth(position)?;
                lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }
            _ => return None,
        })
    }

    /// The scalar that a packed vector evidently has in every lane, in the form in which a lane holds it.
    pub(super) fn uniform(&mut self, val: Val) -> Option<Value> {
        let parts = self.parts(val);
        if self.known_lanes(val).is_some_and(|known| known.iter().all(|&bits| bits == known[0])) {
            return Some(self.extract_lane(parts[0], 0));
        }
        let InstructionData::Unary { opcode: Opcode::Splat, arg } = self.definition(parts[0])? else { return None };
        parts.iter().all(|&part| part == parts[0]).then_some(arg)
    }

    /// What a lane of `lane` bytes holds for `scalar`: the scalar itself, but all ones for `true`.
    fn stored_form(&mut self, scalar: Val, lane: u8) -> Value {
        let filled = Type::I1.with_int(8 * u32::from(lane));
        let stored = if scalar.ty == Type::I1 { self.resize_int(scalar, filled, true) } else { scalar };
        self.part(stored, 0)
    }

    pub(super) fn extract_lane(&mut self, mut register: Value, position: usize) -> Value {
        for _ in 0..MAX_INSERTIONS {
            match self.definition(register) {
                Some(InstructionData::Unary { opcode: Opcode::Splat, arg }) => return arg,
                Some(InstructionData::Unary { opcode: Opcode::ScalarToVector, arg }) if position == 0 => return arg,
                Some(InstructionData::TernaryImm8 { args, imm, .. }) if usize::from(imm) == position => return args[1],
                Some(InstructionData::TernaryImm8 { args, .. }) => register = args[0],
                _ => break,
            }
        }
        match self.known(register, position) {
            Some(bits) => self.number(self.type_of(register).lane_type(), bits),
            None => self.ins().extractlane(register, position as u8),
        }
    }

    /// The register that starts with `scalars`.
    pub(super) fn assemble(&mut self, ty: ir::Type, scalars: &[Value]) -> Value {
        let known: SmallVec<[_; 16]> = scalars.iter().map(|&scalar| self.known(scalar, 0)).collect();
        // On x86-64, a narrow scalar can only be inserted.
        let (mut register, done) = match known.iter().any(Option::is_some) || ty.lane_bits() < 32 {
            true => (self.numbers(ty, known.iter().map(|bits| bits.unwrap_or(0))), 0),
            false => (self.ins().scalar_to_vector(ty, scalars[0]), 1),
        };
        for position in (done..scalars.len()).filter(|&position| known[position].is_none()) {
            register = self.ins().insertlane(register, scalars[position], position as u8);
        }
        register
    }

    /// The vector of `lanes`, packed at `lane` bytes.
    pub(super) fn pack(&mut self, ty: Type, lane: u8, lanes: &[Val]) -> Val {
        let stored: Vec<Value> = lanes.iter().map(|&scalar| self.stored_form(scalar, lane)).collect();
        let registers = stored.chunks(lanes_per_register(lane));
        let parts: Parts = registers.map(|scalars| self.assemble(register_type(ty, lane), scalars)).collect();
        self.val(ty, lane, &parts)
    }

    pub(super) fn splat_at(&mut self, ty: Type, lane: u8, scalar: Val) -> Val {
        let (register, stored) = (register_type(ty, lane), self.stored_form(scalar, lane));
        let part = match self.known(stored, 0) {
            Some(bits) => self.numbers(register, std::iter::repeat_n(bits, lanes_per_register(lane))),
            None => self.ins().splat(register, stored),
        };
        self.val(ty, lane, &Parts::from_elem(part, ty.count().div_ceil(lanes_per_register(lane))))
    }
}

impl Values for Builder<'_> {
    fn constant(&mut self, ty: Type, words: &[u64]) -> Val {
        let lefts = (1..=ty.bits()).rev().step_by(64);
        let number = |(&word, left): (&u64, u32)| self.number(scalar_type(ty), word & low_bits(left.min(64)));
        let parts: Parts = words.iter().zip(lefts).map(number).collect();
        let scalar = self.val(ty.element(), 0, &parts);
        self.splat(ty, scalar)
    }

    fn undef(&mut self, ty: Type) -> Val {
        self.zero(ty)
    }

    fn known_lanes(&self, val: Val) -> Option<Vec<u64>> {
        let per_part = if val.is_packed() { lanes_per_register(val.lane) } else { 1 };
        let bits = Some(val.ty.bits()).filter(|&bits| bits <= 64)?;
        let read = |index| Some(self.known(self.part(val, index / per_part), index % per_part)? & low_bits(bits));
        (0..val.ty.count()).map(read).collect()
    }

    fn splat(&mut self, ty: Type, scalar: Val) -> Val {
        match self.usual_lane(ty) {
            0 if ty.lanes.is_none() => scalar,
            0 => self.gather_lanes(ty, &vec![scalar; ty.count()]),
            lane => self.splat_at(ty, lane, scalar),
        }
    }

    fn gather_lanes(&mut self, ty: Type, lanes: &[Val]) -> Val {
        match self.usual_lane(ty) {
            0 => self.val(ty, 0, &lanes.iter().flat_map(|&lane| self.parts(lane)).collect::<Parts>()),
            lane => self.pack(ty, lane, lanes),
        }
    }

    fn extract(&mut self, vector: Val, index: usize) -> Val {
        let ty = vector.ty.element();
        if !vector.is_packed() {
            let len = vector.len / vector.ty.count() as u32;
            return Val { ty, lane: 0, start: vector.start + index as u32 * len, len };
        }
        let per_part = lanes_per_register(vector.lane);
        let stored = self.extract_lane(self.part(vector, index / per_part), index % per_part);
        if ty == Type::I1 { self.wrapped(ty, stored) } else { self.val(ty, 0, &[stored]) }
    }

    fn insert(&mut self, vector: Val, index: usize, scalar: Val) -> Val {
        let mut parts = self.parts(vector);
        if !vector.is_packed() {
            let len = scalar.len as usize;
            parts[index * len..(index + 1) * len].copy_from_slice(&self.parts(scalar));
            return self.val(vector.ty, 0, &parts);
        }
        let (per_part, stored) = (lanes_per_register(vector.lane), self.stored_form(scalar, vector.lane));
        let (part, position) = (&mut parts[index / per_part], index % per_part);
        let lanes = (0..per_part).map(|at| if at == position { self.known(stored, 0) } else { self.known(*part, at) });
        *part = match lanes.collect::<Option<Vec<u64>>>() {
            Some(lanes) => self.numbers(self.type_of(*part), lanes),
            None => self.ins().insertlane(*part, stored, position as u8),
        };
        self.val(vector.ty, vector.lane, &parts)
    }

    fn shuffle(&mut self, a: Val, b: Val, picks: &[Option<usize>]) -> Val {
        let (ty, count) = (a.ty.with_lanes(picks.len()), a.ty.count());
        let Some(&first) = picks.iter().flatten().next() else { return self.undef(ty) };
        let mut lane = |index: usize| self.extract([a, b][index / count], index % count);
        if picks.iter().filter(|&&pick| pick == Some(first)).count() == picks.len().max(2) {
            let scalar = lane(first);
            self.splat(ty, scalar)
        } else if a.is_packed() {
            let both = self.same_lanes(a, b);
            self.shuffle_packed(both, picks)
        } else {
            let lanes: Vec<Val> = picks.iter().map(|pick| lane(pick.unwrap_or(first))).collect();
            self.gather_lanes(ty, &lanes)
        }
    }

    fn select(&mut self, condition: Val, yes: Val, no: Val) -> Val {
        if self.is_all(condition, 1) {
            return yes;
        } else if self.is_all(condition, 0) {
            return no;
        }
        let [yes, no] = self.same_lanes(yes, no);
        if condition.ty.lanes.is_none() {
            let condition = self.part(condition, 0);
            self.zip([yes, no], |b, [yes, no]| b.ins().select(condition, yes, no))
        } else if yes.is_packed() {
            let mask = self.mask_as(condition, yes.lane);
            self.zip([yes, no, mask], |b, [yes, no, mask]| {
                let mask = b.reinterpret(mask, b.type_of(yes));
                b.ins().bitselect(mask, yes, no)
            })
        } else {
            self.by_lane(yes.ty, [condition, yes, no], |b, [condition, yes, no]| b.select(condition, yes, no))
        }
    }

    fn bitcast(&mut self, val: Val, ty: Type) -> Val {
        let lane = self.usual_lane(ty);
        if val.ty == ty {
            val
        } else if val.is_packed() && lane != 0 && !val.ty.is_mask() && !ty.is_mask() {
            let cast = self.zip([val], |b, [part]| b.reinterpret(part, register_type(ty, lane)));
            Val { ty, lane, ..cast }
        } else if !val.is_packed() && lane == 0 && val.ty.count() == ty.count() {
            self.zip([val], |b, [part]| b.reinterpret(part, scalar_type(ty))).retyped(ty)
        } else {
            let words = self.spell_out(val);
            self.read_back(ty, &words)
        }
    }

    fn words(&mut self, val: Val) -> Words {
        let parts = self.parts(val);
        let word = |part| {
            let word = self.resize_register(part, types::I64, false);
            self.val(Type::I64, 0, &[word])
        };
        parts.into_iter().map(word).collect()
    }

    fn of_words(&mut self, ty: Type, words: &[Val]) -> Val {
        if ty.bits() <= 64 {
            return self.wrapped(ty, self.part(words[0], 0));
        }
        let top = (ty.bits() as usize - 1) / 64;
        let last = self.int_with(IntOp::And, words[top], low_bits((ty.bits() - 1) % 64 + 1) as i64);
        self.val(ty, 0, &words[..top].iter().chain([&last]).map(|&word| self.part(word, 0)).collect::<Parts>())
    }
}
