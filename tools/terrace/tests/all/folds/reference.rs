//! What ops of `arith`, `math` and `index` compute, by their definitions and with none of terrace's arithmetic.
//!
//! It handles integers of up to 64 bits, and floats of up to 16 bits with IEEE's infinities. For those, `f64` is exact
//! or has so many more digits that rounding twice changes nothing.

use std::cmp::Ordering;
use std::collections::HashMap;

use terrace::prelude::*;

/// The bits of a value. `None` is poison, or a result that the definition leaves open.
pub(super) type Bits = Option<u64>;

#[derive(Clone, Copy)]
enum Kind {
    Int(u32),
    Float { exponent: u32, mantissa: u32 },
}

impl Kind {
    fn of(ctx: &Context, ty: Type, index_width: u32) -> Kind {
        match ty.float_format(ctx).map(|format| format.name()) {
            None => Kind::Int(if ty == Type::INDEX { index_width } else { ty.int_width(ctx).unwrap() }),
            Some("f8E5M2") => Kind::Float { exponent: 5, mantissa: 2 },
            Some("f8E4M3") => Kind::Float { exponent: 4, mantissa: 3 },
            Some("f16") => Kind::Float { exponent: 5, mantissa: 10 },
            Some(other) => panic!("no reference for {other}"),
        }
    }

    fn width(self) -> u32 {
        match self {
            Kind::Int(width) => width,
            Kind::Float { exponent, mantissa } => 1 + exponent + mantissa,
        }
    }

    fn wrap(self, value: i128) -> u64 {
        value.rem_euclid(1 << self.width()) as u64
    }

    fn signed(self, bits: u64) -> i128 {
        i128::from(bits) - (i128::from(bits >> (self.width() - 1)) << self.width())
    }

    fn decode(self, bits: u64) -> f64 {
        let Kind::Float { exponent, mantissa } = self else { return f64::NAN };
        let (top, bias) = ((1 << exponent) - 1, (1 << (exponent - 1)) - 1);
        let (field, fraction) = ((bits >> mantissa) as i32 & top, bits & ((1 << mantissa) - 1));
        let magnitude = match field {
            _ if field == top => [f64::INFINITY, f64::NAN][usize::from(fraction != 0)],
            0 => fraction as f64 * 2_f64.powi(1 - bias - mantissa as i32),
            _ => (fraction + (1 << mantissa)) as f64 * 2_f64.powi(field - bias - mantissa as i32),
        };
        if self.signed(bits) < 0 { -magnitude } else { magnitude }
    }

    /// Rounds to nearest, ties to even. All NaNs get the same bits.
    fn encode(self, value: f64) -> u64 {
        let Kind::Float { exponent, mantissa } = self else { unreachable!() };
        let (infinity, lowest) = (((1 << exponent) - 1) << mantissa, 2 - (1 << (exponent - 1)));
        if value.is_nan() {
            return infinity + 1;
        }
        let power = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(lowest, 100);
        let steps = (value.abs() / 2_f64.powi(power - mantissa as i32)).round_ties_even() as u64;
        let magnitude = (((power - lowest) as u64) << mantissa).saturating_add(steps).min(infinity);
        u64::from(value.is_sign_negative()) << (exponent + mantissa) | magnitude
    }
}

/// The bits of a constant, with all NaNs alike.
pub(super) fn constant(ctx: &Context, attr: Attr, index_width: u32) -> Bits {
    let kind = Kind::of(ctx, attr.ty(ctx)?, index_width);
    match attr.as_float(ctx) {
        Some(float) => Some(kind.encode(kind.decode(float.bits() as u64))),
        None => attr.as_i64(ctx).map(|value| kind.wrap(value.into())),
    }
}

/// One op, ready to be evaluated many times.
pub(super) struct Step {
    name: String,
    from: Kind,
    to: Kind,
    predicate: i64,
    /// Whether signed and unsigned overflow give poison.
    no_wrap: (bool, bool),
    constant: Bits,
}

impl Step {
    pub(super) fn of(ir: &Ir, op: Op, index_width: u32) -> Step {
        let to = Kind::of(ir, op.result_at(ir, 0).ty(ir), index_width);
        let flags = op.attr(ir, "overflowFlags").map(|flags| flags.display(ir).to_string()).unwrap_or_default();
        Step {
            name: op.name(ir).split_once('.').unwrap().1.to_owned(),
            from: op.operand_types(ir).next().map_or(to, |ty| Kind::of(ir, ty, index_width)),
            to,
            predicate: match op.cast::<terrace::index::CmpOp>(ir) {
                Some(comparison) => comparison.pred(ir) as i64,
                None => op.attr(ir, "predicate").and_then(|it| it.as_i64(ir)).unwrap_or_default(),
            },
            no_wrap: (flags.contains("nsw"), flags.contains("nuw")),
            constant: op.attr(ir, "value").and_then(|value| constant(ir, value, index_width)),
        }
    }

    pub(super) fn evaluate(&self, operands: &[Bits], result: usize) -> Bits {
        match *operands {
            [] => self.constant,
            [x] => self.unary(x?),
            [x, y] if matches!(self.from, Kind::Int(_)) => self.on_integers(x?, y?, result).map(|it| self.to.wrap(it)),
            [x, y] => self.on_floats(self.from.decode(x?), self.from.decode(y?)),
            [x, y, z] if self.name != "select" => self.on_three_floats([x?, y?, z?].map(|it| self.from.decode(it))),
            [condition, x, y] => [y, x][condition? as usize],
            _ => unreachable!(),
        }
    }

    fn unary(&self, bits: u64) -> Bits {
        let (to, signed, float) = (self.to, self.from.signed(bits), self.from.decode(bits));
        let is_clear = |bit: &u32| bits >> bit & 1 == 0;
        let whole = |least: i128| (least as f64..(least + (1 << to.width())) as f64).contains(&float.trunc());
        Some(match &*self.name {
            "extui" | "trunci" | "castu" => to.wrap(bits.into()),
            "extsi" | "casts" => to.wrap(signed),
            "uitofp" => to.encode(bits as f64),
            "sitofp" => to.encode(signed as f64),
            "fptoui" => whole(0).then(|| to.wrap(float as i128))?,
            "fptosi" => whole(-1 << (to.width() - 1)).then(|| to.wrap(float as i128))?,
            "extf" | "truncf" => to.encode(float),
            "negf" => to.encode(-float),
            "absi" => to.wrap(signed.abs()),
            "ctlz" => (0..to.width()).rev().take_while(is_clear).count() as u64,
            "cttz" => (0..to.width()).take_while(is_clear).count() as u64,
            "ctpop" => (0..to.width()).filter(|bit| !is_clear(bit)).count() as u64,
            "absf" => to.encode(float.abs()),
            "ceil" => to.encode(float.ceil()),
            "floor" => to.encode(float.floor()),
            "round" => to.encode(float.round()),
            "roundeven" => to.encode(float.round_ties_even()),
            "trunc" => to.encode(float.trunc()),
            "isfinite" => float.is_finite().into(),
            "isinf" => float.is_infinite().into(),
            "isnan" => float.is_nan().into(),
            "isnormal" => {
                let Kind::Float { mantissa, .. } = self.from else { unreachable!() };
                (float.is_finite() && float.abs() >= self.from.decode(1 << mantissa)).into()
            }
            other => panic!("no reference for {other}"),
        })
    }

    fn on_integers(&self, x: u64, y: u64, result: usize) -> Option<i128> {
        let (kind, width) = (self.from, self.from.width());
        let ((s, t), (u, v)) = ((kind.signed(x), kind.signed(y)), (i128::from(x), i128::from(y)));
        let fits_signed = |value: i128| kind.signed(kind.wrap(value)) == value;
        let checked = |signed: i128, unsigned: i128| {
            let wraps = (!fits_signed(signed), i128::from(kind.wrap(unsigned)) != unsigned);
            (!(self.no_wrap.0 && wraps.0 || self.no_wrap.1 && wraps.1)).then_some(signed)
        };
        // Rounded down and up. The divisor is made positive, for which Euclid's division rounds down.
        let floor = |a: i128, b: i128| (a * b.signum()).checked_div_euclid(b.abs());
        let ceil = |a: i128, b: i128| Some(-floor(-a, b)?);
        let signed_quotient = s.checked_div(t).filter(|&quotient| fits_signed(quotient));
        let shift = (y < width.into()).then_some(y);
        Some(match &*self.name {
            "addi" | "add" => checked(s + t, u + v)?,
            "subi" | "sub" => checked(s - t, u - v)?,
            "muli" | "mul" => checked(s * t, u.wrapping_mul(v))?,
            "shli" | "shl" => checked(s << shift?, u << shift?)?,
            "shrsi" | "shrs" => s >> shift?,
            "shrui" | "shru" => u >> shift?,
            "andi" | "and" => u & v,
            "ori" | "or" => u | v,
            "xori" | "xor" => u ^ v,
            "divsi" | "divs" => signed_quotient?,
            "ceildivsi" | "ceildivs" => signed_quotient.and(ceil(s, t))?,
            "floordivsi" | "floordivs" => signed_quotient.and(floor(s, t))?,
            "divui" | "divu" => u.checked_div(v)?,
            "ceildivui" | "ceildivu" => ceil(u, v)?,
            "remsi" | "rems" => s.checked_rem(t)?,
            "remui" | "remu" => u.checked_rem(v)?,
            "maxsi" | "maxs" => s.max(t),
            "minsi" | "mins" => s.min(t),
            "maxui" | "maxu" => u.max(v),
            "minui" | "minu" => u.min(v),
            "ipowi" if t < 0 => 1_i128.checked_div(s.pow(-t as u32))?,
            "ipowi" => s.pow(t as u32),
            "addui_extended" => (u + v) >> (width as usize * result),
            "mulsi_extended" => (s * t) >> (width as usize * result),
            "mului_extended" => (u * v) >> (width as usize * result),
            "cmpi" | "cmp" => [u == v, u != v, s < t, s <= t, s > t, s >= t, u < v, u <= v, u > v, u >= v]
                [self.predicate as usize]
                .into(),
            other => panic!("no reference for {other}"),
        })
    }

    fn on_three_floats(&self, [x, y, z]: [f64; 3]) -> Bits {
        Some(self.to.encode(match &*self.name {
            "fma" => x * y + z,
            "clampf" if x.is_nan() || y.is_nan() || z.is_nan() => f64::NAN,
            "clampf" if y.total_cmp(&z).is_gt() => return None,
            "clampf" => std::cmp::max_by(std::cmp::min_by(x, z, f64::total_cmp), y, f64::total_cmp),
            other => panic!("no reference for {other}"),
        }))
    }

    fn on_floats(&self, x: f64, y: f64) -> Bits {
        let (lesser, greater) = if x.total_cmp(&y).is_le() { (x, y) } else { (y, x) };
        let order = x.partial_cmp(&y);
        Some(self.to.encode(match &*self.name {
            "addf" => x + y,
            "subf" => x - y,
            "mulf" => x * y,
            "divf" => x / y,
            "remf" => x % y,
            // All NaNs are alike here, so the sign of one is not known.
            "copysign" if y.is_nan() => return None,
            "copysign" => x.copysign(y),
            "maximumf" | "minimumf" if order.is_none() => f64::NAN,
            "maximumf" => greater,
            "minimumf" => lesser,
            "maxnumf" | "minnumf" if x == y && x.to_bits() != y.to_bits() => return None,
            "maxnumf" => x.max(y),
            "minnumf" => x.min(y),
            "cmpf" => {
                // For each predicate, whether it holds when `x` is less, equal, greater and unordered.
                let table = "0000 0100 0010 0110 1000 1100 1010 1110 0101 0011 0111 1001 1101 1011 0001 1111";
                let column = [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None];
                let at = 5 * self.predicate as usize + column.iter().position(|&it| it == order)?;
                return Some(u64::from(table.as_bytes()[at] == b'1'));
            }
            other => panic!("no reference for {other}"),
        }))
    }
}

/// What the straight-line function `body` returns, for each list of arguments.
pub(super) fn run(ir: &Ir, body: Block, inputs: &[Vec<u64>], index_width: u32) -> Vec<Vec<Bits>> {
    let mut columns: HashMap<Value, Vec<Bits>> = HashMap::new();
    for (position, &arg) in body.args(ir).iter().enumerate() {
        let kind = Kind::of(ir, arg.ty(ir), index_width);
        let tidy =
            |bits: u64| if let Kind::Int(_) = kind { kind.wrap(bits.into()) } else { kind.encode(kind.decode(bits)) };
        columns.insert(arg, inputs.iter().map(|input| Some(tidy(input[position]))).collect());
    }
    let rows = |columns: &HashMap<_, Vec<Bits>>, op: Op| -> Vec<Vec<Bits>> {
        let operands: Vec<_> = op.operands(ir).iter().map(|operand| &columns[operand]).collect();
        (0..inputs.len()).map(|row| operands.iter().map(|column| column[row]).collect()).collect()
    };
    for op in body.ops(ir).filter(|op| !op.results(ir).is_empty()) {
        let (step, operands) = (Step::of(ir, op, index_width), rows(&columns, op));
        for (position, result) in op.results(ir).iter().enumerate() {
            columns.insert(result, operands.iter().map(|row| step.evaluate(row, position)).collect());
        }
    }
    rows(&columns, body.last_op(ir).unwrap())
}
