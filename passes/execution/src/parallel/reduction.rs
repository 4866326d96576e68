//! Splits a loop with reductions into blocks of tasks that have a partial result each.
//!
//! The blocks depend on the loop alone, and their results are combined from first to last. So the outcome is the same
//! for any number of threads, and a reduction need only be associative.

use terrace_arith::{self as arith, AtomicRmwKind};
use terrace_bufferize::Allocator;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

use super::grid::Grid;

const MOST_BLOCKS: i64 = 256;

/// Replaces `op` by a loop over blocks, which it gives, and a loop that combines their results.
pub(super) fn split(b: &mut Builder, op: scf::ParallelOp, grid: &Grid) -> scf::ForOp {
    let (tasks, reduce, inits) = (grid.tasks(b), op.reduce_op(b), Values::from(op.inits(b)));
    let combiners: Vec<_> = reduce.regions(b).iter().map(|region| region.block(b)).collect();
    let share = arith::ceildivui(b, tasks.count, MOST_BLOCKS);
    let length = arith::maxsi(b, share, grid.grain as i64);
    let blocks = arith::ceildivui(b, tasks.count, length);
    let allocate = |&init: &Value| {
        let ty = Type::memref(b, &[MOST_BLOCKS], init.ty(b));
        Allocator::new(None).allocate(b, ty, &[])
    };
    let partials: Values = inits.iter().map(allocate).collect();

    // Without an identity, a block starts from its first value. The last carried value says whether that has come.
    let identities: Vec<_> = combiners.iter().map(|&combiner| identity(b, combiner)).collect();
    let flat = scf::for_each(b, 0, blocks, 1, |b, block| {
        let begin = arith::muli(b, block, length);
        let end = arith::addi(b, begin, length);
        let end = arith::minsi(b, end, tasks.count);
        let start = |(&init, identity): (&Value, &Option<Attr>)| {
            identity.and_then(|identity| arith::materialize(b, identity, init.ty(b))).unwrap_or(init)
        };
        let mut starts: Values = inits.iter().zip(&identities).map(start).collect();
        starts.push(arith::const_int(b, Type::I1, 0));
        let reduced = scf::for_(b, begin, end, 1, &starts, |b, task, carried| {
            tasks.run(b, task, carried, |b, point, carried| {
                let (values, has_begun) = (b.copy_body(op.body(b).block(b), point), carried[inits.len()]);
                let step = |(position, &value): (usize, &Value)| {
                    let combine = |b: &mut Builder| b.copy_body(combiners[position], &[carried[position], value]);
                    match identities[position] {
                        Some(_) => combine(b)[0],
                        None => scf::if_else(b, has_begun, combine, |_| [value]).result_at(b, 0),
                    }
                };
                let mut next: Values = values.iter().enumerate().map(step).collect();
                next.push(arith::const_int(b, Type::I1, 1));
                next
            })
        });
        for (&buffer, result) in partials.iter().zip(reduced.results(b)) {
            memref::store(b, result, buffer, &[block]);
        }
    });
    let total = scf::for_(b, 0, blocks, 1, &inits, |b, block, totals| {
        let combine = |(position, &buffer): (usize, &Value)| {
            let partial = memref::load(b, buffer, &[block]);
            b.copy_body(combiners[position], &[totals[position], partial])[0]
        };
        partials.iter().enumerate().map(combine).collect::<Values>()
    });
    b.replace_op_with(*op, *total);
    flat
}

/// The value that `combiner` ignores, if it is one op that is known to have one.
fn identity(ir: &Ir, combiner: Block) -> Option<Attr> {
    let result = combiner.last_op(ir)?.operand(ir, 0);
    let (op, args) = (result.defining_op(ir)?, combiner.args(ir));
    let ty = result.ty(ir);
    if op.operands(ir) != args && op.operands(ir) != [args[1], args[0]] {
        None
    } else if op.is::<arith::AddFOp>(ir) {
        // A positive zero would change the sign of a sum of negative ones.
        Attr::float(ir, ty.element(ir), -0.0).broadcast(ir, ty)
    } else {
        AtomicRmwKind::of_op(ir, op)?.identity(ir, ty)
    }
}
