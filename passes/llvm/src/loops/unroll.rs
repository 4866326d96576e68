//! `llvm-unroll`: copies of the body of a rotated, counted loop.
//!
//! The copies go before the loop, which always runs the last iteration itself. So what follows the loop goes on using its
//! values.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, IntPredicate};

use super::{is_inner_scalar, latch_count, prepare};
use crate::analysis::{Access, Loop};
use crate::edit::{Edge, close_loops, copy_iteration, terminator};
use crate::{Opcode, cost};

/// Each round takes away one level of a nest.
const MAX_ROUNDS: usize = 3;
/// What a loop that asks for unrolling may grow to.
const MAX_REQUESTED: u64 = 4096;
/// A loop that is known to run fewer times is not worth a second, unrolled one.
const MIN_TRIPS: u64 = 32;

/// Unrolls innermost loops: in full if they are short, and else by a factor, with the original for the rest.
#[derive(Pass, Debug)]
#[pass(name = "llvm-unroll", on = "llvm.func")]
#[non_exhaustive]
pub struct Unroll {
    /// The most iterations of a loop that is unrolled in full.
    #[pass(default = 32)]
    pub max_trips: u32,
    /// The most iterations of a loop in another loop that only reads, if that is more. The outer loop can then be
    /// vectorized.
    #[pass(default = 32)]
    pub max_inner_trips: u32,
    /// The greatest size that unrolling in full may give.
    #[pass(default = 160)]
    pub full_size: u32,
    /// The greatest size of a body that is unrolled by a factor of 2 or 4; 0 for no such unrolling.
    #[pass(default = 32)]
    pub partial_size: u32,
}

enum Plan {
    Full(u64),
    By(u64),
}

impl Run for Unroll {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let is_wanted = |ir: &Ir, it: &Loop| {
            is_inner_scalar(ir, it) && it.latch_exit().is_some() && it.ops(ir).all(|op| may_copy(ir, op))
        };
        for round in 0..MAX_ROUNDS {
            let Some((body, flow, loops)) = prepare(ir, function, is_wanted) else { break };
            let wanted = loops.all.iter().filter(|it| is_wanted(ir, it) && it.has_acyclic_body(ir, &flow));
            let mut plans: Vec<(&Loop, Plan)> = wanted.filter_map(|it| Some((it, self.plan(ir, it)?))).collect();
            // A later round would find the loops that an earlier one has unrolled by a factor.
            plans.retain(|(_, plan)| round == 0 || matches!(plan, Plan::Full(_)));
            close_loops(ir, body, &flow, plans.iter().map(|plan| plan.0).filter(|it| it.exits.len() > 1));
            let frees_outer = plans.iter().any(|(it, plan)| it.parent.is_some() && matches!(plan, Plan::Full(_)));
            for (it, plan) in plans {
                match plan {
                    Plan::Full(trips) => unroll_fully(ir, it, trips),
                    Plan::By(factor) => unroll_by(ir, it, factor),
                };
            }
            if !frees_outer {
                break;
            }
        }
        Ok(())
    }
}

fn may_copy(ir: &Ir, op: Op) -> bool {
    Opcode::of(ir, op) != Opcode::Alloca && (Opcode::of(ir, op) != Opcode::Call || op.attr(ir, "convergent").is_none())
}

impl Unroll {
    fn plan(&self, ir: &Ir, it: &Loop) -> Option<Plan> {
        let annotation = it.annotation(ir);
        let hints = annotation.and_then(|it| it.unroll(ir));
        if hints.and_then(|it| it.disable(ir)) == Some(true) {
            return None;
        }
        let (count, size) = (latch_count(ir, it)?, u64::from(cost::total_size(ir, it.ops(ir))));
        let has_calls = it.ops(ir).any(|op| Opcode::of(ir, op) == Opcode::Call);
        // The test and the step of the counter fold away. Ops of no size still take time to copy.
        let grown = |trips: u64| trips.saturating_mul(size.saturating_sub(3).max(1 + it.ops(ir).count() as u64 / 4));
        let only_reads = || it.parent.is_some() && it.ops(ir).all(|op| !Access::of(ir, op).writes());
        let is_few =
            |trips: u64| trips <= self.max_trips.into() || trips <= self.max_inner_trips.into() && only_reads();
        let is_short = |trips: u64| is_few(trips) && grown(trips) <= self.full_size.into() && !has_calls;
        let is_requested = |trips| hints.and_then(|it| it.full(ir)) == Some(true) && grown(trips) <= MAX_REQUESTED;
        if let Some(trips) = count.constant().filter(|&trips| trips == 1 || is_short(trips) || is_requested(trips)) {
            return Some(Plan::Full(trips));
        }
        let requested = hints.and_then(|it| u64::try_from(it.count(ir)?.as_i64(ir)?).ok());
        let is_remainder = annotation.and_then(|it| it.is_vectorized(ir)) == Some(true) && requested.is_none();
        if self.partial_size == 0 || it.exits.len() > 1 || is_remainder {
            return None;
        }
        let factor = requested.filter(|&factor| grown(factor) <= MAX_REQUESTED).or_else(|| {
            let pays = it.blocks.len() == 1 && !has_calls && count.constant().is_none_or(|trips| trips >= MIN_TRIPS);
            let allowed = hints.and_then(|it| it.runtime_disable(ir)) != Some(true);
            [4, 2].into_iter().find(|factor| pays && allowed && factor * size <= self.partial_size.into())
        })?;
        (factor > 1).then_some(Plan::By(factor))
    }
}

/// Puts a copy of the body, without its final test, on `edge`, which leads to the header. Gives the copy's edge to there.
fn peel(ir: &mut Ir, it: &Loop, edge: Edge) -> Option<Edge> {
    let (back, mut mapping) = (it.back_edge?, Mapping::default());
    mapping.insert_all(it.header.args(ir).iter().copied(), edge.args(ir).iter().copied());
    let copies = copy_iteration(ir, it, &mut mapping);
    edge.redirect(ir, copies[0], &[]);
    let from = copies[it.blocks.iter().position(|&block| block == back.from)?];
    Edge { from, ..back }.take_always(ir);
    Some(Edge { from, index: 0 })
}

fn unroll_fully(ir: &mut Ir, it: &Loop, trips: u64) -> Option<()> {
    (1..trips).try_fold(it.entry()?, |edge, _| peel(ir, it, edge))?;
    it.latch_exit()?.take_always(ir);
    Some(())
}

fn unroll_by(ir: &mut Ir, it: &Loop, factor: u64) -> Option<()> {
    let (entry, body, count) = (it.entry()?, it.header.parent_region(ir)?, latch_count(ir, it)?);
    let (old, types) = (terminator(ir, entry.from), it.header.arg_types(ir).collect::<Vec<_>>());
    let b = &mut Builder::before(ir, old);
    let (back_edges, loc) = (count.build_back_edges(b), b.loc());
    let rounds = llvm::udiv(b, back_edges, factor as i64);
    let header = b.new_block(body, &[&types[..], &[Type::I64]].concat(), loc);
    b.move_block(header, body, Some(it.header));
    let (carried, left) = (header.args(b)[..types.len()].to_vec(), header.arg(b, types.len()));
    b.at(Point::End(header), |b| llvm::br(b, it.header, &carried));
    let last = (0..factor).try_fold(Edge { from: header, index: 0 }, |edge, _| peel(b, it, edge))?;
    for (edge, is_last) in [(entry, false), (last, true)] {
        let (old, args) = (terminator(ir, edge.from), edge.args(ir).to_vec());
        let b = &mut Builder::before(ir, old);
        let left = if is_last { llvm::add(b, left, -1) } else { rounds };
        let goes_on = llvm::icmp(b, IntPredicate::Ne, left, 0);
        llvm::cond_br(b, goes_on, header, &[&args[..], &[left]].concat(), it.header, &args);
        b.erase_op(old);
    }
    Some(())
}
