//! How integers and addresses change from one iteration of a loop to the next.
//!
//! An extension is looked through only where poison flags promise that nothing wraps. Where they are broken the value
//! is poison, so any description of it is right.

use foldhash::HashMap;
use terrace_ir::prelude::*;
use terrace_llvm::{GepOp, NoWrap, Overflow, PointerType};

use super::{Affine, Atom, Extension, Loop};
use crate::{Binary, Cast, Node, extends_non_negative, gep_offset, int_constant, overflow, small_width, unsigned};

const MAX_DEPTH: u32 = 24;
const MAX_TERMS: usize = 8;
/// A narrow value that moves by more is likely to be meant to wrap.
const MAX_ASSUMED_STEP: u64 = 256;

/// The value `start + k × step` in the iteration `k`, counted from 0. Both sums are of values from outside the loop.
#[derive(Clone, Debug)]
pub struct Recurrence {
    /// The value in the first iteration.
    pub start: Affine,
    /// What each iteration adds; in bytes for an address.
    pub step: Affine,
}

impl Recurrence {
    fn invariant(start: Affine) -> Self {
        Self { start, step: Affine::default() }
    }

    /// Whether the value is the same in each iteration.
    pub fn is_invariant(&self) -> bool {
        self.step.as_constant() == Some(0)
    }

    fn plus(self, other: &Self, factor: i64) -> Self {
        Self { start: self.start.plus(&other.start, factor), step: self.step.plus(&other.step, factor) }
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let (varying, factor) = if other.is_invariant() { (self, other) } else { (other, self) };
        let factor = factor.is_invariant().then_some(&factor.start)?;
        Some(Self { start: varying.start.times(factor)?, step: varying.step.times(factor)? })
    }
}

/// An argument of a loop's header to which each iteration adds the same.
#[derive(Clone, Debug)]
pub struct Induction {
    /// The argument.
    pub value: Value,
    /// Its position among the header's arguments.
    pub position: usize,
    /// What the preheader passes.
    pub initial: Value,
    /// What the latch passes.
    pub next: Value,
    /// What each iteration adds; in bytes for a pointer.
    pub step: Affine,
}

/// What a description relies on: it holds for the iterations before the first, `k`, in which `start + k × step` is not
/// between 0 and `last`.
#[derive(Clone, Debug)]
pub struct Assumption {
    /// A sum of 64 bits.
    pub start: Affine,
    /// What each iteration adds.
    pub step: i64,
    /// The greatest value.
    pub last: i64,
}

/// Finds the recurrences of one canonical loop, on demand.
pub struct Evolution<'a> {
    /// The loop.
    pub of: &'a Loop,
    known: HashMap<(Value, Extension), Option<Recurrence>>,
    /// What has been assumed, if that is allowed.
    pub(super) assumptions: Option<Vec<Assumption>>,
    /// A value from outside that is taken to be 1.
    unit: Option<Value>,
}

impl<'a> Evolution<'a> {
    /// Starts with nothing known about `of`.
    pub fn new(of: &'a Loop) -> Self {
        Self { of, known: HashMap::default(), assumptions: None, unit: None }
    }

    /// Asks `question` of an evolution that takes integers of 32 or 64 bits not to wrap where no flag says so, and `unit`
    /// to be 1. Gives the answer, and the assumptions that the caller must check.
    pub fn assuming<T>(
        of: &'a Loop,
        unit: Option<Atom>,
        question: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(T, Vec<Assumption>)> {
        let is_one = unit.map(|atom| Assumption { start: Affine::from(-1).plus(&atom.into(), 1), step: 0, last: 0 });
        let (assumptions, unit) = (Some(is_one.into_iter().collect()), unit.map(|atom| atom.value));
        let mut evolution = Self { assumptions, unit, ..Self::new(of) };
        question(&mut evolution).zip(evolution.assumptions)
    }

    /// The recurrence of a pointer or of an integer of up to 64 bits, modulo its width.
    pub fn recurrence(&mut self, ir: &Ir, value: Value) -> Option<Recurrence> {
        self.describe(ir, value, Extension::None, 0)
    }

    /// The recurrence of `value` once it is extended to 64 bits. There is one only if `value` does not wrap, as a signed
    /// or an unsigned number. For a pointer that is so if its steps stay in bounds.
    pub fn extended(&mut self, ir: &Ir, value: Value, extension: Extension) -> Option<Recurrence> {
        self.describe(ir, value, extension, 0)
    }

    /// The induction variables, in the order of the header's arguments.
    pub fn inductions(&mut self, ir: &Ir) -> Vec<Induction> {
        let (Some(entry), Some(back)) = (self.of.entry(), self.of.back_edge) else { return Vec::new() };
        let args = self.of.header.args(ir);
        let induction = |(position, &value): (usize, &Value)| {
            let step = self.recurrence(ir, value)?.step;
            Some(Induction { value, position, initial: entry.args(ir)[position], next: back.args(ir)[position], step })
        };
        args.iter().enumerate().filter_map(induction).collect()
    }

    fn describe(&mut self, ir: &Ir, value: Value, extension: Extension, depth: u32) -> Option<Recurrence> {
        if let Some(known) = self.known.get(&(value, extension)) {
            return known.clone();
        }
        let width = if value.ty(ir).is::<PointerType>(ir) { 64 } else { small_width(ir, value)? };
        if depth > MAX_DEPTH {
            return None;
        }
        // A step that depends on its own variable finds this.
        self.known.insert((value, extension), None);
        let width = if extension == Extension::None { width } else { 64 };
        let found = self.compute(ir, value, extension, depth + 1);
        let found = found.or_else(|| self.assume_in_range(ir, value, extension, depth + 1));
        let found = found.filter(|it| it.start.term_count().max(it.step.term_count()) <= MAX_TERMS);
        let found = found.map(|it| Recurrence { start: it.start.wrapped(width), step: it.step.wrapped(width) });
        self.known.insert((value, extension), found.clone());
        found
    }

    /// The sum that gives `value` modulo its width gives its extension too, as long as it stays in the range of that.
    fn assume_in_range(&mut self, ir: &Ir, value: Value, extension: Extension, depth: u32) -> Option<Recurrence> {
        self.assumptions.as_ref()?;
        let (lowest, last) = match (extension, value.ty(ir)) {
            (Extension::Zero, Type::I32) => (0, u32::MAX.into()),
            (Extension::Sign, Type::I32) => (i32::MIN.into(), u32::MAX.into()),
            (Extension::Zero, Type::I64) => (0, i64::MAX),
            _ => return None,
        };
        let moves = self.describe(ir, value, Extension::None, depth)?;
        let step = moves.step.as_constant().filter(|step| step.unsigned_abs() <= MAX_ASSUMED_STEP)?;
        let start = moves.start.clone().plus(&Affine::from(lowest), -1);
        self.assumptions.as_mut()?.push(Assumption { start, step, last });
        Some(moves)
    }

    /// A remainder of a division by an invariant is the dividend, as long as that is between 0 and the divisor.
    fn assume_below(&mut self, ir: &Ir, value: Value, wanted: Extension, depth: u32) -> Option<Recurrence> {
        self.assumptions.as_ref()?;
        let Node::Binary(kind @ (Binary::SRem | Binary::URem), dividend, divisor) = Node::of(ir, value) else {
            return None;
        };
        // A constant is cheap to divide by, and is soon reached.
        (self.of.is_invariant(ir, divisor) && int_constant(ir, divisor).is_none()).then_some(())?;
        let extension = match kind {
            _ if value.ty(ir) == Type::I64 => Extension::None,
            Binary::SRem => Extension::Sign,
            _ if wanted == Extension::Sign => return None,
            _ => Extension::Zero,
        };
        let (moves, bound) =
            (self.describe(ir, dividend, extension, depth)?, self.describe(ir, divisor, extension, depth)?.start);
        let step = moves.step.as_constant().filter(|step| step.unsigned_abs() <= MAX_ASSUMED_STEP)?;
        let room = bound.clone().plus(&moves.start, -1).plus(&Affine::from(1), -1);
        let not_negative = [(moves.start.clone(), step), (bound, 0), (room, -step)];
        self.assumptions.as_mut()?.extend(not_negative.map(|(start, step)| Assumption { start, step, last: i64::MAX }));
        Some(moves)
    }

    fn compute(&mut self, ir: &Ir, value: Value, extension: Extension, depth: u32) -> Option<Recurrence> {
        let node = Node::of(ir, value);
        if let Node::Int(number) = node {
            let zero_extended = unsigned(number, small_width(ir, value)?) as i64;
            return Some(Recurrence::invariant(
                if extension == Extension::Zero { zero_extended } else { number }.into(),
            ));
        }
        if self.unit == Some(value) {
            return Some(Recurrence::invariant(1.into()));
        }
        if self.of.is_invariant(ir, value) {
            return Some(self.outside(ir, value, node, extension, depth));
        }
        match value.def(ir) {
            ValueDef::Arg(block, position) if block == self.of.header => {
                self.carried(ir, position, extension, depth).or_else(|| self.trailing(ir, position, extension, depth))
            }
            ValueDef::Result(..) => self
                .operation(ir, value, node, extension, depth)
                .or_else(|| self.assume_below(ir, value, extension, depth)),
            _ => None,
        }
    }

    /// Of a value from outside, only extensions and added constants are looked through: more would be computed anew by
    /// whoever builds the sum.
    fn outside(&mut self, ir: &Ir, value: Value, node: Node, extension: Extension, depth: u32) -> Recurrence {
        let is_pointer = value.ty(ir).is::<PointerType>(ir);
        let is_cheap = match node {
            Node::Binary(Binary::Add, _, rhs) => int_constant(ir, rhs).is_some(),
            Node::Cast(Cast::SExt | Cast::ZExt, _) => true,
            _ => value.defined_by::<GepOp>(ir).is_some_and(|gep| gep.dynamic_indices(ir).is_empty()),
        };
        let extension = if is_pointer || value.ty(ir) == Type::I64 { Extension::None } else { extension };
        let whole = || if is_pointer { Affine::pointer(value) } else { Atom { value, extension }.into() };
        let parts = is_cheap.then(|| self.operation(ir, value, node, extension, depth)).flatten();
        parts.unwrap_or_else(|| Recurrence::invariant(whole()))
    }

    fn operation(&mut self, ir: &Ir, value: Value, node: Node, extension: Extension, depth: u32) -> Option<Recurrence> {
        if !keeps(ir, value, node, extension) {
            return None;
        }
        let mut part = |value, extension| self.describe(ir, value, extension, depth);
        match node {
            Node::Binary(Binary::Add, lhs, rhs) => Some(part(lhs, extension)?.plus(&part(rhs, extension)?, 1)),
            Node::Binary(Binary::Or, lhs, rhs) if !overflow(ir, value).is_empty() => {
                Some(part(lhs, extension)?.plus(&part(rhs, extension)?, 1))
            }
            Node::Binary(Binary::Sub, lhs, rhs) => Some(part(lhs, extension)?.plus(&part(rhs, extension)?, -1)),
            Node::Binary(Binary::Mul, lhs, rhs) => part(lhs, extension)?.times(&part(rhs, extension)?),
            Node::Binary(Binary::Shl, lhs, rhs) => {
                let count = int_constant(ir, rhs).filter(|count| (0..63).contains(count))?;
                part(lhs, extension)?.times(&Recurrence::invariant((1 << count).into()))
            }
            Node::Cast(Cast::SExt, input) => part(input, Extension::Sign),
            Node::Cast(Cast::ZExt, input) if extends_non_negative(ir, value) => {
                part(input, Extension::Sign).or_else(|| part(input, Extension::Zero))
            }
            Node::Cast(Cast::ZExt, input) => part(input, Extension::Zero),
            Node::Cast(Cast::Trunc, input) if input.ty(ir) == Type::I64 => part(input, Extension::None),
            Node::Cast(Cast::Trunc, input) => part(input, extension),
            _ => {
                let gep = value.defined_by::<GepOp>(ir)?;
                let base = part(gep.base(ir), extension)?;
                Some(base.plus(&self.offset(ir, gep, depth)?, 1))
            }
        }
    }

    fn offset(&mut self, ir: &Ir, gep: GepOp, depth: u32) -> Option<Recurrence> {
        let (constant, scaled) = gep_offset(ir, gep)?;
        scaled.into_iter().try_fold(Recurrence::invariant(constant.into()), |sum, (index, scale)| {
            let extension = if index.ty(ir) == Type::I64 { Extension::None } else { Extension::Sign };
            Some(sum.plus(&self.describe(ir, index, extension, depth)?, scale))
        })
    }

    /// An argument that is passed another counter, and starts one step behind it, as in `while (n--)`.
    fn trailing(&mut self, ir: &Ir, position: usize, extension: Extension, depth: u32) -> Option<Recurrence> {
        let ahead = self.describe(ir, self.of.back_edge?.args(ir)[position], extension, depth)?;
        let start = self.describe(ir, self.of.entry()?.args(ir)[position], extension, depth)?.start;
        let is_behind = start.clone().plus(&ahead.step, 1).distance_from(&ahead.start) == Some(0);
        (is_behind && !ahead.is_invariant()).then_some(Recurrence { start, step: ahead.step })
    }

    /// Follows what the latch passes back to the header's argument, and adds up what is added on the way.
    fn carried(&mut self, ir: &Ir, position: usize, extension: Extension, depth: u32) -> Option<Recurrence> {
        let (variable, mut value) = (self.of.header.arg(ir, position), self.of.back_edge?.args(ir)[position]);
        let mut step = Affine::default();
        for _ in 0..MAX_DEPTH {
            if value == variable {
                let initial = self.of.entry()?.args(ir)[position];
                return Some(Recurrence { start: self.describe(ir, initial, extension, depth)?.start, step });
            }
            let node = Node::of(ir, value);
            if self.of.is_invariant(ir, value) || !keeps(ir, value, node, extension) {
                return None;
            }
            let is_fixed = |value| self.of.is_invariant(ir, value) || int_constant(ir, value).is_some();
            let (earlier, added, factor) = match node {
                Node::Binary(Binary::Add, lhs, rhs) if is_fixed(lhs) => {
                    (rhs, self.describe(ir, lhs, extension, depth), 1)
                }
                Node::Binary(kind @ (Binary::Add | Binary::Sub), lhs, rhs) if is_fixed(rhs) => {
                    (lhs, self.describe(ir, rhs, extension, depth), if kind == Binary::Add { 1 } else { -1 })
                }
                _ => {
                    let gep = value.defined_by::<GepOp>(ir)?;
                    (gep.base(ir), self.offset(ir, gep, depth), 1)
                }
            };
            (value, step) = (earlier, step.plus(&added.filter(Recurrence::is_invariant)?.start, factor));
        }
        None
    }
}

/// Whether extending the result of an op is the same as extending its operands.
fn keeps(ir: &Ir, value: Value, node: Node, extension: Extension) -> bool {
    match (extension, node) {
        (Extension::None, _) | (_, Node::Cast(Cast::ZExt, _)) | (Extension::Sign, Node::Cast(Cast::SExt, _)) => true,
        (_, Node::Other) => value.defined_by::<GepOp>(ir).is_some_and(|gep| gep.no_wrap(ir).contains(NoWrap::Nusw)),
        (Extension::Sign, _) => overflow(ir, value).contains(Overflow::Nsw),
        (Extension::Zero, _) => overflow(ir, value).contains(Overflow::Nuw),
    }
}
