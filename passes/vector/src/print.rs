//! Turns the print of a vector into prints of its scalars: `( ( 1, 2 ), ( 3, 4 ) )`.

use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;
use terrace_vector::{self as vector, PrintOp, Punctuation, positions};

use crate::rows::{check_size, outer_shape, row_of, row_type};

/// More rows than this are put on the stack, so that one loop prints them all.
const MAX_UNROLLED_ROWS: i64 = 2;

pub(crate) fn add_patterns(set: &mut PatternSet) {
    set.add(PrintLanes);
}

struct PrintLanes;

impl Pattern for PrintLanes {
    type Root = PrintOp;
    type Match = Value;

    fn find(&self, ir: &Ir, op: PrintOp) -> Result<Value, Declined> {
        Ok(op.source(ir).filter(|source| source.ty(ir).is_vector(ir)).ok_or("no vector is printed")?)
    }

    fn apply(&self, b: &mut Builder, op: PrintOp, source: Value) -> Result<()> {
        check_size(b, *op)?;
        let outer = outer_shape(b, source.ty(b));
        if outer.iter().product::<i64>() > MAX_UNROLLED_ROWS {
            let rows = store_rows(b, *op, source);
            print_stored(b, rows, outer, None);
            punctuate(b, op.punctuation(b));
        } else {
            print_vector(b, source, op.punctuation(b));
        }
        b.erase_op(*op);
        Ok(())
    }
}

/// A buffer on the stack of `op` with the rows of `source`, in order.
fn store_rows(b: &mut Builder, op: Op, source: Value) -> Value {
    let outer = outer_shape(b, source.ty(b));
    let ty = Type::memref(b, &[outer.iter().product()], row_type(b, source.ty(b)));
    // The iterations of a sequential loop share the buffer, or the stack would grow with each.
    let has_stack = |scope: &Op| scope.has(b, Trait::AutomaticAllocationScope) && !scope.is::<scf::ForOp>(b);
    let start = op.ancestors(b).skip(1).find(has_stack).map(|scope| Point::start(b, scope.region_at(b, 0).block(b)));
    let rows = b.at(start.unwrap_or(b.point()), |b| memref::alloca(b, ty, &[]));
    for (index, position) in (0_i64..).zip(positions(outer)) {
        let (row, index) = (row_of(b, source, &position), arith::const_index(b, index));
        memref::store(b, row, rows, &[index]);
    }
    rows
}

/// Prints a part of `rows` whose outer dimensions are `outer`. It is at `part` among those of its shape, or is the whole.
fn print_stored(b: &mut Builder, rows: Value, outer: &[i64], part: Option<Value>) {
    let Some((&size, inner)) = outer.split_first() else {
        let row = memref::load(b, rows, part.as_slice());
        return print_vector(b, row, Punctuation::NoPunctuation);
    };
    let first = part.map(|part| arith::muli(b, part, size));
    punctuate(b, Punctuation::Open);
    scf::for_each(b, 0, size, 1, |b, index| {
        let follows = arith::cmpi(b, IntPredicate::Ne, index, 0);
        scf::if_then(b, follows, |b| punctuate(b, Punctuation::Comma));
        let part = first.map_or(index, |first| arith::addi(b, first, index));
        print_stored(b, rows, inner, Some(part));
    });
    punctuate(b, Punctuation::Close);
}

fn punctuate(b: &mut Builder, punctuation: Punctuation) {
    if punctuation != Punctuation::NoPunctuation {
        vector::print(b, None, punctuation);
    }
}

fn print_vector(b: &mut Builder, source: Value, after: Punctuation) {
    let shape = source.ty(b).shape(b);
    let last = shape.first().map_or(0, |size| size - 1);
    punctuate(b, Punctuation::Open);
    if shape.len() > 1 {
        for index in 0..=last {
            let part = vector::extract(b, source, &[index]);
            print_vector(b, part, if index < last { Punctuation::Comma } else { Punctuation::NoPunctuation });
        }
    } else {
        if last > 0 {
            scf::for_each(b, 0, last, 1, |b, lane| {
                let scalar = vector::extract(b, source, &[lane]);
                vector::print(b, Some(scalar), Punctuation::Comma);
            });
        }
        let scalar = vector::extract(b, source, &[last][..shape.len()]);
        vector::print(b, Some(scalar), Punctuation::NoPunctuation);
    }
    punctuate(b, Punctuation::Close);
    punctuate(b, after);
}
