//! Facts that flow from definitions to uses, found together with which blocks can run.
//!
//! The solver is optimistic: a block cannot run, and a value has no fact, until something shows otherwise. So a branch
//! that constants decide adds nothing from the side that is not taken.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{KnownCallers, Lattice, merge};
use crate::def::Trait;
use crate::interfaces::{BranchOp, EarlyExitOp, Place, RegionBranchOp};
use crate::{Attr, Block, Ir, Op, SideTable, Value, Values};

/// An analysis in which the facts about an op's results follow from those about its operands.
pub trait Forward: Sized {
    /// What is known about a value.
    type Fact: Lattice;

    /// A fact for each result of `op`, which has no regions; `None` if nothing is known.
    fn transfer(&self, ir: &Ir, op: Op, operands: &[Self::Fact]) -> Option<Vec<Self::Fact>>;

    /// The constant that a value with this fact holds, if any. It decides branches.
    fn constant(&self, _fact: &Self::Fact) -> Option<Attr> {
        None
    }

    /// Runs the analysis on all that `scope` holds.
    fn solve(&self, ir: &Ir, scope: Op) -> ForwardFacts<Self::Fact> {
        let facts = ForwardFacts { values: SideTable::default(), blocks: SideTable::default() };
        let (callers, returned) = (KnownCallers::new(ir, scope), HashMap::default());
        let (queue, queued) = (VecDeque::new(), SideTable::default());
        let mut solver = Solver { analysis: self, ir, scope, callers, returned, facts, queue, queued };
        solver.enter_blindly(scope);
        while let Some(op) = solver.queue.pop_front() {
            solver.queued.set(op, false);
            solver.visit(op);
        }
        solver.facts
    }
}

/// What a [`Forward`] analysis has found.
pub struct ForwardFacts<F> {
    values: SideTable<Value, Option<F>>,
    blocks: SideTable<Block, bool>,
}

impl<F: Lattice> ForwardFacts<F> {
    /// The fact about `value`; `None` if it is never computed.
    pub fn get(&self, value: Value) -> Option<F> {
        self.values.get(value)
    }

    /// Whether control can reach `block`.
    pub fn can_run(&self, block: Block) -> bool {
        self.blocks.get(block)
    }
}

struct Solver<'a, 'c, A: Forward> {
    analysis: &'a A,
    ir: &'a Ir<'c>,
    scope: Op,
    callers: KnownCallers,
    /// What each closed function returns.
    returned: HashMap<Op, Vec<Option<A::Fact>>>,
    facts: ForwardFacts<A::Fact>,
    queue: VecDeque<Op>,
    queued: SideTable<Op, bool>,
}

impl<A: Forward> Solver<'_, '_, A> {
    fn visit(&mut self, op: Op) {
        let ir = self.ir;
        let fact = |&value: &Value| {
            self.facts.get(value).or_else(|| (!value.is_defined_inside(ir, self.scope)).then(A::Fact::unknown))
        };
        let Some(operands) = op.operands(ir).iter().map(fact).collect::<Option<Vec<_>>>() else { return };
        let constants: Vec<_> = operands.iter().map(|fact| self.analysis.constant(fact)).collect();

        if let Some((call, callee)) = self.callers.closed_call(ir, op) {
            let entry = callee.region_at(ir, 0).block(ir);
            self.enter(entry, &operands[call.argument_operands(ir)]);
            let returned: Vec<_> = self.returned.get(&callee).into_iter().flatten().flatten().cloned().collect();
            self.assign(op.results(ir), &returned);
        } else if let Some(branch) = op.cast::<RegionBranchOp>(ir) {
            for to in branch.next_places(ir, Place::Parent, &constants) {
                self.go(branch, to, &operands[branch.entry_operands(ir, to)]);
            }
        } else {
            if self.callers.calls_of(op).is_none() {
                self.enter_blindly(op);
            }
            let plain = op.regions(ir).is_empty() && !op.results(ir).is_empty();
            match plain.then(|| self.analysis.transfer(ir, op, &operands)).flatten() {
                Some(facts) => self.assign(op.results(ir), &facts),
                None => self.give_up(op.results(ir)),
            }
        }
        if op.next(ir).is_none() {
            self.leave_block(op, &operands, &constants);
        }
    }

    fn leave_block(&mut self, op: Op, operands: &[A::Fact], constants: &[Option<Attr>]) {
        let ir = self.ir;
        let is_owner = |&it: &Op| it != op && !(it.has(ir, Trait::FixedBlocks) && op.has(ir, Trait::ReturnLike));
        if let Some(branch) = op.cast::<BranchOp>(ir) {
            let taken = branch.taken_successor(ir, constants);
            for (edge, (&block, range)) in op.successors(ir).iter().zip(branch.forwarded_ranges(ir)).enumerate() {
                if taken.is_none_or(|taken| taken == edge) {
                    self.enter(block, &operands[range]);
                }
            }
        } else if !op.successors(ir).is_empty() {
            op.successors(ir).iter().for_each(|&block| self.enter(block, &[]));
        } else if let Some(exit) = op.cast::<EarlyExitOp>(ir) {
            let (target, to) = exit.exit_target(ir);
            if let Some(target) = self.followed(target) {
                self.go(target, to, operands);
            }
        } else if let Some((region, parent)) = op.parent_region(ir).zip(op.ancestors(ir).find(is_owner)) {
            let range = op.returned_range(ir);
            if let Some(parent) = self.followed(parent) {
                let constants = if range.is_some() { constants } else { &[] };
                for to in parent.next_places(ir, Place::Region(region), constants) {
                    self.go(parent, to, &operands[range.clone().unwrap_or_default()]);
                }
            } else if let Some((calls, range)) = self.callers.calls_of(parent).zip(range) {
                let known = self.returned.entry(parent).or_insert_with(|| vec![None; range.len()]);
                if known
                    .iter_mut()
                    .zip(&operands[range])
                    .fold(false, |changed, (known, fact)| merge(known, fact) || changed)
                {
                    Vec::from(calls).into_iter().for_each(|call| self.schedule(*call));
                }
            }
        }
    }

    /// `op`, if the solver follows control between its regions.
    fn followed(&self, op: Op) -> Option<RegionBranchOp> {
        op.cast(self.ir).filter(|_| !op.contains(self.ir, self.scope))
    }

    /// Passes control and `passed` to a place of `op`. Values there that receive nothing become unknown.
    fn go(&mut self, op: RegionBranchOp, to: Place, passed: &[A::Fact]) {
        let ir = self.ir;
        let given: HashMap<Value, &A::Fact> = op.inputs_at(ir, to).into_iter().zip(passed).collect();
        let values: Values = match to {
            Place::Parent => op.results(ir).iter().collect(),
            Place::Region(region) => region.args(ir).into(),
        };
        values
            .into_iter()
            .for_each(|value| self.update(value, given.get(&value).copied().unwrap_or(&A::Fact::unknown())));
        if let Place::Region(region) = to {
            region.entry(ir).into_iter().for_each(|entry| self.open(entry));
        }
    }

    /// Lets each region of `op` start with unknown arguments.
    fn enter_blindly(&mut self, op: Op) {
        let ir = self.ir;
        let entries = if op.has(ir, Trait::FixedBlocks) { usize::MAX } else { 1 };
        op.regions(ir).iter().flat_map(|it| it.blocks(ir).take(entries)).for_each(|entry| self.enter(entry, &[]));
    }

    /// Passes control to `block`. Arguments beyond those `passed` become unknown.
    fn enter(&mut self, block: Block, passed: &[A::Fact]) {
        let args = block.args(self.ir).iter().copied();
        self.assign(args.clone(), passed);
        self.give_up(args.skip(passed.len()));
        self.open(block);
    }

    fn open(&mut self, block: Block) {
        let ir = self.ir;
        if std::mem::replace(self.facts.blocks.get_mut(block), true) {
            return;
        }
        if !block.parent_region(ir).is_some_and(|region| region.is_graph(ir)) {
            return block.ops(ir).for_each(|op| self.schedule(op));
        }
        // Ops that wait for each other would wait for ever, so the value that closes a cycle is unknown.
        let mut earlier = HashSet::default();
        for op in block.definitions_first(ir) {
            self.schedule(op);
            let closing = block.results_read_by(ir, op).filter(|(_, source)| !earlier.contains(source));
            self.give_up(closing.map(|(value, _)| value));
            earlier.insert(op);
        }
    }

    fn assign(&mut self, values: impl IntoIterator<Item = Value>, facts: &[A::Fact]) {
        values.into_iter().zip(facts).for_each(|(value, fact)| self.update(value, fact));
    }

    fn give_up(&mut self, values: impl IntoIterator<Item = Value>) {
        values.into_iter().for_each(|value| self.update(value, &A::Fact::unknown()));
    }

    fn update(&mut self, value: Value, fact: &A::Fact) {
        if merge(self.facts.values.get_mut(value), fact) {
            value.users(self.ir).for_each(|user| self.schedule(user));
        }
    }

    fn schedule(&mut self, op: Op) {
        let runs = op.parent_block(self.ir).is_some_and(|block| self.facts.can_run(block));
        if runs && !std::mem::replace(self.queued.get_mut(op), true) {
            self.queue.push_back(op);
        }
    }
}
