//! The algebra of integer comparisons.

use terrace_llvm::IntPredicate::{self, *};

use crate::{unsigned, wrap};

/// Relations between the predicates of `llvm.icmp`.
pub trait Predicate: Copy {
    /// The predicate that holds where this one does not.
    fn inverse(self) -> Self;
    /// The predicate that says the same of swapped operands.
    fn swapped(self) -> Self;
    /// Whether it orders its operands as signed numbers.
    fn is_signed(self) -> bool;
    /// Whether it is `eq` or `ne`.
    fn is_equality(self) -> bool;
    /// The same order, of unsigned numbers.
    fn to_unsigned(self) -> Self;
    /// Whether it holds for two constants, which are extended with their sign.
    fn test(self, lhs: i64, rhs: i64) -> bool;
    /// What `other` says of two values for which this predicate holds, if that follows.
    fn decides(self, other: Self) -> Option<bool>;
}

impl Predicate for IntPredicate {
    fn inverse(self) -> Self {
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    fn swapped(self) -> Self {
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    fn is_signed(self) -> bool {
        matches!(self, Slt | Sle | Sgt | Sge)
    }

    fn is_equality(self) -> bool {
        matches!(self, Eq | Ne)
    }

    fn to_unsigned(self) -> Self {
        [Eq, Ne, Ult, Ule, Ugt, Uge, Ult, Ule, Ugt, Uge][self as usize]
    }

    fn test(self, lhs: i64, rhs: i64) -> bool {
        let order = if self.is_signed() { lhs.cmp(&rhs) } else { (lhs as u64).cmp(&(rhs as u64)) };
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Slt | Ult => order.is_lt(),
            Sle | Ule => order.is_le(),
            Sgt | Ugt => order.is_gt(),
            Sge | Uge => order.is_ge(),
        }
    }

    fn decides(self, other: Self) -> Option<bool> {
        // One pair for each way in which the signed and the unsigned order can fall.
        let pairs = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)];
        let mut verdicts = pairs.into_iter().filter(|&(a, b)| self.test(a, b)).map(|(a, b)| other.test(a, b));
        let first = verdicts.next()?;
        verdicts.all(|verdict| verdict == first).then_some(first)
    }
}

/// What `x asked.0 asked.1` gives for each `x` of `width` bits with `x known.0 known.1`, if that is always the same.
pub(crate) fn decide_by_bound(known: (IntPredicate, i64), asked: (IntPredicate, i64), width: u32) -> Option<bool> {
    // Both verdicts change only next to a bound, or where one of the orders wraps.
    let highest = (unsigned(-1, width) >> 1) as i64;
    let edges = [known.1, asked.1, 0, highest].into_iter();
    let samples = edges.flat_map(|edge| [-1, 0, 1].map(|step| wrap(edge.wrapping_add(step), width)));
    let mut verdicts = samples.filter(|&x| known.0.test(x, known.1)).map(|x| asked.0.test(x, asked.1));
    let first = verdicts.next()?;
    verdicts.all(|verdict| verdict == first).then_some(first)
}
