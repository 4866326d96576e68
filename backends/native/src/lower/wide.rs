//! Integers of several words.

use super::*;

/// The widest integer that the compiler's runtime divides and converts.
pub(super) const RUNTIME_BITS: u32 = 128;

impl<B: Build + ?Sized> WideIntegers for B {}

/// Operations on scalar integers of any width, made of those on `i64`.
pub trait WideIntegers: Build {
    /// Extends or truncates an integer, where it or the result has more than 64 bits.
    fn resize_wide(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let (mut words, fill) = extended(self, val, signed && ty.bits() > val.ty.bits());
        words.resize(ty.bits().div_ceil(64) as usize, fill);
        self.of_words(ty, &words)
    }

    /// An operation on integers of more than 64 bits, other than a minimum or maximum.
    fn wide_op(&mut self, op: IntOp, a: Val, b: Val) -> Val {
        let (x, y) = (self.words(a), self.words(b));
        let words = match op {
            IntOp::And | IntOp::Or | IntOp::Xor => x.into_iter().zip(y).map(|(x, y)| self.int(op, x, y)).collect(),
            IntOp::Add | IntOp::Sub => carry_chain(self, op, &x, &y),
            IntOp::Mul => multiply(self, &x, &y),
            IntOp::Shl | IntOp::LShr | IntOp::AShr => shift(self, op, a, y[0]),
            IntOp::SDiv | IntOp::SRem | IntOp::UDiv | IntOp::URem => return divide(self, op, a, b),
            IntOp::SMin | IntOp::SMax | IntOp::UMin | IntOp::UMax => {
                unreachable!("these are a comparison and a choice")
            }
        };
        self.of_words(a.ty, &words)
    }

    /// Compares integers of more than 64 bits. The most significant words that differ decide.
    fn compare_wide(&mut self, cond: IntCond, a: Val, b: Val) -> Val {
        let [x, y] = [a, b].map(|val| extended(self, val, cond.is_signed()).0);
        let mut result = self.compare(cond.unsigned(), x[0], y[0]);
        for index in 1..x.len() {
            let decided = self.compare(if index + 1 == x.len() { cond } else { cond.unsigned() }, x[index], y[index]);
            let equal = self.compare(IntCond::Eq, x[index], y[index]);
            result = self.select(equal, result, decided);
        }
        result
    }

    /// Counts the bits of an integer of another width than 64.
    fn count_in_words(&mut self, count: Count, val: Val) -> Val {
        let mut words = self.words(val);
        let (top, padding) = (words.len() - 1, 64 * words.len() as i64 - i64::from(val.ty.bits()));
        if count == Count::TrailingZeros {
            words[top] = self.int_with(IntOp::Or, words[top], !(u64::MAX >> padding) as i64);
            words.reverse();
        }
        // The word where a run of zeros would start comes last.
        let zero = self.zero(Type::I64);
        let mut total = self.count(count, words[0]);
        for &word in &words[1..] {
            let counted = self.count(count, word);
            if count != Count::Ones {
                let continues = self.compare(IntCond::Eq, word, zero);
                total = self.select(continues, total, zero);
            }
            total = self.int(IntOp::Add, total, counted);
        }
        if count == Count::LeadingZeros {
            total = self.int_with(IntOp::Sub, total, padding);
        }
        self.resize_int(total, val.ty, false)
    }
}

/// The words of an integer with every bit of the last one filled, and the word that continues them.
fn extended(b: &mut (impl Build + ?Sized), val: Val, signed: bool) -> (Words, Val) {
    let mut words = b.words(val);
    if !signed {
        return (words, b.zero(Type::I64));
    }
    let top = words.len() - 1;
    let used = b.resize_int(words[top], val.ty.with_int((val.ty.bits() - 1) % 64 + 1), false);
    words[top] = b.resize_int(used, Type::I64, true);
    let fill = b.int_with(IntOp::AShr, words[top], 63);
    (words, fill)
}

fn carry_chain(b: &mut (impl Build + ?Sized), op: IntOp, x: &[Val], y: &[Val]) -> Words {
    let wrapped_around = if op == IntOp::Add { IntCond::Ult } else { IntCond::Ugt };
    let mut carry = None;
    let step = |(&x, &y)| {
        let partial = b.int(op, x, y);
        let first = b.compare(wrapped_around, partial, x);
        let Some(incoming) = carry.replace(first) else { return partial };
        let incoming = b.resize_int(incoming, Type::I64, false);
        let total = b.int(op, partial, incoming);
        let second = b.compare(wrapped_around, total, partial);
        carry = Some(b.int(IntOp::Or, first, second));
        total
    };
    x.iter().zip(y).map(step).collect()
}

fn multiply(b: &mut (impl Build + ?Sized), x: &[Val], y: &[Val]) -> Words {
    let mut product: Words = y.iter().map(|&word| b.int(IntOp::Mul, x[0], word)).collect();
    let rows = (0..x.len()).flat_map(|row| [(row, false), (row, true)]);
    for (row, is_high) in rows.skip(1) {
        let shift = row + usize::from(is_high);
        let term = |&word| if is_high { b.multiply_high(x[row], word) } else { b.int(IntOp::Mul, x[row], word) };
        let terms: Words = y[..x.len() - shift].iter().map(term).collect();
        let sum = carry_chain(b, IntOp::Add, &product[shift..], &terms);
        product[shift..].copy_from_slice(&sum);
    }
    product
}

/// Moves whole words for each high bit of `count`, then shifts by the low six.
fn shift(b: &mut (impl Build + ?Sized), op: IntOp, val: Val, count: Val) -> Words {
    let (mut words, fill) = extended(b, val, op == IntOp::AShr);
    let (along, against) = if op == IntOp::Shl { (IntOp::Shl, IntOp::LShr) } else { (IntOp::LShr, IntOp::Shl) };
    // From here on, bits move towards word 0.
    if op == IntOp::Shl {
        words.reverse();
    }
    let zero = b.zero(Type::I64);
    for step in (0..words.len().next_power_of_two().ilog2()).map(|log| 1usize << log) {
        let bit = b.int_with(IntOp::And, count, 64 * step as i64);
        let moves = b.compare(IntCond::Ne, bit, zero);
        for index in 0..words.len() {
            words[index] = b.select(moves, words.get(index + step).copied().unwrap_or(fill), words[index]);
        }
    }
    let count = b.int_with(IntOp::And, count, 63);
    let complement = b.int_with(IntOp::Xor, count, 63);
    for index in 0..words.len() {
        let kept = b.int(along, words[index], count);
        // Two shifts, since one by 64 is undefined.
        let neighbor = b.int_with(against, words.get(index + 1).copied().unwrap_or(fill), 1);
        let carried = b.int(against, neighbor, complement);
        words[index] = b.int(IntOp::Or, kept, carried);
    }
    if op == IntOp::Shl {
        words.reverse();
    }
    words
}

fn divide(b: &mut (impl Build + ?Sized), op: IntOp, x: Val, y: Val) -> Val {
    let (signed, wants_rest) = (matches!(op, IntOp::SDiv | IntOp::SRem), matches!(op, IntOp::SRem | IntOp::URem));
    if x.ty.bits() <= RUNTIME_BITS {
        let name = format!("__{}{}ti3", if signed { "" } else { "u" }, if wants_rest { "mod" } else { "div" });
        let ty = x.ty.with_int(RUNTIME_BITS);
        let args = [x, y].map(|operand| b.resize_int(operand, ty, signed));
        let result = b.call_library(&name, &args, ty);
        return b.resize_int(result, x.ty, signed);
    } else if !signed {
        return long_division(b, x, y)[usize::from(wants_rest)];
    }
    let [dividend, divisor] = [x, y].map(|operand| b.abs(operand));
    let magnitude = long_division(b, dividend, divisor)[usize::from(wants_rest)];
    let (signs, zero) = (if wants_rest { x } else { b.int(IntOp::Xor, x, y) }, b.zero(x.ty));
    let (is_negative, negated) = (b.compare(IntCond::Slt, signs, zero), b.int(IntOp::Sub, zero, magnitude));
    b.select(is_negative, negated, magnitude)
}

/// The unsigned quotient and remainder, from a loop that moves one bit of the dividend into the remainder and one bit
/// of the quotient into its place. A remainder is at most the bits moved so far, so doubling it loses none.
fn long_division(b: &mut (impl Build + ?Sized), dividend: Val, divisor: Val) -> [Val; 2] {
    let (ty, bits) = (dividend.ty, i64::from(dividend.ty.bits()));
    let ((block, params), done) = (b.new_block(&[ty, ty, Type::I64]), b.new_block(&[]).0);
    let args = vec![dividend, b.zero(ty), b.ints(Type::I64, bits)];
    b.jump(&Edge { block, args });
    b.begin(block);
    let [shifted, doubled] = [params[0], params[1]].map(|val| b.int_with(IntOp::Shl, val, 1));
    let moved = b.int_with(IntOp::LShr, params[0], bits - 1);
    let rest = b.int(IntOp::Or, doubled, moved);
    let (fits, difference) = (b.compare(IntCond::Uge, rest, divisor), b.int(IntOp::Sub, rest, divisor));
    let (rest, digit) = (b.select(fits, difference, rest), b.resize_int(fits, ty, false));
    let (quotient, left) = (b.int(IntOp::Or, shifted, digit), b.int_with(IntOp::Sub, params[2], 1));
    let zero = b.zero(Type::I64);
    let goes_on = b.compare(IntCond::Ne, left, zero);
    let edges = [&Edge { block, args: vec![quotient, rest, left] }, &Edge { block: done, args: Vec::new() }];
    b.branch(goes_on, edges, &[0, 0]);
    b.begin(done);
    [quotient, rest]
}
