//! The passes that shape structured ops for the vectorizer, in the order in which they run: they rearrange operands and
//! loops, choose register tiles, cut blocks for caches and threads, and pack.

mod blocks;
mod collapse;
mod conversions;
mod pack;
mod pairs;
mod panels;
mod registers;
mod unfold;

use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, LinalgOp};

pub use self::blocks::TileForCache;
pub use self::collapse::CollapseKernelLoops;
pub use self::conversions::HoistConversions;
pub use self::pack::PackContractions;
pub use self::pairs::PairProducts;
pub use self::registers::ChooseRegisterTiles;
pub(crate) use self::registers::Machine;
pub use self::unfold::UnfoldWindows;

/// Replaces `op` with a generic that reads the input at `position` from `value`, at `subscripts`.
fn replace_input(b: &mut Builder, op: LinalgOp, position: usize, value: Value, subscripts: &[AffineExpr]) -> Op {
    let (mut inputs, inits, mut maps) = (op.inputs(b).to_vec(), op.inits(b).to_vec(), op.indexing_maps(b));
    (inputs[position], maps[position]) = (value, maps[position].with_results(b, subscripts));
    let (iterators, body) = (op.iterator_types(b), op.region_at(b, 0));
    let body = b.take_region(body);
    let new = linalg::generic_with_region(b, &inputs, &inits, &maps, &iterators, body);
    let attributes = op.extra_attrs(b);
    b.set_extra_attrs(*new, attributes);
    b.replace_op_with(*op, *new);
    *new
}

/// Copies elements of `source` to `dest`, over the loops that the two maps take. Gives `dest` as it is afterwards.
pub(crate) fn copy_through(b: &mut Builder, source: Value, dest: Value, maps: [AffineMap; 2]) -> Value {
    let iterators = vec![IteratorType::Parallel; maps[0].dims(b)];
    let copy = linalg::generic(b, &[source], &[dest], &maps, &iterators, |_, elements| vec![elements[0]]);
    copy.results(b).get(0).unwrap_or(dest)
}
