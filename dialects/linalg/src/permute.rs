//! `linalg.transpose` and `linalg.broadcast`, which move elements and compute nothing.

use terrace_ir::prelude::*;

use crate::fill::forwarding_body;
use crate::{IteratorType, Linalg, syntax};

/// A ranked tensor or a memref.
pub type TensorOrMemRef = Or<AnyRankedTensor, AnyMemRef>;

/// Reorders dimensions: dimension `i` of the result is dimension `permutation[i]` of the input.
#[derive(Op)]
#[op(name = "linalg.transpose", traits(RecursiveMemoryEffects), interfaces(Linalg), syntax, verify, no_builder)]
#[op(result_name = "transposed")]
pub struct Transpose {
    input: Operand<TensorOrMemRef>,
    init: Operand<TensorOrMemRef>,
    result: Vec<Output<AnyTensor>>,
    permutation: Array<i64>,
    region: SingleBlock,
}

/// Builds a `linalg.transpose`.
pub fn transpose(b: &mut Builder, input: Value, init: Value, permutation: &[i64]) -> TransposeOp {
    let (types, region) = (crate::result_types(b, &[init]), forwarding_body(b, input, init));
    TransposeOp::build(b, input, init, &types, permutation, region)
}

impl Linalg for TransposeOp {
    fn indexing_maps(self, ir: &Ir) -> Vec<AffineMap> {
        let (permutation, rank) = (self.permutation(ir), self.init(ir).ty(ir).rank(ir));
        let inverse = (0..rank as i64).filter_map(|dim| permutation.iter().position(|&source| source == dim));
        vec![AffineMap::projection(ir, rank, inverse), AffineMap::identity(ir, rank)]
    }

    fn iterator_types(self, ir: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; self.init(ir).ty(ir).rank(ir)]
    }
}

impl Verify for TransposeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (permutation, input) = (self.permutation(ir), self.input(ir).ty(ir).shape(ir));
        let is_permutation = permutation.len() == input.len() && are_distinct_dims(permutation, input.len());
        ensure!(ir, self, is_permutation, "needs a permutation of {} dimensions, found {permutation:?}", input.len());
        let expected: Vec<_> = permutation.iter().map(|&dim| input[dim as usize]).collect();
        require_shape(ir, self.op(), "init", self.init(ir), &expected)?;
        crate::verify::structured(ir, self.op())
    }
}

impl Syntax for TransposeOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        parse_forwarding(p, state, "permutation")
    }

    fn print(self, p: &mut Printer) {
        syntax::print_with_list(p, self.op(), "permutation", self.permutation(p.ir()));
    }
}

/// Repeats its input along new dimensions, which `dimensions` lists by their positions in the result.
#[derive(Op)]
#[op(name = "linalg.broadcast", traits(RecursiveMemoryEffects), interfaces(Linalg), syntax, verify, no_builder)]
#[op(result_name = "broadcasted")]
pub struct Broadcast {
    input: Operand<TensorOrMemRef>,
    init: Operand<TensorOrMemRef>,
    result: Vec<Output<AnyTensor>>,
    dimensions: Array<i64>,
    region: SingleBlock,
}

/// Builds a `linalg.broadcast`.
pub fn broadcast(b: &mut Builder, input: Value, init: Value, dimensions: &[i64]) -> BroadcastOp {
    let (types, region) = (crate::result_types(b, &[init]), forwarding_body(b, input, init));
    BroadcastOp::build(b, input, init, &types, dimensions, region)
}

impl Linalg for BroadcastOp {
    fn indexing_maps(self, ir: &Ir) -> Vec<AffineMap> {
        let rank = self.init(ir).ty(ir).rank(ir);
        vec![AffineMap::projection(ir, rank, other_dims(self.dimensions(ir), rank)), AffineMap::identity(ir, rank)]
    }

    fn iterator_types(self, ir: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; self.init(ir).ty(ir).rank(ir)]
    }
}

impl Verify for BroadcastOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (added, init) = (self.dimensions(ir), self.init(ir).ty(ir).shape(ir));
        let rank = init.len();
        ensure!(ir, self, are_distinct_dims(added, rank), "needs distinct dimensions below {rank}, found {added:?}");
        let expected: Vec<_> = other_dims(added, rank).map(|dim| init[dim]).collect();
        require_shape(ir, self.op(), "input", self.input(ir), &expected)?;
        crate::verify::structured(ir, self.op())
    }
}

impl Syntax for BroadcastOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        parse_forwarding(p, state, "dimensions")
    }

    fn print(self, p: &mut Printer) {
        syntax::print_with_list(p, self.op(), "dimensions", self.dimensions(p.ir()));
    }
}

fn parse_forwarding(p: &mut Parser, state: &mut OpState, list: &str) -> Result<()> {
    syntax::parse_with_implied_results(p, state, Some(list))?;
    let region = p.empty_region();
    syntax::add_implied_body(p, state, region, |_, elements| match elements {
        [input, _] => Ok(*input),
        _ => Err("takes one input and one init".to_owned()),
    })
}

pub(crate) fn are_distinct_dims(dims: &[i64], rank: usize) -> bool {
    let mut seen = vec![false; rank];
    dims.iter().all(|&dim| seen.get_mut(dim as usize).is_some_and(|seen| !std::mem::replace(seen, true)))
}

/// The dimensions below `rank` that are not in `dims`.
pub(crate) fn other_dims(dims: &[i64], rank: usize) -> impl Iterator<Item = usize> {
    (0..rank).filter(|&dim| !dims.contains(&(dim as i64)))
}

/// `role` names `value` in the message.
pub(crate) fn require_shape(ir: &Ir, op: Op, role: &str, value: Value, shape: &[i64]) -> Result<()> {
    let ty = value.ty(ir);
    if ty.shape(ir) == shape { Ok(()) } else { Err(shape_error(ir, op, role, ty, shape)) }
}

pub(crate) fn shape_error(ir: &Ir, op: Op, role: &str, found: Type, shape: &[i64]) -> Diagnostic {
    let sizes: Vec<_> = shape.iter().map(|&size| if size == DYNAMIC { "?".into() } else { size.to_string() }).collect();
    op.error(ir, format!("has `{}` as its {role}, expected the shape [{}]", found.display(ir), sizes.join(", ")))
}
