//! Structured ops on memrefs, as the loop nests that they stand for.

use terrace_affine::{self as affine, Applied, Scope};
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_linalg::{IndexOp, IteratorType, LinalgOp};
use terrace_memref as memref;
use terrace_scf as scf;

/// Turns each structured linalg op on memrefs into `scf.for` loops around loads, its body, and stores.
///
/// Ops on tensors stay as they are.
#[derive(Pass, Debug)]
#[pass(name = "convert-linalg-to-loops")]
#[non_exhaustive]
pub struct LinalgToLoops;

impl Run for LinalgToLoops {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        lower_all(ir, root, Style::Sequential)
    }
}

/// Turns each structured linalg op on memrefs into `affine.for` loops, or into `scf.for` loops if a size is no symbol.
#[derive(Pass, Debug)]
#[pass(name = "convert-linalg-to-affine-loops")]
#[non_exhaustive]
pub struct LinalgToAffineLoops;

impl Run for LinalgToAffineLoops {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        lower_all(ir, root, Style::Affine)
    }
}

/// Turns each structured linalg op on memrefs into `scf.parallel` loops, with an `scf.for` for each reduction.
#[derive(Pass, Debug)]
#[pass(name = "convert-linalg-to-parallel-loops")]
#[non_exhaustive]
pub struct LinalgToParallelLoops;

impl Run for LinalgToParallelLoops {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        lower_all(ir, root, Style::Parallel)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Sequential,
    Affine,
    Parallel,
}

fn lower_all(ir: &mut Ir, root: Op, style: Style) -> Result<()> {
    // Inner ops go first, so that each `linalg.index` that is left belongs to the op at hand.
    for op in root.post_order(ir) {
        if let Some(op) = op.cast::<LinalgOp>(ir).filter(|it| it.op() != root && !it.is_on_tensors(ir)) {
            lower(&mut Builder::before(ir, *op), op, style);
        }
    }
    Ok(())
}

/// Builds empty loops, moves the cursor into the innermost, and gives their counters.
fn open_loops(b: &mut Builder, op: LinalgOp, sizes: &[IndexValue], style: Style) -> Vec<Value> {
    let bounds: Vec<_> = sizes.iter().map(|&upper| LoopBounds { lower: 0.into(), upper, step: 1.into() }).collect();
    let (mut point, mut inside, iterators) = (Vec::new(), b.point(), op.iterator_types(b));
    if style == Style::Sequential {
        scf::for_nest(b, &bounds, &[], |b, counters, _| {
            point.extend_from_slice(counters);
            inside = b.point();
            []
        });
        b.move_to(inside);
        return point;
    }
    // Iterations that write the same element must stay in order, whatever the op calls them.
    let written = &op.indexing_maps(b)[op.input_count(b)..];
    let is_parallel = |at: usize| {
        style == Style::Parallel
            && iterators[at] == IteratorType::Parallel
            && written.iter().all(|map| map.result_of_dim(b, at).is_some())
    };
    let parallel: Vec<bool> = (0..sizes.len()).map(is_parallel).collect();
    for group in parallel.chunk_by(|a, b| *a && *b) {
        let bounds = &bounds[point.len()..][..group.len()];
        let nest = if group[0] {
            *scf::parallel(b, bounds, |_, _| {})
        } else if style == Style::Affine {
            let symbol = AffineMap::new(b, 0, 1, &[AffineExpr::symbol(b, 0)]);
            let [lower, upper] = [bounds[0].lower, bounds[0].upper].map(|bound| Applied::mixed(b, symbol, &[bound]));
            *affine::for_loop(b, &lower, &upper, 1, &[], |_, _, _| Vec::new())
        } else {
            let [lower, upper, step] =
                [bounds[0].lower, bounds[0].upper, bounds[0].step].map(|it| arith::index_value(b, it));
            *scf::for_each(b, lower, upper, step, |_, _| {})
        };
        let body = nest.region_at(b, 0).block(b);
        point.extend_from_slice(body.args(b));
        let inside = Point::start(b, body);
        b.move_to(inside);
    }
    point
}

fn lower(b: &mut Builder, op: LinalgOp, style: Style) {
    let (operands, maps, inputs) = (op.operands(b).to_vec(), op.indexing_maps(b), op.input_count(b));
    let (sizes, scope) = (op.loop_ranges(b), Scope::of(b, *op));
    let are_symbols = || sizes.iter().filter_map(|size| size.as_value()).all(|size| scope.is_symbol(b, size));
    let style = if style == Style::Affine && !are_symbols() { Style::Sequential } else { style };
    let point = open_loops(b, op, &sizes, style);
    let position: Vec<IndexValue> = point.iter().map(|&index| index.into()).collect();
    let indices = |b: &mut Builder, operand: usize| {
        let results = affine::composed_results(b, maps[operand], &position);
        arith::index_values(b, &results)
    };
    let subscripts = |b: &Builder, operand: usize| Applied::new(maps[operand], &point).tidied(b, scope);
    let body = op.body(b);
    for (operand, &value) in operands.iter().enumerate() {
        if op.reads_operand(b, operand) {
            let element = if !value.ty(b).is_memref(b) {
                value
            } else if style == Style::Affine {
                let Applied { map, operands } = subscripts(b, operand);
                affine::load(b, value, map, &operands)
            } else {
                let indices = indices(b, operand);
                memref::load(b, value, &indices)
            };
            let arg = body.arg(b, operand);
            b.replace_all_uses(arg, element);
        }
    }
    for inner in body.ops(b).collect::<Vec<_>>() {
        match inner.cast::<IndexOp>(b).map(|index| point[index.dim(b) as usize]) {
            Some(index) => b.replace_op(inner, &[index]),
            None if inner.next(b).is_some() => {
                let cursor = b.point();
                b.move_op(inner, cursor);
            }
            None => {}
        }
    }
    for (operand, element) in (inputs..).zip(op.yielded(b).to_vec()) {
        if style == Style::Affine {
            let Applied { map, operands: counters } = subscripts(b, operand);
            affine::store(b, element, operands[operand], map, &counters);
        } else {
            let indices = indices(b, operand);
            memref::store(b, element, operands[operand], &indices);
        }
    }
    b.erase_op(*op);
}
