//! `llvm-reduce-strength`: an address that moves evenly through a loop costs no arithmetic beyond one addition.
//!
//! Each such address becomes `base + index × scale + constant`, with a base from before the loop and a scale that
//! addressing modes have. The index is a counter that is there anyway, or else a new one, which the addresses with the
//! same step share.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, GepOp};

use super::{is_inner_scalar, prepare};
use crate::analysis::{Affine, Evolution, Loop, Recurrence};
use crate::edit::terminator;
use crate::{Binary, Opcode, gep_offset};

/// The most new counters and bases of one loop, each of which takes a register.
const MAX_COUNTERS: usize = 4;
const MAX_BASES: usize = 8;
/// The greatest distance at which addresses share a base.
const MAX_OFFSET: u64 = 1 << 24;

/// Replaces the multiplications and sums in the addresses of innermost loops by counters.
#[derive(Pass, Debug)]
#[pass(name = "llvm-reduce-strength", on = "llvm.func")]
#[non_exhaustive]
pub struct ReduceStrength;

/// Addresses that are a constant apart.
struct Stream {
    first: Recurrence,
    /// Each operand that is such an address, with its distance from the first.
    uses: Vec<(Use, i64)>,
}

/// A variable of 64 bits that the loop carries.
struct Counter {
    value: Value,
    moves: Recurrence,
}

impl Run for ReduceStrength {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let is_wanted = |ir: &Ir, it: &Loop| is_inner_scalar(ir, it) && costly_addresses(ir, it).next().is_some();
        let Some((_, _, loops)) = prepare(ir, function, is_wanted) else { return Ok(()) };
        for it in &loops.all {
            if is_wanted(ir, it) {
                reduce(ir, it);
            }
        }
        Ok(())
    }
}

fn element_of(scale: i64) -> Option<Type> {
    [(1, Type::I8), (2, Type::I16), (4, Type::I32), (8, Type::I64)].into_iter().find(|it| it.0 == scale).map(|it| it.1)
}

/// The addresses of loads and stores that take more than an addressing mode over what the loop carries.
fn costly_addresses(ir: &Ir, it: &Loop) -> impl Iterator<Item = Use> {
    let is_there = |value: Value| it.is_invariant(ir, value) || value.defining_op(ir).is_none();
    let is_free = move |mut pointer: Value| {
        if let Some(gep) = pointer.defined_by::<GepOp>(ir).filter(|gep| gep.dynamic_indices(ir).is_empty()) {
            pointer = gep.base(ir);
        }
        let Some(gep) = pointer.defined_by::<GepOp>(ir).filter(|_| !is_there(pointer)) else { return true };
        let fits = |scaled: &[(Value, i64)]| matches!(*scaled, [(index, scale)] if is_there(index) && element_of(scale).is_some());
        is_there(gep.base(ir)) && gep_offset(ir, gep).is_some_and(|offset| fits(&offset.1))
    };
    let address = |op| match Opcode::of(ir, op) {
        Opcode::Load => Some(Use { op, position: 0 }),
        Opcode::Store => Some(Use { op, position: 1 }),
        _ => None,
    };
    it.ops(ir).filter_map(address).filter(move |usage| !is_free(usage.op.operand(ir, usage.position)))
}

fn find_streams(ir: &Ir, evolution: &mut Evolution) -> Vec<Stream> {
    let mut streams: Vec<Stream> = Vec::new();
    for usage in costly_addresses(ir, evolution.of) {
        let Some(first) = evolution.recurrence(ir, usage.op.operand(ir, usage.position)) else { continue };
        let distance = |stream: &Stream| {
            let distance = first.start.distance_from(&stream.first.start).filter(|it| it.unsigned_abs() < MAX_OFFSET);
            distance.filter(|_| first.step.distance_from(&stream.first.step) == Some(0))
        };
        if let Some((distance, stream)) = streams.iter_mut().find_map(|stream| Some((distance(stream)?, stream))) {
            stream.uses.push((usage, distance));
        } else if !first.is_invariant() && streams.len() < MAX_BASES {
            streams.push(Stream { first, uses: vec![(usage, 0)] });
        }
    }
    streams
}

fn reduce(ir: &mut Ir, it: &Loop) -> Option<()> {
    let (entry, back, mut evolution) = (it.entry()?, it.back_edge?, Evolution::new(it));
    let streams = find_streams(ir, &mut evolution);
    let wide = it.header.args(ir).iter().copied().filter(|arg| arg.ty(ir) == Type::I64);
    let mut counters: Vec<Counter> =
        wide.filter_map(|value| Some(Counter { value, moves: evolution.recurrence(ir, value)? })).collect();
    let (limit, before, end) = (counters.len() + MAX_COUNTERS, terminator(ir, entry.from), terminator(ir, back.from));
    for (number, Stream { first, uses }) in streams.iter().enumerate() {
        let pointer = first.start.base?.ty(ir);
        let scaled = |counter: &Counter| {
            let fits =
                |scale: &i64| Affine::default().plus(&counter.moves.step, *scale).distance_from(&first.step) == Some(0);
            [1, 2, 4, 8]
                .into_iter()
                .find(fits)
                .map(|scale| (counter.value, scale, first.start.clone().plus(&counter.moves.start, -scale)))
        };
        let mut indexed = counters.iter().find_map(scaled);
        let mut carried = None;
        if indexed.is_none() {
            if counters.len() == limit {
                continue;
            }
            let is_alone =
                !streams[number + 1..].iter().any(|other| other.first.step.distance_from(&first.step) == Some(0));
            let b = &mut Builder::before(ir, before);
            let initial = if is_alone { first.start.build(b, pointer) } else { llvm::number(b, Type::I64, 0) };
            let (step, ty, loc) = (first.step.build(b, Type::I64), initial.ty(b), b.loc());
            let value = b.add_arg(it.header, ty, loc);
            // Before a final comparison, so that it stays next to its branch.
            b.move_to(Point::Before(end.prev(b).filter(|&op| Opcode::of(b, op) == Opcode::ICmp).unwrap_or(end)));
            let next = if is_alone {
                llvm::advance(b, Type::I8, value, step)
            } else {
                Binary::Add.build(b, value, step, Flags::NONE)
            };
            entry.pass(ir, initial);
            back.pass(ir, next);
            let step = if is_alone { Affine::default() } else { first.step.clone() };
            counters.push(Counter { value, moves: Recurrence { start: Affine::default(), step } });
            (carried, indexed) =
                if is_alone { (Some(value), None) } else { (None, Some((value, 1, first.start.clone()))) };
        }
        let indexed = indexed.map(|(index, scale, mut start)| {
            let constant = std::mem::take(&mut start.constant);
            (index, scale, start.build(&mut Builder::before(ir, before), pointer), constant)
        });
        for &(Use { op, position }, distance) in uses {
            let b = &mut Builder::before(ir, op);
            let (moving, offset) = match indexed {
                Some((index, scale, base, constant)) => (llvm::advance(b, element_of(scale)?, base, index), constant),
                None => (carried?, 0),
            };
            let address = llvm::advance(b, Type::I8, moving, offset.wrapping_add(distance));
            b.set_operand(op, position, address);
        }
    }
    Some(())
}
