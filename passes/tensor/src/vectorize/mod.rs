//! Vectorization: a kernel becomes loops over its register tiles, whose bodies work on vectors of a register each.
//!
//! The parallel loops are outermost and carry the results. In them, the tile's accumulators are initialized, go through
//! the reductions as values that loops carry, pass the element-wise op that follows, and only then reach memory.

mod body;
mod lanes;
mod memory;
mod pieces;
mod tile;

use terrace_ir::prelude::*;

pub(crate) use self::memory::MAX_STEP;
use self::tile::Vectorizer;
use crate::kernel::{Kernel, kernel_roots};
use crate::schedule::Machine;

/// Turns structured ops into loops over vectors. An op without a register tile gets the best one.
#[derive(Pass, Debug)]
#[pass(name = "linalg-vectorize")]
#[non_exhaustive]
pub struct Vectorize {
    /// The width of a vector register.
    #[pass(default = 256)]
    vector_bits: u32,
    /// The number of vector registers.
    #[pass(default = 16)]
    vector_registers: u32,
    /// Keeps the terms of a sum of floats in their order, and rounds each product before it is added.
    strict_fp: bool,
    /// Rounds each product before it is added, for a machine that cannot do both in one instruction.
    no_fma: bool,
    /// About the most instructions that an op before or after a reduction may have to be repeated for each accumulator.
    #[pass(default = 16)]
    max_fused_weight: u32,
}

impl Run for Vectorize {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let machine = Machine::new(ir, scope, self.vector_bits, self.vector_registers, self.strict_fp)?;
        for op in kernel_roots(ir, scope) {
            let Some(mut kernel) = Kernel::around(ir, op) else { continue };
            let Some(tile) = machine.tile_for(ir, &kernel.root)? else { continue };
            for stage in kernel.prologues.iter_mut().chain([&mut kernel.epilogue]) {
                stage
                    .take_if(|stage| stage.weight(ir) > self.max_fused_weight as usize || !stage.widens(ir, tile.lane));
            }
            let (loc, b) = (op.loc(ir), &mut Builder::before(ir, *kernel.last().op));
            b.use_loc(loc);
            let results = Vectorizer::new(b, &kernel, &tile, machine.strict_fp, !self.no_fma).run(b);
            kernel.replace(b, &results);
        }
        Ok(())
    }
}
