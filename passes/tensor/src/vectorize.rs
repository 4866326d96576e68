//! Vectorization: the parallel loops of a small structured op become lanes, and its reductions become loops that carry
//! the accumulators as vectors.
//!
//! Every operand is read as a vector of the same shape, broadcast along the loops that it lacks, so that the body can be
//! copied op for op. Each element still meets its terms in the original order.

use terrace_arith::{self as arith, AddFOp, MulFOp};
use terrace_ir::prelude::*;
use terrace_linalg::{IteratorType, LinalgOp, PackOp};
use terrace_scf as scf;
use terrace_tensor::ExtractSliceOp;
use terrace_vector as vector;

use crate::bounds::size_bound;
use crate::contraction::Contraction;
use crate::shaped::can_slice;
use crate::tile::innermost_ops;
use crate::vectorize_pack::vectorize_pack;

/// The most lanes that an op may have to be vectorized. Larger ones are to be tiled first.
pub(crate) const MAX_LANES: i64 = 2048;

/// Turns structured ops whose parallel loops are short, and packs into rows, into ops on vectors.
#[derive(Pass)]
#[pass(name = "linalg-vectorize")]
pub struct Vectorize {
    /// Keeps a reduction's multiplications and additions apart, each with its own rounding.
    strict_fp: bool,
}

impl Run for Vectorize {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in innermost_ops(ir, scope) {
            if let Some(vectorizer) = Vectorizer::new(ir, op, !self.strict_fp) {
                vectorizer.run(&mut Builder::before(ir, *op));
            }
        }
        for op in scope.find_all::<PackOp>(ir) {
            vectorize_pack(&mut Builder::before(ir, *op), op);
        }
        Ok(())
    }
}

/// Whether machines have vectors of `ty`.
pub(crate) fn suits_lanes(ty: Type) -> bool {
    [Type::F32, Type::F64, Type::I8, Type::I16, Type::I32, Type::I64, Type::INDEX].contains(&ty)
}

/// The parallel loops of an op that can be vectorized at some size, in the order of its first init.
pub(crate) struct Shape {
    pub(crate) outer: Vec<usize>,
    pub(crate) lane: usize,
}

impl Shape {
    pub(crate) fn of(ir: &Ir, op: LinalgOp) -> Option<Self> {
        let (maps, iterators, body) = (op.indexing_maps(ir), op.iterator_types(ir), op.body(ir));
        let is_parallel = |dim: usize| iterators[dim] == IteratorType::Parallel;
        let spans = |map: &AffineMap| (0..iterators.len()).all(|dim| map.uses_dim(ir, dim) == is_parallel(dim));
        let is_scalar = |ty: Type| ty.bit_width(ir).is_some_and(|bits| bits <= 64);
        // Lanes beyond the end of a tile compute on padding, so nothing in the body may trap.
        let widens = |inner: Op| {
            (inner.has(ir, Trait::Elementwise) || inner.has(ir, Trait::ConstantLike))
                && inner.is_pure(ir)
                && inner.operand_types(ir).chain(inner.result_types(ir)).all(is_scalar)
        };
        let plain = op.operand_types(ir).all(|ty| can_slice(ir, ty))
            && body.arg_types(ir).all(suits_lanes)
            && body.ops(ir).rev().skip(1).all(widens)
            && maps.iter().all(|map| map.is_projected_permutation_with_zeros(ir))
            && maps[op.input_count(ir)..].iter().all(spans)
            && !op.static_loop_ranges(ir).contains(&0);
        let mut outer = maps.get(op.input_count(ir))?.dim_positions(ir).filter(|_| plain)?;
        outer.pop().map(|lane| Self { outer, lane })
    }

    /// Whether the lanes run along the last dimension of each operand that has them.
    pub(crate) fn lanes_are_adjacent(&self, ir: &Ir, op: LinalgOp) -> bool {
        let is_last =
            |map: &AffineMap| map.result_of_dim(ir, self.lane).is_none_or(|it| it + 1 == map.results(ir).len());
        op.indexing_maps(ir).iter().all(is_last)
    }
}

struct Vectorizer {
    op: LinalgOp,
    maps: Vec<AffineMap>,
    /// The loop that each dimension of the vectors runs along. Other parallel loops have one iteration.
    dims: Vec<usize>,
    shape: Vec<i64>,
    /// Whether the last dimension of the vectors may be longer than its loop.
    padded: bool,
    reductions: Vec<usize>,
    fuses: bool,
}

impl Vectorizer {
    fn new(ir: &Ir, op: LinalgOp, may_fuse: bool) -> Option<Self> {
        let loops =
            Shape::of(ir, op).filter(|it| it.lanes_are_adjacent(ir, op) || Contraction::of(ir, op).is_some())?;
        let (ranges, (operand, position)) = (op.static_loop_ranges(ir), op.loop_sources(ir)[loops.lane]);
        let lanes = size_bound(ir, operand, position).filter(|bound| (1..=MAX_LANES).contains(bound))?;
        let lanes = lanes.cast_unsigned().next_power_of_two().cast_signed();
        let mut dims: Vec<usize> = loops.outer.iter().copied().filter(|&dim| ranges[dim] != 1).collect();
        let shape: Vec<i64> = dims.iter().map(|&dim| ranges[dim]).chain([lanes]).collect();
        terrace_ir::element_count(&shape).filter(|&count| count <= MAX_LANES)?;
        dims.push(loops.lane);
        let reductions: Vec<usize> =
            (0..ranges.len()).filter(|it| *it != loops.lane && !loops.outer.contains(it)).collect();
        let (padded, fuses) = (ranges[loops.lane] != lanes, may_fuse && !reductions.is_empty());
        Some(Self { op, maps: op.indexing_maps(ir), dims, shape, padded, reductions, fuses })
    }

    fn run(&self, b: &mut Builder) {
        let (op, zero) = (self.op, arith::const_index(b, 0));
        let (inits, point) = (op.input_count(b)..op.operands(b).len(), vec![zero; op.loop_count(b)]);
        let start: Vec<Value> = inits.clone().map(|operand| self.read(b, operand, &point, zero)).collect();
        let values = self.reduce(b, &self.reductions, point.clone(), zero, &start);
        let mut results = Vec::new();
        for (operand, value) in inits.zip(values) {
            let (indices, map, in_bounds) = self.place(b, operand, &point, zero);
            let write = vector::transfer_write(b, value, op.operand(b, operand), &indices, map, None, &in_bounds);
            results.extend(write.result(b));
        }
        b.replace_op(*op, &results);
    }

    /// Runs the body in a loop nest over `loops`, and gives the accumulators after it.
    fn reduce(
        &self,
        b: &mut Builder,
        loops: &[usize],
        mut point: Vec<Value>,
        zero: Value,
        accs: &[Value],
    ) -> Vec<Value> {
        let Some((&dim, inner)) = loops.split_first() else {
            let inputs = (0..self.op.input_count(b)).map(|operand| self.read(b, operand, &point, zero));
            let args: Vec<Value> = inputs.chain(accs.iter().copied()).collect();
            return self.widen_body(b, &args);
        };
        let end = self.op.loop_range(b, dim);
        let nest = scf::for_(b, zero, end, 1, accs, |b, index, accs| {
            point[dim] = index;
            self.reduce(b, inner, point, zero, accs)
        });
        nest.results(b).to_vec()
    }

    /// The indices, the permutation map and the in-bounds flags with which an operand is transferred at `point`.
    fn place(&self, ir: &Ir, operand: usize, point: &[Value], zero: Value) -> (Vec<Value>, AffineMap, Vec<bool>) {
        let map = self.maps[operand];
        let indices: Vec<Value> =
            map.results(ir).iter().map(|it| it.as_dim(ir).map_or(zero, |dim| point[dim])).collect();
        let along: Vec<Option<usize>> = self.dims.iter().map(|&dim| map.result_of_dim(ir, dim)).collect();
        let expr = |dim: &Option<usize>| dim.map_or(AffineExpr::constant(ir, 0), |dim| AffineExpr::dim(ir, dim));
        let permutation = AffineMap::new(ir, indices.len(), 0, &along.iter().map(expr).collect::<Vec<_>>());
        let mut in_bounds = vec![true; along.len()];
        in_bounds[along.len() - 1] = !self.padded || along[along.len() - 1].is_none();
        (indices, permutation, in_bounds)
    }

    fn read(&self, b: &mut Builder, operand: usize, point: &[Value], zero: Value) -> Value {
        let (mut source, element) = (self.op.operand(b, operand), self.op.body(b).arg(b, operand).ty(b));
        if !source.ty(b).is_shaped(b) {
            return self.spread(b, source);
        }
        let padding = arith::const_int(b, element, 0);
        // The old value of an init is the result of a reduction over nothing, even if the body ignores it.
        if !self.op.reads_operand(b, operand) && (operand < self.op.input_count(b) || self.reductions.is_empty()) {
            return self.spread(b, padding);
        }
        let (mut indices, map, mut in_bounds) = self.place(b, operand, point, zero);
        if let Some(slice) = self.roomy_slice(b, operand) {
            for (index, offset) in indices.iter_mut().zip(slice.slice(b).offsets) {
                *index = arith::addi(b, *index, offset);
            }
            source = slice.source(b);
            in_bounds.fill(true);
        }
        vector::transfer_read(
            b,
            source,
            &indices,
            map,
            padding,
            None,
            &in_bounds,
            Type::vector(b, &self.shape, element),
        )
    }

    /// The slice that a padded input is, if its source has all the lanes, as a packed panel does. Reading them needs
    /// no mask, and those beyond the slice are never written back.
    fn roomy_slice(&self, ir: &Ir, operand: usize) -> Option<ExtractSliceOp> {
        let value = self.op.operand(ir, operand);
        let op = value.defined_by::<ExtractSliceOp>(ir).filter(|_| self.padded && operand < self.op.input_count(ir))?;
        let (slice, dim) = (op.slice(ir), self.maps[operand].result_of_dim(ir, *self.dims.last()?)?);
        let plain = slice.has_unit_strides(ir) && slice.sizes.len() == value.ty(ir).rank(ir);
        let end = slice.offsets[dim].constant(ir)?.checked_add(*self.shape.last()?)?;
        (plain && end <= op.source(ir).ty(ir).shape(ir)[dim]).then_some(op)
    }

    fn spread(&self, b: &mut Builder, scalar: Value) -> Value {
        vector::broadcast(b, scalar, Type::vector(b, &self.shape, scalar.ty(b)))
    }

    /// Copies the body with vectors in place of its scalars, and gives what it yields.
    fn widen_body(&self, b: &mut Builder, args: &[Value]) -> Vec<Value> {
        let (body, mut wide) = (self.op.body(b), Mapping::default());
        wide.insert_all(body.args(b).iter().copied(), args.iter().copied());
        let widened = |b: &mut Builder, wide: &Mapping, values: Vec<Value>| -> Vec<Value> {
            values.into_iter().map(|value| wide.get(value).unwrap_or_else(|| self.spread(b, value))).collect()
        };
        for op in body.ops(b).filter(|op| !op.has(b, Trait::Terminator)).collect::<Vec<_>>() {
            let results = if op.has(b, Trait::ConstantLike) {
                let constant = b.copy(op, &mut Mapping::default()).result_at(b, 0);
                vec![self.spread(b, constant)]
            } else if let Some(operands) = multiply_add(b, op).filter(|_| self.fuses) {
                let operands = widened(b, &wide, operands.to_vec());
                vec![vector::fma(b, operands[0], operands[1], operands[2])]
            } else {
                let mut state = OpState::of(b, op);
                state.operands = widened(b, &wide, state.operands.to_vec()).into();
                state.types.iter_mut().for_each(|ty| *ty = Type::vector(b, &self.shape, *ty));
                b.create(state).results(b).to_vec()
            };
            wide.insert_all(op.results(b), results);
        }
        widened(b, &wide, self.op.yielded(b).to_vec())
    }
}

/// The two factors and the accumulator, if `op` adds a product that nothing else uses to an argument of the body.
fn multiply_add(ir: &Ir, op: Op) -> Option<[Value; 3]> {
    let add = op.cast::<AddFOp>(ir)?;
    [(add.lhs(ir), add.rhs(ir)), (add.rhs(ir), add.lhs(ir))].into_iter().find_map(|(product, acc)| {
        let mul = product.defined_by::<MulFOp>(ir).filter(|_| product.single_use(ir).is_some())?;
        acc.defining_op(ir).is_none().then(|| [mul.lhs(ir), mul.rhs(ir), acc])
    })
}
