//! `linalg.fill` and `linalg.copy`: the named ops that have wrappers of their own.

use terrace_ir::prelude::*;

use crate::{IteratorType, Linalg, TypeFn, named};

/// Sets every element of its output to one value.
#[derive(Op)]
#[op(name = "linalg.fill", traits(RecursiveMemoryEffects), interfaces(Linalg), no_builder)]
#[op(syntax(named::parse, named::print), verify = named::verify)]
pub struct Fill {
    inputs: Vec<Operand>,
    outputs: Vec<Operand<AnyShaped>>,
    result_tensors: Vec<Output<AnyRankedTensor>>,
    region: SingleBlock,
}

/// Builds a `linalg.fill`. `value` has the element type of `init`.
pub fn fill(b: &mut Builder, value: Value, init: Value) -> FillOp {
    let (types, region) = (crate::result_types(b, &[init]), forwarding_body(b, value, init));
    FillOp::build(b, &[value], &[init], &types, region)
}

impl FillOp {
    /// What each element becomes.
    pub fn value(self, ir: &Ir) -> Value {
        self.operand(ir, 0)
    }

    /// The tensor or memref that is filled.
    pub fn init(self, ir: &Ir) -> Value {
        self.operand(ir, 1)
    }
}

/// Copies its input to its output, converting the elements if their types differ.
#[derive(Op)]
#[op(name = "linalg.copy", traits(RecursiveMemoryEffects), interfaces(Linalg), no_builder)]
#[op(syntax(named::parse, named::print), verify = named::verify)]
pub struct Copy {
    inputs: Vec<Operand>,
    outputs: Vec<Operand<AnyShaped>>,
    result_tensors: Vec<Output<AnyRankedTensor>>,
    #[attr(name = "cast")]
    conversion: Option<TypeFn>,
    region: SingleBlock,
}

/// Builds a `linalg.copy` between operands of one element type.
pub fn copy(b: &mut Builder, source: Value, init: Value) -> CopyOp {
    let (types, region) = (crate::result_types(b, &[init]), forwarding_body(b, source, init));
    CopyOp::build(b, &[source], &[init], &types, region)
}

/// A body that yields the element of `input`.
pub(crate) fn forwarding_body(b: &mut Builder, input: Value, init: Value) -> Region {
    let types = crate::scalar_types(b, &[input, init]);
    b.region(&types, |b, elements| {
        crate::yield_(b, &elements[..1]);
    })
}

macro_rules! linalg_by_name {
    ($($wrapper:ty),*) => {$(
        impl Linalg for $wrapper {
            fn indexing_maps(self, ir: &Ir) -> Vec<AffineMap> {
                named::indexing_maps(ir, self.op())
            }

            fn iterator_types(self, ir: &Ir) -> Vec<IteratorType> {
                named::iterator_types(ir, self.op())
            }
        }
    )*};
}

linalg_by_name!(FillOp, CopyOp);
