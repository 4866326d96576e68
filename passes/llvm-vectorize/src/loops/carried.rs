//! The values that a loop carries, other than its counters: reductions, and values of the iteration before.
//!
//! The *chain* of a reduction is all that depends on it within an iteration. Each link takes the running value once and
//! passes it on, and nothing else reads a link. So each lane can keep a running value of its own.

use foldhash::HashSet;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, FastMath, FloatPredicate};
use terrace_llvm_passes::internal::edit::Edge;
use terrace_llvm_passes::internal::{Binary, Node, Opcode};

use super::positions::Search;
use super::scalar::Scalar;
use super::{Refusal, Verdict, demand};
use crate::plan::Combiner;

const NO_REDUCTION: &str = "it carries a value that is no counter and no reduction";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// All links combine in this way, or choose between links.
    Reduction(Combiner),
    /// The links choose between a link and this invariant, so only whether any iteration took it matters.
    AnyOf(Value),
    /// The links choose between a link and this counter, so only the last iteration that took it matters.
    LastOf(Value),
    /// It is the best value of a search for a position, whose one link chooses.
    Best(Search),
    /// It does not depend on itself.
    Previous,
}

/// An argument of the header.
pub(super) struct Carried {
    pub(super) value: Value,
    pub(super) initial: Value,
    pub(super) next: Value,
    pub(super) role: Role,
    /// The links, with the argument itself; empty for [`Role::Previous`].
    pub(super) chain: HashSet<Value>,
}

impl Scalar<'_> {
    pub(super) fn find_carried(&self, ir: &Ir) -> Verdict<Vec<Carried>> {
        let args = self.of.header.args(ir).iter().enumerate().filter(|(_, arg)| !self.recurrences.contains_key(arg));
        args.map(|(position, &value)| {
            let (initial, next) = (self.entry.args(ir)[position], self.back_edge.args(ir)[position]);
            if !self.slice(ir, &[next], &[]).contains(&value) {
                return Ok(Carried { value, initial, next, role: Role::Previous, chain: HashSet::default() });
            }
            if let Some(search) = self.search(ir, value, next) {
                return Ok(Carried {
                    value,
                    initial,
                    next,
                    role: Role::Best(search),
                    chain: HashSet::from_iter([value, next]),
                });
            }
            let (role, chain) = self.follow(ir, value, next)?;
            let mut passed = self.back_edge.args(ir).iter().enumerate();
            demand(
                passed.all(|(at, arg)| chain.contains(arg) == (at == position)),
                NO_REDUCTION,
                next.defining_op(ir),
            )?;
            Ok(Carried { value, initial, next, role, chain })
        })
        .collect()
    }

    /// Finds the chain that starts at `start`, in the order of the body.
    fn follow(&self, ir: &Ir, start: Value, next: Value) -> Verdict<(Role, HashSet<Value>)> {
        let (mut chain, mut roles) = (HashSet::from_iter([start]), Vec::new());
        let mut is_stored = false;
        for &block in &self.of.blocks {
            for (position, &arg) in block.args(ir).iter().enumerate().filter(|_| block != self.of.header) {
                let choices: Vec<Value> = Edge::into(ir, block).map(|edge| edge.args(ir)[position]).collect();
                if choices.iter().any(|it| chain.contains(it)) {
                    self.choices(ir, &choices, &chain, &mut roles, None)?;
                    chain.insert(arg);
                }
            }
            for op in block.ops(ir).filter(|&op| Opcode::of(ir, op) != Opcode::Hint) {
                let operands = op.operands(ir);
                let links: Vec<usize> = (0..operands.len()).filter(|&at| chain.contains(&operands[at])).collect();
                match Opcode::of(ir, op) {
                    _ if links.is_empty() => continue,
                    Opcode::Br => continue,
                    Opcode::Store if links == [0] && operands[0] == next && self.can_wait(ir, op) => {
                        is_stored = true;
                        continue;
                    }
                    Opcode::CondBr | Opcode::Switch if links[0] != 0 => continue,
                    Opcode::FCmp
                        if op.result_at(ir, 0).single_use(ir).is_some_and(|it| extremum(ir, it.op).is_some()) =>
                    {
                        continue;
                    }
                    Opcode::Select if let (Some(combiner), [_]) = (extremum(ir, op), &links[..]) => {
                        let is_free = |flag| {
                            [Some(op), operands[0].defining_op(ir)]
                                .into_iter()
                                .flatten()
                                .any(|it| llvm::fastmath_of(ir, it).contains(flag))
                        };
                        let reason = "a minimum or maximum of floats needs the flags `nnan` and `nsz`";
                        demand(is_free(FastMath::Nnan) && is_free(FastMath::Nsz), reason, op)?;
                        roles.push(Role::Reduction(combiner));
                    }
                    Opcode::Select if links[0] != 0 && extremum(ir, op).is_none() => {
                        self.choices(ir, &operands[1..], &chain, &mut roles, Some(op))?;
                    }
                    _ => roles.push(Role::Reduction(combiner(ir, op, &links)?)),
                }
                chain.insert(op.result_at(ir, 0));
            }
        }
        let role = roles.first().filter(|&first| roles.iter().all(|role| role == first));
        let role = role.filter(|role| !is_stored || matches!(role, Role::Reduction(_)));
        Ok((*role.ok_or(Refusal(NO_REDUCTION, None))?, chain))
    }

    /// Whether `store` writes the same address in each iteration, up to the last of a round.
    fn can_wait(&self, ir: &Ir, store: Op) -> bool {
        let is_always = store.parent_block(ir).is_some_and(|block| !self.conditional.contains(&block));
        is_always && self.early.is_empty() && self.of.is_invariant(ir, store.operand(ir, 1))
    }

    /// Adds the roles that follow from choosing among `values`.
    fn choices(
        &self,
        ir: &Ir,
        values: &[Value],
        chain: &HashSet<Value>,
        roles: &mut Vec<Role>,
        op: Option<Op>,
    ) -> Verdict<()> {
        for &value in values.iter().filter(|value| !chain.contains(value)) {
            let is_invariant = self.of.is_invariant(ir, value);
            demand(is_invariant || self.recurrences.contains_key(&value), NO_REDUCTION, op)?;
            roles.push(if is_invariant { Role::AnyOf(value) } else { Role::LastOf(value) });
        }
        Ok(())
    }
}

/// How `op` combines the running value, which is its operand at `links`.
fn combiner(ir: &Ir, op: Op, links: &[usize]) -> Verdict<Combiner> {
    let is_fused = op.is::<llvm::FMulAddOp>(ir) || op.is::<llvm::FmaOp>(ir);
    let found = match (Opcode::of(ir, op), links) {
        (Opcode::Binary(Binary::Sub), [0]) => Some(Combiner::Int(Binary::Add)),
        (Opcode::FSub, [0]) => Some(Combiner::FAdd),
        (_, [2]) if is_fused => Some(Combiner::FAdd),
        (_, [_]) => Combiner::of(ir, op),
        _ => None,
    };
    let found = found.ok_or(Refusal(NO_REDUCTION, Some(op)))?;
    let rounds = matches!(found, Combiner::FAdd | Combiner::FMul);
    demand(
        !rounds || llvm::fastmath_of(ir, op).contains(FastMath::Reassoc),
        "reordering a sum or product of floats needs the flag `reassoc`",
        op,
    )?;
    Ok(found)
}

/// What `op` amounts to without NaNs and signed zeros, if it selects one of two floats by their order.
fn extremum(ir: &Ir, op: Op) -> Option<Combiner> {
    use FloatPredicate::*;
    let Node::Select(condition, if_true, if_false) = Node::of(ir, op.results(ir).get(0)?) else { return None };
    let compare = condition.defined_by::<llvm::FCmpOp>(ir)?;
    let is_less = match compare.predicate(ir) {
        Olt | Ole | Ult | Ule => true,
        Ogt | Oge | Ugt | Uge => false,
        _ => return None,
    };
    let compared = (compare.lhs(ir), compare.rhs(ir));
    let in_order = compared == (if_true, if_false);
    (in_order || compared == (if_false, if_true)).then_some(if is_less == in_order {
        Combiner::MinNum
    } else {
        Combiner::MaxNum
    })
}

impl Combiner {
    /// What `op` does, if its operands can be swapped and, but for rounding, regrouped.
    pub(crate) fn of(ir: &Ir, op: Op) -> Option<Self> {
        match Opcode::of(ir, op) {
            Opcode::Binary(kind) if kind.commutes() => Some(Self::Int(kind)),
            Opcode::FAdd => Some(Self::FAdd),
            Opcode::FMul => Some(Self::FMul),
            _ if op.is::<llvm::MinNumOp>(ir) => Some(Self::MinNum),
            _ if op.is::<llvm::MaxNumOp>(ir) => Some(Self::MaxNum),
            _ if op.is::<llvm::MinimumOp>(ir) => Some(Self::Minimum),
            _ if op.is::<llvm::MaximumOp>(ir) => Some(Self::Maximum),
            _ => None,
        }
    }
}
