//! Cutting a stack slot into pieces of bytes, so that each access touches whole pieces.

use std::ops::Range;

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, Aggregate, AllocaOp, ArrayType, Layout, StructType};

use super::plain_bits;
use crate::analysis::Access;
use crate::{Opcode, gep_offset, int_constant};

/// The most pieces of one slot, and the most that one copy or fill is turned into.
const MAX_PIECES: usize = 256;
const MAX_COPIED: usize = 32;
/// The most bytes that are put together from pieces as one integer.
const MAX_JOINED: u64 = 16;

/// A load, store, copy or fill of some bytes of the slot.
pub(super) struct Touch {
    pub(super) usage: Use,
    pub(super) bytes: Range<u64>,
    /// The type that is loaded or stored.
    pub(super) ty: Option<Type>,
}

/// All that is done with a slot.
pub(super) struct Uses {
    pub(super) touches: Vec<Touch>,
    /// The addresses within it and the lifetime markers, which go with it.
    pub(super) helpers: Vec<Op>,
}

impl Uses {
    /// The uses of `slot`, if they are all plain accesses of known bytes within it.
    pub(super) fn of(ir: &Ir, slot: AllocaOp) -> Option<Self> {
        let count = u64::try_from(int_constant(ir, slot.count(ir))?).ok().filter(|_| !slot.inalloca(ir))?;
        let size = Layout::of(ir, slot.element(ir))?.size.checked_mul(count)?;
        let (mut uses, mut pending) =
            (Self { touches: Vec::new(), helpers: Vec::new() }, vec![(slot.result(ir), 0_i64)]);
        while let Some((pointer, offset)) = pending.pop() {
            for usage @ Use { op, position } in pointer.uses(ir) {
                let ty = match Opcode::of(ir, op) {
                    opcode @ (Opcode::Gep | Opcode::Lifetime) => {
                        if opcode == Opcode::Gep {
                            let (step, _) = gep_offset(ir, op.cast(ir)?).filter(|it| it.1.is_empty())?;
                            pending.push((op.result_at(ir, 0), offset.checked_add(step)?));
                        }
                        uses.helpers.push(op);
                        continue;
                    }
                    Opcode::Load => Some(op.result_at(ir, 0).ty(ir)),
                    Opcode::Store if position == 1 => Some(op.operand(ir, 0).ty(ir)),
                    Opcode::Copy | Opcode::Fill => None,
                    _ => return None,
                };
                let Access::Known { reads, writes, is_plain: true } = Access::of(ir, op) else { return None };
                let start = u64::try_from(offset).ok()?;
                let end = start.checked_add(reads.or(writes)?.size?).filter(|&end| end <= size)?;
                uses.touches.push(Touch { usage, bytes: start..end, ty });
            }
        }
        Some(uses)
    }
}

/// Some bytes that become one value.
pub(super) struct Piece {
    pub(super) bytes: Range<u64>,
    pub(super) ty: Type,
}

/// The pieces of `all`, which are sorted, that lie in `bytes`.
pub(super) fn within(all: &[Piece], bytes: &Range<u64>) -> Range<usize> {
    all.partition_point(|it| it.bytes.start < bytes.start)..all.partition_point(|it| it.bytes.start < bytes.end)
}

/// A member of an aggregate that is no aggregate itself.
pub(super) struct Leaf {
    pub(super) path: Vec<i64>,
    pub(super) offset: u64,
    pub(super) ty: Type,
}

/// The leaves of `ty` in order, unless there are more than `limit`.
pub(super) fn leaves(ir: &Ir, ty: Type, limit: usize) -> Option<Vec<Leaf>> {
    let (mut pending, mut found) = (vec![Leaf { path: Vec::new(), offset: 0, ty }], Vec::new());
    for _ in 0..4 * limit {
        let Some(next) = pending.pop() else { return Some(found).filter(|all| all.len() <= limit) };
        let members: Vec<(Type, u64)> = if let Some(record) = StructType::cast(ir, next.ty) {
            record.fields(ir).into_iter().zip(llvm::field_offsets(ir, record)?).collect()
        } else if let Some(array) = ArrayType::cast(ir, next.ty) {
            let (element, count) =
                (array.element(ir), u64::try_from(array.count(ir)).ok().filter(|&it| it <= limit as u64)?);
            let size = Layout::of(ir, element)?.size;
            (0..count).map(|position| (element, position * size)).collect()
        } else {
            found.push(next);
            continue;
        };
        pending.extend(members.into_iter().enumerate().rev().map(|(position, (ty, offset))| Leaf {
            path: [&next.path[..], &[position as i64]].concat(),
            offset: next.offset + offset,
            ty,
        }));
    }
    None
}

/// Cuts the slot, which holds a `content`, at both ends of each of `touches`. None of them has an aggregate type.
pub(super) fn cut(ir: &Ir, content: Type, touches: &[Touch]) -> Option<Vec<Piece>> {
    let mut cuts: Vec<u64> = touches.iter().flat_map(|it| [it.bytes.start, it.bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    if cuts.len() > MAX_PIECES {
        return None;
    }
    // For the bytes after each cut: whether anything touches them, and what a load or store takes them for.
    let mut spans: Vec<(bool, Option<Option<Type>>)> = vec![(false, None); cuts.len()];
    for touch in touches {
        let (first, last) = (cuts.binary_search(&touch.bytes.start).ok()?, cuts.binary_search(&touch.bytes.end).ok()?);
        for (is_touched, typed) in &mut spans[first..last] {
            *is_touched = true;
            if touch.ty.is_some() {
                *typed = Some(typed.flatten().or(touch.ty.filter(|_| last - first == 1)));
            }
        }
    }
    let (mut pieces, mut declared) = (Vec::new(), None);
    for (bounds, span) in cuts.windows(2).zip(spans) {
        let bytes = bounds[0]..bounds[1];
        match span {
            (false, _) => {}
            (_, Some(Some(ty))) => pieces.push(Piece { bytes, ty }),
            (_, Some(None)) if bytes.end - bytes.start > MAX_JOINED => return None,
            (_, Some(None)) => pieces.push(Piece { ty: Type::int(ir, 8 * (bytes.end - bytes.start) as u32), bytes }),
            (_, None) => {
                let declared = declared.get_or_insert_with(|| leaves(ir, content, MAX_PIECES).unwrap_or_default());
                cut_copied(ir, declared, bytes, &mut pieces)?;
            }
        }
    }
    let is_possible = |touch: &Touch| match (touch.ty, &pieces[within(&pieces, &touch.bytes)]) {
        (Some(ty), [piece]) if piece.ty == ty => true,
        (_, parts) if parts.len() > MAX_COPIED || parts.iter().any(|it| plain_bits(ir, it.ty).is_none()) => false,
        (None, _) => true,
        (Some(ty), [_]) => plain_bits(ir, ty).is_some(),
        (Some(ty), parts) if are_lanes(ir, ty, parts) => true,
        (Some(ty), _) => plain_bits(ir, ty).is_some_and(|bits| u64::from(bits) <= 8 * MAX_JOINED),
    };
    touches.iter().all(is_possible).then_some(pieces)
}

/// Whether `parts` are the lanes of the vector `ty`.
pub(super) fn are_lanes(ir: &Ir, ty: Type, parts: &[Piece]) -> bool {
    let is_lane = |piece: &Piece| plain_bits(ir, piece.ty) == plain_bits(ir, ty.element(ir));
    ty.is_vector(ir) && plain_bits(ir, ty).is_some() && parts.iter().all(is_lane)
}

/// Cuts bytes that are only copied or filled: into the declared members where those fit, and else into words. Padding is
/// kept too, since in a union it may hold another member.
fn cut_copied(ir: &Ir, declared: &[Leaf], mut bytes: Range<u64>, pieces: &mut Vec<Piece>) -> Option<()> {
    for _ in 0..=MAX_COPIED {
        if bytes.is_empty() {
            return Some(());
        }
        let next = declared.get(declared.partition_point(|leaf| leaf.offset < bytes.start));
        let member = next.filter(|leaf| leaf.offset == bytes.start && !leaf.ty.is::<Aggregate>(ir));
        let member = member.and_then(|leaf| Some((leaf.ty, u64::from(plain_bits(ir, leaf.ty)? / 8))));
        let (ty, size) =
            member.filter(|&(_, size)| size >= 4 && size <= bytes.end - bytes.start).unwrap_or_else(|| {
                let size = 1_u64 << (bytes.end - bytes.start).ilog2().min((bytes.start | 8).trailing_zeros());
                (Type::int(ir, 8 * size as u32), size)
            });
        pieces.push(Piece { bytes: bytes.start..bytes.start + size, ty });
        bytes.start += size;
    }
    None
}
