//! What the ops that only move lanes about have in common: each can say where a lane of its result comes from.
//!
//! That one question is enough to fold them on constants, to look through them, and to lower them.

use terrace_ir::prelude::*;

use crate::shape::{linearize, positions};

/// Folding makes no constant with more elements than this, unless it is a splat.
const FOLD_LIMIT: i64 = 256;

/// A lane of a vector, or a whole scalar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lane {
    /// The vector or scalar.
    pub value: Value,
    /// An index per dimension of the vector.
    pub position: Vec<i64>,
}

impl Lane {
    /// The lane of `value` at `position`.
    pub fn new(value: Value, position: impl Into<Vec<i64>>) -> Self {
        Self { value, position: position.into() }
    }
}

/// An op each lane of whose results is a lane of an operand.
#[interface]
pub trait Rearrange {
    /// Whether [`source_of`](Self::source_of) can answer: no position is dynamic.
    fn is_static(self, _ir: &Ir) -> bool {
        true
    }

    /// Where the lane at `position` of the `result`th result comes from; `None` if it is poison.
    fn source_of(self, ir: &Ir, result: usize, position: &[i64]) -> Option<Lane>;
}

impl RearrangeOp {
    /// The view of `op`, if all its lanes can be traced: positions are static, and no vector is scalable.
    pub fn traceable(ir: &Ir, op: Op) -> Option<Self> {
        let fixed = op.operand_types(ir).chain(op.result_types(ir)).all(|ty| ty.scalable_dims(ir).is_empty());
        op.cast::<Self>(ir).filter(|op| fixed && op.is_static(ir))
    }
}

/// Folds a rearranging op whose result is one of its operands, or whose lanes are all constants.
pub(crate) fn fold_rearrangement(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let ty = op.results(ir).get(0).filter(|_| op.results(ir).len() == 1)?.ty(ir);
    let mut sources = op.operands(ir).iter().zip(constants).map(|(_, constant)| Some(constant.as_ref()?.unsplat(ir)));
    let first = sources.next()?.filter(|attr| attr.ty(ir) == Some(ty.element(ir)));
    if let Some(splat) = first.filter(|_| sources.all(|other| other == first)) {
        return splat.broadcast(ir, ty).map(Folded::Attr);
    }
    let op = RearrangeOp::traceable(ir, op).filter(|_| ty.element_count(ir).unwrap_or(1) <= FOLD_LIMIT)?;
    let lanes = || positions(ty.shape(ir)).map(|position| (op.source_of(ir, 0, &position), position));
    let whole = lanes().next()?.0.map(|lane| lane.value).filter(|value| value.ty(ir) == ty);
    if let Some(value) = whole.filter(|&value| lanes().all(|(lane, at)| lane == Some(Lane::new(value, at)))) {
        return Some(value.into());
    }
    let constant = |lane: Lane| {
        let attr = constants[op.operands(ir).iter().position(|&operand| operand == lane.value)?]?;
        match attr.as_dense(ir) {
            Some(dense) => Some(dense.element(ir, linearize(dense.ty.shape(ir), &lane.position) as usize)),
            None => Some(attr).filter(|attr| attr.ty(ir) == Some(ty.element(ir))),
        }
    };
    let elements = lanes().map(|(lane, _)| constant(lane?)).collect::<Option<Vec<Attr>>>()?;
    Some(if ty.is_vector(ir) { Attr::dense(ir, ty, elements) } else { elements[0] }.into())
}
