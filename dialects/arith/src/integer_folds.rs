//! The folds of the ops on two integers.
//!
//! A fold may drop poison or undefined behaviour but never adds any. Division by zero and oversized shifts are left
//! alone. Constants are looked for on the right, where the folder moves those of commutative ops.

use terrace_ir::numeric::Int;
use terrace_ir::numeric::Signedness::{self, Signed, Unsigned};
use terrace_ir::prelude::*;

use crate::elementwise::{self, uniform};
use crate::{AddIOp, AndIOp, MulIOp, Overflow, SubIOp, XOrIOp};

/// An op on two integers that is being folded.
struct Binary<'a, 'c> {
    ir: &'a Ir<'c>,
    op: Op,
    constants: &'a [Option<Attr>],
    lhs: Value,
    rhs: Value,
    /// The value of all elements of `rhs`, if that is known.
    right: Option<Int>,
}

/// Defines the hook `$name` as a method of [`Binary`] with some arguments.
macro_rules! hooks {
    ($($name:ident = $method:ident($($argument:expr),*);)*) => {$(
        pub(crate) fn $name(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
            Binary::new(ir, op, constants).$method($($argument),*)
        }
    )*};
}

hooks! {
    add = add();
    sub = sub();
    mul = mul();
    and = and();
    or = or();
    xor = xor();
    shl = shift(Int::shl);
    shr_unsigned = shift(Int::lshr);
    shr_signed = shift(Int::ashr);
    div_unsigned = divide(Unsigned, Int::div);
    div_signed = divide(Signed, Int::div);
    ceil_div_unsigned = divide(Unsigned, Int::ceil_div);
    ceil_div_signed = divide(Signed, Int::ceil_div);
    floor_div_signed = divide(Signed, Int::floor_div);
    rem_unsigned = remainder(Unsigned);
    rem_signed = remainder(Signed);
    max_signed = extreme(Signed, Int::maximum, Int::min_value);
    max_unsigned = extreme(Unsigned, Int::maximum, Int::min_value);
    min_signed = extreme(Signed, Int::minimum, Int::max_value);
    min_unsigned = extreme(Unsigned, Int::minimum, Int::max_value);
    add_extended = add_extended();
    mul_extended_signed = mul_extended(Signed);
    mul_extended_unsigned = mul_extended(Unsigned);
}

impl<'a, 'c> Binary<'a, 'c> {
    fn new(ir: &'a Ir<'c>, op: Op, constants: &'a [Option<Attr>]) -> Self {
        Self { ir, op, constants, lhs: op.operand(ir, 0), rhs: op.operand(ir, 1), right: uniform(ir, constants[1]) }
    }

    fn right_is(&self, test: fn(&Int) -> bool) -> bool {
        self.right.as_ref().is_some_and(test)
    }

    fn number(&self, result: usize, value: i64) -> Option<Attr> {
        Attr::number_like(self.ir, self.op.result_at(self.ir, result).ty(self.ir), value)
    }

    fn compute_result(&self, result: usize, function: &dyn Fn([Int; 2]) -> Option<Int>) -> Option<Attr> {
        elementwise::map(self.ir, self.op.result_at(self.ir, result).ty(self.ir), self.constants, function)
    }

    fn compute(&self, function: impl Fn(&Int, &Int) -> Option<Int>) -> Option<Folded> {
        self.compute_result(0, &|[a, b]| function(&a, &b)).map(Folded::Attr)
    }

    /// If `value` is a commutative `T` of `known` and something, that something.
    fn other_operand<T: OpView>(&self, value: Value, known: Value) -> Option<Value> {
        match *value.defined_by::<T>(self.ir)?.op().operands(self.ir) {
            [first, other] if first == known => Some(other),
            [other, second] if second == known => Some(other),
            _ => None,
        }
    }

    /// Tries `rule` on the operands, and then on them swapped.
    fn either_way<T>(&self, rule: impl Fn(Value, Value) -> Option<T>) -> Option<T> {
        rule(self.lhs, self.rhs).or_else(|| rule(self.rhs, self.lhs))
    }

    /// Whether one operand is the other with every bit flipped.
    fn are_complements(&self) -> bool {
        let mask =
            self.either_way(|a, b| uniform::<Int>(self.ir, self.other_operand::<XOrIOp>(a, b)?.constant(self.ir)));
        mask.is_some_and(|mask| mask.is_all_ones())
    }

    fn add(&self) -> Option<Folded> {
        if self.right_is(Int::is_zero) {
            return Some(self.lhs.into());
        }
        let ir = self.ir;
        let minuend = self.either_way(|a, b| Some(a.defined_by::<SubIOp>(ir).filter(|sub| sub.rhs(ir) == b)?.lhs(ir)));
        minuend.map(Folded::Value).or_else(|| self.compute(|a, b| Some(a.add(b))))
    }

    fn sub(&self) -> Option<Folded> {
        if self.right_is(Int::is_zero) {
            return Some(self.lhs.into());
        }
        if self.lhs == self.rhs {
            return self.number(0, 0).map(Folded::Attr);
        }
        let ir = self.ir;
        let subtrahend = || Some(self.rhs.defined_by::<SubIOp>(ir).filter(|sub| sub.lhs(ir) == self.lhs)?.rhs(ir));
        let rest = self.other_operand::<AddIOp>(self.lhs, self.rhs).or_else(subtrahend);
        rest.map(Folded::Value).or_else(|| self.compute(|a, b| Some(a.sub(b))))
    }

    fn mul(&self) -> Option<Folded> {
        match &self.right {
            Some(factor) if factor.is_zero() => Some(self.rhs.into()),
            Some(factor) if factor.is_one() => Some(self.lhs.into()),
            _ => self.compute(|a, b| Some(a.mul(b))),
        }
    }

    fn and(&self) -> Option<Folded> {
        match &self.right {
            Some(mask) if mask.is_zero() => Some(self.rhs.into()),
            Some(mask) if mask.is_all_ones() => Some(self.lhs.into()),
            _ if self.lhs == self.rhs => Some(self.lhs.into()),
            _ if self.are_complements() => self.number(0, 0).map(Folded::Attr),
            _ => {
                let repeated = self.either_way(|a, b| self.other_operand::<AndIOp>(a, b).map(|_| a));
                repeated.map(Folded::Value).or_else(|| self.compute(|a, b| Some(a.and(b))))
            }
        }
    }

    fn or(&self) -> Option<Folded> {
        match &self.right {
            Some(mask) if mask.is_zero() => Some(self.lhs.into()),
            Some(mask) if mask.is_all_ones() => Some(self.rhs.into()),
            _ if self.lhs == self.rhs => Some(self.lhs.into()),
            _ if self.are_complements() => self.number(0, -1).map(Folded::Attr),
            _ => self.compute(|a, b| Some(a.or(b))),
        }
    }

    fn xor(&self) -> Option<Folded> {
        if self.right_is(Int::is_zero) {
            return Some(self.lhs.into());
        }
        if self.lhs == self.rhs {
            return self.number(0, 0).map(Folded::Attr);
        }
        let original = self.either_way(|a, b| self.other_operand::<XOrIOp>(a, b));
        original.map(Folded::Value).or_else(|| self.compute(|a, b| Some(a.xor(b))))
    }

    fn shift(&self, shift: fn(&Int, u32) -> Int) -> Option<Folded> {
        if self.right_is(Int::is_zero) {
            return Some(self.lhs.into());
        }
        self.compute(|value, amount| Some(shift(value, amount.shift_amount()?)))
    }

    fn divide(&self, signedness: Signedness, divide: fn(&Int, &Int, Signedness) -> Option<Int>) -> Option<Folded> {
        if self.right_is(Int::is_one) {
            return Some(self.lhs.into());
        }
        // A product can be divided by one of its factors again only if it did not wrap.
        let promise = if signedness == Signed { Overflow::Nsw } else { Overflow::Nuw };
        let product = self.lhs.defined_by::<MulIOp>(self.ir).filter(|mul| mul.overflow(self.ir).contains(promise));
        let factor = product.and_then(|_| self.other_operand::<MulIOp>(self.lhs, self.rhs));
        factor.map(Folded::Value).or_else(|| self.compute(|a, b| divide(a, b, signedness)))
    }

    fn remainder(&self, signedness: Signedness) -> Option<Folded> {
        if self.right_is(Int::is_one) {
            return self.number(0, 0).map(Folded::Attr);
        }
        self.compute(|a, b| a.rem(b, signedness))
    }

    /// A minimum or maximum. `pick` never prefers the value `neutral`, and always prefers its complement.
    fn extreme(
        &self,
        signedness: Signedness,
        pick: fn(&Int, &Int, Signedness) -> Int,
        neutral: fn(u32, Signedness) -> Int,
    ) -> Option<Folded> {
        match &self.right {
            _ if self.lhs == self.rhs => Some(self.lhs.into()),
            Some(bound) if *bound == neutral(bound.width(), signedness) => Some(self.lhs.into()),
            Some(bound) if bound.not() == neutral(bound.width(), signedness) => Some(self.rhs.into()),
            _ => self.compute(|a, b| Some(pick(a, b, signedness))),
        }
    }

    fn add_extended(&self) -> Option<Folded> {
        if self.right_is(Int::is_zero) {
            return Some(Folded::Results(vec![FoldResult::Value(self.lhs), FoldResult::Attr(self.number(1, 0)?)]));
        }
        let sum = self.compute_result(0, &|[a, b]| Some(a.add(&b)))?;
        let carry = self.compute_result(1, &|[a, b]| Some(Int::from_bool(a.overflowing_add(&b, Unsigned).1)))?;
        Some(Folded::Results(vec![FoldResult::Attr(sum), FoldResult::Attr(carry)]))
    }

    fn mul_extended(&self, signedness: Signedness) -> Option<Folded> {
        let halves = if self.right_is(Int::is_zero) {
            [FoldResult::Value(self.rhs); 2]
        } else if self.right_is(Int::is_one) && signedness == Unsigned {
            [FoldResult::Value(self.lhs), FoldResult::Attr(self.number(1, 0)?)]
        } else {
            let low = self.compute_result(0, &|[a, b]| Some(a.mul(&b)))?;
            [low, self.compute_result(1, &|[a, b]| Some(a.mul_high(&b, signedness)))?].map(FoldResult::Attr)
        };
        Some(Folded::Results(halves.into()))
    }
}
