//! `convert-parallel-loops-to-gpu`.
//!
//! What stands beside a nested loop is run by each of that loop's processors, and no barrier parts the two. So a nest is
//! converted only if that changes nothing.

use terrace_affine as affine;
use terrace_arith::{self as arith, IntPredicate};
use terrace_gpu::{self as gpu, LaunchOp, LoopDimMappingAttr, Processor};
use terrace_ir::prelude::*;
use terrace_loop_passes::internal::Aliasing;
use terrace_memref as memref;
use terrace_scf::{self as scf, ParallelOp};

use super::mapping::{MAPPING, outermost_loops};

/// How many ops are looked through for a constant that a bound does not exceed.
const MAX_BOUND_DEPTH: u32 = 8;

/// Turns each nest of `scf.parallel` loops that have a `mapping` into a `gpu.launch`.
#[derive(Pass, Debug)]
#[pass(name = "convert-parallel-loops-to-gpu")]
#[non_exhaustive]
pub struct ParallelLoopsToGpu;

impl Run for ParallelLoopsToGpu {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let mut loops = outermost_loops(ir, root);
        loops.retain(|op| op.attr(ir, MAPPING).is_some() && op.results(ir).is_empty());
        let Some(aliasing) = (!loops.is_empty()).then(|| Aliasing::new(ir, root)) else { return Ok(()) };
        for op in loops {
            let mut check = Check { ir, top: op, aliasing: &aliasing, taken: [false; 6], reduced_over: None };
            let threads = |check: &Check| check.taken[3..].iter().filter(|&&it| it).count();
            if check.nest(op).is_some() && check.reduced_over.is_none_or(|dims| dims == threads(&check)) {
                let b = &mut Builder::before(ir, *op);
                let one = arith::const_index(b, 1);
                gpu::launch(b, [one; 3], [one; 3], |b, _| {
                    let launch = b.block().parent(b).and_then(|it| it.cast(b)).expect("the cursor is in the launch");
                    Copier { top: op, launch, mapping: Mapping::default() }.nest(b, op);
                });
                b.erase_op(*op);
            }
        }
        Ok(())
    }
}

/// One dimension of a loop.
struct Dim {
    mapping: LoopDimMappingAttr,
    /// The position of its processor among the six of a launch, unless it is sequential.
    slot: Option<usize>,
    lower: Value,
    upper: Value,
    step: Value,
}

fn dims_of(ir: &Ir, op: ParallelOp) -> Option<Vec<Dim>> {
    let entries = op.attr(ir, MAPPING)?.as_array(ir).filter(|it| it.len() == op.steps(ir).len())?;
    let dim = |(at, entry): (usize, &Attr)| {
        let mapping = entry.cast::<LoopDimMappingAttr>(ir)?;
        let is_unary = |map: AffineMap| (map.dims(ir), map.symbols(ir), map.results(ir).len()) == (1, 0, 1);
        let slot = Some(mapping.processor(ir)).filter(|&it| it != Processor::Sequential).map(|it| it as usize);
        let (lower, upper, step) = (op.lower_bounds(ir)[at], op.upper_bounds(ir)[at], op.steps(ir)[at]);
        (is_unary(mapping.map(ir)) && is_unary(mapping.bound(ir))).then_some(Dim { mapping, slot, lower, upper, step })
    };
    entries.iter().enumerate().map(dim).collect()
}

/// `value` as the host knows it before `top`.
fn known_outside(ir: &Ir, value: Value, top: ParallelOp) -> Option<IndexValue> {
    if value.is_defined_inside(ir, *top) { value.constant_i64(ir).map(Into::into) } else { Some(value.into()) }
}

/// A constant that `value` does not exceed.
fn constant_bound(ir: &Ir, value: Value, depth: u32) -> Option<i64> {
    let op = value.defining_op(ir).filter(|_| depth < MAX_BOUND_DEPTH)?;
    let bounds = op.operands(ir).iter().map(|&operand| constant_bound(ir, operand, depth + 1));
    if let Some(min) = op.cast::<affine::MinOp>(ir) {
        min.applied(ir).map.results(ir).iter().filter_map(|result| result.as_constant(ir)).min()
    } else if op.is::<arith::MinSIOp>(ir) {
        bounds.flatten().min()
    } else if op.is::<arith::MulIOp>(ir) {
        // Two negative factors would give any product.
        op.operands(ir).iter().find(|factor| factor.constant_i64(ir).is_some())?;
        bounds.map(|bound| bound.filter(|&it| it >= 0)).try_fold(1i64, |product, bound| product.checked_mul(bound?))
    } else {
        value.constant_i64(ir)
    }
}

/// Decides whether a nest can be converted.
struct Check<'a, 'c> {
    ir: &'a Ir<'c>,
    top: ParallelOp,
    aliasing: &'a Aliasing,
    /// Which processors a dimension has been mapped to.
    taken: [bool; 6],
    /// The rank of the loop that has a reduction.
    reduced_over: Option<usize>,
}

impl Check<'_, '_> {
    /// Whether `op`, or a loop in it, is spread over processors; `None` if it cannot be converted.
    fn nest(&mut self, op: ParallelOp) -> Option<bool> {
        let (ir, mut is_spread) = (self.ir, false);
        let dims = dims_of(ir, op)?;
        for dim in &dims {
            let Some(slot) = dim.slot else { continue };
            let is_known = |value: Value| known_outside(ir, value, self.top).is_some();
            let is_bounded = is_known(dim.upper) || constant_bound(ir, dim.upper, 0).is_some();
            (is_known(dim.lower) && is_known(dim.step) && is_bounded && !self.taken[slot]).then_some(())?;
            (self.taken[slot], is_spread) = (true, true);
        }
        if !op.results(ir).is_empty() {
            self.reduced_over = Some(dims.len()).filter(|_| can_reduce(ir, op, &dims));
            self.reduced_over?;
        }
        let ops: Vec<Op> = op.body(ir).ops(ir).filter(|it| !it.has(ir, Trait::Terminator)).collect();
        for (position, inner) in ops.iter().enumerate() {
            let Some(inner) = inner.cast::<ParallelOp>(ir) else { continue };
            if self.nest(inner)? {
                let is_harmless_after = |op: &Op| op.has_no_effects(ir) || stores_result(ir, *op, inner);
                ops[..position].iter().all(|&before| self.is_harmless_before(before, inner)).then_some(())?;
                (op.results(ir).is_empty() && ops[position + 1..].iter().all(is_harmless_after)).then_some(())?;
                is_spread = true;
            }
        }
        Some(is_spread)
    }

    /// Whether `op` at most reads what `inner` does not write.
    fn is_harmless_before(&self, op: Op, inner: ParallelOp) -> bool {
        let (ir, is_write) = (self.ir, |effect: &&Effect| effect.kind == EffectKind::Write);
        let is_apart = |read: &Effect, write: &Effect| {
            read.on.zip(write.on).is_some_and(|(read, written)| !self.aliasing.may_overlap(ir, read, written))
        };
        op.has_no_effects(ir)
            || op.only_reads(ir)
                && op.all_effects(ir).zip(inner.all_effects(ir)).is_some_and(|(reads, others)| {
                    others.iter().filter(is_write).all(|write| reads.iter().all(|read| is_apart(read, write)))
                })
    }
}

/// Whether `op` is a store after a reduction, which all threads reach together and may all do.
fn stores_result(ir: &Ir, op: Op, inner: ParallelOp) -> bool {
    op.is::<memref::StoreOp>(ir) && !inner.results(ir).is_empty()
}

/// Whether `gpu.all_reduce` can stand for the reduction of `op`: each thread has one iteration, and one number from it.
fn can_reduce(ir: &Ir, op: ParallelOp, dims: &[Dim]) -> bool {
    let is_full = |dim: &Dim| {
        let bounds = dim.lower.constant_i64(ir).zip(dim.upper.constant_i64(ir));
        dim.slot.is_some_and(|slot| slot >= 3) && bounds.is_some_and(|(lower, upper)| lower < upper)
    };
    let reduce = op.reduce_op(ir);
    let is_own = |inner: Op| inner.operands(ir).iter().all(|value| value.is_defined_inside(ir, *reduce));
    op.results(ir).len() == 1
        && op.result_at(ir, 0).ty(ir).is::<gpu::Number>(ir)
        && dims.iter().all(is_full)
        && reduce.region_at(ir, 0).walk(ir).all(is_own)
}

/// Copies a nest into its launch.
struct Copier {
    top: ParallelOp,
    launch: LaunchOp,
    mapping: Mapping,
}

impl Copier {
    fn nest(&mut self, b: &mut Builder, op: ParallelOp) {
        let (after, counters) = (b.point(), op.body(b).args(b).to_vec());
        for (dim, counter) in dims_of(b, op).expect("the nest is checked").iter().zip(counters) {
            let value = match dim.slot {
                Some(slot) => self.spread(b, dim, slot),
                None => {
                    let [lower, upper, step] = [dim.lower, dim.upper, dim.step].map(|it| self.mapping.value(it));
                    let steps = scf::for_each(b, lower, upper, step, |_, _| {});
                    b.move_to(Point::Before(steps.yield_op(b)));
                    steps.induction_var(b)
                }
            };
            self.mapping.insert(counter, value);
        }
        let reduce = op.reduce_op(b);
        for inner in op.body(b).ops(b).filter(|&inner| inner != *reduce).collect::<Vec<_>>() {
            match inner.cast::<ParallelOp>(b) {
                Some(inner) => self.nest(b, inner),
                None => _ = b.copy(inner, &mut self.mapping),
            }
        }
        if let Some(result) = op.results(b).get(0) {
            let [init, own] = [op.inits(b)[0], reduce.operand(b, 0)].map(|it| self.mapping.value(it));
            let (combiner, ty) = (reduce.region_at(b, 0).block(b), own.ty(b));
            let body = b.isolated_region(&[ty, ty], |b, args| {
                let combined = b.copy_body(combiner, args);
                gpu::yield_(b, &combined);
            });
            let total = gpu::AllReduceOp::build(b, own, None, body).result(b);
            self.mapping.insert(result, b.copy_body(combiner, &[init, total])[0]);
        }
        b.move_to(after);
    }

    /// Sizes the launch for `dim`, and gives its counter. If the size is only a bound, the cursor moves into a test.
    fn spread(&mut self, b: &mut Builder, dim: &Dim, slot: usize) -> Value {
        let (d0, s0, s1) = (AffineExpr::dim(b, 0), AffineExpr::symbol(b, 0), AffineExpr::symbol(b, 1));
        let to_counter = dim.mapping.map(b).compose(b, AffineMap::new(b, 1, 2, &[d0.mul(b, s0).add(b, s1)]));
        let to_count = dim.mapping.bound(b).compose(b, AffineMap::new(b, 1, 2, &[d0.sub(b, s0).ceil_div(b, s1)]));
        let [lower, upper, step] = [dim.lower, dim.upper, dim.step].map(|it| self.mapping.value(it));
        let position = self.launch.body(b).args(b)[slot];
        let counter = affine::ApplyOp::build(b, to_counter, &[position, step, lower]).result_at(b, 0);

        let known = [dim.upper, dim.lower, dim.step].map(|it| known_outside(b, it, self.top));
        let bounds = known.map(|it| it.or_else(|| constant_bound(b, dim.upper, 0).map(Into::into)));
        let count = b.at(Point::Before(*self.launch), |b| {
            let bounds = bounds.map(|it| arith::index_value(b, it.expect("the nest is checked")));
            affine::ApplyOp::build(b, to_count, &bounds).result_at(b, 0)
        });
        b.set_operand(*self.launch, slot, count);
        if known[0].is_none() {
            let exists = arith::cmpi(b, IntPredicate::Slt, counter, upper);
            let test = scf::if_then(b, exists, |_| {});
            b.move_to(Point::start(b, test.then_region(b).block(b)));
        }
        counter
    }
}
