//! Look-ups at the current point, as inputs. Exporters write a broadcast of dynamic sizes as a look-up.

use terrace_arith::{CmpIOp, IntPredicate, SelectOp};
use terrace_ir::prelude::*;
use terrace_linalg::{GenericOp, IndexOp, LinalgOp};
use terrace_tensor::ExtractOp;

use super::nest::{Access, Nest, add_input};

pub(super) fn add_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: LinalgOp| {
        require(op.is::<GenericOp>(ir), "the op has a name")?;
        let mut lookups = op.body(ir).ops(ir).filter_map(|inner| inner.cast::<ExtractOp>(ir));
        lookups.find_map(|lookup| as_input(ir, op, lookup)).ok_or(Declined("nothing is looked up at the current point"))
    };
    set.add_fn("look-up as an input", find, |b, op, (nest, access, element): (Nest, Access, Value)| {
        add_input(b, op, nest, access, element);
        Ok(())
    });
}

fn as_input(ir: &Ir, op: LinalgOp, lookup: ExtractOp) -> Option<(Nest, Access, Value)> {
    let (value, element) = (lookup.tensor(ir), lookup.result(ir));
    let is_plain = crate::shaped::can_slice(ir, value.ty(ir)) && !value.is_defined_inside(ir, *op);
    let nest = Nest::of(ir, op).ok().filter(|_| is_plain && !element.is_unused(ir))?;
    let expr = |(position, &index): (usize, &Value)| {
        if index.constant_i64(ir) == Some(0) && value.ty(ir).shape(ir)[position] > 0 {
            return Some(AffineExpr::constant(ir, 0));
        }
        let size = origin(ir, Size::of(ir, value, position));
        let dim = unless_single(ir, index, size).unwrap_or(index).defined_by::<IndexOp>(ir)?.dim(ir) as usize;
        let is_as_long =
            |it: Access| it.map.result_of_dim(ir, dim).is_some_and(|at| origin(ir, Size::of(ir, it.value, at)) == size);
        nest.operands().any(is_as_long).then(|| AffineExpr::dim(ir, dim))
    };
    let exprs: Vec<AffineExpr> = lookup.indices(ir).iter().enumerate().map(expr).collect::<Option<_>>()?;
    let map = AffineMap::new(ir, nest.iterators.len(), 0, &exprs);
    map.is_projected_permutation_with_zeros(ir).then_some((nest, Access { value, map }, element))
}

/// `i`, if `index` is `size == 1 ? 0 : i`. The two are the same for each `i` below `size`.
fn unless_single(ir: &Ir, index: Value, size: Size) -> Option<Value> {
    let &[condition, single, other] = index.defined_by::<SelectOp>(ir)?.operands(ir) else { return None };
    let test = condition.defined_by::<CmpIOp>(ir).filter(|test| test.predicate(ir) == IntPredicate::Eq)?;
    let is_size = origin(ir, Size::Known(test.lhs(ir).into())) == size;
    (is_size && test.rhs(ir).constant_i64(ir) == Some(1) && single.constant_i64(ir) == Some(0)).then_some(other)
}

/// `size`, traced also through the `tensor.dim` that may give it.
fn origin(ir: &Ir, size: Size) -> Size {
    if let Size::Known(index) = size { Size::of_index(ir, index) } else { size }
}
