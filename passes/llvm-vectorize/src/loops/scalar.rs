//! All that is known about a scalar loop that can be vectorized. Nothing here depends on the number of lanes.

use foldhash::{HashMap, HashSet};
use terrace_ir::prelude::*;
use terrace_llvm_passes::internal::Opcode;
use terrace_llvm_passes::internal::analysis::{self, Aliasing, Evolution, Flow, Loop, Recurrence, TripCount};
use terrace_llvm_passes::internal::edit::{Edge, terminator};

use super::accesses::{Access, Stream, Window};
use super::carried::{Carried, Role};
use super::dependences::Check;
use super::{Refusal, Verdict, demand};
use crate::machine::{is_lanewise, lane_bits};

/// The most ops of a loop, which bounds the recursion over its values and the work for each pair of them.
const MAX_OPS: usize = 400;
/// The most lanes of a round.
pub(super) const MAX_WIDTH: u32 = 256;

pub(super) struct Scalar<'a> {
    pub(super) of: &'a Loop,
    pub(super) entry: Edge,
    pub(super) back_edge: Edge,
    /// The blocks that some iterations skip.
    pub(super) conditional: HashSet<Block>,
    /// The exits for which it is known beforehand when they are taken.
    pub(super) counted: Vec<(Edge, TripCount)>,
    /// The other exits.
    pub(super) early: Vec<Edge>,
    /// The values that change by the same step in each iteration.
    pub(super) recurrences: HashMap<Value, Recurrence>,
    /// The arguments of the header that have no recurrence.
    pub(super) carried: Vec<Carried>,
    /// The loads and stores, in the order of the body.
    pub(super) accesses: Vec<Access>,
    pub(super) streams: Vec<Stream>,
    /// The objects that are read ahead of the scalar loop.
    pub(super) windows: Vec<Window>,
    /// What the descriptions of addresses and exits rely on. The vector code runs only as long as it holds.
    pub(super) assumed: Vec<Window>,
    pub(super) checks: Vec<Check>,
    /// Whether a check is about one element of the very array that the loop moves through.
    pub(super) is_likely_to_overlap: bool,
    /// The most iterations that may run at once.
    pub(super) max_width: u32,
}

impl<'a> Scalar<'a> {
    pub(super) fn analyse(ir: &Ir, flow: &Flow, of: &'a Loop) -> Verdict<Self> {
        let (entry, back_edge) =
            of.entry().zip(of.back_edge).ok_or(Refusal("its control flow is too complex", None))?;
        let hints = of.annotation(ir).and_then(|it| it.vectorize(ir));
        demand(hints.and_then(|it| it.disable(ir)) != Some(true), "its annotation forbids that", None)?;
        demand(of.ops(ir).nth(MAX_OPS).is_none(), "it is too large", None)?;
        demand(of.has_acyclic_body(ir, flow), "its body has a cycle", None)?;
        of.ops(ir).try_for_each(|op| check_op(ir, op))?;
        let args = || of.blocks.iter().flat_map(|block| block.args(ir).iter().copied());
        demand(args().all(|arg| lane_bits(ir, arg.ty(ir)).is_some()), "it carries a type that fits no lane", None)?;

        let is_conditional = |block: &Block| !flow.dominates(*block, back_edge.from);
        let (mut evolution, mut counted, mut early) = (Evolution::new(of), Vec::new(), Vec::new());
        for &exit in &of.exits {
            match evolution.trip_count(ir, exit).filter(|_| !is_conditional(&exit.from)) {
                Some(count) => counted.push((exit, count)),
                None => early.push(exit),
            }
        }
        let values = args().chain(of.ops(ir).flat_map(|op| op.results(ir)));
        let addresses = of.ops(ir).filter_map(|op| Some(analysis::Access::plain(ir, op)?.pointer));
        let described = values.chain(addresses).filter(|value| value.ty(ir) != Type::I1);
        let mut scalar = Self {
            of,
            entry,
            back_edge,
            conditional: of.blocks.iter().copied().filter(is_conditional).collect(),
            counted,
            early,
            recurrences: described.filter_map(|value| Some((value, evolution.recurrence(ir, value)?))).collect(),
            carried: Vec::new(),
            accesses: Vec::new(),
            streams: Vec::new(),
            windows: Vec::new(),
            assumed: Vec::new(),
            checks: Vec::new(),
            is_likely_to_overlap: false,
            max_width: MAX_WIDTH,
        };
        scalar.assume_what_helps(ir);
        scalar.carried = scalar.find_carried(ir)?;
        let aliasing = &mut Aliasing::default();
        scalar.find_accesses(ir, aliasing)?;
        demand(!scalar.counted.is_empty() || !scalar.windows.is_empty(), "its trip count is unknown", None)?;
        scalar.find_dependences(ir, aliasing)?;
        Ok(scalar)
    }

    /// The values of the loop that are needed to compute `roots`, in the same iteration or in earlier ones, and the
    /// conditions that decide whether `blocks` run.
    pub(super) fn slice(&self, ir: &Ir, roots: &[Value], blocks: &[Block]) -> HashSet<Value> {
        let (mut pending, mut found) = (roots.to_vec(), HashSet::default());
        let (mut blocks, mut seen) = (blocks.to_vec(), HashSet::default());
        let condition =
            |edge: Edge| terminator(ir, edge.from).operands(ir).first().filter(|_| self.forks(ir, edge.from));
        loop {
            while let Some(block) = blocks.pop() {
                if self.conditional.contains(&block) && seen.insert(block) {
                    pending.extend(Edge::into(ir, block).filter_map(condition));
                    blocks.extend(block.predecessors(ir));
                }
            }
            let Some(value) = pending.pop() else { return found };
            if self.of.is_invariant(ir, value) || self.recurrences.contains_key(&value) || !found.insert(value) {
                continue;
            }
            match value.def(ir) {
                ValueDef::Arg(block, position) if block == self.of.header => {
                    pending.push(self.back_edge.args(ir)[position])
                }
                ValueDef::Arg(block, position) => {
                    for edge in Edge::into(ir, block) {
                        pending.extend(condition(edge).into_iter().chain([&edge.args(ir)[position]]));
                        blocks.push(edge.from);
                    }
                }
                _ => {
                    let op = value.defining_op(ir);
                    pending.extend(op.iter().flat_map(|op| op.operands(ir)));
                    blocks.extend(op.filter(|op| !op.is_pure(ir)).and_then(|op| op.parent_block(ir)));
                }
            }
        }
    }

    /// The position among what is carried of the reduction that `store` writes to one address in each iteration. Only the
    /// last of those writes has to be made.
    pub(super) fn stored_reduction(&self, store: &Access) -> Option<usize> {
        let is_total = |it: &Carried| it.next == store.data && matches!(it.role, Role::Reduction(_));
        self.carried.iter().position(is_total).filter(|_| store.is_store)
    }

    /// Whether `block` chooses between several ways within the loop.
    pub(super) fn forks(&self, ir: &Ir, block: Block) -> bool {
        block.successors(ir).iter().filter(|&&next| self.of.contains(next)).count() > 1
    }

    /// The counted exit of the latch, by which the vector code can leave if it has run all iterations.
    pub(super) fn last_exit(&self, ir: &Ir) -> Option<Edge> {
        let &(exit, _) = self.counted.iter().find(|(exit, _)| exit.from == self.back_edge.from)?;
        let is_known = |value: &Value| {
            self.of.is_invariant(ir, *value)
                || self.recurrences.contains_key(value)
                || self.carried.iter().any(|it| it.next == *value)
        };
        (exit.args(ir).iter().all(is_known) && !self.reads_gaps()).then_some(exit)
    }

    /// The most iterations that the vector code can run, if that is known.
    pub(super) fn max_trips(&self, ir: &Ir) -> Option<u64> {
        let last = self.last_exit(ir);
        let trips = |(exit, count): &(Edge, TripCount)| count.back_edges()?.checked_add((Some(*exit) == last).into());
        self.counted.iter().filter_map(trips).chain(self.windows.iter().filter_map(Window::trips)).min()
    }
}

fn check_op(ir: &Ir, op: Op) -> Verdict<()> {
    match Opcode::of(ir, op) {
        Opcode::Hint => return Ok(()),
        Opcode::Br | Opcode::CondBr => return Ok(()),
        Opcode::Switch => {
            let fits = lane_bits(ir, op.operand(ir, 0).ty(ir)).is_some() && op.successors(ir).len() <= 16;
            return demand(fits, "it has a large switch", op);
        }
        Opcode::Load | Opcode::Store => {
            demand(analysis::Access::plain(ir, op).is_some(), "an access is volatile or atomic", op)?;
        }
        Opcode::Call => return Err(Refusal("it has a call", Some(op))),
        opcode => demand(
            opcode.is_constant() || opcode == Opcode::Gep || is_lanewise(ir, op),
            "an op has no vector form",
            op,
        )?,
    }
    let mut types = op.operand_types(ir).chain(op.result_types(ir));
    demand(types.all(|ty| lane_bits(ir, ty).is_some()), "a type fits no lane", op)
}
