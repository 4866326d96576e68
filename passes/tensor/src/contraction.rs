//! Recognizing ops that use their operands as a matrix product does, whatever their body and the order of their loops.

use terrace_ir::prelude::*;
use terrace_linalg::{IteratorType, LinalgOp};

/// The loops of an op with two inputs and one init that play the parts of those in `C[m, n] += A[m, k] * B[k, n]`.
#[derive(Clone, Copy)]
pub(crate) struct Contraction {
    /// A loop of the init that only the left input has.
    pub(crate) m: usize,
    /// The init's last dimension, which only the right input has.
    pub(crate) n: usize,
    /// A reduction that both inputs have.
    pub(crate) k: usize,
    /// The position of the right input among the operands.
    pub(crate) right: usize,
}

impl Contraction {
    pub(crate) fn of(ir: &Ir, op: LinalgOp) -> Option<Self> {
        let (maps, iterators) = (op.indexing_maps(ir), op.iterator_types(ir));
        let [_, _, output] = maps[..] else { return None };
        let outputs = output.dim_positions(ir).filter(|_| op.input_count(ir) == 2)?;
        let has = |operand: usize, dim: usize| maps[operand].uses_dim(ir, dim);
        let n = *outputs.last()?;
        let right = (0..2).find(|&operand| has(operand, n) && !has(1 - operand, n))?;
        let m = *outputs.iter().rfind(|&&dim| has(1 - right, dim) && !has(right, dim))?;
        let k = (0..iterators.len())
            .rfind(|&dim| iterators[dim] == IteratorType::Reduction && has(0, dim) && has(1, dim))?;
        Some(Self { m, n, k, right })
    }
}
