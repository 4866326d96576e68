//! Structured ops, which work on buffers as they do on tensors.

use terrace_ir::prelude::*;
use terrace_linalg::{LinalgOp, SoftmaxOp};

use crate::{Access, Allocator, Bufferizable, Needs, Part, update_in_place};

attach!(LinalgOp: Bufferizable, SoftmaxOp: Bufferizable);

impl Bufferizable for LinalgOp {
    fn access(self, ir: &Ir, operand: usize) -> Access {
        let Some(result) = operand.checked_sub(self.input_count(ir)) else {
            return if self.reads_operand(ir, operand) { Access::READ } else { Access::SHAPE };
        };
        // With any other map, or with a further loop that may be empty, some elements may stay as they were.
        let overwrites = !self.reads_operand(ir, operand) && self.indexing_maps(ir)[operand].is_permutation(ir);
        Access::update(result, if overwrites { Needs::Nothing } else { Needs::Elements }, Part::Whole)
    }

    fn is_elementwise(self, ir: &Ir, read: usize, written: usize) -> bool {
        let maps = self.indexing_maps(ir);
        maps[read] == maps[written] && maps[written].is_permutation(ir)
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        let inits = self.input_count(b)..self.operands(b).len();
        ensure!(
            b,
            self,
            [0, inits.len()].contains(&self.results(b).len()),
            "cannot be bufferized with inits of both kinds"
        );
        update_in_place(b, *self, inits);
        Ok(())
    }
}

impl Bufferizable for SoftmaxOp {
    fn access(self, _: &Ir, operand: usize) -> Access {
        if operand == 0 { Access::READ } else { Access::update(0, Needs::Nothing, Part::Whole) }
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        update_in_place(b, *self, 1..2);
        Ok(())
    }
}
