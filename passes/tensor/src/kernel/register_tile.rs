//! The part of a structured op that is computed in registers at once, and the attributes that record it.

use terrace_ir::prelude::*;

use super::Nest;

/// The attribute with the iterations of each loop in one tile.
const SIZES: &str = "register_tile";

/// The attribute with the iterations of each loop in one vector: the number of lanes for one loop, and 1 for the
/// others.
const VECTOR: &str = "vector_tile";

/// The most vectors in a tile, and the most lanes in one of them.
const MAX_COUNT: i64 = 256;

/// A box of iterations that is a few vectors.
#[derive(Clone, Debug)]
pub(crate) struct RegisterTile {
    /// The loop that the lanes run along.
    pub(crate) lane: usize,
    /// The number of lanes of a vector, a power of two.
    pub(crate) width: i64,
    /// The iterations of each loop. That of `lane` is a multiple of `width`, and that of any other reduction is 1.
    pub(crate) sizes: Vec<i64>,
}

impl RegisterTile {
    pub(crate) fn is_recorded(ir: &Ir, op: Op) -> bool {
        op.attr(ir, SIZES).is_some() || op.attr(ir, VECTOR).is_some()
    }

    /// The tile that the attributes of the op ask for.
    pub(crate) fn recorded(ir: &Ir, nest: &Nest) -> Result<Option<Self>> {
        let op = *nest.stage.op;
        if !Self::is_recorded(ir, op) {
            return Ok(None);
        }
        let read = |name: &str| {
            let sizes = op.attr(ir, name).and_then(|attr| attr.as_dense_array::<i64>(ir));
            let sizes = sizes.filter(|sizes| sizes.len() == nest.ranges.len() && sizes.iter().all(|&size| size > 0));
            sizes.ok_or_else(|| {
                op.error(ir, format!("needs a positive size for each loop in `{name} = array<i64: ...>`"))
            })
        };
        let (sizes, vector) = (read(SIZES)?, read(VECTOR)?);
        let lane = vector.iter().position(|&size| size > 1).unwrap_or(0);
        let width = terrace_ir::element_count(vector).filter(|&all| vector.get(lane) == Some(&all)).unwrap_or(0);
        let is_vector = (2..=MAX_COUNT).contains(&width) && width.count_ones() == 1;
        ensure!(ir, op, is_vector, "needs one power of two up to {MAX_COUNT} in `{VECTOR}`, and 1 for the other loops");
        let count = terrace_ir::element_count(sizes).filter(|_| sizes[lane] % width == 0);
        let is_small = count.is_some_and(|count| count / width <= MAX_COUNT);
        ensure!(ir, op, is_small, "needs a `{SIZES}` of at most {MAX_COUNT} whole vectors");
        let is_whole = nest.reductions.iter().all(|&dim| dim == lane || sizes[dim] == 1);
        ensure!(ir, op, is_whole, "needs a size of 1 in `{SIZES}` for each reduction that has no lanes");
        Ok(Some(Self { lane, width, sizes: sizes.to_vec() }))
    }

    pub(crate) fn record(&self, ir: &mut Ir, op: Op) {
        let vector: Vec<i64> = (0..self.sizes.len()).map(|dim| self.unit(dim)).collect();
        for (name, sizes) in [(SIZES, &self.sizes), (VECTOR, &vector)] {
            let sizes = Attr::dense_array(ir, sizes);
            ir.set_attr(op, name, Some(sizes));
        }
    }

    /// The iterations of the loop `dim` in one vector.
    pub(crate) fn unit(&self, dim: usize) -> i64 {
        if dim == self.lane { self.width } else { 1 }
    }
}
