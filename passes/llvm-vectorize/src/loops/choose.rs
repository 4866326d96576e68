//! The number of lanes, the interleaving, and the narrower rounds for what remains.
//!
//! Interleaving is a matter of width: a round that is four registers wide keeps four independent chains of work.

use terrace_ir::prelude::*;
use terrace_llvm_passes::internal::edit::terminator;

use super::scalar::Scalar;
use super::{Refusal, VectorizeLoops, Verdict, demand, skeleton};
use crate::machine::{Machine, lane_bits, scalar_cost};
use crate::plan::Cost;

const MAX_INTERLEAVE: u32 = 4;
/// A round that costs more than this gains nothing from interleaving.
const MAX_ROUND: u32 = 96;
/// The lanes of a mask whose first is looked for make one integer.
const MAX_EARLY_WIDTH: u32 = 64;

pub(super) struct Choice {
    pub(super) lanes: u32,
    /// The iterations in a round of each vector loop. They are falling powers of two.
    pub(super) widths: Vec<u32>,
}

fn power_below(number: u64) -> u32 {
    1 << number.clamp(1, 1 << 16).ilog2()
}

impl VectorizeLoops {
    pub(super) fn choose(&self, ir: &Ir, scalar: &Scalar) -> Verdict<Choice> {
        let (machine, trips) = (Machine { vector_bits: self.vector_bits }, scalar.max_trips(ir));
        let mut widest = trips.map_or(scalar.max_width, |trips| power_below(trips).min(scalar.max_width));
        widest = if scalar.early.is_empty() { widest } else { widest.min(MAX_EARLY_WIDTH) };
        let hints = scalar.of.annotation(ir);
        let asked = |option: u32, hint: Option<Attr>| {
            let hint = hint.and_then(|it| u64::try_from(it.as_i64(ir)?).ok());
            Some(option.into()).filter(|&it| it > 0).or(hint).map(power_below)
        };
        let lanes = asked(self.lanes, hints.and_then(|it| it.vectorize(ir)?.width(ir)));
        let interleave = asked(self.interleave, hints.and_then(|it| Some(it.interleave(ir)?.count(ir))));
        demand(lanes != Some(1), "one lane is asked for", None)?;
        demand(widest > 1, "it runs too few times", None)?;

        let cost = |lanes: u32| skeleton::draft(ir, scalar, &[lanes]).cost(ir, machine);
        let spills = |cost: Cost, times: u32| {
            (cost.registers * times + cost.invariants / 2).saturating_sub(self.vector_registers)
        };
        let total = |cost: Cost| cost.instructions + 2 * spills(cost, 1);
        let each = iteration_cost(ir, scalar);
        let pays = |lanes: u32, cost: Cost| {
            // A check costs about four instructions, once.
            let checks = trips.map_or(0, |trips| 4 * scalar.checks.len() as u64 * u64::from(lanes) / trips.max(1));
            10 * (total(cost) + checks as u32) < 9 * each * lanes
        };
        let is_forced = lanes.is_some();
        let (lanes, round) = match lanes {
            Some(lanes) => (lanes.min(widest), cost(lanes.min(widest))),
            None => {
                let narrowest =
                    scalar.accesses.iter().map(|it| it.data).chain(scalar.carried.iter().map(|it| it.value));
                let narrowest = narrowest.filter_map(|it| lane_bits(ir, it.ty(ir))).filter(|&it| it > 1).min();
                let full = power_below((self.vector_bits / narrowest.unwrap_or(32)).into()).clamp(2, widest);
                let candidates = [full / 4, full / 2, full].into_iter().filter(|&lanes| lanes > 1);
                let costed = candidates.map(|lanes| (lanes, cost(lanes))).filter(|&(lanes, cost)| pays(lanes, cost));
                let best = costed.min_by_key(|&(lanes, cost)| (total(cost) + 1) * (full / lanes));
                best.ok_or(Refusal("vectors would not be faster", None))?
            }
        };
        let fits = |&times: &u32| {
            let runs_twice =
                trips.is_none_or(|trips| trips >= u64::from(2 * lanes * times) || trips == u64::from(lanes * times));
            spills(round, times) == 0 && round.instructions * times <= MAX_ROUND && runs_twice
        };
        // A longer round pays only if it is the only one.
        let whole = (trips == Some((2 * MAX_INTERLEAVE * lanes).into())).then_some(2 * MAX_INTERLEAVE);
        let interleave = interleave.or_else(|| whole.into_iter().chain([MAX_INTERLEAVE, 2]).find(fits)).unwrap_or(1);
        let mut widths = vec![(lanes * interleave).min(widest)];
        let narrower = match trips.filter(|_| scalar.counted.iter().all(|it| it.1.constant().is_some())) {
            Some(trips) => {
                (2..widths[0].ilog2()).rev().map(|bit| 1 << bit).filter(|&it| trips & u64::from(it) != 0).collect()
            }
            None => vec![lanes.min((widths[0] / 8).max(8))],
        };
        for width in narrower {
            if width < widths[0] && (is_forced || width >= lanes || pays(width, cost(width))) {
                widths.push(width);
            }
        }
        Ok(Choice { lanes, widths })
    }
}

/// What an iteration of the scalar loop costs, without its own step and test.
fn iteration_cost(ir: &Ir, scalar: &Scalar) -> u32 {
    let block_cost = |block: &Block| {
        let work: u32 = block.ops(ir).map(|op| scalar_cost(ir, op)).sum();
        let misses = if scalar.forks(ir, *block) { 2 * scalar_cost(ir, terminator(ir, *block)) } else { 0 };
        (if scalar.conditional.contains(block) { work.div_ceil(2) } else { work }) + misses
    };
    // The step, the comparison and the branch are shared by a few iterations once the loop is unrolled.
    scalar
        .of
        .blocks
        .iter()
        .map(block_cost)
        .sum::<u32>()
        .saturating_sub(if scalar.early.is_empty() { 3 } else { 1 })
        .max(1)
}
