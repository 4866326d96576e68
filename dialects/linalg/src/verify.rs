//! The rules that all structured ops obey.

use terrace_ir::prelude::*;

use crate::{LinalgOp, YieldOp, looped_shape, scalar_type};

/// Checks an op that has the [`Linalg`](crate::Linalg) interface, once its own rules make its maps safe to ask for.
pub(crate) fn structured(ir: &Ir, op: Op) -> Result<()> {
    let op = op.cast::<LinalgOp>(ir).expect("only structured ops use this verifier");
    ensure!(ir, op, !(op.is_on_tensors(ir) && op.is_on_buffers(ir)), "mixes tensors and memrefs");
    for ty in op.operand_types(ir) {
        ensure!(
            ir,
            op,
            !ty.is_shaped(ir) || ty.ranked_shape(ir).is_some(),
            "has an unranked operand, `{}`",
            ty.display(ir)
        );
    }
    maps(ir, op)?;
    let shapes: Vec<_> = op.operand_types(ir).map(|ty| looped_shape(ir, ty)).collect();
    op.check_shapes(ir, &shapes)?;
    body(ir, op)
}

fn maps(ir: &Ir, op: LinalgOp) -> Result<()> {
    let (maps, operands, loops) = (op.indexing_maps(ir), op.operands(ir).len(), op.loop_count(ir));
    ensure!(ir, op, maps.len() == operands, "has {} indexing maps for {operands} operands", maps.len());
    let mut sized = vec![false; loops];
    for (position, (map, ty)) in maps.iter().zip(op.operand_types(ir)).enumerate() {
        let (dims, results, rank) = (map.dims(ir), map.results(ir), looped_shape(ir, ty).len());
        ensure!(ir, op, map.symbols(ir) == 0, "has symbols in indexing map #{position}");
        ensure!(ir, op, dims == loops, "has {loops} loops, but indexing map #{position} has {dims} dimensions");
        let found = results.len();
        ensure!(ir, op, found == rank, "indexes operand #{position}, which has rank {rank}, with {found} indices");
        results.iter().filter_map(|expr| expr.as_dim(ir)).for_each(|dim| sized[dim] = true);
    }
    match sized.iter().position(|&sized| !sized) {
        Some(dim) => Err(op.error(ir, format!("gives loop d{dim} no size: no indexing map has it alone as a result"))),
        None => Ok(()),
    }
}

fn body(ir: &Ir, op: LinalgOp) -> Result<()> {
    let Some(body) = op.region_at(ir, 0).single_block(ir) else {
        return Err(op.error(ir, "needs a body of one block"));
    };
    let (args, operands) = (body.args(ir).len(), op.operands(ir).len());
    ensure!(ir, op, args == operands, "has {operands} operands, but its body has {args} arguments");
    for (position, (found, operand)) in body.arg_types(ir).zip(op.operand_types(ir)).enumerate() {
        let expected = scalar_type(ir, operand);
        let (shown, wanted) = (found.display(ir), expected.display(ir));
        ensure!(ir, op, found == expected, "has `{shown}` as argument #{position} of its body, expected `{wanted}`");
    }
    let Some(terminator) = body.last_op(ir).filter(|last| last.is::<YieldOp>(ir)) else {
        return Err(op.error(ir, "needs `linalg.yield` at the end of its body"));
    };
    let (yielded, inits) = (terminator.operands(ir), op.inits(ir));
    ensure!(ir, terminator, yielded.len() == inits.len(), "yields {} values for {} inits", yielded.len(), inits.len());
    for (position, (value, init)) in yielded.iter().zip(inits).enumerate() {
        let (found, expected) = (value.ty(ir), scalar_type(ir, init.ty(ir)));
        let (shown, wanted) = (found.display(ir), expected.display(ir));
        ensure!(ir, terminator, found == expected, "yields `{shown}` for init #{position}, expected `{wanted}`");
    }
    Ok(())
}

impl LinalgOp {
    /// Checks that operands of these `shapes` agree on the size of each loop, and that the nest stays inside them.
    ///
    /// Like MLIR's verifier, it decides nothing while the first dimension that sizes some loop is [`DYNAMIC`].
    pub(crate) fn check_shapes(self, ir: &Ir, shapes: &[&[i64]]) -> Result<()> {
        check_loop_shapes(ir, &self.indexing_maps(ir), shapes).map_err(|problem| self.error(ir, problem))
    }
}

/// Why operands do not fit an op's loops. Its text goes after the op's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapeMismatch(String);

impl std::fmt::Display for ShapeMismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ShapeMismatch {}

/// Checks that operands with `shapes` agree on the loops of an op with the indexing maps `maps`, and that the maps stay
/// within them. Nothing is checked if the size of a loop is dynamic.
pub fn check_loop_shapes(ctx: &Context, maps: &[AffineMap], shapes: &[&[i64]]) -> Result<(), ShapeMismatch> {
    let accesses = maps.iter().zip(shapes).enumerate().flat_map(|(operand, (map, shape))| {
        map.results(ctx).iter().zip(*shape).enumerate().map(move |(dim, (&expr, &size))| (operand, dim, expr, size))
    });
    let mut sources = vec![(0, 0, DYNAMIC); maps.first().map_or(0, |map| map.dims(ctx))];
    for (operand, dim, expr, size) in accesses.clone().rev() {
        if let Some(position) = expr.as_dim(ctx) {
            sources[position] = (operand, dim, size);
        }
    }
    if sources.iter().any(|&(.., size)| size == DYNAMIC) {
        return Ok(());
    }
    let (first, last): (Vec<_>, Vec<_>) = sources.iter().map(|(.., size)| (0, size - 1)).unzip();
    let is_empty = last.contains(&-1);
    for (operand, dim, expr, size) in accesses.filter(|&(.., size)| size != DYNAMIC) {
        let place = || format!("dimension {dim} of operand #{operand}, which has size {size}");
        if let Some((other, other_dim, expected)) = expr.as_dim(ctx).map(|position| sources[position]) {
            let source = || format!("dimension {other_dim} of operand #{other}, which has size {expected}");
            if size != expected {
                return Err(ShapeMismatch(format!("runs one loop over {}, and over {}", source(), place())));
            }
        } else if !is_empty {
            for corner in [&first, &last] {
                let Some(index) = expr.evaluate(ctx, corner, &[]) else {
                    return Err(ShapeMismatch(format!("overflows or divides by zero in indexing map #{operand}")));
                };
                if !(0..size).contains(&index) {
                    return Err(ShapeMismatch(format!("reaches index {index} in {}", place())));
                }
            }
        }
    }
    Ok(())
}
