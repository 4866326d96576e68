//! Operations on `f32` and `f64` that some target has no instruction for.

use ir::Opcode;
use ir::condcodes::FloatCC;

use super::*;

fn condition_code(cond: FloatCond) -> FloatCC {
    match cond {
        FloatCond::Oeq => FloatCC::Equal,
        FloatCond::Olt => FloatCC::LessThan,
        FloatCond::Ole => FloatCC::LessThanOrEqual,
        FloatCond::Ogt => FloatCC::GreaterThan,
        FloatCond::Oge => FloatCC::GreaterThanOrEqual,
        FloatCond::One => FloatCC::OrderedNotEqual,
        FloatCond::Ord => FloatCC::Ordered,
        FloatCond::Ueq => FloatCC::UnorderedOrEqual,
        FloatCond::Ult => FloatCC::UnorderedOrLessThan,
        FloatCond::Ule => FloatCC::UnorderedOrLessThanOrEqual,
        FloatCond::Ugt => FloatCC::UnorderedOrGreaterThan,
        FloatCond::Uge => FloatCC::UnorderedOrGreaterThanOrEqual,
        FloatCond::Une => FloatCC::NotEqual,
        FloatCond::Uno => FloatCC::Unordered,
    }
}

impl Builder<'_> {
    /// `value` in every lane of `ty`.
    fn floats(&mut self, ty: Type, value: f64) -> Val {
        let bits = if ty.scalar == Scalar::F32 { (value as f32).to_bits().into() } else { value.to_bits() };
        self.constant(ty, &[bits])
    }

    pub(super) fn native_float(&mut self, op: FloatOp, a: Val, b: Val) -> Val {
        let opcode = match op {
            FloatOp::Add => Opcode::Fadd,
            FloatOp::Sub => Opcode::Fsub,
            FloatOp::Mul => Opcode::Fmul,
            FloatOp::Div => Opcode::Fdiv,
            FloatOp::Minimum => Opcode::Fmin,
            FloatOp::Maximum => Opcode::Fmax,
            // x86-64 has one instruction for each of these choices.
            FloatOp::MinAny | FloatOp::MaxAny => {
                let [low, high] = if op == FloatOp::MinAny { [a, b] } else { [b, a] };
                let is_first = self.compare_floats(FloatCond::Olt, low, high);
                return self.select(is_first, a, b);
            }
            FloatOp::MinNum | FloatOp::MaxNum => {
                let any = if op == FloatOp::MinNum { FloatOp::MinAny } else { FloatOp::MaxAny };
                let (or_b, is_number) = (self.native_float(any, a, b), self.compare_floats(FloatCond::Oeq, b, b));
                return self.select(is_number, or_b, a);
            }
        };
        self.map(opcode, [a, b])
    }

    /// For vectors, only the comparisons of C's operators are instructions everywhere.
    pub(super) fn compare_native(&mut self, cond: FloatCond, a: Val, b: Val) -> Val {
        use FloatCond::*;
        let opposite = match cond {
            _ if !a.is_packed() => None,
            Oeq | Une | Olt | Ole | Ogt | Oge => None,
            One | Ord => {
                let halves = [Olt, if cond == One { Ogt } else { Oge }].map(|cond| self.compare_native(cond, a, b));
                return self.map(Opcode::Bor, halves);
            }
            Ueq => Some(One),
            Uno => Some(Ord),
            Ult => Some(Oge),
            Ule => Some(Ogt),
            Ugt => Some(Ole),
            Uge => Some(Olt),
        };
        if let Some(opposite) = opposite {
            let fails = self.compare_native(opposite, a, b);
            return self.map(Opcode::Bnot, [fails]);
        }
        // Cranelift folds an unaligned load into `cmpps`, which then faults, but not through a cast. FMA implies AVX.
        let hides_loads = a.is_packed() && self.is_x86 && !self.has_fma();
        let compare = |b: &mut Self, mut operands: [Value; 2]| {
            if hides_loads {
                let ty = b.type_of(operands[0]);
                operands = operands.map(|operand| b.ins().bitcast(ty, ir::MemFlagsData::new(), operand));
            }
            b.ins().fcmp(condition_code(cond), operands[0], operands[1])
        };
        self.zip([a, b], compare).retyped(a.ty.with_int(1))
    }

    pub(super) fn round_native(&mut self, rounding: Rounding, val: Val) -> Val {
        let opcode = match rounding {
            Rounding::NearestAway => return self.round_away(val),
            _ if self.is_x86 && !self.isa.has_round() => return self.round_by_adding(rounding, val),
            Rounding::NearestEven => Opcode::Nearest,
            Rounding::Down => Opcode::Floor,
            Rounding::Up => Opcode::Ceil,
            Rounding::TowardZero => Opcode::Trunc,
        };
        self.map(opcode, [val])
    }

    /// From some power of two on, all floats are whole. Adding it to a smaller one rounds that to the nearest.
    fn round_by_adding(&mut self, rounding: Rounding, val: Val) -> Val {
        let fraction_bits = if val.ty.scalar == Scalar::F32 { 23 } else { 52 };
        let (large, magnitude) = (self.floats(val.ty, 2f64.powi(fraction_bits)), self.magnitude(val));
        let sum = self.float(FloatOp::Add, magnitude, large);
        let unsigned = self.float(FloatOp::Sub, sum, large);
        let nearest = self.copy_sign(unsigned, val);
        let overshoot = match rounding {
            Rounding::Down => Some((nearest, FloatCond::Ogt, val, -1.0)),
            Rounding::Up => Some((nearest, FloatCond::Olt, val, 1.0)),
            Rounding::TowardZero => Some((unsigned, FloatCond::Ogt, magnitude, -1.0)),
            _ => None,
        };
        let rounded = overshoot.map_or(nearest, |(whole, cond, exact, step)| {
            let (is_past, step) = (self.compare_floats(cond, whole, exact), self.floats(val.ty, step));
            let neighbor = self.float(FloatOp::Add, whole, step);
            let corrected = self.select(is_past, neighbor, whole);
            self.copy_sign(corrected, val)
        });
        let is_whole = self.compare_floats(FloatCond::Oge, magnitude, large);
        self.select(is_whole, val, rounded)
    }

    /// Combines the bits of floats with those of a constant.
    pub(super) fn float_bits(&mut self, op: IntOp, val: Val, constant: u64) -> Val {
        let bits = self.bitcast(val, val.ty.with_int(val.ty.bits()));
        self.int_with(op, bits, constant as i64)
    }
}
