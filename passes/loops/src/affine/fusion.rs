//! `affine-loop-fusion`.
//!
//! Two loops of one block become one, in which iteration `j` of the second runs after iteration `j + shift` of the first.
//! That is right if no later iteration of the first conflicts with it. No iteration is ever computed twice. The inner
//! loops then share a block, and are tried in turn.

use terrace_affine::{ForOp, Scope};
use terrace_ir::prelude::*;
use terrace_presburger::Set;

use super::frame::difference;
use super::{constant_bound, copy_loop, set_bounds, terminator};
use crate::analysis::{Aliasing, Conflict, Reference, Side, any_conflict};

/// How many ops may stand between two loops that are fused.
const MAX_DISTANCE: usize = 64;

/// By how many iterations a consumer may be delayed.
const MAX_DELAY: i64 = 8;

/// The most ops in a loop whose first and last iterations are split off.
const MAX_PEELED_OPS: usize = 256;

/// Which pairs of loops are fused.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FusionMode {
    /// Both kinds.
    Greedy,
    /// Those of which the first writes a memref that the second uses.
    Producer,
    /// Those that read the same memref.
    Sibling,
}

/// Fuses `affine.for` loops that use the same memrefs, as deeply as their dependences allow.
#[derive(Pass, Debug)]
#[pass(name = "affine-loop-fusion")]
#[non_exhaustive]
pub struct AffineLoopFusion {
    /// Which pairs to fuse: producer (the second uses what the first writes), sibling (both read the same), or greedy.
    #[pass(default = "greedy")]
    pub mode: FusionMode,
    /// Also fuses loops that have fewer than half of their iterations in common.
    #[pass(default = false)]
    pub maximal: bool,
    /// The fraction of work that may be done twice. Any is kept to, since none is.
    #[pass(default = "0.3")]
    pub compute_tolerance: f64,
    /// Accepted for mlir-opt's sake: fusion makes no buffers.
    pub fast_mem_space: Option<u32>,
    /// Accepted for mlir-opt's sake: fusion makes no buffers.
    pub local_buf_threshold: Option<u64>,
}

/// An op with its references; `None` if it may do anything.
type Summary = (Op, Option<Vec<Reference>>);

/// How two loops are aligned.
struct Alignment {
    shift: i64,
    /// The constant ranges of both loops' counters, if they do not coincide once shifted.
    ranges: Option<[(i64, i64); 2]>,
}

impl Run for AffineLoopFusion {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let (aliasing, mut pending) = (Aliasing::new(ir, root), vec![root]);
        while let Some(op) = pending.pop() {
            for block in op.regions(ir).iter().flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
                if block.ops(ir).filter(|op| op.is::<ForOp>(ir)).count() > 1 {
                    self.fuse_in(ir, &aliasing, block);
                }
                pending.extend(block.ops(ir).filter(|op| !op.regions(ir).is_empty()));
            }
        }
        Ok(())
    }
}

impl AffineLoopFusion {
    fn fuse_in(&self, ir: &mut Ir, aliasing: &Aliasing, block: Block) {
        let summary = |ir: &Ir, op: Op| (op, Reference::all_in(ir, op));
        let mut done: Vec<Summary> = Vec::new();
        for op in block.ops(ir).collect::<Vec<_>>() {
            done.push(summary(ir, op));
            // A fused loop that is still the last op may take in a further one.
            while done.last().is_some_and(|last| last.0 == op)
                && let Some((at, moves_down, alignment)) = self.find_partner(ir, aliasing, &done)
            {
                let (first, end) = (done[at].0, done.len() - 1);
                let (moved, point) =
                    if moves_down { (first, Point::Before(op)) } else { (op, Point::after(ir, first)) };
                if first.next(ir) != Some(op) {
                    ir.move_op(moved, point);
                }
                let loops = [first, op].map(|op| op.cast(ir).expect("both are loops"));
                let pieces = fuse(&mut Builder::before(ir, first), loops, &alignment);
                done.remove(end);
                done.remove(at);
                let place = if moves_down { end - 1 } else { at };
                done.splice(place..place, pieces.into_iter().map(|piece| summary(ir, piece)));
            }
        }
    }

    /// The nearest earlier loop that the last op of `done` can be fused with, and whether that one is the one to move.
    fn find_partner(&self, ir: &Ir, aliasing: &Aliasing, done: &[Summary]) -> Option<(usize, bool, Alignment)> {
        let plain_loop = |op: Op| op.cast::<ForOp>(ir).filter(|op| op.inits(ir).is_empty());
        let (last, earlier) = done.split_last()?;
        let (second, uses) = (plain_loop(last.0)?, last.1.as_deref()?);
        (0..earlier.len()).rev().take(MAX_DISTANCE).find_map(|at| {
            let (first, made) = (plain_loop(earlier[at].0)?, earlier[at].1.as_deref()?);
            let shares = |writes: bool| {
                made.iter()
                    .any(|a| a.writes == writes && uses.iter().any(|b| a.memref == b.memref && (writes || !b.writes)))
            };
            let is_producer = shares(true);
            let is_wanted = match self.mode {
                FusionMode::Greedy => is_producer || shares(false),
                FusionMode::Producer => is_producer,
                FusionMode::Sibling => !is_producer && shares(false),
            };
            let passes = |own: &[Reference]| {
                let is_apart =
                    |others: &[Reference]| !own.iter().any(|a| others.iter().any(|b| a.may_clash(ir, aliasing, b)));
                earlier[at + 1..].iter().all(|(_, others)| others.as_deref().is_some_and(is_apart))
            };
            let is_late = |value: &Value| {
                value
                    .defining_op(ir)
                    .is_some_and(|it| it.parent_block(ir) == first.parent_block(ir) && first.is_before(ir, it))
            };
            let moves_down = is_wanted.then(|| passes(made))?;
            let can_meet = moves_down || passes(uses) && !second.walk(ir).any(|op| op.operands(ir).iter().any(is_late));
            let keeps_order = |alignment: &Alignment| {
                let overtaken = |conflict: &mut Conflict| {
                    let delayed = conflict.value(Side::Second, second.induction_var(ir)).plus(&alignment.shift.into());
                    Set::less(&delayed, &conflict.value(Side::First, first.induction_var(ir)))
                };
                !any_conflict(ir, aliasing, (*first, made), (*second, uses), overtaken)
            };
            let alignments = can_meet.then(|| self.alignments(ir, [first, second], is_producer))?;
            Some((at, moves_down, alignments.into_iter().find(keeps_order)?))
        })
    }

    /// The alignments that the bounds allow, the best first.
    fn alignments(&self, ir: &Ir, loops @ [first, second]: [ForOp; 2], may_peel: bool) -> Vec<Alignment> {
        if first.step(ir) != second.step(ir) {
            return Vec::new();
        }
        let apart = |bound: fn(ForOp, &Ir) -> _| {
            let [a, b] = loops.map(|op| bound(op, ir));
            if a == b { Some(0) } else { difference(ir, Scope::of(ir, *second), &a, &b) }
        };
        let shift = apart(ForOp::lower_bound).filter(|&shift| apart(ForOp::upper_bound) == Some(shift));
        let mut all: Vec<_> = shift.map(|shift| Alignment { shift, ranges: None }).into_iter().collect();
        let number = |map: AffineMap| Some(i64::from(i32::try_from(map.as_constant(ir)?).ok()?));
        let range = |op: ForOp| number(op.lower_map(ir)).zip(number(op.upper_map(ir)));
        let is_small = |op: &ForOp| op.step(ir) == 1 && op.walk(ir).nth(MAX_PEELED_OPS).is_none();
        if let Some((a, b)) = range(first).zip(range(second)).filter(|_| may_peel && loops.iter().all(is_small)) {
            let least = if self.maximal { 1 } else { ((a.1 - a.0).max(b.1 - b.0) + 1) / 2 };
            let overlaps = |shift: &i64| a.1.min(b.1 + shift) - a.0.max(b.0 + shift) >= least.max(1);
            let shifts = (0..=MAX_DELAY).filter(|&it| Some(it) != shift).filter(overlaps);
            all.extend(shifts.map(|shift| Alignment { shift, ranges: Some([a, b]) }));
        }
        all
    }
}

/// Fuses two loops that are neighbours, at the cursor before the first. Gives the loops that take their place, in order.
fn fuse(b: &mut Builder, loops @ [first, second]: [ForOp; 2], &Alignment { shift, ranges }: &Alignment) -> Vec<Op> {
    let (mut pieces, after) = (Vec::new(), Point::after(b, *second));
    let (mut lower, mut upper) = (first.lower_bound(b), first.upper_bound(b));
    let peel = |b: &mut Builder, op: ForOp, from: i64, to: i64| {
        (from < to).then(|| {
            let (copy, lower, upper) = (copy_loop(b, op), constant_bound(b, from), constant_bound(b, to));
            set_bounds(b, copy, &lower, &upper);
            *copy
        })
    };
    let mut tail = Vec::new();
    if let Some(ranges @ [one, other]) = ranges {
        let (start, end) = (one.0.max(other.0 + shift), one.1.min(other.1 + shift));
        for ((op, range), delay) in loops.into_iter().zip(ranges).zip([0, shift]) {
            pieces.extend(peel(b, op, range.0, start - delay));
            tail.extend(b.at(after, |b| peel(b, op, end - delay, range.1)));
        }
        (lower, upper) = (constant_bound(b, start), constant_bound(b, end));
    }
    // The second loop is the one that stays. It takes over the first one's counter and bounds.
    let (counter, body, top) = (second.induction_var(b), first.body(b), Point::start(b, second.body(b)));
    b.move_to(top);
    if shift != 0 {
        let map = AffineMap::new(b, 1, 0, &[AffineExpr::dim(b, 0).sub(b, shift)]);
        let delayed = terrace_affine::apply(b, map, &[counter]);
        b.replace_uses_if(counter, delayed, |ir, it| Some(it.op) != delayed.defining_op(ir));
    }
    let last = terminator(b, first);
    b.erase_op(last);
    b.inline_block(body, top, &[counter]);
    set_bounds(b, second, &lower, &upper);
    b.erase_op(*first);
    [pieces, vec![*second], tail].concat()
}
