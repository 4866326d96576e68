//! `convert-elementwise-to-linalg`.

use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType};
use terrace_tensor as tensor;

/// Turns each element-wise op on ranked tensors, such as an `arith.addf`, into a `linalg.generic`.
#[derive(Pass, Debug)]
#[pass(name = "convert-elementwise-to-linalg")]
#[non_exhaustive]
pub struct ConvertElementwiseToLinalg;

impl Run for ConvertElementwiseToLinalg {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let ops: Vec<Op> = root.walk(ir).filter(|&op| is_on_tensors(ir, op)).collect();
        for op in ops {
            convert(&mut Builder::before(ir, op), op);
        }
        Ok(())
    }
}

/// A select with one condition for all elements is left out, since it needs no loop.
fn is_on_tensors(ir: &Ir, op: Op) -> bool {
    let is_plain = |ty: Type| matches!(ty.kind(ir), TypeKind::Tensor { encoding: None, .. });
    op.has(ir, Trait::Elementwise)
        && op.regions(ir).is_empty()
        && !(op.operands(ir).is_empty() || op.results(ir).is_empty())
        && op.operand_types(ir).chain(op.result_types(ir)).all(is_plain)
}

fn convert(b: &mut Builder, op: Op) {
    let mut state = OpState::of(b, op);
    let (inputs, types) = (state.operands.to_vec(), state.types.clone());
    let sizes = tensor::sizes_of(b, inputs[0]);
    let inits: Values = types
        .iter()
        .map(|ty| {
            let element = ty.element(b);
            tensor::empty(b, &sizes, element)
        })
        .collect();
    let maps = vec![AffineMap::identity(b, sizes.len()); inputs.len() + inits.len()];
    let generic =
        linalg::generic(b, &inputs, &inits, &maps, &vec![IteratorType::Parallel; sizes.len()], |b, elements| {
            state.operands = elements[..inputs.len()].into();
            state.types.iter_mut().for_each(|ty| *ty = ty.element(b));
            b.create(state).results(b).to_vec()
        });
    let results = generic.results(b).iter().zip(types);
    let results: Values = results.map(|(result, ty)| tensor::cast_if_needed(b, result, ty)).collect();
    b.replace_op(op, &results);
}
