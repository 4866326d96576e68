//! Fusion: the body of an element-wise op is computed inside the op that reads its result.
//!
//! It is always exact. The rules here are about when it pays: no real work is repeated, contractions keep inputs that
//! can be packed, and what could be vector code stays so.

use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, FillOp, IndexOp, LinalgOp};
use terrace_tensor as tensor;

use super::nest::{Access, Kind, Nest, index_of, moved_input, replace};
use super::{destinations, operands, simplify, strength};

/// Bounds on a fused op. They keep its values in registers, and fusing a long chain linear.
const MAX_BODY_OPS: usize = 128;
const MAX_INPUTS: usize = 24;
/// A cheap result is computed anew by each of at most this many users, rather than stored.
const MAX_COPIES: usize = 3;
/// The [`instructions`] of a division or a function such as `exp`.
pub(super) const EXPENSIVE: usize = 16;

/// Folds transposes, broadcasts, copies, fills and splats into the indexing maps of the ops that read them.
#[derive(Pass, Debug)]
#[pass(name = "linalg-fold-moves")]
#[non_exhaustive]
pub struct FoldMoves;

impl Run for FoldMoves {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        simplify(ir, scope, |set| add_patterns(set, true, MAX_INPUTS))
    }
}

/// Fuses element-wise ops on tensors into the element-wise ops and reductions that read their results.
#[derive(Pass, Debug)]
#[pass(name = "linalg-fuse-elementwise-ops")]
#[non_exhaustive]
pub struct FuseElementwise {
    /// The most inputs of a fused op.
    #[pass(default = MAX_INPUTS as u32)]
    pub max_inputs: u32,
}

impl Run for FuseElementwise {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        simplify(ir, scope, |set| {
            add_patterns(set, false, self.max_inputs as usize);
            set.add_fn("init that is an input", find_computed_init, read_init_as_input);
            set.add_fn("transpose of a reduction", find_transposed_reduction, write_transposed);
        })
    }
}

fn add_patterns(set: &mut PatternSet, only_moves: bool, max_inputs: usize) {
    operands::add_patterns(set);
    destinations::add_patterns(set);
    strength::add_patterns(set);
    let find = move |ir: &Ir, op: LinalgOp| {
        let nest = Nest::of(ir, op)?;
        let mut found =
            (0..nest.inputs.len()).filter_map(|input| Fusion::of(ir, op, &nest, input, only_moves, max_inputs).ok());
        found.next().ok_or(Declined("no producer is worth fusing"))
    };
    set.add_fn("fuse a producer", find, |b, op, fusion: Fusion| {
        fusion.apply(b, op);
        Ok(())
    });
}

/// Roughly the instructions that a scalar op takes.
pub(super) fn instructions(ir: &Ir, op: Op) -> usize {
    match op.name(ir) {
        _ if op.has(ir, Trait::Terminator) || op.has(ir, Trait::ConstantLike) => 0,
        name if name.starts_with("math.") || name.contains("div") || name.contains("rem") => EXPENSIVE,
        _ if op.operand_types(ir).next() == op.result_types(ir).next() => 1,
        _ => 2,
    }
}

fn cost(ir: &Ir, op: LinalgOp) -> usize {
    op.body(ir).walk(ir).map(|inner| instructions(ir, inner)).sum()
}

/// Whether the body of `op` does something, such as a look-up, that has no counterpart on vectors.
fn is_scalar_code(ir: &Ir, op: LinalgOp) -> bool {
    let widens = |it: Op| it.has(ir, Trait::Elementwise) || it.has(ir, Trait::ConstantLike) || it.is::<IndexOp>(ir);
    !op.body(ir).ops(ir).rev().skip(1).all(widens)
}

struct Fusion {
    producer: LinalgOp,
    /// The consumer's input that the producer gives.
    input: usize,
    /// The producer's loops, in terms of the consumer's.
    loops: AffineMap,
    /// How many of the producer's operands take the place of that input.
    taken: usize,
    nest: Nest,
}

impl Fusion {
    fn of(
        ir: &Ir,
        op: LinalgOp,
        outer: &Nest,
        input: usize,
        only_moves: bool,
        max_inputs: usize,
    ) -> Result<Self, Declined> {
        let access = outer.inputs[input];
        let producer = access.value.defined_by::<LinalgOp>(ir).ok_or("no structured op gives the input")?;
        let moves = moved_input(ir, producer).is_some();
        require(moves || !only_moves && access.value.uses(ir).nth(MAX_COPIES).is_none(), "the producer computes")?;
        let (inner, kind) = (Nest::of(ir, producer)?, outer.kind(ir));
        require(inner.kind(ir) == Kind::Elementwise && inner.inits.len() == 1, "the producer is not element-wise")?;
        require(kind != Kind::Windowed && producer.has_no_effects(ir), "the ops cannot be merged")?;
        let to_loops = inner.inits[0].map.inverse_permutation(ir).ok_or("the producer is not element-wise")?;
        let loops = to_loops.compose(ir, access.map);
        let taken = inner.inputs.len() + usize::from(producer.reads_operand(ir, inner.inputs.len()));
        let mut nest = outer.clone();
        let composed = inner.operands().take(taken).map(|it| Access { map: it.map.compose(ir, loops), ..it });
        nest.inputs.splice(input..=input, composed);
        require(nest.sizes_its_loops(ir), "the result gives a loop its size")?;
        let reorders = nest.transposes(ir) && !outer.transposes(ir);
        require(!reorders || kind != Kind::Reduction, "the reduction would not be contiguous")?;
        let is_near = producer.parent_block(ir) == op.parent_block(ir);
        if moves {
            // A transpose that is shared, or that lies outside a loop, is better done once.
            let is_cheap = is_near && (kind == Kind::Contraction || access.value.single_use(ir).is_some());
            require(is_cheap || !inner.transposes(ir), "the transpose would be repeated")?;
        } else {
            require(is_near && kind != Kind::Contraction, "the work would be repeated")?;
            let searches = kind == Kind::Reduction && outer.inits.len() == 2 && !op.index_ops(ir).is_empty();
            require(!searches, "a search for an extreme reads its input twice")?;
            require(nest.inputs.len() <= max_inputs, "there would be too many inputs")?;
            require(!reorders || !inner.follows_heavy_op(ir), "the producer is better left to the op before it")?;
            require_gain(ir, producer, &inner, op, access)?;
        }
        Ok(Self { producer, input, loops, taken, nest })
    }

    fn apply(&self, b: &mut Builder, op: LinalgOp) {
        let results = self.nest.build(b, |b, elements| {
            let own = self.input..self.input + self.taken;
            let value = self.producer.copy_body(b, &elements[own.clone()], |b, dim| {
                let expr = self.loops.results(b)[dim];
                index_of(b, expr)
            });
            let args = [&elements[..own.start], &value, &elements[own.end..]].concat();
            op.copy_body(b, &args, |b, dim| linalg::index(b, dim as i64))
        });
        b.replace_op(*op, &results);
        if self.producer.is_unused(b) {
            b.erase_op(*self.producer);
        }
    }
}

/// Declines unless it pays to compute `producer` inside `consumer`, which reads it through `access`.
fn require_gain(ir: &Ir, producer: LinalgOp, inner: &Nest, consumer: LinalgOp, access: Access) -> Result<(), Declined> {
    let size = producer.body(ir).walk(ir).chain(consumer.body(ir).walk(ir)).take(MAX_BODY_OPS + 1).count();
    require(size <= MAX_BODY_OPS, "the body would be too large")?;
    let work = cost(ir, producer);
    let spoils = match (is_scalar_code(ir, producer), is_scalar_code(ir, consumer)) {
        (true, false) => cost(ir, consumer) >= EXPENSIVE || !consumer.is_all_parallel(ir),
        (false, true) => work >= EXPENSIVE,
        _ => false,
    };
    require(!spoils, "vector code would become scalar")?;
    require(work <= 1 || !access.map.unused_dims(ir).contains(&true), "a broadcast would repeat the work")?;
    if access.value.single_use(ir).is_some() {
        return Ok(());
    }
    let large = inner.inputs.iter().filter(|it| it.map.is_permutation(ir)).count();
    require(work <= 2 && large <= 1 && !inner.follows_heavy_op(ir), "the result is cheaper to keep")?;
    let absorbs = |it: Use| {
        let nest = it.op.cast::<LinalgOp>(ir).and_then(|user| Nest::of(ir, user).ok());
        let reads = |nest: Nest| {
            matches!(nest.kind(ir), Kind::Elementwise | Kind::Reduction) && it.position < nest.inputs.len()
        };
        it.op.parent_block(ir) == producer.parent_block(ir) && nest.is_some_and(reads)
    };
    require(access.value.uses(ir).all(absorbs), "the result is needed anyway")
}

/// The element-wise op whose result `op` updates element by element.
fn find_computed_init(ir: &Ir, op: LinalgOp) -> Result<(Nest, Value), Declined> {
    let nest = Nest::of(ir, op)?;
    let [init] = nest.inits[..] else { return Err(Declined("there are several results")) };
    require(op.reads_operand(ir, nest.inputs.len()) && nest.kind(ir) == Kind::Elementwise, "it is no update")?;
    let (producer, inner) = Nest::producing(ir, init.value)?;
    let is_own = producer.is::<FillOp>(ir) || init.value.single_use(ir).is_some();
    require(is_own && inner.kind(ir) == Kind::Elementwise && inner.inits.len() == 1, "nothing could be fused")?;
    Ok((nest, inner.inits[0].value))
}

fn read_init_as_input(b: &mut Builder, op: LinalgOp, (mut nest, destination): (Nest, Value)) -> Result<()> {
    nest.inputs.push(nest.inits[0]);
    nest.inits[0].value = destination;
    let results = nest.build(b, |b, elements| {
        op.copy_body(b, &elements[..elements.len() - 1], |b, dim| linalg::index(b, dim as i64))
    });
    replace(b, *op, &results);
    Ok(())
}

/// The reduction whose rows `op` only reorders, with the map that would write them in that order, and its start value.
fn find_transposed_reduction(ir: &Ir, op: LinalgOp) -> Result<(LinalgOp, Nest, Value), Declined> {
    let (outer, input) = (Nest::of(ir, op)?, moved_input(ir, op).ok_or("the op computes")?);
    let (read, written) = (outer.inputs[input], outer.inits[0]);
    require(outer.kind(ir) == Kind::Elementwise && !outer.transposes(ir), "rows are not kept")?;
    let to_loops = read.map.inverse_permutation(ir).filter(|_| read.map.is_permutation(ir)).ok_or("it broadcasts")?;
    let (producer, mut inner) = Nest::producing(ir, read.value)?;
    let is_own = read.value.single_use(ir).is_some() && producer.parent_block(ir) == op.parent_block(ir);
    require(is_own && inner.inits.len() == 1 && producer.has_no_effects(ir), "the result is needed anyway")?;
    require(matches!(inner.kind(ir), Kind::Reduction | Kind::Contraction), "the producer is no reduction")?;
    let start = inner.inits[0].value.defined_by::<FillOp>(ir).ok_or("the reduction starts from no fill")?.value(ir);
    require(start.ty(ir) == read.value.ty(ir).element(ir), "the fill converts its value")?;
    inner.inits[0] = Access { map: written.map.compose(ir, to_loops).compose(ir, inner.inits[0].map), ..written };
    require(inner.sizes_its_loops(ir), "the sizes disagree")?;
    Ok((producer, inner, start))
}

fn write_transposed(b: &mut Builder, op: LinalgOp, (producer, mut nest, start): (LinalgOp, Nest, Value)) -> Result<()> {
    let empty = tensor::empty_like(b, nest.inits[0].value);
    nest.inits[0].value = linalg::fill(b, start, empty).result_at(b, 0);
    b.use_loc(producer.loc(b));
    let results = nest.build(b, |b, elements| producer.copy_body(b, elements, |b, dim| linalg::index(b, dim as i64)));
    b.replace_op(*op, &results);
    Ok(())
}
