//! One structured op, evaluated a point at a time.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_linalg::LinalgOp;
use terrace_memref as memref;

/// A structured op on buffers, with what it takes long to ask it for.
pub(super) struct Nest {
    pub(super) op: LinalgOp,
    pub(super) operands: Vec<Value>,
    pub(super) maps: Vec<AffineMap>,
    /// How many of the operands are inputs.
    pub(super) inputs: usize,
}

impl Nest {
    pub(super) fn of(ir: &Ir, op: LinalgOp) -> Self {
        Self { op, operands: op.operands(ir).to_vec(), maps: op.indexing_maps(ir), inputs: op.input_count(ir) }
    }

    /// The positions of the operands that are written.
    pub(super) fn outputs(&self) -> std::ops::Range<usize> {
        self.inputs..self.operands.len()
    }

    /// Whether the body reads elements of `operand`, and that is a buffer.
    pub(super) fn loads(&self, ir: &Ir, operand: usize) -> bool {
        self.op.reads_operand(ir, operand) && self.operands[operand].ty(ir).is_memref(ir)
    }

    /// Whether the body changes nothing but the outputs. It may check assertions.
    pub(super) fn only_computes(&self, ir: &Ir) -> bool {
        self.op.body(ir).ops(ir).all(|op| op.only_reads(ir) || op.is::<terrace_cf::AssertOp>(ir))
    }

    /// The operands that are buffers, and the buffers that the body looks into by itself.
    pub(super) fn buffers(&self, ir: &Ir) -> impl Iterator<Item = Value> {
        self.op.walk(ir).flat_map(|op| op.operands(ir).iter().copied()).filter(|value| value.ty(ir).is_memref(ir))
    }

    pub(super) fn subscripts(&self, b: &mut Builder, operand: usize, point: &[IndexValue]) -> Vec<IndexValue> {
        let map = self.maps[operand];
        map.permute(b, point).unwrap_or_else(|| affine::composed_results(b, map, point))
    }

    pub(super) fn load(&self, b: &mut Builder, operand: usize, point: &[IndexValue]) -> Value {
        let subscripts = self.subscripts(b, operand, point);
        let indices = arith::index_values(b, &subscripts);
        memref::load(b, self.operands[operand], &indices)
    }

    pub(super) fn store(&self, b: &mut Builder, operand: usize, point: &[IndexValue], element: Value) {
        let subscripts = self.subscripts(b, operand, point);
        let indices = arith::index_values(b, &subscripts);
        memref::store(b, element, self.operands[operand], &indices);
    }

    /// Copies the body for `point`, and gives what it yields. The elements that are not `given` are loaded.
    pub(super) fn evaluate(&self, b: &mut Builder, point: &[IndexValue], given: &[(usize, Value)]) -> Values {
        let element = |(operand, &value): (usize, &Value)| match given.iter().find(|it| it.0 == operand) {
            Some(&(_, element)) => element,
            None if self.loads(b, operand) => self.load(b, operand, point),
            None => value,
        };
        let elements: Values = self.operands.iter().enumerate().map(element).collect();
        self.op.copy_body(b, &elements, |b, dim| arith::index_value(b, point[dim])).into()
    }
}

/// Moves the `linalg.index` ops of `op` out of the regions in its body, as [`Nest::evaluate`] needs.
pub(super) fn hoist_indices(ir: &mut Ir, op: LinalgOp) {
    let body = op.body(ir);
    for index in op.index_ops(ir) {
        if index.parent_block(ir) != Some(body) {
            ir.move_op(*index, Point::start(ir, body));
        }
    }
}
