//! Block placement: the order in which likely edges fall through.
//!
//! Each loop is made into a chain, inner ones first. The loop around it sees that chain as one *unit*, beside its own
//! blocks, so inner loops stay whole. A chain grows from the header along the likeliest edges. It is then rotated so
//! that it ends in an exit, preferably one into the nearest loop around it. Units that hardly ever run go to the end
//! of the function.

use std::ops::Range;

use terrace_ir::analysis::Graph;

use super::Flags;
use super::place::{Encoded, Exit};
use crate::ssa::Order;

/// Without weights, a loop goes round this many times as often as it takes one exit.
const LOOP_ODDS: u32 = 31;
/// Without weights, two numbers are equal and unequal in this proportion.
const EQUALITY_ODDS: [u32; 2] = [3, 5];
/// An edge is cold if another from its block is this many times as heavy.
const COLD_ODDS: u64 = 100;
/// A block follows one predecessor before the others are placed only if this share of its runs come from there.
const HOT_SHARE: f64 = 0.8;
/// A rotation must win back this share of the fall-through that it cuts.
const ROTATION_SHARE: f64 = 0.75;

/// A block at its place.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) block: usize,
    pub(super) alignment: Alignment,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alignment {
    None,
    /// The target of a backward jump.
    Target,
    /// The top of an innermost loop of so many blocks.
    Loop {
        blocks: usize,
    },
}

#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
    /// How often it is taken for each time that its unit, or its loop's header, is entered.
    frequency: f64,
    is_cold: bool,
}

/// A block, or the chain of a loop.
#[derive(Default)]
struct Unit {
    slots: Vec<Slot>,
    /// The edges that leave it.
    edges: Vec<Edge>,
}

impl Unit {
    /// The edges that can fall out of its last block.
    fn falling<'a>(&'a self, blocks: &[Encoded]) -> impl Iterator<Item = &'a Edge> {
        let last = self.slots[self.slots.len() - 1].block;
        let can_fall = !matches!(blocks[last].exit, Exit::Table(_));
        self.edges.iter().filter(move |edge| can_fall && edge.from == last)
    }
}

struct Blocks<'a>(&'a [Encoded]);

impl Graph for Blocks<'_> {
    type Node = usize;

    fn entries(&self) -> impl Iterator<Item = usize> {
        std::iter::once(0)
    }

    fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.0[block].successors.iter().rev().copied()
    }
}

/// Orders the blocks that can be reached.
pub(super) fn arrange(blocks: &[Encoded]) -> Vec<Slot> {
    let order = Order::new(&Blocks(blocks), blocks.len());
    let mut arranger = Arranger::new(blocks, &order);
    for number in (0..order.loops.len()).rev() {
        arranger.chains[number] = arranger.chain(Some(number));
    }
    let mut slots = arranger.chain(None).slots;
    arranger.align_targets(&mut slots);
    arranger.cold.sort_by_key(|&(position, _)| position);
    let cold = arranger.cold.into_iter().flat_map(|(_, slots)| slots);
    slots.extend(cold.map(|slot| Slot { alignment: Alignment::None, ..slot }));
    slots
}

struct Arranger<'a> {
    blocks: &'a [Encoded],
    order: &'a Order,
    /// Each block's position in [`Order::nested`], and the innermost loop that it is in.
    positions: Vec<usize>,
    homes: Vec<Option<usize>>,
    /// The loop around each loop.
    parents: Vec<Option<usize>>,
    /// Whether every path from a block ends in a trap.
    is_doomed: Vec<bool>,
    /// The finished loops that no other has taken in yet.
    chains: Vec<Unit>,
    /// The cold units, with their positions.
    cold: Vec<(usize, Vec<Slot>)>,
}

/// The units of one loop, or of the function. Only edges to the first go backwards, unless the graph is irreducible.
struct Level {
    units: Vec<Unit>,
    /// The position at which each unit starts.
    starts: Vec<usize>,
    range: Range<usize>,
    frequencies: Vec<f64>,
    is_warm: Vec<bool>,
}

impl Level {
    fn unit_at(&self, position: usize) -> Option<usize> {
        self.range.contains(&position).then(|| self.starts.partition_point(|&start| start <= position) - 1)
    }
}

impl<'a> Arranger<'a> {
    fn new(blocks: &'a [Encoded], order: &'a Order) -> Self {
        let (mut positions, mut homes, mut parents) = (vec![0; blocks.len()], vec![None; blocks.len()], Vec::new());
        let mut open = Vec::<usize>::new();
        for (position, &block) in order.nested.iter().enumerate() {
            while open.pop_if(|number| order.loops[*number].blocks.end == position).is_some() {}
            if order.loops.get(parents.len()).is_some_and(|next| next.blocks.start == position) {
                parents.push(open.last().copied());
                open.push(parents.len() - 1);
            }
            (positions[block], homes[block]) = (position, open.last().copied());
        }
        let mut is_doomed = vec![false; blocks.len()];
        for &block in order.reverse_post_order.iter().rev() {
            let Encoded { exit, successors, .. } = &blocks[block];
            is_doomed[block] = *exit != Exit::Return && successors.iter().all(|&next| is_doomed[next]);
        }
        let chains = order.loops.iter().map(|_| Unit::default()).collect();
        Arranger { blocks, order, positions, homes, parents, is_doomed, chains, cold: Vec::new() }
    }

    fn holds(&self, number: usize, block: usize) -> bool {
        self.order.loops[number].blocks.contains(&self.positions[block])
    }

    /// The weights of a block's edges, or a guess at them.
    fn weights(&self, block: usize) -> Vec<u32> {
        let Encoded { exit, successors, weights, .. } = &self.blocks[block];
        let stays = |&next: &usize| self.homes[block].is_none_or(|number| self.holds(number, next));
        match *exit {
            _ if weights.iter().any(|&weight| weight > 0) => weights.clone(),
            _ if !successors.iter().all(stays) => {
                successors.iter().map(|next| if stays(next) { LOOP_ODDS } else { 1 }).collect()
            }
            Exit::Branch(flags) if flags == Flags::EQUAL => EQUALITY_ODDS.to_vec(),
            Exit::Branch(flags) if flags == !Flags::EQUAL => EQUALITY_ODDS.into_iter().rev().collect(),
            _ => vec![1; successors.len()],
        }
    }

    fn unit(&self, block: usize) -> Unit {
        let successors = &self.blocks[block].successors;
        let mut weights: Vec<u64> = self.weights(block).into_iter().map(u64::from).collect();
        for (weight, &next) in weights.iter_mut().zip(successors) {
            *weight = if self.is_doomed[next] && !self.is_doomed[block] { 1 } else { (*weight << 16).max(1 << 8) };
        }
        let (total, most) = (weights.iter().map(|&it| it as f64).sum::<f64>(), weights.iter().copied().max());
        let edge = |(&to, &weight): (&usize, &u64)| {
            let is_cold = Some(weight * COLD_ODDS) <= most;
            Edge { from: block, to, frequency: weight as f64 / total, is_cold }
        };
        let edges = successors.iter().zip(&weights).map(edge).collect();
        Unit { slots: vec![Slot { block, alignment: Alignment::None }], edges }
    }

    /// Takes the units of a loop or of the function, and works out how often each runs.
    fn level(&mut self, number: Option<usize>) -> Level {
        let range = number.map_or(0..self.order.nested.len(), |number| self.order.loops[number].blocks.clone());
        let (mut units, mut starts, mut position) = (Vec::new(), Vec::new(), range.start);
        while position < range.end {
            let block = self.order.nested[position];
            let inner = self.homes[block].filter(|&home| Some(home) != number);
            starts.push(position);
            units.push(inner.map(|inner| std::mem::take(&mut self.chains[inner])).unwrap_or_else(|| self.unit(block)));
            position = inner.map_or(position + 1, |inner| self.order.loops[inner].blocks.end);
        }
        let (frequencies, is_warm) = (vec![0.0; units.len()], vec![false; units.len()]);
        let mut level = Level { units, starts, range, frequencies, is_warm };
        (level.frequencies[0], level.is_warm[0]) = (1.0, true);
        for unit in 0..level.units.len() {
            let mut edges = std::mem::take(&mut level.units[unit].edges);
            for edge in &mut edges {
                edge.frequency *= level.frequencies[unit];
                edge.is_cold |= !level.is_warm[unit];
                if let Some(next) = level.unit_at(self.positions[edge.to]).filter(|&next| next > unit) {
                    level.frequencies[next] += edge.frequency;
                    level.is_warm[next] |= !edge.is_cold;
                }
            }
            level.units[unit].edges = edges;
        }
        level
    }

    /// Lays out a loop, or the function.
    fn chain(&mut self, number: Option<usize>) -> Unit {
        let mut level = self.level(number);
        let mut sequence = self.grow(&level);
        if let Some(last) = number.and_then(|number| self.best_end(number, &level, &sequence)) {
            sequence.rotate_left(last + 1);
        }
        let mut chain = Unit::default();
        sequence.into_iter().for_each(|unit| chain.slots.append(&mut level.units[unit].slots));
        if number.is_some_and(|number| self.order.loops[number].innermost) {
            chain.slots[0].alignment = Alignment::Loop { blocks: chain.slots.len() };
        }
        for (unit, start) in level.units.into_iter().zip(level.starts) {
            chain.edges.extend(unit.edges.into_iter().filter(|edge| !level.range.contains(&self.positions[edge.to])));
            self.cold.extend((!unit.slots.is_empty()).then_some((start, unit.slots)));
        }
        // However rarely an iteration leaves, the loop is left once.
        let total: f64 = chain.edges.iter().map(|edge| edge.frequency).sum();
        let are_cold = chain.edges.iter().all(|edge| edge.is_cold);
        for edge in &mut chain.edges {
            edge.frequency /= total.max(f64::MIN_POSITIVE);
            edge.is_cold &= !are_cold || self.is_doomed[edge.to];
        }
        chain
    }

    /// The warm units, from the first on, each followed by its likeliest successor whose turn has come.
    fn grow(&self, level: &Level) -> Vec<usize> {
        let ahead = |unit: usize, edge: &Edge| level.unit_at(self.positions[edge.to]).filter(|&next| next > unit);
        let warm_successors = |unit: usize| {
            level.units[unit].edges.iter().filter(|edge| !edge.is_cold).filter_map(move |edge| ahead(unit, edge))
        };
        let mut waiting = vec![0usize; level.units.len()];
        (0..level.units.len()).flat_map(warm_successors).for_each(|next| waiting[next] += 1);
        let (mut is_open, mut sequence) = (level.is_warm.clone(), Vec::new());
        let (mut in_order, mut current) = (0..level.units.len(), Some(0));
        while let Some(unit) = current {
            sequence.push(unit);
            is_open[unit] = false;
            warm_successors(unit).for_each(|next| waiting[next] -= 1);
            // A loop was rotated for its last exit to fall through.
            let is_loop = self.homes[level.units[unit].slots[0].block] != self.homes[level.units[0].slots[0].block];
            let candidates = level.units[unit].falling(self.blocks).filter_map(|edge| {
                let next = ahead(unit, edge).filter(|&next| is_open[next] && !edge.is_cold)?;
                let is_due = is_loop || waiting[next] == 0 || edge.frequency >= HOT_SHARE * level.frequencies[next];
                is_due.then_some((edge.frequency, next))
            });
            let best = candidates.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
            current = best.map(|(_, next)| next).or_else(|| in_order.find(|&unit| is_open[unit]));
        }
        sequence
    }

    /// The position in `sequence` of the unit that the loop should end in.
    fn best_end(&self, number: usize, level: &Level, sequence: &[usize]) -> Option<usize> {
        let (header, entry) = (level.units[0].slots[0].block, &self.blocks[0]);
        // The entry block must stay first. One that has no code is a part of the header that it falls into.
        if entry.bytes.is_empty() && entry.successors == [header] {
            return None;
        }
        let falling = |at: usize| level.units[sequence[at]].falling(self.blocks);
        let falls = |at: usize, to| falling(at).filter(|edge| edge.to == to).map(|edge| edge.frequency).sum::<f64>();
        let last = sequence.len() - 1;
        let pays = |&at: &usize| {
            at == last
                || falls(last, header) >= ROTATION_SHARE * falls(at, level.units[sequence[at + 1]].slots[0].block)
        };
        let exits = (0..=last).filter(pays).flat_map(|at| falling(at).map(move |edge| (at, edge)));
        let ranked = exits.filter(|(_, edge)| !self.holds(number, edge.to) && !self.is_doomed[edge.to]);
        let rank = |&(at, edge): &(usize, &Edge)| {
            // Of the loops around this one, the nearer have the greater numbers.
            let mut around = std::iter::successors(self.parents[number], |&outer| self.parents[outer]);
            (around.find(|&outer| self.holds(outer, edge.to)), at == last, edge.frequency.to_bits())
        };
        ranked.max_by_key(rank).map(|(at, _)| at)
    }

    /// Aligns the targets of backward jumps, unless the padding would run about as often as the target.
    fn align_targets(&self, slots: &mut [Slot]) {
        let mut places = vec![usize::MAX; self.blocks.len()];
        for position in 0..slots.len() {
            places[slots[position].block] = position;
            let block = &self.blocks[slots[position].block];
            for &target in block.successors.iter().filter(|_| !matches!(block.exit, Exit::Table(_))) {
                let place = places[target];
                if place > position || slots[place].alignment != Alignment::None {
                    continue;
                }
                let before = slots[place - 1].block;
                let shares_loop = self.homes[target].is_none_or(|home| self.holds(home, before));
                if !(shares_loop && self.blocks[before].successors.contains(&target)) {
                    slots[place].alignment = Alignment::Target;
                }
            }
        }
    }
}
