//! Choosing the loop that becomes lanes, and the tile of the result that stays in registers.
//!
//! Each tile that fits the registers is priced by the cycles of its innermost loop, partial tiles included.

use terrace_ir::prelude::*;
use terrace_linalg::LinalgOp;

use super::pack::pays_to_pack;
use crate::kernel::{Access, Combiner, Nest, RegisterTile, Stride};
use crate::vectorize::MAX_STEP;

/// What a loop of unknown length counts as. It is a prime, so that it leaves a partial tile.
const ASSUMED_RANGE: i64 = 251;

/// The cycles after which an accumulator can take its next term.
const LATENCY: f64 = 4.0;

/// Records on each op that can be vectorized, and has none yet, a tile for the vector registers.
#[derive(Pass, Debug)]
#[pass(name = "linalg-choose-register-tiles")]
#[non_exhaustive]
pub struct ChooseRegisterTiles {
    /// The width of a vector register.
    #[pass(default = 256)]
    vector_bits: u32,
    /// The number of vector registers.
    #[pass(default = 16)]
    vector_registers: u32,
    /// Keeps the terms of a sum of floats in their order.
    strict_fp: bool,
}

impl Run for ChooseRegisterTiles {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let machine = Machine::new(ir, scope, self.vector_bits, self.vector_registers, self.strict_fp)?;
        for op in scope.find_all::<LinalgOp>(ir) {
            if let Some(nest) = Nest::of(ir, op)
                && let Some(tile) = machine.tile_for(ir, &nest)?
            {
                tile.record(ir, *op);
            }
        }
        Ok(())
    }
}

/// The vector registers of a machine, and what may be done to floats in them.
#[derive(Clone, Copy)]
pub(crate) struct Machine {
    bits: u32,
    registers: i64,
    pub(crate) strict_fp: bool,
}

impl Machine {
    pub(crate) fn new(ir: &Ir, scope: Op, bits: u32, count: u32, strict_fp: bool) -> Result<Self> {
        let sound = bits.is_power_of_two() && (128..=2048).contains(&bits) && (8..=64).contains(&count);
        ensure!(ir, scope, sound, "cannot be tiled for {count} registers of {bits} bits");
        Ok(Self { bits, registers: count.into(), strict_fp })
    }

    /// The recorded tile of an op, or else the best one. There is none if the op cannot be vectorized.
    pub(crate) fn tile_for(self, ir: &Ir, nest: &Nest) -> Result<Option<RegisterTile>> {
        // Tiling may have left one iteration of the loop that had the lanes.
        let recorded = RegisterTile::recorded(ir, nest)?.filter(|tile| self.can_be_lanes(ir, nest, tile.lane));
        Ok(recorded.or_else(|| self.choose(ir, nest)))
    }

    fn can_be_lanes(self, ir: &Ir, nest: &Nest, dim: usize) -> bool {
        let reorders = || Combiner::of_each(ir, nest.stage.op, self.strict_fp).is_some();
        (nest.parallel.contains(&dim) || (nest.reductions.contains(&dim) && reorders())) && nest.stage.widens(ir, dim)
    }

    fn choose(self, ir: &Ir, nest: &Nest) -> Option<RegisterTile> {
        let (lane, extents) = (self.choose_lane(ir, nest)?, nest.extents(ASSUMED_RANGE));
        let width =
            self.lanes(ir, nest, lane).min(extents[lane].cast_unsigned().next_power_of_two().cast_signed().max(2));
        let mut tile = RegisterTile { lane, width, sizes: vec![1; extents.len()] };
        tile.sizes[lane] = width;
        if nest.reductions.is_empty() {
            size_elementwise(ir, nest, &mut tile);
            return Some(tile);
        }
        let inputs = nest.stage.read_inputs(ir).map(|(_, access)| access).collect();
        let weight = nest.stage.weight(ir).max(1) as i64 + i64::from(self.strict_fp);
        Some(
            Search { ir, nest, inputs, extents, weight, is_packed: pays_to_pack(ir, nest), registers: self.registers }
                .best(tile),
        )
    }

    /// The lanes run along the result's innermost dimension, unless the inputs lie along a reduction.
    fn choose_lane(self, ir: &Ir, nest: &Nest) -> Option<usize> {
        let extents = nest.extents(ASSUMED_RANGE);
        let is_within = |dim: usize, most: i64| {
            let is_near = |stride| matches!(stride, Stride::Step(step) if step <= most) || stride == Stride::Same;
            nest.stage.read_inputs(ir).all(|(_, access)| is_near(access.stride(ir, dim)))
        };
        let across = nest.parallel.last().copied().filter(|&dim| self.can_be_lanes(ir, nest, dim));
        let along = nest.reductions.iter().copied().rfind(|&dim| is_within(dim, 1) && self.can_be_lanes(ir, nest, dim));
        let Some((across, along)) = across.zip(along) else { return across.or(along) };
        let is_narrow = extents[across] < 4 && extents[along] > 2 * extents[across];
        let is_dense = is_within(across, MAX_STEP) || extents[along] < 4 || pays_to_pack(ir, nest);
        Some(if is_dense && !is_narrow { across } else { along })
    }

    /// How many elements fill a register. Indices and 64-bit values that only occur inside the body do not count.
    fn lanes(self, ir: &Ir, nest: &Nest, lane: usize) -> i64 {
        let bits = |value: Value| match (value.ty(ir).bit_width(ir).unwrap_or(64), value.defining_op(ir)) {
            (bits, Some(_)) => bits.min(32),
            (16, None) if value.ty(ir).is_float(ir) => 32,
            (bits, None) => bits,
        };
        let widest = nest.stage.varying(ir, lane).into_iter().map(bits).max().unwrap_or(64);
        (self.bits / widest.next_power_of_two().max(8)).into()
    }
}

/// An input that is read across its rows gets square tiles. Otherwise, cheap bodies are repeated a few times.
fn size_elementwise(ir: &Ir, nest: &Nest, tile: &mut RegisterTile) {
    let mut scattered =
        nest.stage.read_inputs(ir).filter(|(_, it)| it.stride(ir, tile.lane) == Stride::Scattered).peekable();
    if scattered.peek().is_some() {
        let is_long = |&dim: &usize| nest.bounds[dim].is_none_or(|bound| bound >= tile.width);
        let rows = |access: &Access| {
            nest.parallel.iter().copied().filter(is_long).find(|&dim| access.stride(ir, dim) == Stride::Step(1))
        };
        if let Some(dim) = scattered.find_map(|(_, access)| rows(access)).filter(|_| tile.width <= 16) {
            tile.sizes[dim] = tile.width;
        }
    } else if nest.ranges[tile.lane] != DYNAMIC && nest.stage.weight(ir) <= 2 {
        tile.sizes[tile.lane] *=
            nest.ranges[tile.lane].cast_unsigned().div_ceil(tile.width.cast_unsigned()).min(4).cast_signed();
    }
}

/// The search for the tile of a reduction. It counts a tile in vectors: `counts` has their number along each loop.
struct Search<'a, 'c> {
    ir: &'a Ir<'c>,
    nest: &'a Nest,
    inputs: Vec<&'a Access>,
    extents: Vec<i64>,
    weight: i64,
    /// Whether the right input is going to be packed.
    is_packed: bool,
    registers: i64,
}

impl Search<'_, '_> {
    fn best(&self, mut tile: RegisterTile) -> RegisterTile {
        let dims: Vec<usize> = [tile.lane].into_iter().chain(self.row_loops(tile.lane)).collect();
        // With one input there is nothing to share, only latency to hide.
        let most = if self.inputs.len() < 2 { (8 / self.weight).clamp(1, 4) } else { self.registers };
        let mut candidates = vec![vec![1; self.extents.len()]];
        for &dim in &dims {
            let vectors = self.vectors(&tile, dim);
            let grown = |counts: &Vec<i64>| {
                let (counts, room) = (counts.clone(), most / counts.iter().product::<i64>());
                (1..=vectors.min(room)).map(move |count| [&counts[..dim], &[count], &counts[dim + 1..]].concat())
            };
            candidates = candidates.iter().flat_map(grown).collect();
        }
        let fitting = candidates.iter().filter(|counts| self.fits(&tile, counts));
        let best = fitting.map(|counts| (self.price(&tile, &dims, counts), counts)).min_by(|a, b| a.0.total_cmp(&b.0));
        tile.sizes.iter_mut().zip(best.map_or(&candidates[0], |best| best.1)).for_each(|(size, count)| *size *= count);
        tile
    }

    /// Up to two loops along which a tile has several rows: the innermost of those that the same inputs depend on.
    fn row_loops(&self, lane: usize) -> Vec<usize> {
        let users = |dim: usize| self.inputs.iter().map(|input| input.uses(dim)).collect::<Vec<bool>>();
        // A batch of unknown size may well be one, and more lanes serve as well.
        let is_batch = |dim: usize| self.nest.bounds[dim].is_none() && users(dim) == users(lane);
        let mut rows: Vec<usize> = Vec::new();
        for &dim in self.nest.parallel.iter().rev().filter(|&&dim| dim != lane && !is_batch(dim)) {
            if rows.iter().all(|&row| users(row) != users(dim)) {
                rows.push(dim);
            }
        }
        rows.sort_by_key(|&dim| !users(dim).contains(&false));
        rows.truncate(2);
        rows
    }

    /// How many vectors the whole loop `dim` takes.
    fn vectors(&self, tile: &RegisterTile, dim: usize) -> i64 {
        (self.extents[dim] + tile.unit(dim) - 1) / tile.unit(dim)
    }

    fn loads(input: &Access, counts: &[i64]) -> i64 {
        counts.iter().enumerate().filter(|&(dim, _)| input.uses(dim)).map(|(_, count)| count).product()
    }

    /// Beside the accumulators, a step holds all that it loads of the other inputs while the largest streams past.
    fn fits(&self, tile: &RegisterTile, counts: &[i64]) -> bool {
        let vectors: i64 = counts.iter().product();
        let mut loads: Vec<i64> = self.inputs.iter().map(|input| Self::loads(input, counts)).collect();
        // What only one vector loads of a window stays in a register for the next tap, and the next vector.
        let slides = self.inputs.iter().zip(&loads).any(|(input, &count)| count == vectors && !input.is_plain(self.ir));
        if slides && 2 * vectors + 2 > self.registers {
            return false;
        }
        loads.sort_unstable();
        loads.pop();
        let held: i64 = loads.iter().map(|&count| if count < vectors { count } else { 1 }).sum();
        let mask = i64::from(self.extents[tile.lane] < tile.width);
        vectors * self.nest.stage.inits().len() as i64 + held + 1 + mask + (self.weight - 1).min(2) <= self.registers
    }

    /// The cycles of one step of the reduction. A cycle takes two arithmetic instructions and two loads.
    fn step(&self, tile: &RegisterTile, counts: &[i64]) -> f64 {
        let is_aligned =
            |input: &Access| input.exact.contains(&Some(tile.lane)) || (self.is_packed && input.uses(tile.lane));
        let cost = |input: &Access| match input.stride(self.ir, tile.lane) {
            // A window is not aligned, so that many of its loads touch two cache lines.
            Stride::Step(step) if !is_aligned(input) => 1.5 * step.min(tile.width) as f64,
            _ => 1.0,
        };
        let loads: f64 = self.inputs.iter().map(|input| cost(input) * Self::loads(input, counts) as f64).sum();
        let arithmetic = (counts.iter().product::<i64>() * self.weight) as f64;
        // What several rows share comes from the second-level cache, at a vector in about a cycle and a half.
        let shared = self.inputs.iter().filter(|input| is_aligned(input)).map(|input| Self::loads(input, counts));
        let streamed = shared.filter(|&count| count < counts.iter().product()).max().unwrap_or(0) as f64;
        (arithmetic.max(loads) / 2.0).max(LATENCY).max(1.6 * streamed) + 0.1 * (loads + streamed) + 0.3
    }

    /// The cycles for all tiles along `dims`, and a little for each copy of the code that partial tiles need.
    fn price(&self, tile: &RegisterTile, dims: &[usize], counts: &[i64]) -> f64 {
        let mut kinds = vec![(1.0, counts.to_vec())];
        for &dim in dims {
            let (full, rest) = (self.vectors(tile, dim) / counts[dim], self.vectors(tile, dim) % counts[dim]);
            // The rest of a dynamic loop is taken one vector at a time.
            let (repeats, count) = match self.nest.bounds[dim] {
                None => ((counts[dim] - 1) as f64 / 2.0, 1),
                Some(_) => (rest.min(1) as f64, rest),
            };
            let full = if self.nest.bounds[dim].is_some() {
                full as f64
            } else {
                (self.vectors(tile, dim) as f64 - repeats) / counts[dim] as f64
            };
            let partial = |(times, counts): &(f64, Vec<i64>)| {
                (times * repeats, [&counts[..dim], &[count], &counts[dim + 1..]].concat())
            };
            let partial: Vec<_> = kinds.iter().filter(|_| repeats > 0.0).map(partial).collect();
            kinds.iter_mut().for_each(|kind| kind.0 *= full);
            kinds.extend(partial);
        }
        let cycles: f64 = kinds.iter().map(|(times, counts)| times * self.step(tile, counts)).sum();
        cycles * (1.0 + 0.01 * kinds.len() as f64)
    }
}
