//! `affine-loop-invariant-code-motion`.

use terrace_affine::{self as affine, ForOp};
use terrace_ir::prelude::*;
use terrace_transforms::hoist_invariants;

use super::frame::trip_count;
use super::loops_in;
use crate::analysis::{Aliasing, Reference, have_same_place};

/// Moves what is the same in each iteration in front of an `affine.for`: pure ops, and loads from memory that the loop
/// leaves alone, provided that it is known to run.
#[derive(Pass, Debug)]
#[pass(name = "affine-loop-invariant-code-motion")]
#[non_exhaustive]
pub struct AffineLoopInvariantCodeMotion;

impl Run for AffineLoopInvariantCodeMotion {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let aliasing = Aliasing::new(ir, root);
        for op in loops_in(ir, root).into_iter().rev() {
            let outer = op.cast(ir).expect("it is a loop");
            hoist_invariants(ir, outer);
            if trip_count(ir, op).is_some_and(|count| count > 0) && hoist_loads(ir, &aliasing, op) {
                hoist_invariants(ir, outer);
            }
        }
        Ok(())
    }
}

fn hoist_loads(ir: &mut Ir, aliasing: &Aliasing, outer: ForOp) -> bool {
    let references = Reference::all_in(ir, *outer).unwrap_or_default();
    let is_invariant = |load: &&Reference| {
        let is_harmless =
            |it: &Reference| !it.may_clash(ir, aliasing, load) || have_same_place(ir, it, load) == Some(false);
        (load.op.is::<affine::LoadOp>(ir) || load.op.is::<affine::VectorLoadOp>(ir))
            && load.op.parent(ir) == Some(*outer)
            && !load.op.operands(ir).iter().any(|operand| operand.is_defined_inside(ir, *outer))
            && references.iter().all(is_harmless)
    };
    let loads: Vec<Op> = references.iter().filter(is_invariant).map(|load| load.op).collect();
    loads.iter().for_each(|&load| ir.move_op(load, Point::Before(*outer)));
    !loads.is_empty()
}
