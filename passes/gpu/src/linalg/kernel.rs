//! What a kernel computes for one element of its results, whichever threads do it.
//!
//! The loops of the root are *outer*, if their iterations write different elements of every output, or else *inner*.
//! Each kind is numbered as one loop. A thread holds the outputs that stay in place while the inner loops run.

use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::IndexValue::Static;
use terrace_ir::prelude::*;
use terrace_linalg::IteratorType;
use terrace_math as math;
use terrace_scf as scf;

use super::Target;
use super::fusion::{Group, Neighbour};
use super::nest::Nest;
use crate::index;

/// How many iterations a loop in the body of an op is taken to run.
const ASSUMED_ITERATIONS: i64 = 64;

/// Some loops of the root, run as one.
pub(super) struct Axis {
    pub(super) loops: Vec<usize>,
    sizes: Vec<IndexValue>,
    pub(super) size: IndexValue,
}

impl Axis {
    fn new(b: &mut Builder, loops: Vec<usize>, all_sizes: &[IndexValue]) -> Self {
        let sizes: Vec<IndexValue> = loops.iter().map(|&at| all_sizes[at]).collect();
        Self { size: index::product(b, sizes.iter().copied()), loops, sizes }
    }

    /// `point`, with the counters of these loops set for the iteration at `position`.
    pub(super) fn locate(&self, b: &mut Builder, point: &[IndexValue], position: IndexValue) -> Vec<IndexValue> {
        let mut point = point.to_vec();
        for (&at, counter) in self.loops.iter().zip(index::delinearize(b, position, &self.sizes)) {
            point[at] = counter;
        }
        point
    }
}

/// The inner iterations that one launch runs.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub(super) begin: IndexValue,
    pub(super) end: IndexValue,
}

/// A group of ops, with its sizes computed on the host.
pub(super) struct Kernel {
    pub(super) root: Nest,
    before: Option<(Nest, usize)>,
    after: Option<(Nest, usize)>,
    is_result_temporary: bool,
    pub(super) sizes: Vec<IndexValue>,
    pub(super) outer: Axis,
    pub(super) inner: Axis,
    /// The outputs that a thread holds.
    pub(super) held: Vec<usize>,
    /// The most inner iterations that a thread runs in one launch.
    pub(super) max_steps: i64,
    fuses_products: bool,
}

impl Kernel {
    pub(super) fn new(b: &mut Builder, group: &Group, target: &Target) -> Self {
        let (root, iterators) = (Nest::of(b, group.root), group.root.iterator_types(b));
        let sizes: Vec<IndexValue> = group.root.loop_ranges(b).into_iter().map(|it| it.folded_size(b)).collect();
        let written = &root.maps[root.inputs..];
        let is_outer = |&at: &usize| {
            iterators[at] == IteratorType::Parallel && written.iter().all(|map| map.result_of_dim(b, at).is_some())
        };
        let (mut outer, inner): (Vec<usize>, Vec<usize>) = (0..sizes.len()).partition(is_outer);
        // Neighbouring threads then write neighbouring elements.
        outer.sort_by_key(|&at| written.first().and_then(|map| map.result_of_dim(b, at)));
        let stays = |&operand: &usize| !inner.is_empty() && !inner.iter().any(|&at| root.maps[operand].uses_dim(b, at));
        let has_loop = root.op.body(b).walk(b).any(|op| op.is::<LoopLikeOp>(b));
        let [before, after] =
            [group.before, group.after].map(|it| it.map(|Neighbour { op, link }| (Nest::of(b, op), link)));
        Self {
            held: root.outputs().filter(stays).collect(),
            before,
            after,
            is_result_temporary: group.is_result_temporary(b),
            outer: Axis::new(b, outer, &sizes),
            inner: Axis::new(b, inner, &sizes),
            max_steps: (target.max_steps / if has_loop { ASSUMED_ITERATIONS } else { 1 }).max(1),
            fuses_products: !target.strict_fp,
            root,
            sizes,
        }
    }

    /// The outer loops that `select` accepts.
    pub(super) fn axis(&self, b: &mut Builder, select: impl Fn(usize) -> bool) -> Axis {
        Axis::new(b, self.outer.loops.iter().copied().filter(|&at| select(at)).collect(), &self.sizes)
    }

    /// The point where all counters are zero.
    pub(super) fn origin(&self) -> Vec<IndexValue> {
        vec![Static(0); self.sizes.len()]
    }

    /// The innermost of the loops along which `operand` lies in memory, leaving out those that run once.
    pub(super) fn fastest_loop(&self, ir: &Ir, operand: usize, among: impl Fn(usize) -> bool) -> Option<usize> {
        let runs = |&at: &usize| self.sizes[at] != Static(1) && among(at);
        let mut subscripts = self.root.maps[operand].results(ir).iter().rev();
        // The subscript of a window has an outer and an inner loop, and the outer one is the longer.
        let loops = || self.outer.loops.iter().chain(&self.inner.loops).copied().filter(runs);
        subscripts.find_map(|subscript| loops().find(|&at| subscript.uses_dim(ir, at)))
    }

    /// All inner iterations.
    pub(super) fn whole(&self) -> Stretch {
        Stretch { begin: Static(0), end: self.inner.size }
    }

    /// Has `launch` run the inner iterations in order, at most `most` at a time, and once even if there are none.
    ///
    /// Drivers end a thread that loops for too long, some of them in silence.
    pub(super) fn in_stretches(&self, b: &mut Builder, most: i64, launch: impl FnOnce(&mut Builder, Stretch)) {
        if self.inner.size.as_static().is_some_and(|size| size <= most) {
            return launch(b, self.whole());
        }
        let upper = index::at_least_one(b, self.inner.size);
        scf::for_each(b, 0, upper, most, |b, begin| {
            let end = index::add(b, begin.into(), Static(most));
            let end = index::min(b, end, self.inner.size);
            launch(b, Stretch { begin: begin.into(), end });
        });
    }

    /// What the held outputs at `point` are before `stretch`.
    pub(super) fn start(&self, b: &mut Builder, point: &[IndexValue], stretch: Stretch) -> Values {
        let load = |b: &mut Builder| self.held.iter().map(|&operand| self.root.load(b, operand, point)).collect();
        let Some((nest, link)) = &self.before else { return load(b) };
        let compute = |b: &mut Builder| {
            let point = self.point_of(b, nest, *link, point);
            nest.evaluate(b, &point, &[])
        };
        if stretch.begin == Static(0) {
            return compute(b);
        }
        let is_first = arith::cmpi(b, IntPredicate::Eq, stretch.begin, 0);
        scf::if_else(b, is_first, compute, load).results(b).iter().collect()
    }

    /// Runs the iteration at `point`, and gives the next values of the `held` outputs. Elements that are not `given`
    /// are loaded.
    pub(super) fn step(
        &self,
        b: &mut Builder,
        point: &[IndexValue],
        held: &[Value],
        given: &[(usize, Value)],
    ) -> Values {
        let given: Vec<_> = self.held.iter().copied().zip(held.iter().copied()).chain(given.iter().copied()).collect();
        let mut next = Values::new();
        for (operand, element) in self.root.outputs().zip(self.root.evaluate(b, point, &given)) {
            match self.held.get(next.len()) == Some(&operand) {
                true => next.push(self.fused_sum(b, element, held[next.len()]).unwrap_or(element)),
                false => self.root.store(b, operand, point, element),
            }
        }
        next
    }

    /// Runs every `stride`-th iteration of `stretch` for the outer iteration at `point`.
    pub(super) fn run(
        &self,
        b: &mut Builder,
        point: &[IndexValue],
        stretch: Stretch,
        stride: i64,
        held: &[Value],
    ) -> Values {
        match self.inner.size {
            Static(0) => return held.into(),
            Static(1) if stride == 1 => return self.step(b, point, held, &[]),
            _ => {}
        }
        let steps = scf::for_(b, stretch.begin, stretch.end, stride, held, |b, position, held| {
            let point = self.inner.locate(b, point, position.into());
            self.step(b, &point, held, &[])
        });
        steps.results(b).iter().collect()
    }

    /// Writes what follows from the `held` outputs at `point` after `stretch`.
    pub(super) fn finish(&self, b: &mut Builder, point: &[IndexValue], stretch: Stretch, held: &[Value]) {
        let store = |b: &mut Builder| {
            self.held.iter().zip(held).for_each(|(&operand, &element)| self.root.store(b, operand, point, element));
        };
        let Some((nest, link)) = &self.after else { return store(b) };
        let compute = |b: &mut Builder| {
            let result = nest.operands[*link];
            if !self.is_result_temporary && !nest.operands[nest.inputs..].contains(&result) {
                store(b);
            }
            let point = self.point_of(b, nest, *link, point);
            let links = (0..nest.operands.len()).filter(|&operand| nest.operands[operand] == result);
            let given: Vec<_> = links.map(|operand| (operand, held[0])).collect();
            for (operand, element) in nest.outputs().zip(nest.evaluate(b, &point, &given)) {
                nest.store(b, operand, &point, element);
            }
        };
        if stretch.end == self.inner.size {
            return compute(b);
        }
        let is_last = arith::cmpi(b, IntPredicate::Eq, stretch.end, self.inner.size);
        let choice = scf::if_then(b, is_last, compute);
        let otherwise = choice.ensure_else_block(b);
        b.at(Point::start(b, otherwise), |b| store(b));
    }

    /// The point of a neighbour at which its operand `link` has the element that the root writes at `point`.
    fn point_of(&self, b: &mut Builder, neighbour: &Nest, link: usize, point: &[IndexValue]) -> Vec<IndexValue> {
        let subscripts = self.root.subscripts(b, self.root.inputs, point);
        let inverse = neighbour.maps[link].inverse_permutation(b);
        inverse.and_then(|map| map.permute(b, &subscripts)).unwrap_or_default()
    }

    /// `sum` as one instruction, if it adds a product to `held`.
    fn fused_sum(&self, b: &mut Builder, sum: Value, held: Value) -> Option<Value> {
        let add = sum.defined_by::<arith::AddFOp>(b).filter(|_| self.fuses_products)?;
        let term = [add.lhs(b), add.rhs(b)][1 - add.operands(b).iter().position(|&it| it == held)?];
        let product = term.defined_by::<arith::MulFOp>(b)?;
        let (lhs, rhs) = (product.lhs(b), product.rhs(b));
        [Type::F32, Type::F64].contains(&sum.ty(b)).then(|| math::fma(b, lhs, rhs, held))
    }
}
