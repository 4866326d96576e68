//! Choosing tile sizes from the size of the caches and the number of registers.
//!
//! A matrix product becomes, from the outside in: blocks of the right operand that fit the second-level cache; strips
//! of a few rows of the left operand, which stay in the first-level cache; and tiles of the result that fill the vector
//! registers for the whole of the innermost loop.

use terrace_ir::prelude::*;
use terrace_linalg::{IteratorType, LinalgOp};

use crate::contraction::Contraction;
use crate::tile::{Step, Tail, innermost_ops, tile};
use crate::vectorize::Shape;

/// The vector registers of a machine.
#[derive(Clone, Copy)]
struct Registers {
    bits: u32,
    count: u32,
}

impl Registers {
    fn new(ir: &Ir, scope: Op, bits: u32, count: u32) -> Result<Self> {
        let sound = bits.is_power_of_two() && (64..=2048).contains(&bits) && (8..=64).contains(&count);
        ensure!(ir, scope, sound, "cannot be tiled for {count} registers of {bits} bits");
        Ok(Self { bits, count })
    }

    fn lanes(self, ir: &Ir, op: LinalgOp) -> i64 {
        let widest = op.operand_types(ir).filter_map(|ty| ty.element(ir).bit_width(ir)).max().unwrap_or(64);
        i64::from((self.bits / widest.next_power_of_two().max(8)).max(1))
    }

    /// The rows and columns of a tile of the result. Beside its accumulators, a step of the innermost loop needs a row
    /// of the right operand, and one element of the left one.
    fn result_tile(self, ir: &Ir, op: LinalgOp) -> (i64, i64) {
        let per_row = if self.count >= 32 { 4 } else { 2 };
        (i64::from((self.count - per_row - 1) / per_row), i64::from(per_row) * self.lanes(ir, op))
    }
}

/// Splits each contraction into blocks whose right operand stays in the cache while all rows of the left one pass.
#[derive(Pass)]
#[pass(name = "linalg-tile-for-cache")]
pub struct TileForCache {
    /// The width of a vector register.
    #[pass(default = 256)]
    vector_bits: u32,
    /// The number of vector registers.
    #[pass(default = 16)]
    vector_registers: u32,
    /// The most steps of the reduction that one block takes.
    #[pass(default = 256)]
    depth: u32,
    /// The most bytes that a block of the right operand takes: about half the second-level cache.
    #[pass(default = 256 * 1024)]
    block_bytes: u32,
}

/// The size, a multiple of `unit` and at most about `limit`, that cuts `total` into the fewest blocks, all alike.
fn balanced(total: i64, limit: i64, unit: i64) -> i64 {
    let units = |size: i64| size.cast_unsigned().div_ceil(unit.cast_unsigned()).max(1);
    let most = units(limit);
    let each = if total == DYNAMIC { most } else { units(total).div_ceil(units(total).div_ceil(most)) };
    each.cast_signed() * unit
}

impl Run for TileForCache {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let registers = Registers::new(ir, scope, self.vector_bits, self.vector_registers)?;
        for op in innermost_ops(ir, scope) {
            let Some(Contraction { m, n, k, right }) = Shape::of(ir, op).and(Contraction::of(ir, op)) else { continue };
            let (ranges, (_, columns)) = (op.static_loop_ranges(ir), registers.result_tile(ir, op));
            let bytes = op.operand(ir, right).ty(ir).element(ir).bit_width(ir).map_or(8, |bits| bits.div_ceil(8));
            let depth = balanced(ranges[k], self.depth.into(), 1);
            let width = balanced(ranges[n], i64::from(self.block_bytes / bytes) / depth, columns);
            let others = (0..ranges.len()).filter(|dim| ![m, n, k].contains(dim)).map(|dim| (dim, 1));
            let steps = others.chain([(n, width), (k, depth)]).map(|(dim, size)| Step { dim, size, tail: Tail::Clamp });
            tile(ir, op, &steps.collect::<Vec<_>>());
        }
        Ok(())
    }
}

/// Splits the parallel loops of each op that can be vectorized into tiles that fit the vector registers.
#[derive(Pass)]
#[pass(name = "linalg-tile-for-registers")]
pub struct TileForRegisters {
    /// The width of a vector register.
    #[pass(default = 256)]
    vector_bits: u32,
    /// The number of vector registers.
    #[pass(default = 16)]
    vector_registers: u32,
}

impl Run for TileForRegisters {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let registers = Registers::new(ir, scope, self.vector_bits, self.vector_registers)?;
        for op in innermost_ops(ir, scope) {
            let Some(shape) = Shape::of(ir, op) else { continue };
            let contraction = Contraction::of(ir, op);
            // Lanes that lie apart in memory are no faster than scalars, unless packing will bring them together.
            if contraction.is_none() && !shape.lanes_are_adjacent(ir, op) {
                continue;
            }
            let (rows, columns) = registers.result_tile(ir, op);
            let reduces = op.iterator_types(ir).contains(&IteratorType::Reduction);
            let lanes = if reduces { columns } else { registers.lanes(ir, op) };
            let m = contraction.map(|contraction| contraction.m);
            let outer = shape.outer.iter().filter(|&&dim| Some(dim) != m).map(|&dim| (dim, 1, Tail::Clamp));
            let steps = outer.chain(m.map(|m| (m, rows, Tail::Singles))).chain([(shape.lane, lanes, Tail::Peel)]);
            tile(ir, op, &steps.map(|(dim, size, tail)| Step { dim, size, tail }).collect::<Vec<_>>());
        }
        Ok(())
    }
}
