//! Tiling and fusion: an op becomes loops around the same op on parts of its operands.
//!
//! All of it goes through [`Tileable`], so it works on the ops of other crates too.

mod fusion;
mod interface;
mod layouts;
mod nest;
mod structured;

use terrace_ir::prelude::*;

pub use self::fusion::Fuse;
pub use self::interface::{Extent, Stretch, Tileable, TileableOp, copy_on_parts};
pub use self::nest::{Loops, Tiling, tile_and_fuse};

/// Tiles every op that can be tiled by the given sizes.
#[derive(Pass, Debug)]
#[pass(name = "linalg-tile")]
#[non_exhaustive]
pub struct Tile {
    /// A size per loop. A loop whose size is 0 or missing is left whole.
    sizes: Vec<i64>,
    /// The loops that come first in the nest, outermost first. The others follow in their order.
    interchange: Vec<i64>,
    /// Gives the last, partial tile code of its own, so that the others have a static size.
    peel: bool,
    /// Builds one `scf.forall` rather than a nest of `scf.for`.
    forall: bool,
    /// Computes the producers of an op tile by tile inside its loops.
    fuse: bool,
    /// The name of the only ops to tile.
    op_name: String,
}

impl Run for Tile {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        ensure!(ir, scope, self.sizes.iter().all(|&size| size >= 0), "cannot be tiled by a negative size");
        ensure!(ir, scope, !(self.peel && self.forall), "cannot be tiled with both `peel` and `forall`");
        let (peeled, plain) =
            (self.peel.then_some(Loops::Peeled), if self.forall { Loops::Forall } else { Loops::For });
        let mut sizes: Vec<(usize, i64)> = self.sizes.iter().copied().enumerate().filter(|it| it.1 > 0).collect();
        sizes.sort_by_key(|&(dim, _)| self.interchange.iter().position(|&it| it == dim as i64).unwrap_or(usize::MAX));
        // Users go first, so that their producers are still ops that can be fused.
        for op in scope.post_order(ir).into_iter().rev().filter(|&op| op != scope) {
            let is_chosen = !op.is_erased(ir) && (self.op_name.is_empty() || op.name(ir) == self.op_name);
            let Some(op) = is_chosen.then(|| op.cast::<TileableOp>(ir)).flatten() else { continue };
            let loops = op.loop_kinds(ir).len();
            let sizes = sizes.iter().copied().filter(|&(dim, _)| dim < loops).collect();
            let tiling = Tiling { sizes, loops: peeled.unwrap_or(plain) };
            if let Some((dim, why)) = tiling.obstacle(ir, op) {
                return Err(op.error(ir, format!("cannot be tiled in loop {dim}: {why}")));
            }
            let block = op.parent_block(ir);
            tile_and_fuse(ir, op, &tiling, &|ir, producer| self.fuse && producer.parent_block(ir) == block);
        }
        Ok(())
    }
}
