//! Converting the left input of a contraction ahead of it.
//!
//! The left input is read one element at a time, once for each tile of columns. Widening an `i8` or an `f16` there, or
//! taking a zero point off it, is scalar work in the innermost loop; done beforehand it is a fraction of one vector op.

use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, LinalgOp};
use terrace_tensor as tensor;

use super::replace_input;
use crate::kernel::{Nest, suits_lanes};

/// How many columns have to use an element for its conversion to be worth keeping.
const MIN_REUSE: f64 = 32.0;

/// Moves what the body of a contraction does to the left input alone into an element-wise op before it.
#[derive(Pass, Debug)]
#[pass(name = "linalg-hoist-conversions")]
#[non_exhaustive]
pub struct HoistConversions;

impl Run for HoistConversions {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.find_all::<LinalgOp>(ir) {
            let Some(nest) = Nest::of(ir, op).filter(|_| op.is_on_tensors(ir)) else { continue };
            let Some(right) = nest.right_input(ir) else { continue };
            let left = nest.stage.read_inputs(ir).map(|(position, _)| position).find(|&position| position != right);
            if let Some(left) = left.filter(|&left| nest.reuse(left) >= MIN_REUSE) {
                hoist(&mut Builder::before(ir, *op), op, left);
            }
        }
        Ok(())
    }
}

/// The pure ops of the body that need nothing but the input at `left` and scalars, and the one value that they make of
/// it.
fn conversion(ir: &Ir, op: LinalgOp, left: usize) -> Option<(Vec<Op>, Value)> {
    let (body, mut ops) = (op.body(ir), Vec::new());
    let scalars = op.inputs(ir).iter().zip(body.args(ir)).filter(|(input, _)| !input.ty(ir).is_shaped(ir));
    let mut fixed: foldhash::HashSet<Value> = scalars.map(|(_, &arg)| arg).collect();
    let mut converted = body.arg(ir, left);
    for inner in body.ops(ir) {
        let is_simple = inner.has(ir, Trait::Elementwise) || inner.has(ir, Trait::ConstantLike);
        let is_known =
            |value: &Value| *value == converted || fixed.contains(value) || !value.is_defined_inside(ir, *op);
        if !(is_simple && inner.is_pure(ir) && inner.results(ir).len() == 1 && inner.operands(ir).iter().all(is_known))
        {
            continue;
        }
        if !inner.operands(ir).contains(&converted) {
            fixed.insert(inner.result_at(ir, 0));
        } else if converted.users(ir).all(|user| user == inner) {
            converted = inner.result_at(ir, 0);
        } else {
            continue;
        }
        ops.push(inner);
    }
    (converted != body.arg(ir, left) && suits_lanes(converted.ty(ir))).then_some((ops, converted))
}

fn hoist(b: &mut Builder, op: LinalgOp, left: usize) {
    let Some((ops, converted)) = conversion(b, op, left) else { return };
    let (source, body, ty) = (op.operand(b, left), op.body(b), converted.ty(b));
    let sizes = tensor::sizes_of(b, source);
    let (empty, identity) = (tensor::empty(b, &sizes, ty), AffineMap::identity(b, sizes.len()));
    let iterators = vec![IteratorType::Parallel; sizes.len()];
    let ahead = linalg::generic(b, &[source], &[empty], &[identity; 2], &iterators, |b, elements| {
        let mut mapping = Mapping::default();
        mapping.insert_all(body.args(b).iter().copied(), op.inputs(b).iter().copied());
        mapping.insert(body.arg(b, left), elements[0]);
        ops.iter().for_each(|&inner| _ = b.copy(inner, &mut mapping));
        vec![mapping.value(converted)]
    });
    let arg = body.arg(b, left);
    b.replace_all_uses(converted, arg);
    for &inner in ops.iter().rev() {
        if inner.is_unused(b) {
            b.erase_op(inner);
        }
    }
    b.set_type(arg, ty);
    let (value, subscripts) = (ahead.result_at(b, 0), op.indexing_maps(b)[left].results(b));
    replace_input(b, op, left, value, subscripts);
}
