//! The loop nest of a kernel, and the code of one register tile in it.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_vector as vector;

use super::lanes::{Position, Run, Wide};
use super::pieces::{Coordinate, Cutter, Live, Place};
use crate::kernel::{Access, Combiner, Kernel, RegisterTile, Stage, Start};

/// Short innermost reductions, such as the rows of a window, are unrolled up to this many copies of the body.
const MAX_UNROLLED: i64 = 64;

/// The places of a tile along each loop.
type Tile = Vec<Vec<Place>>;

/// Builds the code of a tile, given the carried values, and gives the new ones.
type Inside<'a> = &'a dyn Fn(&mut Builder, &Tile, &[Value]) -> Vec<Value>;

pub(super) struct Vectorizer<'a> {
    kernel: &'a Kernel,
    tile: &'a RegisterTile,
    ranges: Vec<IndexValue>,
    /// How the kernel's results are walked, each with the tensor or memref that it starts from.
    outputs: Vec<Access>,
    /// The loops, ordered so that the vectors of a tile that use one load of the largest input follow each other.
    vector_order: Vec<usize>,
    /// If the lanes run along a reduction, how each result is combined.
    combiners: Option<Vec<Combiner>>,
    fuses: bool,
    /// Whether computing an element twice gives the same result.
    may_repeat: bool,
}

impl<'a> Vectorizer<'a> {
    pub(super) fn new(
        b: &mut Builder,
        kernel: &'a Kernel,
        tile: &'a RegisterTile,
        strict_fp: bool,
        has_fma: bool,
    ) -> Self {
        let (nest, root) = (&kernel.root, &kernel.root.stage);
        let ranges = root.op.loop_ranges(b);
        let under = |init: &Access| {
            let mut value = init.value;
            for stage in kernel.stages().rev() {
                value = if value.defining_op(b) == Some(*stage.op) { stage.inits()[0].value } else { value };
            }
            Access { value, ..init.clone() }
        };
        let outputs: Vec<Access> = kernel.last().inits().iter().map(under).collect();
        let reads_output = |stage: &Stage| {
            let is_read = |position: usize| {
                stage.op.reads_operand(b, position) || (*stage.op == *root.op && !nest.reductions.is_empty())
            };
            stage.operands.iter().enumerate().any(|(position, access)| is_read(position) && outputs.contains(access))
        };
        let is_packed = |stage: &Stage| stage.operands.iter().any(|access| access.panel_width(tile.lane).is_some());
        let may_repeat =
            !root.op.is_on_buffers(b) && !kernel.stages().any(|stage| reads_output(stage) || is_packed(stage));

        let mut vector_order: Vec<usize> = (0..ranges.len()).collect();
        let loads = |access: &Access| {
            vector_order
                .iter()
                .filter(|&&dim| access.uses(dim))
                .map(|&dim| tile.sizes[dim] / tile.unit(dim))
                .product::<i64>()
        };
        let largest = root.read_inputs(b).map(|(_, access)| access).max_by_key(|access| loads(access));
        vector_order.sort_by_key(|&dim| (largest.is_none_or(|access| !access.uses(dim)), dim == tile.lane));
        let combiners =
            nest.reductions.contains(&tile.lane).then(|| Combiner::of_each(b, root.op, strict_fp)).flatten();
        let fuses = has_fma && !strict_fp && !nest.reductions.is_empty();
        Self { kernel, tile, ranges, outputs, vector_order, combiners, fuses, may_repeat }
    }

    /// Builds the loops, and gives the kernel's results.
    pub(super) fn run(&self, b: &mut Builder) -> Vec<Value> {
        let carried: Vec<Value> = self.outputs.iter().map(|it| it.value).filter(|it| it.ty(b).is_tensor(b)).collect();
        let origin = vec![vec![Place { at: Coordinate::at(0), live: Live::All }]; self.ranges.len()];
        let loops = self.parallel_loops(b);
        self.nest(b, &loops, &origin, &carried, &|b, tile, carried| self.compute(b, tile, carried))
    }

    /// The parallel loops, outermost first.
    fn parallel_loops(&self, ir: &Ir) -> Vec<usize> {
        let (nest, mut loops) = (&self.kernel.root, self.kernel.root.parallel.clone());
        if let Some(right) = nest.right_input(ir) {
            // Batches come first. Then each strip of the left input meets all of the right one.
            let users = |dim: usize| nest.stage.read_inputs(ir).filter(|(_, input)| input.uses(dim)).count();
            loops.sort_by_key(|&dim| (users(dim) < 2, nest.stage.operands[right].uses(dim)));
        } else if nest.reductions.is_empty() {
            let is_square = loops.iter().any(|&dim| dim != self.tile.lane && self.tile.sizes[dim] > 1);
            loops.sort_by_key(|&dim| (dim == self.tile.lane && !is_square, dim));
        }
        loops
    }

    /// Builds `loops` around what `inside` builds for a tile.
    fn nest(&self, b: &mut Builder, loops: &[usize], tile: &Tile, carried: &[Value], inside: Inside) -> Vec<Value> {
        let Some((&dim, inner)) = loops.split_first() else { return inside(b, tile, carried) };
        let (size, unit, reductions) = (self.tile.sizes[dim], self.tile.unit(dim), &self.kernel.root.reductions);
        let overlap = match dim == self.tile.lane {
            true => Some(unit).filter(|_| !reductions.contains(&dim)),
            false => Some(size).filter(|_| reductions.is_empty()),
        };
        let cutter = Cutter { range: self.ranges[dim], size, unit, overlap: overlap.filter(|_| self.may_repeat) };
        cutter.each_tile(b, carried, &mut |b, places, carried| {
            let mut tile = tile.clone();
            tile[dim] = places;
            self.nest(b, inner, &tile, carried, inside)
        })
    }

    /// The vectors of a tile, along all its loops but `except`.
    fn positions(&self, tile: &Tile, except: Option<usize>) -> Vec<Position> {
        let mut positions = vec![Position { at: tile.iter().map(|places| places[0].at).collect(), live: Live::All }];
        for &dim in self.vector_order.iter().filter(|&&dim| Some(dim) != except) {
            positions = positions
                .iter()
                .flat_map(|position| tile[dim].iter().map(move |place| self.moved(position, dim, place)))
                .collect();
        }
        positions
    }

    fn moved(&self, position: &Position, dim: usize, place: &Place) -> Position {
        let mut position = position.clone();
        position.at[dim] = place.at;
        position.live = if dim == self.tile.lane { place.live } else { position.live };
        position
    }

    fn start_run(&self) -> Run {
        Run::new(self.tile.lane, self.tile.width)
    }

    /// An operand that is what a result starts from is read from the result so far, so that it can be updated in place.
    fn read(&self, run: &mut Run, b: &mut Builder, access: &Access, position: &Position, carried: &[Value]) -> Wide {
        let output = self.outputs.iter().zip(carried).find(|(output, _)| *output == access);
        run.read(b, access, output.map_or(access.value, |(_, &tensor)| tensor), position)
    }

    /// Computes and writes one tile, and gives the results after it.
    fn compute(&self, b: &mut Builder, tile: &Tile, carried: &[Value]) -> Vec<Value> {
        let (nest, positions, mut carried) = (&self.kernel.root, self.positions(tile, None), carried.to_vec());
        let reduced = (!nest.reductions.is_empty()).then(|| self.reduce(b, tile, &positions, &carried));
        let (run, last) = (&mut self.start_run(), self.kernel.last());
        for (number, position) in positions.iter().enumerate() {
            let reduced = reduced.as_ref().map(|reduced| &reduced[number]);
            let values =
                match reduced {
                    Some(values) if self.kernel.epilogue.is_none() => values.clone(),
                    _ => run.body(b, last, position, false, &mut |run, b, operand| match (
                        &last.operands[operand],
                        reduced,
                    ) {
                        (access, Some(values)) if access.value.defining_op(b) == Some(*nest.stage.op) => values[0],
                        (access, _) => self.read(run, b, access, position, &carried),
                    }),
                };
            for (result, (output, value)) in self.outputs.iter().zip(values).enumerate() {
                let written =
                    run.write(b, output, carried.get(result).copied().unwrap_or(output.value), position, value);
                carried.get_mut(result).into_iter().for_each(|tensor| *tensor = written);
            }
        }
        carried
    }

    /// What the root's results are at `position` before its reductions.
    fn inits(&self, run: &mut Run, b: &mut Builder, position: &Position, carried: &[Value]) -> Vec<Wide> {
        let init = |(init, prologue): (&Access, &Option<Stage>)| match prologue {
            None => self.read(run, b, init, position, carried),
            Some(stage) => run.body(b, stage, position, false, &mut |run, b, operand| {
                self.read(run, b, &stage.operands[operand], position, carried)
            })[0],
        };
        self.kernel.root.stage.inits().iter().zip(&self.kernel.prologues).map(init).collect()
    }

    /// Runs the root's reductions, and gives its results at each position.
    ///
    /// The loops carry a vector for each position and result. Lanes along a reduction have several, side by side.
    fn reduce(&self, b: &mut Builder, tile: &Tile, positions: &[Position], carried: &[Value]) -> Vec<Vec<Wide>> {
        let (nest, lane, run) = (&self.kernel.root, self.tile.lane, &mut self.start_run());
        let copies = if self.combiners.is_some() { (self.tile.sizes[lane] / self.tile.width) as usize } else { 1 };
        let inits: Vec<Vec<Wide>> = positions.iter().map(|position| self.inits(run, b, position, carried)).collect();
        let mut start = Vec::new();
        for (result, &init) in
            inits.iter().flat_map(|inits| std::iter::repeat_n(inits, copies)).flat_map(|it| it.iter().enumerate())
        {
            let first = self.combiners.as_ref().map_or(init, |combiners| neutral(b, combiners[result], init));
            start.push(run.spread(b, first));
        }

        let (mut loops, mut unrolled) = (nest.reductions.clone(), Vec::new());
        loops.sort_by_key(|&dim| dim == lane);
        let vectors = self.tile.sizes.iter().product::<i64>() / self.tile.width;
        // A small partial tile waits for its accumulators anyway, and takes little of the time.
        let is_small = 3 * (positions.len() * copies) as i64 <= 2 * vectors;
        let mut bodies = if is_small { MAX_UNROLLED } else { vectors * nest.stage.weight(b).div_ceil(4).max(1) as i64 };
        while let Some(dim) =
            loops.pop_if(|&mut dim| dim != lane && (1..=MAX_UNROLLED / bodies).contains(&nest.ranges[dim]))
        {
            bodies *= nest.ranges[dim];
            unrolled.insert(0, dim);
        }
        let accs = self.nest(b, &loops, tile, &start, &|b, tile, accs| self.step(b, tile, &unrolled, accs, copies));

        let results = nest.stage.inits().len();
        let finish = |(accs, inits): (&[Value], &Vec<Wide>)| match &self.combiners {
            None => accs.iter().map(|&acc| Wide::Lanes(acc)).collect(),
            Some(combiners) => {
                let partial = |result: usize| accs.iter().copied().skip(result).step_by(results);
                (0..results)
                    .map(|result| {
                        combine_lanes(
                            b,
                            combiners[result].op,
                            partial(result),
                            Some(inits[result]).filter(|_| combiners[result].start != Start::Init),
                        )
                    })
                    .collect()
            }
        };
        accs.chunks(copies * results).zip(&inits).map(finish).collect()
    }

    /// The innermost loop's body: the root's, for each iteration of the `unrolled` loops and each vector of the tile.
    fn step(&self, b: &mut Builder, tile: &Tile, unrolled: &[usize], accs: &[Value], copies: usize) -> Vec<Value> {
        let (root, lane, run) = (&self.kernel.root.stage, self.tile.lane, &mut self.start_run());
        let (along, results, mut accs) = (self.combiners.as_ref().map(|_| lane), root.inits().len(), accs.to_vec());
        let ranges: Vec<i64> = unrolled.iter().map(|&dim| self.kernel.root.ranges[dim]).collect();
        for taps in vector::positions(&ranges) {
            let mut positions = self.positions(tile, along);
            for position in &mut positions {
                unrolled.iter().zip(&taps).for_each(|(&dim, &tap)| position.at[dim] = Coordinate::at(tap));
            }
            for copy in 0..along.map_or(1, |_| tile[lane].len()) {
                for (number, position) in positions.iter().enumerate() {
                    let position = along.map_or(position.clone(), |_| self.moved(position, lane, &tile[lane][copy]));
                    let accs = &mut accs[(number * copies + copy) * results..][..results];
                    let values = run.body(b, root, &position, self.fuses, &mut |run, b, operand| match operand
                        .checked_sub(root.input_count)
                    {
                        Some(result) => Wide::Lanes(accs[result]),
                        None => run.read(b, &root.operands[operand], root.operands[operand].value, &position),
                    });
                    // Lanes beyond the end of a reduction must not count.
                    let mask = along.and_then(|_| run.mask(b, position.live, 1));
                    for (acc, value) in accs.iter_mut().zip(values) {
                        let value = run.spread(b, value);
                        *acc = mask.map_or(value, |mask| arith::select(b, mask, value, *acc));
                    }
                }
            }
        }
        accs
    }
}

/// What leaves the result of a reduction as it is when it is combined with it.
fn neutral(b: &mut Builder, combiner: Combiner, init: Wide) -> Wide {
    let ty = combiner.op.result_at(b, 0).ty(b);
    match combiner.start {
        Start::Init => init,
        Start::Zero if ty.is_float(b) => Wide::Same(arith::const_float(b, ty, -0.0)),
        Start::Zero => Wide::Same(arith::const_int(b, ty, 0)),
        Start::One => Wide::Same(arith::const_int(b, ty, 1)),
    }
}

/// Combines all lanes of the `partial` results, half with half, and then `init`.
fn combine_lanes(b: &mut Builder, combiner: Op, partial: impl Iterator<Item = Value>, init: Option<Wide>) -> Wide {
    let combine = |b: &mut Builder, lhs: Value, rhs: Value| {
        let mut state = OpState::of(b, combiner);
        (state.operands, state.types) = ([lhs, rhs].into_iter().collect(), [lhs.ty(b)].into_iter().collect());
        b.create(state).result_at(b, 0)
    };
    let mut all = partial.reduce(|lhs, rhs| combine(b, lhs, rhs)).expect("a tile has a vector");
    while let count @ 2.. = all.ty(b).shape(b)[0] {
        let [low, high] =
            [0..count / 2, count / 2..count].map(|half| vector::shuffle(b, all, all, &half.collect::<Vec<_>>()));
        all = combine(b, low, high);
    }
    let total = vector::extract(b, all, &[0]);
    Wide::Same(if let Some(Wide::Same(init)) = init { combine(b, init, total) } else { total })
}
