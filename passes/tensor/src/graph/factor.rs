//! The reverse of fusion: work in a body that does not depend on all loops becomes a smaller op in front.
//!
//! A batch norm in one `linalg.generic` takes a square root for each element, where one for each channel does.

use foldhash::HashMap;
use terrace_ir::indexing::kept;
use terrace_ir::prelude::*;
use terrace_ir::rewrite::apply_greedily;
use terrace_linalg::{self as linalg, GenericOp, IndexOp, IteratorType, LinalgOp};
use terrace_tensor as tensor;

use super::fuse::{EXPENSIVE, instructions};
use super::nest::{Access, Kind, Nest, add_input};
use super::operands;

/// Work that is repeated less often than this stays.
const MIN_REPEATS: i64 = 8;

/// Computes what is expensive in the body of a `linalg.generic`, and depends on only some of its loops, in an op of its own.
#[derive(Pass, Debug)]
#[pass(name = "linalg-factor-invariants")]
#[non_exhaustive]
pub struct FactorInvariants;

impl Run for FactorInvariants {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        if !scope.find_all::<LinalgOp>(ir).into_iter().any(|op| find_factor(ir, op).is_ok()) {
            return Ok(());
        }
        let mut set = PatternSet::new();
        operands::add_patterns(&mut set);
        set.add_fn("factor out an invariant", find_factor, factor_out);
        apply_greedily(ir, scope, &set).map(drop)
    }
}

/// A bit for each loop that a value depends on.
type Loops = u64;
/// What depends on an init, or may not be computed ahead of time.
const PINNED: Loops = Loops::MAX;

struct Factor {
    nest: Nest,
    value: Value,
    loops: Loops,
    /// The ops of the body that depend on no other loops.
    ops: Vec<Op>,
}

fn loops_of(ir: &Ir, map: AffineMap) -> Loops {
    map.results(ir).iter().filter_map(|expr| expr.as_dim(ir)).map(|dim| 1 << dim).sum()
}

fn find_factor(ir: &Ir, op: LinalgOp) -> Result<Factor, Declined> {
    require(op.is::<GenericOp>(ir), "the op has a name")?;
    let (nest, body, ranges) = (Nest::of(ir, op)?, op.body(ir), op.static_loop_ranges(ir));
    require(nest.kind(ir) != Kind::Windowed && ranges.len() < Loops::BITS as usize, "its indices are computed")?;
    // For each value of the body, its loops and the work that goes into it.
    let sources = nest.inputs.iter().map(|it| loops_of(ir, it.map)).chain(nest.inits.iter().map(|_| PINNED));
    let mut known: HashMap<Value, (Loops, usize)> =
        body.args(ir).iter().copied().zip(sources.map(|it| (it, 0))).collect();
    let mut ops = Vec::new();
    for inner in body.ops(ir) {
        let own = match inner.cast::<IndexOp>(ir) {
            Some(index) => 1 << index.dim(ir),
            None if inner.regions(ir).is_empty() && inner.is_pure(ir) && !inner.has(ir, Trait::Terminator) => 0,
            None => PINNED,
        };
        let operands = inner.operands(ir).iter().filter_map(|value| known.get(value));
        let (loops, work) = operands.fold((own, instructions(ir, inner)), |all, it| (all.0 | it.0, all.1 + it.1));
        known.extend(inner.results(ir).iter().map(|result| (result, (loops, work.min(EXPENSIVE)))));
        ops.push((inner, loops));
    }
    let is_worth_it = |value: &Value| {
        let (loops, work) = known[value];
        let others = (0..ranges.len()).filter(|dim| loops >> dim & 1 == 0).map(|dim| ranges[dim]);
        let repeats = others.fold(1, |all: i64, size| all.saturating_mul(if size < 0 { MIN_REPEATS } else { size }));
        let is_stored = value.ty(ir).bit_width(ir).is_some_and(|bits| bits >= 8) && !value.ty(ir).is_shaped(ir);
        loops != 0 && work >= EXPENSIVE && repeats >= MIN_REPEATS && is_stored && !value.is_unused(ir)
    };
    let value =
        body.ops(ir).rev().flat_map(|inner| inner.results(ir)).find(is_worth_it).ok_or("nothing is repeated")?;
    let loops = known[&value].0;
    let ops = ops.into_iter().filter(|it| it.1 & !loops == 0).map(|it| it.0).collect();
    Ok(Factor { nest, value, loops, ops })
}

fn factor_out(b: &mut Builder, op: LinalgOp, Factor { nest, value, loops, ops }: Factor) -> Result<()> {
    let dropped: Vec<bool> = (0..nest.iterators.len()).map(|dim| loops >> dim & 1 == 0).collect();
    let dims = kept(&(0..dropped.len()).collect::<Vec<_>>(), &dropped);
    let (sizes, element): (Vec<_>, _) = (dims.iter().map(|&dim| op.loop_range(b, dim)).collect(), value.ty(b));
    let init = Access { value: tensor::empty(b, &sizes, element), map: AffineMap::identity(b, dims.len()) };
    let needed = nest.inputs.iter().zip(op.body(b).args(b)).filter(|it| loops_of(b, it.0.map) & !loops == 0);
    let (inputs, args): (Vec<_>, Vec<Value>) =
        needed.map(|(&it, &arg)| (Access { map: it.map.drop_dims(b, &dropped), ..it }, arg)).unzip();
    let small = Nest { inputs, inits: vec![init], iterators: vec![IteratorType::Parallel; dims.len()] };
    let results = small.build(b, |b, elements| {
        let mut mapping = Mapping::default();
        mapping.insert_all(args.iter().copied(), elements[..args.len()].iter().copied());
        for inner in ops {
            match inner.cast::<IndexOp>(b).map(|index| dims.partition_point(|&dim| dim < index.dim(b) as usize)) {
                Some(dim) => mapping.insert(inner.result_at(b, 0), linalg::index(b, dim as i64)),
                None => _ = b.copy(inner, &mut mapping),
            }
        }
        vec![mapping.value(value)]
    });
    let table = Access { value: results[0], map: AffineMap::projection(b, dropped.len(), dims) };
    add_input(b, op, nest, table, value);
    Ok(())
}
