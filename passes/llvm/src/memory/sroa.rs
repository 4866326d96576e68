//! `llvm-sroa`: stack slots become values, whatever types they are accessed with.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, Aggregate, AllocaOp};
use terrace_transforms::promote_slots;

use super::slices::{Piece, Touch, Uses, are_lanes, cut, leaves, within};
use super::{alignment_at, load_aligned, plain_bits, reinterpret, repeat_byte, store_aligned};
use crate::analysis::body_of;
use crate::edit::Variables;
use crate::{Binary, Opcode};

/// Each round may free the slots whose addresses the slots of the round before held.
const MAX_ROUNDS: usize = 4;
/// The most members of an aggregate that is loaded or stored member by member.
const MAX_MEMBERS: usize = 32;

/// Cuts each stack slot whose address goes nowhere into the pieces that its loads, stores, copies and fills touch, and
/// replaces the pieces by values and block arguments.
#[derive(Pass, Debug)]
#[pass(name = "llvm-sroa", on = "llvm.func")]
#[non_exhaustive]
pub struct Sroa;

impl Run for Sroa {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        if let Some(body) = body_of(ir, function) {
            replace_slots(ir, body);
        } else if function.cast::<llvm::FuncOp>(ir).is_some_and(|it| !it.optimize_none(ir) && !it.body(ir).is_empty(ir))
        {
            // Slots that are used whole need no knowledge of the layout, nor of how blocks end.
            let body = function.region_at(ir, 0);
            let slots: Vec<StackSlotOp> = body.ops(ir).filter_map(|op| op.cast(ir)).collect();
            if !slots.is_empty() {
                promote_slots(ir, body, slots);
            }
        }
        Ok(())
    }
}

pub(crate) fn replace_slots(ir: &mut Ir, body: Region) {
    let mut slots: Vec<StackSlotOp> =
        body.ops(ir).filter(|op| op.is::<AllocaOp>(ir)).filter_map(|op| op.cast(ir)).collect();
    if slots.is_empty() {
        return;
    }
    terrace_ir::rewrite::erase_unreachable_blocks(ir, body);
    slots.retain(|slot| !slot.is_erased(ir));
    slots = promote_slots(ir, body, slots);
    for _ in 0..MAX_ROUNDS {
        let (mut variables, before) = (Variables::new(body), slots.len());
        slots.retain(|slot| slot.cast(ir).and_then(|it| split(ir, &mut variables, it)).is_none());
        variables.finish(ir);
        if slots.len() == before {
            break;
        }
    }
}

fn split(ir: &mut Ir, variables: &mut Variables, slot: AllocaOp) -> Option<()> {
    let mut uses = Uses::of(ir, slot)?;
    let is_aggregate = |ir: &Ir, touch: &Touch| touch.ty.is_some_and(|ty| ty.is::<Aggregate>(ir));
    if uses.touches.iter().any(|touch| is_aggregate(ir, touch)) {
        for touch in uses.touches.iter().filter(|touch| is_aggregate(ir, touch)).collect::<Vec<_>>() {
            access_members(ir, touch)?;
        }
        uses = Uses::of(ir, slot)?;
    }
    let mut copies = foldhash::HashSet::default();
    if !uses.touches.iter().all(|touch| touch.ty.is_some() || copies.insert(touch.usage.op)) {
        return None;
    }
    let reads = |touch: &Touch| {
        Opcode::of(ir, touch.usage.op) == Opcode::Load || touch.ty.is_none() && touch.usage.position == 1
    };
    if uses.touches.iter().any(reads) {
        let pieces = cut(ir, slot.element(ir), &uses.touches)?;
        let homes: Vec<Value> = pieces.iter().map(|piece| variables.declare(ir, piece.ty, slot.loc(ir))).collect();
        for touch in &uses.touches {
            let range = within(&pieces, &touch.bytes);
            rewrite(&mut Builder::before(ir, touch.usage.op), touch, &pieces[range.clone()], &homes[range]);
        }
    }
    uses.helpers.extend(uses.touches.iter().map(|touch| touch.usage.op).chain([*slot]));
    ir.erase_ops(&uses.helpers);
    Some(())
}

/// Replaces the load or store of an aggregate by those of its members.
fn access_members(ir: &mut Ir, touch: &Touch) -> Option<()> {
    let (op, ty) = (touch.usage.op, touch.ty?);
    let (members, pointer) = (leaves(ir, ty, MAX_MEMBERS)?, op.operand(ir, touch.usage.position));
    let b = &mut Builder::before(ir, op);
    let mut loaded = (Opcode::of(b, op) == Opcode::Load).then(|| llvm::undef(b, ty));
    for member in members {
        let address = llvm::advance(b, Type::I8, pointer, member.offset as i64);
        if let Some(whole) = &mut loaded {
            let value = load_aligned(b, address, member.ty, 1);
            *whole = llvm::insertvalue(b, *whole, value, &member.path);
        } else {
            let value = llvm::member(b, op.operand(b, 0), &member.path);
            store_aligned(b, value, address, 1);
        }
    }
    b.replace_op(op, loaded.as_slice());
    Some(())
}

/// Does what `touch` does to the slots at `homes`, which stand for `pieces`.
fn rewrite(b: &mut Builder, touch: &Touch, pieces: &[Piece], homes: &[Value]) {
    let Use { op, position } = touch.usage;
    let load_all = |b: &mut Builder| -> Values {
        pieces.iter().zip(homes).map(|(it, &home)| llvm::load(b, home, it.ty)).collect()
    };
    let offset = |piece: &Piece| piece.bytes.start - touch.bytes.start;
    let other = |b: &mut Builder, piece: &Piece| {
        let address = llvm::advance(b, Type::I8, op.operand(b, 1 - position), offset(piece) as i64);
        (address, alignment_at(b, op, 1 - position, offset(piece)))
    };
    let stored: Values = match Opcode::of(b, op) {
        Opcode::Load => {
            let (parts, result) = (load_all(b), op.result_at(b, 0));
            let whole = join(b, &parts, pieces, result.ty(b));
            return b.replace_all_uses(result, whole);
        }
        Opcode::Copy if position == 1 => {
            for (value, piece) in load_all(b).into_iter().zip(pieces) {
                let (address, alignment) = other(b, piece);
                store_aligned(b, value, address, alignment);
            }
            return;
        }
        Opcode::Copy => {
            let load = |piece: &Piece| {
                let (address, alignment) = other(b, piece);
                load_aligned(b, address, piece.ty, alignment)
            };
            pieces.iter().map(load).collect()
        }
        Opcode::Fill => pieces.iter().map(|piece| filled(b, op.operand(b, 1), piece.ty)).collect(),
        _ => take_apart(b, op.operand(b, 0), pieces),
    };
    stored.into_iter().zip(homes).for_each(|(value, &home)| _ = llvm::store(b, value, home));
}

fn int_like(b: &Builder, ty: Type) -> Type {
    Type::int(b, plain_bits(b, ty).expect("the slot was cut into plain types"))
}

fn filled(b: &mut Builder, byte: Value, ty: Type) -> Value {
    if crate::int_constant(b, byte) == Some(0) {
        return if ty == llvm::ptr_type(b) { llvm::zero(b, ty) } else { llvm::number(b, ty, 0) };
    }
    let bits = repeat_byte(b, byte, int_like(b, ty));
    reinterpret(b, bits, ty)
}

/// How many bits of the integer that `pieces` make up are less significant than `piece`.
fn bits_below(b: &Builder, piece: &Piece, pieces: &[Piece]) -> i64 {
    let (start, end) = (pieces[0].bytes.start, pieces[pieces.len() - 1].bytes.end);
    8 * if llvm::is_big_endian(b) { end - piece.bytes.end } else { piece.bytes.start - start } as i64
}

/// The `ty` whose bytes are those of `parts`.
fn join(b: &mut Builder, parts: &[Value], pieces: &[Piece], ty: Type) -> Value {
    if let [whole] = *parts {
        return reinterpret(b, whole, ty);
    }
    if are_lanes(b, ty, pieces) {
        return parts.iter().zip(0..).fold(llvm::poison(b, ty), |vector, (&part, lane)| {
            let (value, lane) = (reinterpret(b, part, ty.element(b)), llvm::number(b, Type::I64, lane));
            llvm::insertelement(b, vector, value, lane)
        });
    }
    let wide = int_like(b, ty);
    let bits = parts.iter().zip(pieces).fold(llvm::number(b, wide, 0), |bits, (&part, piece)| {
        let int = reinterpret(b, part, int_like(b, piece.ty));
        let extended = llvm::zext(b, int, wide);
        let count = bits_below(b, piece, pieces);
        let placed = llvm::shl(b, extended, count);
        Binary::Or.build(b, bits, placed, Flags::NONE)
    });
    reinterpret(b, bits, ty)
}

/// The bytes of `value` as `pieces`.
fn take_apart(b: &mut Builder, value: Value, pieces: &[Piece]) -> Values {
    let (ty, mut bits) = (value.ty(b), None);
    let has_lanes = are_lanes(b, ty, pieces);
    let part = |(piece, lane): (&Piece, i64)| {
        let part = if pieces.len() == 1 {
            value
        } else if has_lanes {
            let lane = llvm::number(b, Type::I64, lane);
            llvm::extractelement(b, value, lane)
        } else {
            let bits = *bits.get_or_insert_with(|| reinterpret(b, value, int_like(b, ty)));
            let count = bits_below(b, piece, pieces);
            let shifted = llvm::lshr(b, bits, count);
            llvm::trunc(b, shifted, int_like(b, piece.ty))
        };
        reinterpret(b, part, piece.ty)
    };
    pieces.iter().zip(0..).map(part).collect()
}
