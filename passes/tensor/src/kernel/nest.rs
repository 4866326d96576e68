//! A structured op as a loop nest whose parallel iterations may run in any order.

use terrace_ir::prelude::*;
use terrace_linalg::{IteratorType, LinalgOp};

use super::Access;
use crate::bounds::size_bound;
use crate::shaped::can_slice;

/// Ops with more loops stay as they are, which bounds the recursion over loops.
const MAX_LOOPS: usize = 16;

/// Longer loops stay as they are, so that arithmetic on trip counts and subscripts cannot overflow.
const MAX_RANGE: i64 = 1 << 31;

/// One op of a kernel, described in the loops of the kernel's root.
#[derive(Clone)]
pub(crate) struct Stage {
    pub(crate) op: LinalgOp,
    pub(crate) operands: Vec<Access>,
    pub(crate) input_count: usize,
    /// The root's loop that each loop of the op runs along. Loops of one iteration have none.
    pub(crate) loops: Vec<Option<usize>>,
}

impl Stage {
    pub(crate) fn inits(&self) -> &[Access] {
        &self.operands[self.input_count..]
    }

    /// The tensors and memrefs among the inputs whose elements the body uses, with their positions.
    pub(crate) fn read_inputs<'a>(&'a self, ir: &'a Ir) -> impl Iterator<Item = (usize, &'a Access)> + Clone {
        let inputs = self.operands[..self.input_count].iter().enumerate();
        inputs.filter(|(position, access)| !access.subscripts.is_empty() && self.op.reads_operand(ir, *position))
    }
}

/// An op each of whose parallel iterations owns one element of each init.
pub(crate) struct Nest {
    pub(crate) stage: Stage,
    /// The trip count of each loop, or [`DYNAMIC`].
    pub(crate) ranges: Vec<i64>,
    /// A number that each trip count never exceeds, if one is known.
    pub(crate) bounds: Vec<Option<i64>>,
    /// The parallel loops that may have several iterations, in the order of the first init's dimensions.
    pub(crate) parallel: Vec<usize>,
    /// The reductions that may have several iterations, outermost first.
    pub(crate) reductions: Vec<usize>,
}

impl Nest {
    pub(crate) fn of(ir: &Ir, op: LinalgOp) -> Option<Self> {
        let (ranges, input_count) = (op.static_loop_ranges(ir), op.input_count(ir));
        // A failed assertion ends the program, whichever iteration gets there first.
        let commutes =
            |inner: Op| inner.regions(ir).is_empty() && (inner.has_no_effects(ir) || inner.name(ir) == "cf.assert");
        let is_plain = ranges.len() <= MAX_LOOPS
            && ranges.iter().all(|&range| range != 0 && range < MAX_RANGE)
            && op.operand_types(ir).all(|ty| can_slice(ir, ty))
            && op.body(ir).ops(ir).all(commutes);
        let accesses = op.operands(ir).iter().zip(op.indexing_maps(ir)).filter(|_| is_plain);
        let operands: Vec<Access> =
            accesses.map(|(&it, map)| Access::of(ir, it, map, &ranges)).collect::<Option<_>>()?;
        let parallel: Vec<usize> = operands.get(input_count)?.exact.iter().flatten().copied().collect();
        let loops: Vec<Option<usize>> = (0..ranges.len()).map(|dim| Some(dim).filter(|_| ranges[dim] != 1)).collect();
        let kinds = op.iterator_types(ir);
        let reduces = |dim: &usize| kinds[*dim] == IteratorType::Reduction;
        let is_owned = |init: &Access| {
            !init.value.ty(ir).is_vector(ir)
                && init.is_plain(ir)
                && loops.iter().flatten().all(|dim| init.uses(*dim) != reduces(dim))
        };
        if !operands[input_count..].iter().all(is_owned) {
            return None;
        }
        let bound = |(operand, dim)| size_bound(ir, operand, dim).filter(|bound| (1..MAX_RANGE).contains(bound));
        let bounds = op.loop_sources(ir).into_iter().map(bound).collect();
        let reductions = loops.iter().flatten().copied().filter(reduces).collect();
        Some(Self { stage: Stage { op, operands, input_count, loops }, ranges, bounds, parallel, reductions })
    }

    /// The most iterations that each loop has, or `assumed` where nothing is known.
    pub(crate) fn extents(&self, assumed: i64) -> Vec<i64> {
        self.bounds.iter().map(|bound| bound.unwrap_or(assumed)).collect()
    }

    /// The position of the right input, if the op is a contraction: a reduction over two inputs, of which just that one
    /// varies along the innermost dimension of the result. A convolution is one too.
    pub(crate) fn right_input(&self, ir: &Ir) -> Option<usize> {
        let (&columns, inputs) = (self.parallel.last()?, self.stage.read_inputs(ir));
        let mut varying = inputs.clone().filter(|(_, access)| access.uses(columns));
        let (right, _) = varying.next()?;
        (varying.next().is_none() && inputs.count() == 2 && !self.reductions.is_empty()).then_some(right)
    }

    /// About how many elements of the result each element of an operand contributes to, windows aside.
    pub(crate) fn reuse(&self, operand: usize) -> f64 {
        /// What a loop of unknown length counts as.
        const USUAL: i64 = 64;
        let lacking = self.parallel.iter().filter(|&&dim| !self.stage.operands[operand].uses(dim));
        lacking.map(|&dim| self.bounds[dim].unwrap_or(USUAL) as f64).product()
    }
}
