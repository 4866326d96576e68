//! The vector form of what a loop carries: how it starts, what a round makes of it, and how it becomes a scalar again.

use terrace_ir::prelude::*;
use terrace_llvm::IntPredicate;
use terrace_llvm_passes::internal::{Binary, Node};

use super::body::Body;
use super::carried::{Carried, Role};
use super::skeleton::value_at;
use crate::machine::lane_bits;
use crate::plan::{Combiner, Id, Kind};

/// A term of a sum: whether it is added or subtracted, and its one or two factors.
type Term = (Binary, Vec<Value>);

impl Body<'_, '_, '_> {
    /// The vector that the first round starts with, where the scalar value is `start`.
    pub(super) fn spread(&mut self, carried: &Carried, start: Id) -> Id {
        let ty = self.wide(self.draft.ty(start));
        match carried.role {
            _ if self.short_terms(carried).is_some() => {
                self.draft.int(self.draft.vector_of(self.width / 2, Type::I32), 0)
            }
            Role::Reduction(Combiner::Int(Binary::Add | Binary::Xor)) => self.draft.int(ty, 0),
            Role::Reduction(Combiner::Int(Binary::Mul)) => self.draft.int(ty, 1),
            Role::Reduction(Combiner::FAdd) => self.draft.free(Kind::Float(-0.0), ty),
            Role::Reduction(Combiner::FMul) => self.draft.free(Kind::Float(1.0), ty),
            // The others give the same if a value is taken twice.
            Role::Reduction(_) | Role::Best(_) | Role::Previous => self.splat(start),
            Role::AnyOf(_) => self.draft.int(self.wide(self.flag_type()), 0),
            Role::LastOf(_) => self.draft.int(self.wide(Type::I32), -1),
        }
    }

    /// The lanes that are likely to be as wide as those that are compared.
    fn flag_type(&self) -> Type {
        let loaded = self.scalar.accesses.iter().filter_map(|it| lane_bits(self.ir, it.data.ty(self.ir)));
        Type::int(self.ir, loaded.min().unwrap_or(32))
    }

    /// What the next round starts with.
    pub(super) fn next_round(&mut self, carried: &Carried) -> Id {
        let running = self.running[&carried.value];
        if let Some(terms) = self.short_terms(carried) {
            return terms.into_iter().fold(running, |sum, (kind, factors)| {
                let factors: Vec<Id> = factors.into_iter().map(|it| self.vector_as(it, Type::I16)).collect();
                let pairs = self.draft.add(Kind::PairSums, &factors, self.draft.ty(sum));
                self.draft.binary(kind, sum, pairs)
            });
        }
        let mark = match carried.role {
            Role::Reduction(_) | Role::Best(_) | Role::Previous => return self.vector(carried.next),
            Role::AnyOf(_) => self.draft.int(self.draft.ty(running), -1),
            Role::LastOf(_) => {
                let (first, step) = (self.draft.resize(self.index, Type::I32, false), self.draft.int(Type::I32, 1));
                self.counter(first, step)
            }
        };
        self.marked(carried, carried.next, mark)
    }

    /// The link `value` of a chain of choices, with `mark` in place of what is chosen from outside the chain.
    fn marked(&mut self, carried: &Carried, value: Value, mark: Id) -> Id {
        let key = (value, self.draft.ty(mark).element(self.ir));
        let made = match (value.def(self.ir), Node::of(self.ir, value)) {
            _ if !carried.chain.contains(&value) => return mark,
            _ if let Some(&known) = self.vectors.get(&key) => known,
            (_, Node::Select(condition, if_true, if_false)) => {
                let [if_true, if_false] = [if_true, if_false].map(|it| self.marked(carried, it, mark));
                let mask = self.vector(condition);
                if self.draft.as_int(if_true) == Some(-1) {
                    let taken = self.draft.resize(mask, key.1, true);
                    self.draft.binary(Binary::Or, if_false, taken)
                } else {
                    self.draft.select(mask, if_true, if_false)
                }
            }
            (ValueDef::Arg(block, position), _) if value != carried.value => {
                self.blend(block, position, |body, passed| body.marked(carried, passed, mark))
            }
            _ => self.running[&value],
        };
        *self.vectors.entry(key).or_insert(made)
    }

    /// The scalar value of what is carried `at` a position, where all are now `vectors` and began as `starts`.
    pub(super) fn gather(&mut self, at: usize, starts: &[Id], vectors: &[Id]) -> Id {
        let (ir, all) = (self.ir, &self.scalar.carried);
        let (carried, start, vector) = (&all[at], starts[at], vectors[at]);
        let (ty, lane) = (self.draft.ty(start), self.draft.ty(vector).element(self.ir));
        match carried.role {
            Role::Reduction(combiner) => self.draft.add(Kind::Reduce(combiner), &[start, vector], ty),
            Role::Best(search) => {
                let position = all.iter().position(|it| it.value == search.position).expect("the position is carried");
                self.best(search, start, vector, vectors[position])
            }
            Role::Previous => self.draft.extract(vector, self.width - 1),
            Role::AnyOf(other) => {
                let taken = self.draft.compare_with(IntPredicate::Ne, vector, 0);
                let (any, other) = (self.draft.add(Kind::Any, &[taken], Type::I1), self.draft.given(other));
                self.draft.select(any, other, start)
            }
            Role::LastOf(counter) => {
                let none = self.draft.int(lane, -1);
                let test = carried.next.defining_op(ir).map(|op| op.operand(ir, 0));
                let search = all.iter().enumerate().find_map(|(best, it)| match it.role {
                    Role::Best(search) if Some(search.test) == test => Some((search, best)),
                    _ => None,
                });
                let last = match search {
                    Some((search, best)) => self.winner(search, starts[best], vectors[best], vector),
                    None => self.draft.add(Kind::Reduce(Combiner::Int(Binary::SMax)), &[none, vector], lane),
                };
                let (any, last) =
                    (self.draft.compare(IntPredicate::Ne, last, none), self.draft.resize(last, Type::I64, true));
                let found = value_at(self.draft, &self.scalar.recurrences[&counter], ty, last);
                self.draft.select(any, found, start)
            }
        }
    }

    /// The terms of `carried`, if it is a plain `i32` sum of numbers of 16 bits or of their products. Neighbouring lanes
    /// then share a running value.
    fn short_terms(&mut self, carried: &Carried) -> Option<Vec<Term>> {
        let ir = self.ir;
        if carried.role != Role::Reduction(Combiner::Int(Binary::Add))
            || carried.value.ty(ir) != Type::I32
            || self.width < 4
        {
            return None;
        }
        let (mut terms, mut link) = (Vec::new(), carried.next);
        while link != carried.value {
            let Node::Binary(kind, lhs, rhs) = Node::of(ir, link) else { return None };
            let term;
            (link, term) = if carried.chain.contains(&lhs) { (lhs, rhs) } else { (rhs, lhs) };
            let mut is_short = |value| self.ranges.signed_bits(ir, value) <= 16;
            match Node::of(ir, term) {
                Node::Binary(Binary::Mul, lhs, rhs) if is_short(lhs) && is_short(rhs) => {
                    terms.push((kind, vec![lhs, rhs]))
                }
                _ if is_short(term) => terms.push((kind, vec![term])),
                _ => return None,
            }
        }
        Some(terms)
    }
}
