//! `llvm-carry-loads`: what one iteration stores and the next loads stays in a register.

use terrace_ir::prelude::*;

use super::{is_inner_scalar, prepare};
use crate::Opcode;
use crate::analysis::{Access, Aliasing, Evolution, Location, Loop, Recurrence, may_not_return};
use crate::edit::terminator;
use crate::memory::{alignment_of, load_aligned};

/// How many ops that touch memory are looked at, from each end of an iteration.
const WINDOW: usize = 32;
/// The most values that one loop is made to carry.
const MAX_CARRIED: usize = 4;

/// Replaces a load of the bytes that the iteration before has stored, as in `a[i] += a[i - 1]`, by a block argument.
#[derive(Pass, Debug)]
#[pass(name = "llvm-carry-loads", on = "llvm.func")]
#[non_exhaustive]
pub struct CarryLoads;

impl Run for CarryLoads {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let has = |ir: &Ir, block: Block, opcode| block.ops(ir).any(|op| Opcode::of(ir, op) == opcode);
        let is_wanted = |ir: &Ir, it: &Loop| {
            let stores = it.latch().is_some_and(|latch| has(ir, latch, Opcode::Store));
            stores && has(ir, it.header, Opcode::Load) && is_inner_scalar(ir, it)
        };
        let Some((_, _, loops)) = prepare(ir, function, is_wanted) else { return Ok(()) };
        let (mut aliasing, mut replaced) = (Aliasing::default(), Vec::new());
        for it in &loops.all {
            if is_wanted(ir, it) {
                carry(ir, &mut aliasing, it, &mut replaced);
            }
        }
        // Only now, since the alias analysis may have described a pointer by one of these loads.
        replaced.into_iter().for_each(|(load, arg)| ir.replace_op(load, &[arg]));
        Ok(())
    }
}

/// Those of `ops` that are a plain `opcode`, if nothing before them in `ops` may write their bytes or keep control.
fn undisturbed(ir: &Ir, aliasing: &mut Aliasing, ops: impl Iterator<Item = Op>, opcode: Opcode) -> Vec<(Op, Location)> {
    let accesses = ops.map(|op| (op, Access::of(ir, op))).filter(|it| it.1 != Access::None);
    let accesses: Vec<(Op, Access)> = accesses.take(WINDOW).take_while(|it| !may_not_return(ir, it.0)).collect();
    let clear = |(position, &(op, _)): (usize, &(Op, Access))| {
        let location = Access::plain(ir, op).filter(|_| Opcode::of(ir, op) == opcode)?;
        let mut others = accesses[..position].iter();
        (!others.any(|&(other, access)| aliasing.may_write(ir, other, access, location))).then_some((op, location))
    };
    accesses.iter().enumerate().filter_map(clear).collect()
}

fn carry(ir: &mut Ir, aliasing: &mut Aliasing, it: &Loop, replaced: &mut Vec<(Op, Value)>) -> Option<()> {
    let (entry, back, mut evolution) = (it.entry()?, it.back_edge?, Evolution::new(it));
    let mut describe = |(op, location): (Op, Location)| Some((op, evolution.recurrence(ir, location.pointer)?));
    let stores = undisturbed(ir, aliasing, back.from.ops(ir).rev(), Opcode::Store);
    let stores: Vec<(Op, Recurrence)> = stores.into_iter().filter_map(&mut describe).collect();
    let loads = undisturbed(ir, aliasing, it.header.ops(ir), Opcode::Load).into_iter().filter_map(describe);
    let with_store = |(load, read): (Op, Recurrence)| {
        let second = read.start.clone().plus(&read.step, 1);
        let feeds = |(store, written): &&(Op, Recurrence)| {
            store.operand(ir, 0).ty(ir) == load.result_at(ir, 0).ty(ir)
                && written.start.distance_from(&second) == Some(0)
                && written.step.distance_from(&read.step) == Some(0)
        };
        Some((load, stores.iter().find(feeds)?.0, read.start))
    };
    for (load, store, start) in loads.filter_map(with_store).take(MAX_CARRIED).collect::<Vec<_>>() {
        let (ty, pointer) = (load.result_at(ir, 0).ty(ir), load.operand(ir, 0).ty(ir));
        let (end, alignment, loc) = (terminator(ir, entry.from), alignment_of(ir, load, ty), load.loc(ir));
        let b = &mut Builder::new(ir, Point::Before(end), loc);
        let address = start.build(b, pointer);
        let first = load_aligned(b, address, ty, alignment);
        replaced.push((load, ir.add_arg(it.header, ty, loc)));
        entry.pass(ir, first);
        back.pass(ir, store.operand(ir, 0));
    }
    Some(())
}
