//! Facts that flow from uses to definitions, such as whether a value is needed.

use foldhash::{HashMap, HashSet};

use super::{KnownCallers, Lattice, merge};
use crate::interfaces::{BranchOp, EarlyExitOp, Place, RegionBranchOp};
use crate::{Ir, Op, SideTable, Use, Value};

/// An analysis in which the fact about a value is the join of what its uses ask of it.
pub trait Backward: Sized {
    /// What is asked of a value.
    type Fact: Lattice;

    /// What `op` asks of each of its operands, given what is asked of its `results`; `None` stands for nothing.
    ///
    /// An operand that control flow only passes on is not subject to this: it gets the fact of what receives it.
    fn transfer(&self, ir: &Ir, op: Op, results: &[Option<Self::Fact>]) -> Vec<Option<Self::Fact>>;

    /// Runs the analysis on all that `scope` holds.
    fn solve(&self, ir: &Ir, scope: Op) -> BackwardFacts<Self::Fact> {
        let mut facts = BackwardFacts { values: SideTable::default(), flow: Flow::new(ir, scope) };
        let mut ops: Vec<Op> = scope.walk(ir).skip(1).collect();
        let (mut changed, mut queued) = (Vec::new(), HashSet::from_iter(ops.iter().copied()));
        while let Some(op) = ops.pop() {
            queued.remove(&op);
            let results: Vec<_> = op.results(ir).iter().map(|result| facts.get(result)).collect();
            for (position, fact) in self.transfer(ir, op, &results).into_iter().enumerate() {
                if let Some(fact) = fact.filter(|_| !facts.flow.passed_on.contains(&Use { op, position })) {
                    changed.push((op.operand(ir, position), fact));
                }
            }
            while let Some((value, fact)) = changed.pop() {
                if merge(facts.values.get_mut(value), &fact) {
                    let sources = facts.flow.sources.get(&value).into_iter().flatten();
                    changed.extend(sources.map(|source| (source.op.operand(ir, source.position), fact.clone())));
                    ops.extend(value.defining_op(ir).filter(|&def| scope.contains(ir, def) && queued.insert(def)));
                }
            }
        }
        facts
    }
}

/// What a [`Backward`] analysis has found.
pub struct BackwardFacts<F> {
    values: SideTable<Value, Option<F>>,
    flow: Flow,
}

impl<F: Lattice> BackwardFacts<F> {
    /// What is asked of `value`; `None` if nothing is.
    pub fn get(&self, value: Value) -> Option<F> {
        self.values.get(value)
    }

    /// The functions that values were followed into and out of.
    pub fn callers(&self) -> &KnownCallers {
        &self.flow.callers
    }
}

/// Which operands control flow passes on to which values.
struct Flow {
    sources: HashMap<Value, Vec<Use>>,
    passed_on: HashSet<Use>,
    callers: KnownCallers,
}

impl Flow {
    fn new(ir: &Ir, scope: Op) -> Self {
        let (mut sources, mut passed_on) = (HashMap::<Value, Vec<Use>>::default(), HashSet::default());
        let callers = KnownCallers::new(ir, scope);
        let followed = |op: Op| op.cast::<RegionBranchOp>(ir).filter(|_| !op.contains(ir, scope));
        for op in scope.walk(ir).skip(1) {
            let mut pass = |positions: std::ops::Range<usize>, receivers: &[Value]| {
                passed_on.extend(positions.clone().map(|position| Use { op, position }));
                positions
                    .zip(receivers)
                    .for_each(|(position, &to)| sources.entry(to).or_default().push(Use { op, position }));
            };
            if let Some(branch) = op.cast::<BranchOp>(ir) {
                branch
                    .forwarded_ranges(ir)
                    .into_iter()
                    .zip(op.successors(ir))
                    .for_each(|(range, to)| pass(range, to.args(ir)));
            } else if let Some((call, callee)) = callers.closed_call(ir, op) {
                pass(call.argument_operands(ir), callee.region_at(ir, 0).args(ir));
            } else if let Some(branch) = op.cast::<RegionBranchOp>(ir) {
                for to in branch.next_places(ir, Place::Parent, &[]) {
                    pass(branch.entry_operands(ir, to), &branch.inputs_at(ir, to));
                }
            } else if let Some((target, to)) = op.cast::<EarlyExitOp>(ir).map(|exit| exit.exit_target(ir)) {
                followed(target)
                    .into_iter()
                    .for_each(|target| pass(0..op.operands(ir).len(), &target.inputs_at(ir, to)));
            } else if let Some(((range, region), parent)) =
                op.returned_range(ir).zip(op.parent_region(ir)).zip(op.parent(ir))
            {
                if let Some(parent) = followed(parent) {
                    for to in parent.next_places(ir, Place::Region(region), &[]) {
                        pass(range.clone(), &parent.inputs_at(ir, to));
                    }
                } else if let Some(calls) = callers.calls_of(parent) {
                    pass(range.clone(), &[]);
                    calls.iter().for_each(|call| pass(range.clone(), &call.results(ir).to_vec()));
                }
            }
        }
        Self { sources, passed_on, callers }
    }
}

/// The analysis of which values an effect depends on. A value is live if it has a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Liveness;

impl Lattice for Liveness {
    fn unknown() -> Self {
        Self
    }

    fn join(&self, _: &Self) -> Self {
        Self
    }
}

impl Backward for Liveness {
    type Fact = Self;

    fn transfer(&self, ir: &Ir, op: Op, results: &[Option<Self>]) -> Vec<Option<Self>> {
        let needed = results.contains(&Some(Self)) || !op.is_removable(ir);
        vec![needed.then_some(Self); op.operands(ir).len()]
    }
}
