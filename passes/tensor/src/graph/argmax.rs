//! Finding the position of a maximum or a minimum with two plain reductions, which can be vector code.
//!
//! The first finds the extreme, and the second where it stands. No other element can be the last to change the results,
//! so the op's own body is then run on that one. This does not hold for NaNs and for the two zeros, on which bodies
//! differ, so a row with a NaN or with zero as its extreme is gone through in order.

use std::cmp::Ordering;

use foldhash::HashMap;
use terrace_arith::{self as arith, CmpFOp, CmpIOp, FloatPredicate, IntPredicate};
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IndexOp, IteratorType, LinalgOp};
use terrace_scf as scf;
use terrace_tensor as tensor;

use super::nest::{Access, Nest};

/// Shorter rows are faster as they are.
const MIN_LENGTH: i64 = 16;

/// Splits each reduction that gives an extreme and its position into one that finds the extreme and one that finds it
/// again.
#[derive(Pass, Debug)]
#[pass(name = "linalg-split-argmax")]
#[non_exhaustive]
pub struct SplitArgmax {
    /// Leave the rows that are not known to be at most this long.
    pub max_length: Option<i64>,
}

impl Run for SplitArgmax {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.post_order(ir).into_iter().filter(|&op| op != scope) {
            if let Some(search) = op.cast::<LinalgOp>(ir).and_then(|op| Search::of(ir, op))
                && self
                    .max_length
                    .is_none_or(|most| (0..=most).contains(&search.op.static_loop_ranges(ir)[search.along]))
            {
                search.split(&mut Builder::before(ir, op));
            }
        }
        Ok(())
    }
}

/// What a value of the body is, given how the element compares with the best so far.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Element,
    Best,
    /// The position of the best so far.
    Earlier,
    /// Anything that depends on nothing but the current point.
    Here,
    Truth(bool),
}

/// What the body of `op` yields if the element compares with the result at `best` as `order` says.
fn outcome(ir: &Ir, op: LinalgOp, best: usize, order: Ordering) -> Option<[Known; 2]> {
    use Known::*;
    let args = op.body(ir).args(ir);
    let mut values = HashMap::from_iter([(args[0], Element), (args[1 + best], Best), (args[2 - best], Earlier)]);
    let known = |values: &HashMap<Value, Known>, value: Value| {
        values.get(&value).copied().or(value.constant(ir).and_then(Attr::as_bool).map(Truth)).unwrap_or(Here)
    };
    for inner in op.body(ir).ops(ir).filter(|it| !it.has(ir, Trait::Terminator)) {
        let operands: Vec<Known> = inner.operands(ir).iter().map(|&it| known(&values, it)).collect();
        let compared = match operands[..] {
            [Element, Best] => Some(order),
            [Best, Element] => Some(order.reverse()),
            [Element, Element] | [Best, Best] => Some(Ordering::Equal),
            _ => None,
        };
        let result = match (inner.name(ir), &operands[..], compared) {
            ("arith.cmpf", _, Some(_)) => Truth(inner.cast::<CmpFOp>(ir)?.predicate(ir).accepts(compared)),
            ("arith.cmpi", _, Some(order)) => Truth(signed_test(inner.cast::<CmpIOp>(ir)?.predicate(ir), order)?),
            ("arith.maximumf" | "arith.maxnumf" | "arith.maxsi", _, Some(order)) => {
                operands[usize::from(order.is_lt())]
            }
            ("arith.minimumf" | "arith.minnumf" | "arith.minsi", _, Some(order)) => {
                operands[usize::from(order.is_gt())]
            }
            ("arith.select", &[Truth(holds), ..], _) => operands[2 - usize::from(holds)],
            ("arith.andi", &[Truth(first), Truth(second)], _) => Truth(first && second),
            ("arith.ori", &[Truth(first), Truth(second)], _) => Truth(first || second),
            _ if inner.is::<IndexOp>(ir) || inner.has(ir, Trait::ConstantLike) => continue,
            _ if inner.has(ir, Trait::Elementwise) && operands.iter().all(|&it| it == Here) => continue,
            _ => return None,
        };
        values.insert(inner.result_at(ir, 0), result);
    }
    Some([best, 1 - best].map(|position| known(&values, op.yielded(ir)[position])))
}

fn signed_test(predicate: IntPredicate, order: Ordering) -> Option<bool> {
    Some(match predicate {
        IntPredicate::Sgt => order.is_gt(),
        IntPredicate::Sge => order.is_ge(),
        IntPredicate::Slt => order.is_lt(),
        IntPredicate::Sle => order.is_le(),
        _ => return None,
    })
}

struct Search {
    op: LinalgOp,
    nest: Nest,
    /// The loop that is reduced.
    along: usize,
    /// The position of the extreme among the two results.
    best: usize,
    finds_maximum: bool,
    /// Whether of equal elements the last wins, and not the first.
    takes_last: bool,
}

impl Search {
    fn of(ir: &Ir, op: LinalgOp) -> Option<Self> {
        let nest = Nest::of(ir, op).ok()?;
        let (&[input], &[first, second]) = (&nest.inputs[..], &nest.inits[..]) else { return None };
        let along = (0..nest.iterators.len()).find(|&dim| nest.reduces(dim))?;
        let unused = first.map.unused_dims(ir).into_iter().enumerate();
        let suits = input.map.is_permutation(ir)
            && (first.map == second.map && first.map.is_projected_permutation(ir))
            && unused.into_iter().all(|(dim, unused)| unused == (dim == along) && unused == nest.reduces(dim))
            && !(0..MIN_LENGTH).contains(&op.static_loop_ranges(ir)[along])
            && [Type::F32, Type::F64, Type::I8, Type::I16, Type::I32, Type::I64]
                .contains(&input.value.ty(ir).element(ir));
        let roles = [(0, Ordering::Greater), (0, Ordering::Less), (1, Ordering::Greater), (1, Ordering::Less)];
        let (best, wins) = roles.into_iter().filter(|_| suits).find(|&(best, wins)| {
            outcome(ir, op, best, wins) == Some([Known::Element, Known::Here])
                && outcome(ir, op, best, wins.reverse()) == Some([Known::Best, Known::Earlier])
        })?;
        let [Known::Element | Known::Best, tie @ (Known::Here | Known::Earlier)] =
            outcome(ir, op, best, Ordering::Equal)?
        else {
            return None;
        };
        Some(Self { op, nest, along, best, finds_maximum: wins.is_gt(), takes_last: tie == Known::Here })
    }

    /// Reduces the input, with `more` beside it, from `start`.
    fn reduce(
        &self,
        b: &mut Builder,
        more: Option<Access>,
        start: Value,
        body: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Access {
        let (Access { value, map }, element) = (self.nest.inits[0], start.ty(b));
        let sizes = tensor::sizes_of(b, value);
        let empty = tensor::empty(b, &sizes, element);
        let init = Access { value: linalg::fill(b, start, empty).result_at(b, 0), map };
        let inputs = self.nest.inputs.iter().copied().chain(more).collect();
        let nest = Nest { inputs, inits: vec![init], iterators: self.nest.iterators.clone() };
        Access { value: nest.build(b, |b, elements| vec![body(b, elements)])[0], map }
    }

    fn extremes(&self, b: &mut Builder, element: Type) -> Access {
        type Combine = fn(&mut Builder, Value, Value) -> Value;
        let largest = i64::MAX >> (64 - element.bit_width(b).unwrap_or(64));
        let (start, combine): (Value, Combine) = match (element.is_float(b), self.finds_maximum) {
            (true, true) => (arith::const_float(b, element, f64::NEG_INFINITY), arith::maximumf),
            (true, false) => (arith::const_float(b, element, f64::INFINITY), arith::minimumf),
            (false, true) => (arith::const_int(b, element, !largest), arith::maxsi),
            (false, false) => (arith::const_int(b, element, largest), arith::minsi),
        };
        self.reduce(b, None, start, |b, x| combine(b, x[0], x[1]))
    }

    /// Where each extreme stands, or else `nowhere`.
    fn positions(&self, b: &mut Builder, extremes: Access, nowhere: Value) -> Access {
        self.reduce(b, Some(extremes), nowhere, |b, x| {
            let is_extreme = match x[0].ty(b).is_float(b) {
                true => arith::cmpf(b, FloatPredicate::Oeq, x[0], x[1]),
                false => arith::cmpi(b, IntPredicate::Eq, x[0], x[1]),
            };
            let (index, ty) = (linalg::index(b, self.along as i64), nowhere.ty(b));
            let here = arith::index_cast(b, index, ty);
            let candidate = arith::select(b, is_extreme, here, nowhere);
            if self.takes_last { arith::maxsi(b, candidate, x[2]) } else { arith::minsi(b, candidate, x[2]) }
        })
    }

    fn split(&self, b: &mut Builder) {
        let (input, length) = (self.nest.inputs[0], self.op.loop_range(b, self.along));
        let is_short = length.as_static().is_some_and(|length| length < i32::MAX.into());
        let (ty, beyond) = if is_short { (Type::I32, i32::MAX.into()) } else { (Type::I64, i64::MAX) };
        let nowhere = arith::const_int(b, ty, if self.takes_last { -1 } else { beyond });
        let extremes = self.extremes(b, input.value.ty(b).element(b));
        let inputs = vec![extremes, self.positions(b, extremes, nowhere)];
        let reduced: Vec<bool> = (0..self.nest.iterators.len()).map(|dim| dim == self.along).collect();
        let iterators = vec![IteratorType::Parallel; reduced.len() - 1];
        let mut nest = Nest { inputs, inits: self.nest.inits.clone(), iterators };
        nest.operands_mut().for_each(|it| it.map = it.map.drop_dims(b, &reduced));
        let results = nest.build(b, |b, x| {
            let row: Vec<Value> = (0..reduced.len() as i64 - 1).map(|dim| linalg::index(b, dim)).collect();
            let point = |index: Value| [&row[..self.along], &[index], &row[self.along..]].concat();
            let step = |b: &mut Builder, element: Value, point: &[Value], state: &[Value]| {
                self.op.copy_body(b, &[element, state[0], state[1]], |_, dim| point[dim])
            };
            let mut is_plain = arith::cmpi(b, IntPredicate::Ne, x[1], nowhere);
            if x[0].ty(b).is_float(b) {
                let is_no_zero = arith::cmpf(b, FloatPredicate::One, x[0], 0);
                let starts_from_number = arith::cmpf(b, FloatPredicate::Ord, x[2 + self.best], x[0]);
                is_plain =
                    [is_no_zero, starts_from_number].into_iter().fold(is_plain, |all, it| arith::andi(b, all, it));
            }
            let at_once = |b: &mut Builder| {
                let index = arith::index_cast(b, x[1], Type::INDEX);
                step(b, x[0], &point(index), &x[2..])
            };
            let in_order = |b: &mut Builder| {
                let scan = scf::for_(b, 0, length, 1, &x[2..], |b, index, state| {
                    let indices = input.map.permute(b, &point(index)).expect("the map is a permutation");
                    let element = tensor::extract(b, input.value, &indices);
                    step(b, element, &point(index), state)
                });
                scan.results(b).to_vec()
            };
            scf::if_else(b, is_plain, at_once, in_order).results(b).to_vec()
        });
        b.replace_op(*self.op, &results);
    }
}
