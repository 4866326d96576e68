//! Shuffles. Every rearrangement, truncations and slices included, is stated byte by byte for each result register.
//! [`Builder::permute`] then looks for the cheapest way to make that register.

use smallvec::SmallVec;
use terrace_native::internal::lower::*;

use super::{Builder, Parts};
use crate::simd::Simd::*;
use crate::ssa::{Op, Part, Value};

/// A byte, or a larger unit, of a register; `None` where anything will do.
pub(super) type Pick = Option<(Value, u8)>;
type Picks = SmallVec<[Pick; 16]>;

/// The bytes of a row of registers.
pub(super) struct Bytes {
    pub(super) parts: Parts,
    pub(super) each: usize,
}

impl Bytes {
    pub(super) fn get(&self, byte: usize) -> Pick {
        Some((*self.parts.get(byte / self.each)?, (byte % self.each) as u8))
    }
}

/// The register and offset that all of `picks` continue from, if they are one run.
fn as_run(picks: &[Pick]) -> Pick {
    let mut starts = picks
        .iter()
        .enumerate()
        .filter_map(|(at, pick)| pick.map(|(part, byte)| (part, usize::from(byte).checked_sub(at))));
    let first = starts.next()?;
    starts.all(|start| start == first).then_some((first.0, first.1? as u8))
}

/// The same picks in aligned units of `size`, if they move whole units.
fn coarsen(picks: &[Pick], size: u8) -> Option<Picks> {
    let unit = |picks: &[Pick]| match as_run(picks) {
        Some((part, start)) => (start % size == 0).then_some(Some((part, start / size))),
        None => picks.iter().all(Option::is_none).then_some(None),
    };
    picks.chunks(size.into()).map(unit).collect()
}

fn sources(picks: &[Pick]) -> Parts {
    let mut sources = Parts::new();
    for &(part, _) in picks.iter().flatten() {
        if !sources.contains(&part) {
            sources.push(part);
        }
    }
    sources
}

/// The picks of four doublewords that every 128-bit chunk repeats from its own chunk of the sources, if there are such.
fn within_chunks(dwords: &[Pick]) -> Option<[Pick; 4]> {
    let mut pattern = [None; 4];
    for (at, pick) in dwords.iter().enumerate() {
        let Some((part, dword)) = *pick else { continue };
        if usize::from(dword / 4) != at / 4 || *pattern[at % 4].get_or_insert((part, dword % 4)) != (part, dword % 4) {
            return None;
        }
    }
    Some(pattern)
}

impl Builder {
    /// Picks lanes of `a`, and from its length on those of `b`.
    pub(crate) fn shuffle(&mut self, a: Val, b: Val, picks: &[Option<usize>]) -> Val {
        let (ty, count) = (a.ty.with_lanes(picks.len()), a.ty.count());
        let mut wanted = picks.iter().flatten();
        let Some(&first) = wanted.next() else { return self.undef(ty) };
        let mut lane = |index: usize| self.extract(if index < count { a } else { b }, index % count);
        // A single lane is better moved than copied to all.
        if (wanted.clone().next().is_some() || a.ty.is_mask()) && wanted.all(|&index| index == first) {
            let scalar = lane(first);
            return self.splat(ty, scalar);
        } else if !a.is_packed() {
            let lanes: Vec<Val> = picks.iter().map(|pick| lane(pick.unwrap_or(first))).collect();
            return self.gather_lanes(ty, &lanes);
        }
        let [a, b] = self.same_lanes(a, b);
        let (halves, size) = ([self.bytes_of(a), self.bytes_of(b)], usize::from(a.lane));
        self.rearrange(ty, a.lane, |byte| {
            let index = picks[byte / size]?;
            halves[index / count].get(index % count * size + byte % size)
        })
    }

    pub(super) fn bytes_of(&self, val: Val) -> Bytes {
        Bytes { parts: self.parts(val), each: self.width(val).into() }
    }

    /// The packed vector whose bytes `pick` gives.
    pub(super) fn rearrange(&mut self, ty: Type, lane: u8, pick: impl Fn(usize) -> Pick) -> Val {
        let picks: Vec<Pick> = (0..ty.count() * usize::from(lane)).map(pick).collect();
        let width = self.packing(ty, lane).0;
        let parts: Parts = picks.chunks(width.into()).map(|picks| self.permute(picks)).collect();
        self.val(ty, lane, &parts)
    }

    /// A register whose low bytes are `picks`.
    pub(super) fn permute(&mut self, picks: &[Pick]) -> Value {
        let defined = |pick: &Pick| pick.filter(|&(part, _)| self.function[part].op != Op::Undef);
        let mut picks: SmallVec<[Pick; 64]> = picks.iter().map(defined).collect();
        let Some(last) = picks.iter().rposition(Option::is_some) else { return self.any_bytes() };
        picks.resize((last + 1).next_power_of_two().max(16), None);
        let (width, half) = (picks.len() as u8, picks.len() / 2);

        let known =
            |pick: &Pick| pick.map_or(Some(0), |(part, byte)| Some(self.known_bits(part, byte.into(), 1)? as u8));
        if let Some(bytes) = picks.iter().map(known).collect::<Option<Vec<u8>>>() {
            return self.bytes(&bytes);
        } else if let Some(run) = as_run(&picks).and_then(|(part, start)| self.slice(part, start, last + 1)) {
            return run;
        }
        let starts_at_zero = |picks| matches!(as_run(picks), Some((_, 0)));
        let is_concatenation = width > 16 && starts_at_zero(&picks[half..]) && as_run(&picks[..half]).is_some();
        if !is_concatenation && let Some(dwords) = coarsen(&picks, 4) {
            return self.permute_dwords(&dwords, width);
        } else if width == 16 {
            return self.permute_bytes(&picks);
        }
        let halves = [self.permute(&picks[..half]), self.permute(&picks[half..])];
        self.simd_with(if width == 32 { Insert128 } else { Insert256 }, Some(1), width, &halves)
    }

    /// `len` bytes of `part` from `start`, if that takes at most one instruction and no table.
    fn slice(&mut self, part: Value, start: u8, len: usize) -> Option<Value> {
        let loaded = Part::vector(len.next_power_of_two().max(4) as u8);
        match start {
            0 => Some(part),
            _ if let Some(loaded) = self.reload(part, start.into(), loaded) => Some(loaded),
            16 | 32 | 48 if len <= 16 => Some(self.chunk(part, usize::from(start / 16))),
            32 => Some(self.simd_with(Extract256, Some(1), 64, &[part])),
            _ => None,
        }
    }

    /// The 128 bits of `part` at `index`.
    pub(super) fn chunk(&mut self, part: Value, index: usize) -> Value {
        match index {
            0 => part,
            _ => self.simd_with(Extract128, Some(index as u8), if index == 1 { 32 } else { 64 }, &[part]),
        }
    }

    fn permute_dwords(&mut self, dwords: &[Pick], width: u8) -> Value {
        if let Some(result) = self.in_one_instruction(dwords, width).or_else(|| self.of_two_sources(dwords, width)) {
            return result;
        }
        // Every other lane of two registers is picked within chunks, and then the middle quadwords change places.
        if width == 32 && !self.target.has_avx512() && sources(dwords).len() == 2 {
            let swapped: Picks = [0, 1, 4, 5, 2, 3, 6, 7].iter().map(|&at| dwords[at]).collect();
            if let Some(mixed) = self.in_one_instruction(&swapped, width) {
                return self.simd_with(PermuteQ, Some(0b11_01_10_00), width, &[mixed]);
            }
        }
        let mut result = self.any_bytes();
        for source in sources(dwords) {
            let own: Picks = dwords.iter().map(|pick| pick.filter(|&(part, _)| part == source)).collect();
            let moved = match as_run(&own) {
                Some((_, 0)) => source,
                _ => self.in_one_instruction(&own, width).unwrap_or_else(|| self.by_table(source, &own, width)),
            };
            let taken = own.iter().enumerate().map(|(at, pick)| u16::from(pick.is_some()) << at).sum();
            result = self.blend_fixed(result, moved, width, taken);
        }
        result
    }

    /// The patterns on 256 bits that interleave two registers, take them apart, or need no position of both.
    fn of_two_sources(&mut self, dwords: &[Pick], width: u8) -> Option<Value> {
        const SWAP_MIDDLE: Option<u8> = Some(0b11_01_10_00);
        let (&[a, b], 32, false) = (&sources(dwords)[..], width, self.target.has_avx512()) else { return None };
        let swapped = |dword: usize| [0, 1, 4, 5, 2, 3, 6, 7][dword];
        let before: Picks = (0..8).map(|at| dwords[swapped(at)]).collect();
        if within_chunks(&before).is_some()
            && let Some(mixed) = self.in_one_instruction(&before, width)
        {
            return Some(self.simd_with(PermuteQ, SWAP_MIDDLE, width, &[mixed]));
        }
        let moved = |to: [Value; 2]| -> Picks {
            dwords
                .iter()
                .map(|pick| pick.map(|(part, at)| (to[usize::from(part == b)], swapped(at.into()) as u8)))
                .collect()
        };
        if within_chunks(&moved([a, b])).is_some() {
            let ready = [a, b].map(|source| self.simd_with(PermuteQ, SWAP_MIDDLE, width, &[source]));
            if let Some(result) = self.in_one_instruction(&moved(ready), width) {
                return Some(result);
            }
        }
        let positions =
            |source: Value| dwords.iter().flatten().filter(|it| it.0 == source).fold(0_u16, |all, it| all | 1 << it.1);
        let is_in_place =
            |source: Value| (0..).zip(dwords).all(|(at, pick)| pick.is_none_or(|it| it.0 != source || it.1 == at));
        if positions(a) & positions(b) != 0 || is_in_place(a) || is_in_place(b) {
            return None;
        }
        let both = self.blend_fixed(a, b, width, positions(b));
        let picks: Picks = dwords.iter().map(|pick| pick.map(|(_, at)| (both, at))).collect();
        Some(self.in_one_instruction(&picks, width).unwrap_or_else(|| self.by_table(both, &picks, width)))
    }

    /// The patterns that an immediate describes, which make up transpositions.
    fn in_one_instruction(&mut self, dwords: &[Pick], width: u8) -> Option<Value> {
        let from = sources(dwords);
        if let (32, false, Some(chunks)) = (width, self.target.has_avx512(), coarsen(dwords, 4))
            && let [Some((low, first)), Some((high, second))] = chunks[..]
            && (first, second) != (0, 1)
        {
            return Some(self.simd_with(Permute128, Some(first | (2 + second) << 4), width, &[low, high]));
        }
        let pattern = within_chunks(dwords)?;
        let selectors = Some(pattern.iter().rev().fold(0, |bits, pick| bits << 2 | pick.map_or(0, |(_, dword)| dword)));
        let (a, b) = match from[..] {
            [only] => return Some(self.simd_with(ShuffleD, selectors, width, &[only])),
            [a, b] => (a, b),
            _ => return None,
        };
        let fits = |wanted: [(Value, u8); 4]| pattern.iter().zip(wanted).all(|(pick, w)| pick.is_none_or(|p| p == w));
        for (simd, first) in [(UnpackLow, 0), (UnpackHigh, 2)] {
            if fits([(a, first), (b, first), (a, first + 1), (b, first + 1)]) {
                return Some(self.simd(simd, width, &[a, b]));
            }
        }
        let is_split = sources(&pattern[..2])[..] == [a] && sources(&pattern[2..])[..] == [b];
        is_split.then(|| self.simd_with(ShufflePs, selectors, width, &[a, b]))
    }

    fn by_table(&mut self, source: Value, dwords: &[Pick], width: u8) -> Value {
        let mut indices: Vec<u32> = dwords.iter().map(|pick| pick.map_or(0, |(_, dword)| dword.into())).collect();
        let reach = indices.iter().fold(8, |reach, index| (index + 1).next_power_of_two().max(reach));
        let width = width.max(4 * reach as u8);
        indices.resize(usize::from(width / 4), 0);
        let table = self.bytes(&indices.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>());
        self.simd(Permute, width, &[table, source])
    }

    /// Makes 16 bytes from any number of chunks: each is shuffled into place over zeros.
    fn permute_bytes(&mut self, picks: &[Pick]) -> Value {
        const ZERO: u8 = 0x80;
        let in_chunk = |pick: &Pick| pick.map(|(part, byte)| (self.chunk(part, usize::from(byte / 16)), byte % 16));
        let picks: Picks = picks.iter().map(in_chunk).collect();
        let mut result = None;
        for source in sources(&picks) {
            let index = |pick: &Pick| pick.filter(|&(part, _)| part == source).map_or(ZERO, |(_, byte)| byte);
            let table = self.bytes(&picks.iter().map(index).collect::<Vec<u8>>());
            let moved = self.simd(ShuffleB, 16, &[source, table]);
            result = Some(result.map_or(moved, |result| self.simd(Or, 16, &[result, moved])));
        }
        result.unwrap_or_else(|| self.any_bytes())
    }

    /// Takes the doublewords whose bits are set in `from_b` from `b`, and the others from `a`.
    pub(super) fn blend_fixed(&mut self, a: Value, b: Value, width: u8, from_b: u16) -> Value {
        if self.function[a].op == Op::Undef {
            b
        } else if self.target.has_avx512() {
            let bits = self.word(from_b.into());
            let mask = self.simd(KFromGpr, 16, &[bits]);
            self.simd(KBlendD, width, &[a, b, mask])
        } else {
            self.simd_with(BlendFixed, Some(from_b as u8), width, &[a, b])
        }
    }
}
