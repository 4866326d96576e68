//! Constants, and moving scalars into and out of vectors.

use smallvec::SmallVec;
use terrace_native::internal::lower::*;

use super::{Builder, Parts};
use crate::machine::log2;
use crate::simd::Simd::*;
use crate::ssa::{Alu, Class, Op, Part, Value};

/// How one lane of a register is read or written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Lane {
    pub(super) bytes: u8,
    /// Whether the scalar lives in a vector register.
    float: bool,
}

impl Lane {
    pub(super) fn int(bytes: u8) -> Lane {
        Lane { bytes, float: false }
    }

    fn of(ty: Type, bytes: u8) -> Lane {
        Lane { bytes, float: ty.scalar.is_native_float() }
    }
}

/// A scalar that a register is known to hold, so that reading it back takes no instruction.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    lane: Lane,
    scalar: Value,
    /// The scalar's position and the register that has the other lanes, unless the scalar is in every lane.
    inserted: Option<(usize, Value)>,
}

/// How far back through insertions a lane is looked for.
const MAX_INSERTIONS: usize = 64;

impl Builder {
    /// The constant whose every lane has the bits of `words`.
    pub(crate) fn constant(&mut self, ty: Type, words: &[u64]) -> Val {
        if let Type { scalar: Scalar::Int(..=64), lanes: None } = ty {
            let word = self.word(words[0] & low_bits(ty.bits()));
            return self.scalar(ty, word);
        }
        let element = ty.element();
        let scalar = if ty.scalar.is_native_float() {
            let bytes = self.bytes(&words[0].to_le_bytes()[..ty.bits() as usize / 8]);
            self.scalar(element, bytes)
        } else {
            let words = words.iter().map(|&word| self.word(word)).collect();
            self.wrapped(element, words)
        };
        self.splat(ty, scalar)
    }

    pub(crate) fn undef(&mut self, ty: Type) -> Val {
        let layout = self.layout(ty);
        let fill = |part: Part| if part.class == Class::Int { self.word(0) } else { self.any_bytes() };
        let parts: Parts = layout.into_iter().map(fill).collect();
        self.val(ty, self.usual_lane(ty), &parts)
    }

    pub(super) fn any_bytes(&mut self) -> Value {
        self.pure(Op::Undef, Part::vector(16), &[])
    }

    /// A constant in a vector register.
    pub(super) fn bytes(&mut self, bytes: &[u8]) -> Value {
        let mut padded = SmallVec::from_slice(bytes);
        padded.resize(bytes.len().next_power_of_two().max(4), 0);
        let part = Part::vector(padded.len() as u8);
        let index = self.function.constants.insert_full(padded).0;
        self.pure(Op::Bytes(index as u32), part, &[])
    }

    /// The bits of `bytes` bytes of a constant, from `offset`.
    pub(super) fn known_bits(&self, value: Value, offset: usize, bytes: u8) -> Option<u64> {
        let stored = match self.function[value].op {
            Op::Int(bits) => return Some(bits),
            Op::Undef => &[],
            _ => self.function.as_bytes(value)?,
        };
        let read = stored.iter().skip(offset).take(bytes.into());
        Some(read.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    /// The bits of each lane, if `val` is a constant and either packed or a scalar of one register.
    pub(crate) fn known_lanes(&self, val: Val) -> Option<Vec<u64>> {
        if !val.is_packed() {
            let bytes = val.ty.bits().div_ceil(8) as u8;
            return (val.len == 1).then(|| self.known_bits(self.part(val, 0), 0, bytes))?.map(|bits| vec![bits]);
        }
        let width = usize::from(self.width(val));
        let read = |offset: usize| self.known_bits(self.part(val, offset / width), offset % width, val.lane);
        (0..val.ty.count()).map(|index| Some(read(index * usize::from(val.lane))? & low_bits(val.ty.bits()))).collect()
    }

    /// The scalar that was copied to every lane of a packed vector that is no mask.
    pub(super) fn splatted(&mut self, val: Val) -> Option<Val> {
        let parts = self.parts(val);
        let origin = *self.origins.get(&parts[0])?;
        let everywhere = origin.inserted.is_none() && parts.iter().all(|&part| part == parts[0]);
        (everywhere && origin.lane == Lane::of(val.ty, val.lane)).then(|| self.scalar(val.ty.element(), origin.scalar))
    }

    /// What a lane of `bytes` bytes holds for `scalar`: the scalar itself, but all ones for `true`.
    fn stored_form(&mut self, scalar: Val, bytes: u8) -> Value {
        let stored = if scalar.ty == Type::I1 {
            self.resize_int(scalar, scalar.ty.with_int(8 * u32::from(bytes)), true)
        } else {
            scalar
        };
        self.part(stored, 0)
    }

    /// `scalar` in every lane of `ty`, which may be a scalar too.
    pub(crate) fn splat(&mut self, ty: Type, scalar: Val) -> Val {
        let lane = self.usual_lane(ty);
        if lane == 0 {
            return if ty.lanes.is_none() { scalar } else { self.gather_lanes(ty, &vec![scalar; ty.count()]) };
        }
        let ((width, count), stored) = (self.packing(ty, lane), self.stored_form(scalar, lane));
        let part = self.broadcast(stored, Lane::of(ty, lane), width);
        self.val(ty, lane, &Parts::from_elem(part, count))
    }

    pub(super) fn broadcast(&mut self, scalar: Value, lane: Lane, width: u8) -> Value {
        if let Some(bits) = self.known_bits(scalar, 0, lane.bytes) {
            return self.bytes(&bits.to_le_bytes()[..lane.bytes.into()].repeat((width / lane.bytes).into()));
        }
        let simd = [BroadcastB, BroadcastW, BroadcastSs, if width == 16 { BroadcastQ } else { BroadcastSd }];
        let low = self.in_vector_register(scalar, lane);
        let part = self.simd(simd[log2(lane.bytes)], width, &[low]);
        self.origins.insert(part, Origin { lane, scalar, inserted: None });
        part
    }

    /// A vector register whose lane 0 is `scalar`.
    pub(super) fn in_vector_register(&mut self, scalar: Value, lane: Lane) -> Value {
        if lane.float {
            scalar
        } else if let Some(bits) = self.function.as_int(scalar) {
            self.bytes(&bits.to_le_bytes()[..lane.bytes.into()])
        } else if let Some(loaded) = self.reload(scalar, 0, Part::vector(lane.bytes.max(4))) {
            loaded
        } else {
            self.simd(if lane.bytes == 8 { FromGprQ } else { FromGprD }, 16, &[scalar])
        }
    }

    /// The vector of `lanes`.
    pub(crate) fn gather_lanes(&mut self, ty: Type, lanes: &[Val]) -> Val {
        self.gather_lanes_at(ty, self.usual_lane(ty), lanes)
    }

    pub(super) fn gather_lanes_at(&mut self, ty: Type, lane: u8, lanes: &[Val]) -> Val {
        if lane == 0 {
            let parts: Parts = lanes.iter().flat_map(|&lane| self.parts(lane)).collect();
            return self.val(ty, 0, &parts);
        }
        let stored: Vec<Value> = lanes.iter().map(|&scalar| self.stored_form(scalar, lane)).collect();
        let (width, size) = (self.packing(ty, lane).0, usize::from(lane));
        let build = |scalars: &[Value]| {
            let known: Option<Vec<u64>> = scalars.iter().map(|&scalar| self.known_bits(scalar, 0, lane)).collect();
            if let Some(known) = known {
                return self.bytes(
                    &known.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect::<Vec<_>>(),
                );
            }
            let mut picks = Vec::with_capacity(width.into());
            for scalars in scalars.chunks(16 / size) {
                let mut chunk = self.any_bytes();
                for (position, &scalar) in scalars.iter().enumerate() {
                    chunk = self.insert_lane(chunk, 16, Lane::of(ty, lane), position, scalar);
                }
                picks.extend((0..16).map(|byte| Some((chunk, byte))));
            }
            self.permute(&picks)
        };
        let parts: Parts = stored.chunks(usize::from(width) / size).map(build).collect();
        self.val(ty, lane, &parts)
    }

    /// One lane of `vector`.
    pub(crate) fn extract(&mut self, vector: Val, index: usize) -> Val {
        let ty = vector.ty.element();
        if !vector.is_packed() {
            let len = vector.len / vector.ty.count() as u32;
            return Val { ty, lane: 0, start: vector.start + index as u32 * len, len };
        }
        let per_part = usize::from(self.width(vector) / vector.lane);
        let stored =
            self.extract_lane(self.part(vector, index / per_part), Lane::of(ty, vector.lane), index % per_part);
        let scalar = if ty == Type::I1 { self.alu_with(Alu::And, stored, 1) } else { stored };
        self.scalar(ty, scalar)
    }

    pub(super) fn extract_lane(&mut self, mut part: Value, lane: Lane, position: usize) -> Value {
        for _ in 0..MAX_INSERTIONS {
            let Some(origin) = self.origins.get(&part).filter(|origin| origin.lane == lane) else { break };
            match origin.inserted {
                // A register built on nothing may be shared with one whose other lanes do matter.
                Some((at, rest)) if at != position && self.function[rest].op == Op::Undef => break,
                Some((at, rest)) if at != position => part = rest,
                _ => return origin.scalar,
            }
        }
        let offset = position * usize::from(lane.bytes);
        if let Some(bits) = self.known_bits(part, offset, lane.bytes) {
            return if lane.float { self.bytes(&bits.to_le_bytes()[..lane.bytes.into()]) } else { self.word(bits) };
        }
        let scalar = if lane.float { Part::vector(lane.bytes) } else { Part::int(lane.bytes) };
        if lane.float && offset == 0 && self.function[part].part.bytes <= 16 {
            return part;
        } else if let Some(loaded) = self.reload(part, offset, scalar) {
            return loaded;
        }
        let (chunk, offset) = (self.chunk(part, offset / 16), (offset % 16) as u8);
        match (lane.float, offset, lane.bytes) {
            (true, 0, _) => chunk,
            (true, _, _) => self.simd_with(ShuffleD, Some((offset / 4) | ((offset / 4 + 1) % 4) << 2), 16, &[chunk]),
            (false, 0, 4) => self.simd(ToGprD, 16, &[chunk]),
            (false, 0, 8) => self.simd(ToGprQ, 16, &[chunk]),
            (false, _, bytes) => self.simd_with(
                [ExtractB, ExtractW, ExtractD, ExtractQ][log2(bytes)],
                Some(offset / bytes),
                16,
                &[chunk],
            ),
        }
    }

    /// `vector` with one lane replaced.
    pub(crate) fn insert(&mut self, vector: Val, index: usize, scalar: Val) -> Val {
        let mut parts = self.parts(vector);
        if vector.is_packed() {
            let width = self.width(vector);
            let (per_part, stored) = (usize::from(width / vector.lane), self.stored_form(scalar, vector.lane));
            let (part, lane) = (&mut parts[index / per_part], Lane::of(vector.ty, vector.lane));
            *part = self.insert_lane(*part, width, lane, index % per_part, stored);
        } else {
            parts[index * scalar.len as usize..][..scalar.len as usize].copy_from_slice(&self.parts(scalar));
        }
        self.val(vector.ty, vector.lane, &parts)
    }

    pub(super) fn insert_lane(&mut self, part: Value, width: u8, lane: Lane, position: usize, scalar: Value) -> Value {
        let (size, offset) = (usize::from(lane.bytes), position * usize::from(lane.bytes));
        let result = if let (Some(_), Some(bits)) =
            (self.known_bits(part, 0, 1), self.known_bits(scalar, 0, lane.bytes))
        {
            let mut bytes = self.function.as_bytes(part).unwrap_or_default().to_vec();
            bytes.resize(width.into(), 0);
            bytes[offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
            return self.bytes(&bytes);
        } else if self.function[part].op == Op::Undef && position == 0 {
            self.in_vector_register(scalar, lane)
        } else if lane.float || (size >= 4 && width > 16) {
            let everywhere = self.broadcast(scalar, lane, width);
            self.blend_fixed(part, everywhere, width, (low_bits(size as u32 / 4) << (offset / 4)) as u16)
        } else {
            let (chunk, simd) = (self.chunk(part, offset / 16), [InsertB, InsertW, InsertD, InsertQ][log2(lane.bytes)]);
            let chunk = self.simd_with(simd, Some((offset % 16 / size) as u8), 16, &[chunk, scalar]);
            if width == 16 {
                chunk
            } else {
                self.simd_with(Insert128, Some((offset / 16) as u8), width, &[part, chunk])
            }
        };
        if result != scalar {
            self.origins.entry(result).or_insert(Origin { lane, scalar, inserted: Some((position, part)) });
        }
        result
    }
}
