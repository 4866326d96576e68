//! What ops do beside computing their results, and so whether they may be moved or removed.
//!
//! An op's effects are known if it has the trait `NoMemoryEffect` or `RecursiveMemoryEffects`, marks a field with an
//! effect, or implements [`MemoryEffects`]. Any other op may do anything. So may one that control can leave by an
//! [`EarlyExit`](super::EarlyExit), since that decides whether the ops after it run.

use terrace_derive::interface;

use super::EarlyExitOp;
use crate::def::{Effects, Trait};
use crate::{Ir, Op, Value};

/// What is done to memory, or to anything else outside the program's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EffectKind {
    /// It is looked at.
    Read,
    /// It is changed.
    Write,
    /// It comes into being.
    Allocate,
    /// It ceases to be.
    Free,
}

/// One effect of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// What is done.
    pub kind: EffectKind,
    /// The value that refers to the memory; `None` if it could be any.
    pub on: Option<Value>,
}

impl Effect {
    /// An effect of any kind on the memory behind `value`.
    pub fn new(kind: EffectKind, value: Value) -> Self {
        Self { kind, on: Some(value) }
    }

    /// Reads the memory behind `value`.
    pub fn read(value: Value) -> Self {
        Self { kind: EffectKind::Read, on: Some(value) }
    }

    /// Writes the memory behind `value`.
    pub fn write(value: Value) -> Self {
        Self { kind: EffectKind::Write, on: Some(value) }
    }

    /// Allocates the memory behind `value`.
    pub fn allocate(value: Value) -> Self {
        Self { kind: EffectKind::Allocate, on: Some(value) }
    }

    /// Frees the memory behind `value`.
    pub fn free(value: Value) -> Self {
        Self { kind: EffectKind::Free, on: Some(value) }
    }

    /// An effect on memory that no value names, or on the world outside.
    pub fn anywhere(kind: EffectKind) -> Self {
        Self { kind, on: None }
    }
}

/// An op whose effects depend on its operands or attributes, or concern no operand.
#[interface]
pub trait MemoryEffects {
    /// Appends the effects of the op itself, beside those that its fields are marked with.
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>);
}

/// An op that only sometimes may run where it would not have, such as a division.
#[interface]
pub trait ConditionallySpeculatable {
    /// Whether this op ends and has defined behaviour for all inputs. With the trait `RecursivelySpeculatable`, the ops
    /// in its regions are asked as well.
    fn can_speculate(self, ir: &Ir) -> bool;
}

impl Op {
    /// Appends the effects of the op, leaving out those of nested ops. Gives `false` if they are not known.
    pub fn own_effects(self, ir: &Ir, effects: &mut Vec<Effect>) -> bool {
        let def = self.def(ir);
        if def.traits.has(Trait::NoMemoryEffect) {
            return true;
        }
        let mut known = def.traits.has(Trait::RecursiveMemoryEffects);
        for (group, field) in def.operands.iter().enumerate().filter(|(_, field)| field.effects != Effects::NONE) {
            self.operand_group(ir, group).iter().for_each(|&value| push_marked(field.effects, value, effects));
            known = true;
        }
        for (group, field) in def.results.iter().enumerate().filter(|(_, field)| field.effects != Effects::NONE) {
            self.result_group(ir, group).iter().for_each(|value| push_marked(field.effects, value, effects));
            known = true;
        }
        if let Some(op) = self.cast::<MemoryEffectsOp>(ir) {
            op.effects(ir, effects);
            known = true;
        }
        known
    }

    /// The effects of the op and of the nested ops that it runs; `None` if they are not all known.
    pub fn all_effects(self, ir: &Ir) -> Option<Vec<Effect>> {
        let mut all = Vec::new();
        let gather = |_, effects: &[Effect]| {
            all.extend_from_slice(effects);
            true
        };
        self.effects_pass(ir, gather).then_some(all)
    }

    /// Whether the op is known to have no effect.
    #[inline]
    pub fn has_no_effects(self, ir: &Ir) -> bool {
        self.effects_pass(ir, |_, effects| effects.is_empty())
    }

    /// Whether the op is known to have no effect but reading.
    pub fn only_reads(self, ir: &Ir) -> bool {
        self.effects_pass(ir, |_, effects| effects.iter().all(|effect| effect.kind == EffectKind::Read))
    }

    /// Whether the op ends and has defined behaviour for all inputs.
    pub fn is_speculatable(self, ir: &Ir) -> bool {
        let mut walk = self.walk(ir);
        while let Some(op) = walk.next() {
            let recursive = op.has(ir, Trait::RecursivelySpeculatable);
            let by_itself = match op.cast::<ConditionallySpeculatableOp>(ir) {
                Some(op) => op.can_speculate(ir),
                None => recursive || op.has(ir, Trait::Speculatable),
            };
            if !by_itself || op.exits_from(ir, self) {
                return false;
            }
            if !recursive {
                walk.skip_nested();
            }
        }
        true
    }

    /// Whether the op has no effect and is speculatable, so that it may run anywhere that its operands are defined.
    pub fn is_pure(self, ir: &Ir) -> bool {
        self.has_no_effects(ir) && self.is_speculatable(ir)
    }

    /// Whether the op could be erased if its results were unused: it only reads, or touches what it allocates.
    #[inline]
    pub fn is_removable(self, ir: &Ir) -> bool {
        let unseen = |op: Op, effects: &[Effect]| {
            let own = |value: Value| value.defining_op(ir) == Some(op) && effects.contains(&Effect::allocate(value));
            effects.iter().all(|effect| effect.kind == EffectKind::Read || effect.on.is_some_and(own))
        };
        let traits = self.def(ir).traits;
        !traits.has(Trait::Terminator) && !traits.has(Trait::Symbol) && self.effects_pass(ir, unseen)
    }

    /// Whether the op's results are unused and it [is removable](Self::is_removable).
    #[inline]
    pub fn is_trivially_dead(self, ir: &Ir) -> bool {
        self.is_unused(ir) && self.is_removable(ir)
    }

    /// Whether the effects of this op and each nested op that it runs are known, and pass `test`.
    #[inline]
    fn effects_pass(self, ir: &Ir, test: impl FnMut(Op, &[Effect]) -> bool) -> bool {
        let traits = self.def(ir).traits;
        if traits.has(Trait::NoMemoryEffect) && !traits.has(Trait::RecursiveMemoryEffects) {
            return !traits.has(Trait::EarlyExit);
        }
        self.gathered_effects_pass(ir, test)
    }

    #[inline(never)]
    fn gathered_effects_pass(self, ir: &Ir, mut test: impl FnMut(Op, &[Effect]) -> bool) -> bool {
        let mut effects = Vec::new();
        if !self.has(ir, Trait::RecursiveMemoryEffects) {
            return self.own_effects(ir, &mut effects) && !self.exits_from(ir, self) && test(self, &effects);
        }
        let mut walk = self.walk(ir);
        while let Some(op) = walk.next() {
            effects.clear();
            if !op.own_effects(ir, &mut effects) || op.exits_from(ir, self) || !test(op, &effects) {
                return false;
            }
            if !op.has(ir, Trait::RecursiveMemoryEffects) {
                walk.skip_nested();
            }
        }
        true
    }

    /// Whether this op may make control leave `outer`, which holds it, otherwise than for the op after `outer`.
    fn exits_from(self, ir: &Ir, outer: Op) -> bool {
        let stays = |exit: EarlyExitOp| outer.contains(ir, exit.exit_target(ir).0);
        self.has(ir, Trait::EarlyExit) && !self.cast(ir).is_some_and(stays)
    }
}

fn push_marked(marks: Effects, value: Value, effects: &mut Vec<Effect>) {
    let mut push = |is_marked: bool, kind| effects.extend(is_marked.then_some(Effect { kind, on: Some(value) }));
    push(marks.allocate, EffectKind::Allocate);
    push(marks.read, EffectKind::Read);
    push(marks.write, EffectKind::Write);
    push(marks.free, EffectKind::Free);
}
