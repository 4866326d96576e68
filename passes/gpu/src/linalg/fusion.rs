//! Finding the element-wise ops that can run in the kernel of a reduction: the one before it that initializes its
//! result, and the one after it that reads each element of the result once.
//!
//! In one kernel the threads do not wait for each other between the ops. So whatever one of the ops writes, the others
//! may touch only at the same element.

use foldhash::HashSet;
use terrace_ir::prelude::*;
use terrace_linalg::LinalgOp;
use terrace_loop_passes::internal::Aliasing;
use terrace_memref as memref;

use super::nest::{Nest, hoist_indices};

/// How many ops after a reduction are looked at.
const MAX_DISTANCE: usize = 8;

/// An element-wise op that runs in another's kernel.
#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    pub(super) op: LinalgOp,
    /// An operand that is the result of the reduction.
    pub(super) link: usize,
}

/// The ops of one kernel.
pub(super) struct Group {
    pub(super) before: Option<Neighbour>,
    pub(super) root: LinalgOp,
    pub(super) after: Option<Neighbour>,
}

impl Group {
    pub(super) fn ops(&self) -> impl Iterator<Item = LinalgOp> + use<> {
        [self.before.map(|it| it.op), Some(self.root), self.after.map(|it| it.op)].into_iter().flatten()
    }

    /// Makes it right to run all the ops in the place of the last, which it gives.
    pub(super) fn gather(&self, ir: &mut Ir) -> Op {
        self.ops().for_each(|op| hoist_indices(ir, op));
        let (first, last) = (self.before.map_or(self.root, |it| it.op), self.after.map_or(self.root, |it| it.op));
        let between = std::iter::successors(Some(*first), |op| op.next(ir)).take_while(|&op| op != *last);
        let frees: Vec<Op> = between.filter(|op| op.is::<memref::DeallocOp>(ir)).collect();
        frees.into_iter().rev().for_each(|free| ir.move_op(free, Point::after(ir, *last)));
        *last
    }

    /// Whether nothing but the op after the reduction ever reads its result.
    pub(super) fn is_result_temporary(&self, ir: &Ir) -> bool {
        let (Some(before), Some(_)) = (self.before, self.after) else { return false };
        let result = self.root.inits(ir)[0];
        let is_own = |user: Op| user.is::<memref::DeallocOp>(ir) || self.ops().any(|op| *op == user);
        result.defined_by::<memref::AllocOp>(ir).is_some()
            && !before.op.reads_operand(ir, before.link)
            && !before.op.inputs(ir).contains(&result)
            && result.users(ir).all(is_own)
    }

    fn buffer_count(&self, ir: &Ir) -> usize {
        let nests: Vec<Nest> = self.ops().map(|op| Nest::of(ir, op)).collect();
        nests.iter().flat_map(|nest| nest.buffers(ir)).collect::<HashSet<Value>>().len()
    }
}

/// Puts each of `ops`, which are in IR order, into a group. Only groups of one op use more than `max_buffers`.
pub(super) fn groups(ir: &Ir, ops: &[LinalgOp], aliasing: &Aliasing, max_buffers: usize) -> Vec<Group> {
    let mut fused = HashSet::default();
    let mut groups: Vec<Group> = ops.iter().map(|&root| Group { before: None, root, after: None }).collect();
    for group in &mut groups {
        let Some(search) = Search::around(ir, group.root, aliasing) else { continue };
        group.before = search.before().filter(|it| !fused.contains(&*it.op));
        group.before = group.before.filter(|_| group.buffer_count(ir) <= max_buffers);
        group.after = search.after(group.before);
        group.after = group.after.filter(|_| group.buffer_count(ir) <= max_buffers);
        fused.extend([group.before, group.after].into_iter().flatten().map(|it| *it.op));
    }
    groups.retain(|group| !fused.contains(&*group.root));
    groups
}

struct Search<'a, 'c> {
    ir: &'a Ir<'c>,
    aliasing: &'a Aliasing,
    root: Nest,
    result: Value,
}

impl<'a, 'c> Search<'a, 'c> {
    /// `None` unless `op` is a reduction into one buffer that it does not otherwise read.
    fn around(ir: &'a Ir<'c>, op: LinalgOp, aliasing: &'a Aliasing) -> Option<Self> {
        let root = Nest::of(ir, op);
        let &[result] = op.inits(ir) else { return None };
        let (map, iterators) = (root.maps[root.inputs], op.iterator_types(ir));
        let is_reduced = iterators.iter().map(|&it| it != terrace_linalg::IteratorType::Parallel);
        let suits = !op.is_all_parallel(ir)
            && map.is_projected_permutation(ir)
            && is_reduced.eq(map.unused_dims(ir))
            && root.only_computes(ir)
            && root.buffers(ir).filter(|&it| aliasing.may_overlap(ir, it, result)).count() == 1;
        suits.then_some(Self { ir, aliasing, root, result })
    }

    /// The ops in one direction that a kernel cannot simply be moved past, nearest first.
    fn obstacles(&self, step: fn(Op, &Ir) -> Option<Op>) -> impl Iterator<Item = Op> {
        let ir = self.ir;
        let can_pass = |op: &Op| {
            op.is::<memref::AllocOp>(ir)
                || op.is::<memref::DeallocOp>(ir)
                || op.is::<terrace_cf::AssertOp>(ir)
                || op.has_no_effects(ir)
        };
        std::iter::successors(step(*self.root.op, ir), move |&op| step(op, ir)).filter(move |op| !can_pass(op))
    }

    fn is_apart(&self, buffer: Value, others: &[Value]) -> bool {
        others.iter().all(|&other| !self.aliasing.may_overlap(self.ir, buffer, other))
    }

    /// `op` as a neighbour, if it is element-wise and meets each element of the result once.
    fn neighbour(&self, op: Op) -> Option<Neighbour> {
        let ir = self.ir;
        let op = op.cast::<LinalgOp>(ir).filter(|op| op.is_all_parallel(ir))?;
        let nest = Nest::of(ir, op);
        let link = nest.operands.iter().rposition(|&it| it == self.result)?;
        let is_link = |&operand: &usize| nest.operands[operand] == self.result && nest.maps[operand] == nest.maps[link];
        let links = (0..nest.operands.len()).filter(is_link).count();
        let suits = nest.outputs().chain([link]).all(|operand| nest.maps[operand].is_permutation(ir))
            && nest.only_computes(ir)
            && nest.buffers(ir).filter(|&it| self.aliasing.may_overlap(ir, it, self.result)).count() == links;
        suits.then_some(Neighbour { op, link })
    }

    fn before(&self) -> Option<Neighbour> {
        self.neighbour(self.obstacles(Op::prev).next()?).filter(|it| it.op.inits(self.ir) == [self.result])
    }

    fn after(&self, before: Option<Neighbour>) -> Option<Neighbour> {
        let (ir, before) = (self.ir, before.map(|it| Nest::of(self.ir, it.op)));
        let used: Vec<Value> = [&self.root].into_iter().chain(&before).flat_map(|it| it.buffers(ir)).collect();
        // What else the neighbour needs, such as the factors of a batch norm, is often computed in between.
        let is_unrelated = |op: &Op| {
            op.cast::<LinalgOp>(ir).filter(|op| op.is_all_parallel(ir)).is_some_and(|op| {
                let nest = Nest::of(ir, op);
                nest.only_computes(ir)
                    && nest.buffers(ir).all(|it| self.is_apart(it, &[self.result]))
                    && op.inits(ir).iter().all(|&it| self.is_apart(it, &used))
            })
        };
        let neighbour = self.neighbour(self.obstacles(Op::next).take(MAX_DISTANCE).find(|op| !is_unrelated(op))?)?;
        neighbour.op.inits(ir).iter().all(|&it| it == self.result || self.is_apart(it, &used)).then_some(neighbour)
    }
}
