//! Joining tensors along a dimension.

use terrace_ir::prelude::*;
use terrace_ir::{dynamic_add, shapes_compatible};

use crate::{refine_result, relaxed_source};

/// Gives its inputs one after the other along the dimension `dim`.
#[derive(Op)]
#[op(name = "tensor.concat", traits(Pure), interfaces(ResultSizes), verify, fold, canonicalize = patterns, no_builder)]
#[op(result_name = "concat", format = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)")]
pub struct Concat {
    dim: i64,
    inputs: Vec<Operand<AnyRankedTensor>>,
    result: Output<AnyRankedTensor>,
}

/// `inputs` one after the other along `dim`.
///
/// # Panics
/// If there is no input, or their other sizes disagree.
pub fn concat(b: &mut Builder, dim: usize, inputs: &[Value]) -> Value {
    let shape = joined_shape(b, dim, inputs).expect("the inputs fit together");
    ConcatOp::build(b, dim as i64, inputs, inputs[0].ty(b).with_shape(b, &shape)).result(b)
}

fn joined_shape(ir: &Ir, dim: usize, inputs: &[Value]) -> Option<Vec<i64>> {
    let mut joined = inputs.first()?.ty(ir).shape(ir).to_vec();
    for shape in inputs[1..].iter().map(|input| input.ty(ir).shape(ir)) {
        for (position, (joined, &size)) in joined.iter_mut().zip(shape).enumerate() {
            *joined = match position == dim {
                true => dynamic_add(*joined, size),
                false => shapes_compatible(&[*joined], &[size]).then_some(size.max(*joined))?,
            };
        }
    }
    Some(joined)
}

impl Verify for ConcatOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (dim, inputs, ty) = (self.dim(ir), self.inputs(ir), self.result(ir).ty(ir));
        ensure!(ir, self, !inputs.is_empty(), "expects at least one input");
        let is_like = |input: Type| input.rank(ir) == ty.rank(ir) && input.element(ir) == ty.element(ir);
        ensure!(
            ir,
            self,
            self.operand_types(ir).all(is_like),
            "expects inputs with the rank and the elements of its result"
        );
        ensure!(ir, self, (0..ty.rank(ir) as i64).contains(&dim), "joins along dimension {dim}, which does not exist");
        let shape = joined_shape(ir, dim as usize, inputs);
        let shape =
            shape.ok_or_else(|| self.error(ir, "has inputs whose sizes differ in a dimension that is not joined"))?;
        let (found, expected) = (ty.display(ir), ty.with_shape(ir, &shape).display(ir));
        ensure!(ir, self, shapes_compatible(&shape, ty.shape(ir)), "gives `{found}`, expected `{expected}`");
        Ok(())
    }
}

impl ResultSizes for ConcatOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        (dim as i64 != self.dim(ir)).then(|| Size::Of(self.inputs(ir)[0], dim))
    }
}

impl Fold for ConcatOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let &[only] = self.inputs(ir) else { return None };
        (only.ty(ir) == self.result(ir).ty(ir)).then(|| only.into())
    }
}

fn patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: ConcatOp| {
        let inputs: Vec<_> = op.inputs(ir).iter().map(|&it| relaxed_source(ir, it).unwrap_or(it)).collect();
        let old = op.result(ir).ty(ir).shape(ir);
        let shape = joined_shape(ir, op.dim(ir) as usize, &inputs).filter(|shape| shapes_compatible(shape, old));
        let shape: Vec<_> = shape.ok_or("the sizes disagree")?.into_iter().zip(old).map(|(a, &b)| a.max(b)).collect();
        require(shape != old || inputs != op.inputs(ir), "its type is as static as can be").map(|()| (inputs, shape))
    };
    set.add_fn("more static concatenation", find, |b, op: ConcatOp, (inputs, shape): (Vec<Value>, Vec<i64>)| {
        op.set_inputs(b, &inputs);
        refine_result(b, op.result(b), &shape);
        Ok(())
    });
}
