//! The pairs of iterations in which two references meet, as a Presburger set.
//!
//! Each reference is seen within a *root*, an op that runs once. A value that is defined in the root has a variable for each
//! of the two sides, and any other value has one for both. What is not affine becomes a variable without constraints, so
//! the set is never too small.

use std::collections::HashMap;

use terrace_affine::{self as affine, Applied, Scope};
use terrace_ir::prelude::*;
use terrace_ir::{AffineKind, AffineOp};
use terrace_presburger::{Expr, Set};

use super::{Aliasing, Reference};

/// The most pairs of references that one question may hand to the solver.
const MAX_PAIRS: usize = 2048;

/// How many of the ops around a reference contribute their bounds and conditions.
const MAX_ANCESTORS: usize = 24;

/// One of the two references of a conflict.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    /// The one that is given first.
    First,
    /// The other.
    Second,
}

/// The values of the loop counters at which two references touch the same element.
pub(crate) struct Conflict<'a, 'c> {
    ir: &'a Ir<'c>,
    roots: [Op; 2],
    variables: HashMap<(Option<Side>, Value), usize>,
    count: usize,
    set: Set,
}

/// Whether a reference of `first` may meet one of `second`, each given with its root, in iterations that `order` selects.
/// At least one of the two must write.
pub(crate) fn any_conflict(
    ir: &Ir,
    aliasing: &Aliasing,
    first: (Op, &[Reference]),
    second: (Op, &[Reference]),
    order: impl Fn(&mut Conflict) -> Set,
) -> bool {
    let pairs = first.1.iter().flat_map(|a| second.1.iter().map(move |b| (a, b)));
    let pairs: Vec<_> = pairs.filter(|(a, b)| a.may_clash(ir, aliasing, b)).collect();
    let meet = |&(a, b): &(&Reference, &Reference)| {
        let mut conflict = Conflict::new(ir, [first.0, second.0], a, b);
        order(&mut conflict).intersect(&conflict.set).is_empty() != Some(true)
    };
    pairs.len() > MAX_PAIRS || pairs.iter().any(meet)
}

impl<'a, 'c> Conflict<'a, 'c> {
    fn new(ir: &'a Ir<'c>, roots: [Op; 2], first: &Reference, second: &Reference) -> Self {
        let mut it = Self { ir, roots, variables: HashMap::new(), count: 0, set: Set::universe() };
        let mut parts = vec![it.domain(Side::First, first.op), it.domain(Side::Second, second.op)];
        // A view that is made anew in each iteration may put the same subscripts in different places.
        if first.memref == second.memref
            && !first.memref.is_defined_inside(ir, roots[0])
            && let Some((left, right)) = first.subscripts.as_ref().zip(second.subscripts.as_ref())
        {
            let left = it.element(Side::First, left, &first.extent, &mut parts);
            let right = it.element(Side::Second, right, &second.extent, &mut parts);
            parts.extend(left.iter().zip(&right).map(|(a, b)| Set::zero(a.minus(b))));
        }
        it.set = Set::all(parts);
        it
    }

    /// What `value`, such as a loop counter, is when the reference on `side` runs.
    pub(crate) fn value(&mut self, side: Side, value: Value) -> Expr {
        let owner = value.is_defined_inside(self.ir, self.roots[side as usize]).then_some(side);
        self.count += 1;
        Expr::variable(*self.variables.entry((owner, value)).or_insert(self.count))
    }

    /// The iterations in which the second reference's `counter` is beyond the first one's.
    pub(crate) fn advances(&mut self, counter: Value) -> Set {
        Set::less(&self.value(Side::First, counter), &self.value(Side::Second, counter))
    }

    /// The iterations in which the second reference's `counter` is behind the first one's.
    pub(crate) fn retreats(&mut self, counter: Value) -> Set {
        Set::less(&self.value(Side::Second, counter), &self.value(Side::First, counter))
    }

    fn unknown(&mut self) -> Expr {
        self.count += 1;
        Expr::variable(self.count)
    }

    /// The subscripts of any element of a vector.
    fn element(&mut self, side: Side, corner: &Applied, extent: &[i64], constraints: &mut Vec<Set>) -> Vec<Expr> {
        let mut subscripts = self.results(side, corner);
        for (subscript, &size) in subscripts.iter_mut().rev().zip(extent.iter().rev()) {
            let lane = self.unknown();
            *subscript = subscript.plus(&lane);
            constraints.extend([Set::less(&lane, &size.into()), Set::nonnegative(lane)]);
        }
        subscripts
    }

    /// The iterations in which `op` runs.
    fn domain(&mut self, side: Side, op: Op) -> Set {
        let (ir, mut parts) = (self.ir, Vec::new());
        let regions = op.parent_region(ir).into_iter().flat_map(|region| region.ancestors(ir));
        for (region, outer) in regions.take(MAX_ANCESTORS).filter_map(|region| Some((region, region.parent(ir)?))) {
            if let Some(counted) = outer.cast::<affine::ForOp>(ir) {
                let bounds = [&counted.lower_bound(ir), &counted.upper_bound(ir)];
                parts.push(self.range(side, outer, counted.induction_var(ir), bounds, counted.step(ir)));
            } else if let Some(nest) = outer.cast::<affine::ParallelOp>(ir) {
                let (lower, upper) = (nest.lower_bounds(ir), nest.upper_bounds(ir));
                for (at, step) in nest.steps(ir).into_iter().enumerate() {
                    parts.push(self.range(side, outer, region.args(ir)[at], [&lower[at], &upper[at]], step));
                }
            } else if let Some(branch) = outer.cast::<affine::IfOp>(ir) {
                let exprs = self.composed(side, outer, &branch.constraints(ir));
                let constraints = exprs.into_iter().zip(branch.condition(ir).equalities(ir));
                let holds =
                    Set::all(constraints.map(|(it, &zero)| if zero { Set::zero(it) } else { Set::nonnegative(it) }));
                parts.push(if region == branch.then_region(ir) { holds } else { holds.complement() });
            }
        }
        Set::all(parts)
    }

    fn range(&mut self, side: Side, op: Op, counter: Value, bounds: [&Applied; 2], step: i64) -> Set {
        let (counter, [lower, upper]) = (self.value(side, counter), bounds.map(|it| self.composed(side, op, it)));
        let mut parts: Vec<Set> = lower.iter().map(|bound| Set::nonnegative(counter.minus(bound))).collect();
        parts.extend(upper.iter().map(|bound| Set::less(&counter, bound)));
        if let [start] = &lower[..] {
            parts.push(Set::zero(counter.minus(start).modulo(step)));
        }
        Set::all(parts)
    }

    fn composed(&mut self, side: Side, op: Op, applied: &Applied) -> Vec<Expr> {
        self.results(side, &applied.canonical(self.ir, Scope::of(self.ir, op)))
    }

    fn results(&mut self, side: Side, applied: &Applied) -> Vec<Expr> {
        applied.map.results(self.ir).iter().map(|&result| self.translate(side, applied, result)).collect()
    }

    fn translate(&mut self, side: Side, applied: &Applied, expr: AffineExpr) -> Expr {
        let AffineKind::Binary(op, lhs, rhs) = expr.kind(self.ir) else {
            return match applied.as_index(self.ir, expr).expect("it is a leaf") {
                IndexValue::Static(number) => number.into(),
                IndexValue::Dynamic(value) => self.value(side, value),
            };
        };
        let (lhs, rhs) = (self.translate(side, applied, lhs), self.translate(side, applied, rhs));
        match (op, rhs.as_constant()) {
            (AffineOp::Add, _) => lhs.plus(&rhs),
            (AffineOp::Mul, Some(factor)) => lhs.times(factor),
            (AffineOp::FloorDiv, Some(divisor)) => lhs.floor_div(divisor),
            (AffineOp::CeilDiv, Some(divisor)) => lhs.ceil_div(divisor),
            (AffineOp::Mod, Some(divisor)) => lhs.modulo(divisor),
            (_, None) => self.unknown(),
        }
    }
}
