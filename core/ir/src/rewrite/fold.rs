//! Folding: simplifying one op from its hook and its traits, with no new op but constants.

use smallvec::SmallVec;

use super::Rewrite;
use crate::def::{FoldResult, Folded, Trait, Traits};
use crate::interfaces::CastLikeOp;
use crate::{Attr, Builder, Ir, Op, Point, Value, Values};

/// The traits that fold an op.
const FOLDING: Traits = Traits::of(&[Trait::Commutative, Trait::Idempotent, Trait::Involution]);

impl Op {
    /// For each operand, the constant that it holds.
    pub fn operand_constants(self, ir: &Ir) -> SmallVec<[Option<Attr>; 8]> {
        let operands = self.operands(ir);
        let mut constants = SmallVec::from_elem(None, operands.len());
        constants.iter_mut().zip(operands).for_each(|(constant, operand)| *constant = operand.constant(ir));
        constants
    }

    /// What the op would fold to if its operands were `constants`, by its hook or else by its traits.
    pub fn fold_with(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        self.def(ir).fold.and_then(|fold| fold(ir, self, constants)).or_else(|| fold_by_traits(ir, self, constants))
    }
}

fn fold_by_traits(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let (def, operands) = (op.def(ir), op.operands(ir));
    if def.traits.has(Trait::Commutative) && !constants.is_sorted_by_key(Option::is_some) {
        let of_kind = |constant| operands.iter().zip(constants).filter(move |it| it.1.is_some() == constant);
        let sorted: Values = of_kind(false).chain(of_kind(true)).map(|(&operand, _)| operand).collect();
        return Some(Folded::InPlace(Box::new(move |ir| ir.set_operands(op, &sorted))));
    }
    let repeated = |value: Value| value.defining_op(ir).filter(|inner| inner.def(ir) == def);
    match *operands {
        [operand] if def.traits.has(Trait::Involution) => Some(repeated(operand)?.operand(ir, 0).into()),
        [operand] if def.traits.has(Trait::Idempotent) => repeated(operand).map(|_| operand.into()),
        [left, right] if def.traits.has(Trait::Idempotent) => (left == right).then_some(left.into()),
        _ if op.is::<CastLikeOp>(ir) && !operands.is_empty() && op.operand_types(ir).eq(op.result_types(ir)) => {
            Some(Folded::Results(operands.iter().copied().map(FoldResult::Value).collect()))
        }
        _ => None,
    }
}

/// What folding did, beside making constants.
enum Outcome {
    Nothing,
    ChangedInPlace,
    /// The op is still there, but these can stand for its results.
    Replaceable(Values),
}

/// A fold that is part of another rewrite is not `watched` on its own.
fn fold_step(ir: &mut Ir, op: Op, watched: bool) -> Outcome {
    let def = op.def(ir);
    let may_fold = def.fold.is_some() || def.traits.intersects(FOLDING) || op.is::<CastLikeOp>(ir);
    // A constant folds to itself, for ever.
    if !may_fold || def.traits.has(Trait::ConstantLike) {
        return Outcome::Nothing;
    }
    let allowed = |_: &Folded| ir.watcher().is_none_or(|watcher| !watched || watcher.allows(ir, op, Rewrite::Fold));
    let values = match op.fold_with(ir, &op.operand_constants(ir)).filter(allowed) {
        None => None,
        Some(Folded::InPlace(change)) => {
            change(ir);
            return Outcome::ChangedInPlace;
        }
        Some(Folded::Value(value)) => materialize(ir, op, &[FoldResult::Value(value)]),
        Some(Folded::Attr(attr)) => materialize(ir, op, &[FoldResult::Attr(attr)]),
        Some(Folded::Results(results)) => materialize(ir, op, &results),
    };
    values.map_or(Outcome::Nothing, Outcome::Replaceable)
}

/// A value for each of `folded`, with constants made just before `op`. If one cannot be had, nothing is left behind.
fn materialize(ir: &mut Ir, op: Op, folded: &[FoldResult]) -> Option<Values> {
    assert_eq!(folded.len(), op.results(ir).len(), "`{}` folds to a value for each result", op.name(ir));
    let (dialect, before) = (op.def(ir).dialect, op.prev(ir));
    let values = op.results(ir).iter().zip(folded).map(|(result, folded)| {
        let ty = result.ty(ir);
        let value = match *folded {
            FoldResult::Value(value) => value,
            FoldResult::Attr(attr) => Builder::before(ir, op).materialize(dialect, attr, ty)?,
        };
        // In a graph region or in unreachable code, an op can be its own operand.
        (value.defining_op(ir) != Some(op) && value.ty(ir) == ty).then_some(value)
    });
    let values: Option<Values> = values.collect();
    while let Some(made) = op.prev(ir).filter(|&made| values.is_none() && Some(made) != before) {
        ir.erase_op(made);
    }
    values
}

/// Folds `op`, which is in a block, once. Tells whether it was changed or replaced.
pub fn fold_op(ir: &mut Ir, op: Op) -> bool {
    match fold_step(ir, op, true) {
        Outcome::Nothing => return false,
        Outcome::ChangedInPlace => {}
        Outcome::Replaceable(values) => ir.replace_op(op, &values),
    }
    true
}

impl Builder<'_, '_> {
    /// Folds an op that has just been built as far as it goes, and gives the values that stand for its results.
    pub fn fold_new(&mut self, op: Op) -> Values {
        debug_assert_ne!(self.point(), Point::Before(op), "the op was built at the cursor");
        loop {
            match fold_step(self, op, false) {
                Outcome::Nothing => return op.results(self).iter().collect(),
                Outcome::ChangedInPlace => {}
                Outcome::Replaceable(values) => {
                    self.replace_op(op, &values);
                    return values;
                }
            }
        }
    }

    /// Like [`fold_new`](Self::fold_new), for the value that a builder function has just given.
    pub fn folded(&mut self, value: Value) -> Value {
        match value.def(self) {
            crate::ValueDef::Result(op, position) => self.fold_new(op)[position],
            _ => value,
        }
    }
}
