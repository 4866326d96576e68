//! Moving lanes between vector registers, and changing their size.

use super::*;

/// A register and one of its lanes, or nothing if any value will do.
pub(super) type Pick = Option<(Value, usize)>;

/// Whether SSE2 has one instruction for a shuffle that takes these lanes of `size` bytes from two registers in a row.
/// Gives the lanes with the open ones filled in to suit it.
fn in_sse2(lanes: &[Option<usize>], size: usize) -> Option<Vec<usize>> {
    let count = lanes.len();
    let suits = |full: &Vec<usize>| lanes.iter().zip(full).all(|(lane, &full)| lane.is_none_or(|lane| lane == full));
    let interleaved = |start| (0..count).map(|at| start + at / 2 + at % 2 * count).collect();
    // Each half of the result takes any two groups of four bytes from one register.
    let (group, half) = (4usize.div_ceil(size), count / 2);
    let first = |from: usize, len: usize| lanes[from..from + len].iter().flatten().next().copied();
    let lane = |at: usize| {
        let source = first(at / half * half, half).unwrap_or(0) / count;
        source * count + first(at / group * group, group).unwrap_or(0) % count / group * group + at % group
    };
    [(0..count).map(lane).collect(), interleaved(0), interleaved(half)].into_iter().find(suits)
}

impl Builder<'_> {
    /// Reads a register as `ty`, as if through memory.
    pub(super) fn reinterpret(&mut self, value: Value, ty: ir::Type) -> Value {
        let from = self.type_of(value);
        if from == ty {
            return value;
        } else if let Some(ir::InstructionData::LoadNoOffset { opcode: ir::Opcode::Bitcast, arg, .. }) =
            self.definition(value)
        {
            return self.reinterpret(arg, ty);
        }
        let count = ty.lane_count() as usize;
        let known = (0..count).map(|at| self.known(value, at)).collect::<Option<SmallVec<[u64; 4]>>>();
        match known.filter(|_| from.lane_count() == ty.lane_count()) {
            Some(lanes) if count > 1 => self.numbers(ty, lanes),
            Some(lanes) => self.number(ty, lanes[0]),
            None => {
                let order = ir::MemFlagsData::new().with_endianness(self.isa.endianness());
                self.ins().bitcast(ty, order, value)
            }
        }
    }

    /// The register of type `ty` that starts with `picks`, which are lanes of such registers.
    pub(super) fn permute(&mut self, ty: ir::Type, picks: &[Pick]) -> Value {
        let (count, size) = (ty.lane_count() as usize, ty.lane_type().bytes() as usize);
        let mut sources = Parts::new();
        for &(source, _) in picks.iter().flatten() {
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        let is_in_place = picks.iter().enumerate().all(|(at, pick)| pick.is_none_or(|(_, lane)| lane == at));
        let pair = match sources[..] {
            [] => return self.numbers(ty, []),
            [only] if is_in_place => return only,
            [only] => [only, only],
            [first, second] => [first, second],
            [first, second, ..] => {
                let is_early = |pick: &(Value, usize)| pick.0 == first || pick.0 == second;
                let early = self.permute(ty, &picks.iter().map(|pick| pick.filter(is_early)).collect::<Vec<_>>());
                let moved = |(at, pick): (usize, &Pick)| pick.map(|it| if is_early(&it) { (early, at) } else { it });
                return self.permute(ty, &picks.iter().enumerate().map(moved).collect::<Vec<_>>());
            }
        };
        let number = |(source, lane): (Value, usize)| lane + usize::from(source != pair[0]) * count;
        let lanes: Vec<_> = (0..count).map(|at| picks.get(at).copied().flatten().map(number)).collect();
        let is_constant = sources.iter().all(|&source| self.known(source, 0).is_some());
        let takes_any = !self.is_x86 || self.isa.has_x86_pshufb_lowering();
        let any = || takes_any.then(|| lanes.iter().map(|lane| lane.unwrap_or(0)).collect());
        let Some(lanes) = in_sse2(&lanes, size).or_else(any).filter(|_| !is_constant) else {
            let first = (pair[0], 0);
            let picks = picks.iter().map(|pick| pick.unwrap_or(first));
            let scalars: Parts = picks.map(|(source, lane)| self.extract_lane(source, lane)).collect();
            return self.assemble(ty, &scalars);
        };
        let bytes: Vec<u8> = lanes.iter().flat_map(|lane| lane * size..(lane + 1) * size).map(|at| at as u8).collect();
        let bytes = self.func.dfg.immediates.push(bytes.into());
        let first = self.reinterpret(pair[0], types::I8X16);
        let second = if pair[0] == pair[1] { first } else { self.reinterpret(pair[1], types::I8X16) };
        let shuffled = self.ins().shuffle(first, second, bytes);
        self.reinterpret(shuffled, ty)
    }

    /// Picks lanes of two vectors that are packed alike.
    pub(super) fn shuffle_packed(&mut self, both: [Val; 2], picks: &[Option<usize>]) -> Val {
        let Val { ty, lane, .. } = both[0];
        let (count, per_part) = (ty.count(), lanes_per_register(lane));
        let locate =
            |index: usize| (self.part(both[index / count], index % count / per_part), index % count % per_part);
        let located: Vec<Pick> = picks.iter().map(|pick| pick.map(locate)).collect();
        let parts: Parts = located.chunks(per_part).map(|picks| self.permute(register_type(ty, lane), picks)).collect();
        self.val(ty.with_lanes(picks.len()), lane, &parts)
    }

    /// Extends or truncates each lane of a packed vector to `lane` bytes. The result keeps the type of `val`.
    pub(super) fn resize_lanes(&mut self, mut val: Val, lane: u8, signed: bool) -> Val {
        while val.lane != lane {
            let (parts, next) = (self.parts(val), if lane > val.lane { 2 * val.lane } else { val.lane / 2 });
            let register = |index: usize| match (next > val.lane, signed, index % 2) {
                (true, true, 0) => self.ins().swiden_low(parts[index / 2]),
                (true, true, _) => self.ins().swiden_high(parts[index / 2]),
                (true, false, 0) => self.ins().uwiden_low(parts[index / 2]),
                (true, false, _) => self.ins().uwiden_high(parts[index / 2]),
                (false, ..) => {
                    let pair = [parts[2 * index], parts[(2 * index + 1).min(parts.len() - 1)]];
                    self.truncate_lanes(pair, next, val.ty.is_mask())
                }
            };
            let resized: Parts = (0..val.ty.count().div_ceil(lanes_per_register(next))).map(register).collect();
            val = self.val(val.ty, next, &resized);
        }
        val
    }

    /// The low `lane` bytes of the lanes of two registers, which have twice that.
    fn truncate_lanes(&mut self, pair: [Value; 2], lane: u8, is_mask: bool) -> Value {
        if self.is_x86 && lane < 4 {
            // Once a lane is the extension of its low half, there is nothing to saturate.
            let [low, high] = pair.map(|register| {
                let bits = 8 * i64::from(lane);
                let raised = (!is_mask).then(|| self.ins().ishl_imm_u(register, bits));
                raised.map_or(register, |raised| self.ins().sshr_imm_u(raised, bits))
            });
            return self.ins().snarrow(low, high);
        }
        let (ty, half) = (filled_with(int_type(lane)), lanes_per_register(lane) / 2);
        let (pair, low) = (pair.map(|register| self.reinterpret(register, ty)), usize::from(self.is_big_endian()));
        self.permute(ty, &(0..2 * half).map(|at| Some((pair[at / half], 2 * (at % half) + low))).collect::<Vec<_>>())
    }

    /// A packed mask with lanes of `lane` bytes. Any other value stays as it is.
    pub(super) fn mask_as(&mut self, mask: Val, lane: u8) -> Val {
        if mask.lane == lane || !mask.ty.is_mask() {
            mask
        } else if let Some(stored) = self.uniform(mask) {
            let bit = self.wrapped(Type::I1, stored);
            self.splat_at(mask.ty, lane, bit)
        } else if self.known_lanes(mask).is_some() {
            let bits: Vec<Val> = (0..mask.ty.count()).map(|index| self.extract(mask, index)).collect();
            self.pack(mask.ty, lane, &bits)
        } else {
            self.resize_lanes(mask, lane, true)
        }
    }

    /// Two values of one type, held alike.
    pub(super) fn same_lanes(&mut self, a: Val, b: Val) -> [Val; 2] {
        let lane = if a.lane != b.lane && self.known_lanes(a).is_some() { b.lane } else { a.lane };
        [a, b].map(|val| self.mask_as(val, lane))
    }

    /// Whether `all` lanes of `mask` are on, or else any, if it fills its registers.
    pub(super) fn test_mask(&mut self, all: bool, mask: Val) -> Option<Val> {
        let mask = self.mask_as(mask, mask.lane.max(self.usual_lane(mask.ty)));
        if !mask.is_packed() || !mask.ty.count().is_multiple_of(lanes_per_register(mask.lane)) {
            return None;
        }
        let parts = self.parts(mask).into_iter();
        let merged = parts.reduce(|x, y| if all { self.ins().band(x, y) } else { self.ins().bor(x, y) })?;
        let result = if all { self.ins().vall_true(merged) } else { self.ins().vany_true(merged) };
        Some(self.val(Type::I1, 0, &[result]))
    }
}
