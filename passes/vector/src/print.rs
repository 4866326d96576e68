//! Turns the print of a vector into prints of its scalars: `( ( 1, 2 ), ( 3, 4 ) )`.

use terrace_ir::prelude::*;
use terrace_scf as scf;
use terrace_vector::{self as vector, PrintOp, Punctuation};

use crate::rows::check_size;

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
        print_vector(b, source, op.punctuation(b));
        b.erase_op(*op);
        Ok(())
    }
}

fn print_vector(b: &mut Builder, source: Value, after: Punctuation) {
    let shape = source.ty(b).shape(b);
    let last = shape.first().map_or(0, |size| size - 1);
    vector::print(b, None, Punctuation::Open);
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
    vector::print(b, None, Punctuation::Close);
    if after != Punctuation::NoPunctuation {
        vector::print(b, None, after);
    }
}
