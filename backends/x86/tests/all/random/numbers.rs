//! Steps that work on each lane alone.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use terrace_ir::numeric::Signedness::{self, Signed, Unsigned};
use terrace_ir::numeric::{Float, Int, Rounding};

use super::program::{Program, Ty, Value, concatenate};

pub(super) type IntRule = fn(&Int, &Int) -> Int;

fn amount(count: &Int) -> u32 {
    count.to_u64().unwrap() as u32
}

fn saturate(a: &Int, (wrapped, overflow): (Int, bool), signedness: Signedness, down: bool) -> Int {
    match (overflow, down) {
        (false, _) => wrapped,
        (true, true) => Int::min_value(a.width(), signedness),
        (true, false) => Int::max_value(a.width(), signedness),
    }
}

fn reverse(a: &Int, group: u32) -> Int {
    let groups: Vec<Int> = (0..a.width() / group).rev().map(|index| a.lshr(index * group).zext(group)).collect();
    concatenate(&groups)
}

fn each(ty: Ty, lane: impl FnMut(usize) -> Int) -> Vec<Int> {
    (0..ty.count()).map(lane).collect()
}

impl Program {
    /// Adds a call of an intrinsic.
    pub(super) fn intrinsic(&mut self, name: &str, args: &[&Value], ty: Ty, lanes: Vec<Int>) -> Value {
        self.define(&generic(name, "", args, &ty.to_string()), ty, lanes)
    }

    pub(super) fn int_binary(&mut self) {
        let rules: &[(&str, IntRule)] = &[
            ("add", Int::add),
            ("sub", Int::sub),
            ("mul", Int::mul),
            ("and", Int::and),
            ("or", Int::or),
            ("xor", Int::xor),
            ("shl", |a, b| a.shl(amount(b))),
            ("lshr", |a, b| a.lshr(amount(b))),
            ("ashr", |a, b| a.ashr(amount(b))),
            ("udiv", |a, b| a.div(b, Unsigned).unwrap()),
            ("urem", |a, b| a.rem(b, Unsigned).unwrap()),
            ("sdiv", |a, b| a.div(b, Signed).unwrap()),
            ("srem", |a, b| a.rem(b, Signed).unwrap()),
            ("intr.smin", |a, b| a.minimum(b, Signed)),
            ("intr.smax", |a, b| a.maximum(b, Signed)),
            ("intr.umin", |a, b| a.minimum(b, Unsigned)),
            ("intr.umax", |a, b| a.maximum(b, Unsigned)),
            ("intr.sadd.sat", |a, b| saturate(a, a.overflowing_add(b, Signed), Signed, a.is_negative())),
            ("intr.ssub.sat", |a, b| saturate(a, a.overflowing_sub(b, Signed), Signed, a.is_negative())),
            ("intr.uadd.sat", |a, b| saturate(a, a.overflowing_add(b, Unsigned), Unsigned, false)),
            ("intr.usub.sat", |a, b| saturate(a, a.overflowing_sub(b, Unsigned), Unsigned, true)),
        ];
        let ((name, rule), ty) = (self.pick(rules), self.int_type());
        let a = self.operand(ty);
        let b = match name {
            "shl" | "lshr" | "ashr" => self.fresh_with(ty, |p| Int::from_u64(ty.bits, p.rng.u64(..u64::from(ty.bits)))),
            "udiv" | "urem" | "sdiv" | "srem" if ty.bits == 1 => return,
            "udiv" | "urem" | "sdiv" | "srem" => self.fresh_with(ty, |program| {
                let divisor = program.lane(ty);
                if divisor.is_zero() || divisor.is_all_ones() { Int::one(ty.bits) } else { divisor }
            }),
            _ => self.operand(ty),
        };
        let lanes = each(ty, |lane| rule(&a.lanes[lane], &b.lanes[lane]));
        self.define(&format!("\"llvm.{name}\"({a}, {b}) : ({ty}, {ty}) -> {ty}"), ty, lanes);
    }

    pub(super) fn int_intrinsic(&mut self) {
        let ty = self.int_type();
        let (a, bits) = (self.operand(ty), ty.bits);
        type Rule = fn(&Int) -> Int;
        let rules: &[(&str, &str, Rule)] = &[
            ("abs", "<{is_int_min_poison = false}>", Int::abs),
            ("ctlz", "<{is_zero_poison = false}>", |a| Int::from_u64(a.width(), a.leading_zeros().into())),
            ("cttz", "<{is_zero_poison = false}>", |a| Int::from_u64(a.width(), a.trailing_zeros().into())),
            ("ctpop", "", |a| Int::from_u64(a.width(), a.count_ones().into())),
            ("bitreverse", "", |a| reverse(a, 1)),
            ("bswap", "", |a| reverse(a, 8)),
        ];
        match self.rng.usize(..4) {
            0 => self.with_overflow(&a),
            1 if bits <= 128 => {
                let (b, count, left) = (self.operand(ty), self.operand(ty), self.rng.bool());
                let lanes = each(ty, |lane| {
                    let both = concatenate(&[b.lanes[lane].clone(), a.lanes[lane].clone()]);
                    let count = count.lanes[lane].zext(256).rem(&Int::from_u64(256, bits.into()), Unsigned).unwrap();
                    both.lshr(if left { bits - amount(&count) } else { amount(&count) }).zext(bits)
                });
                self.intrinsic(if left { "fshl" } else { "fshr" }, &[&a, &b, &count], ty, lanes);
            }
            _ => {
                let (name, properties, rule) = self.pick(if bits % 16 == 0 { rules } else { &rules[..5] });
                self.define(&generic(name, properties, &[&a], &ty.to_string()), ty, a.lanes.iter().map(rule).collect());
            }
        }
    }

    fn with_overflow(&mut self, a: &Value) {
        type Rule = fn(&Int, &Int, Signedness) -> (Int, bool);
        let rules: &[(&str, Rule)] =
            &[("add", Int::overflowing_add), ("sub", Int::overflowing_sub), ("mul", Int::overflowing_mul)];
        let ((name, rule), (prefix, signedness)) = (self.pick(rules), self.pick(&[('s', Signed), ('u', Unsigned)]));
        let (b, flags) = (self.operand(a.ty), a.ty.with_int(1));
        let results = a.lanes.iter().zip(&b.lanes).map(|(a, b)| rule(a, b, signedness));
        let (wrapped, overflows) = results.map(|(wrapped, overflow)| (wrapped, Int::from_bool(overflow))).unzip();
        let pair = format!("!llvm.struct<({}, {flags})>", a.ty);
        let both = self.op(&generic(&format!("{prefix}{name}.with.overflow"), "", &[a, &b], &pair));
        self.define(&format!("llvm.extractvalue {both}[0] : {pair}"), a.ty, wrapped);
        self.define(&format!("llvm.extractvalue {both}[1] : {pair}"), flags, overflows);
    }

    pub(super) fn float_binary(&mut self) {
        type Rule = fn(Float, Float) -> Float;
        let rules: &[(&str, Rule)] = &[
            ("fadd", |a, b| a + b),
            ("fsub", |a, b| a - b),
            ("fmul", |a, b| a * b),
            ("fdiv", |a, b| a / b),
            ("frem", |a, b| a % b),
            ("intr.minimum", Float::minimum),
            ("intr.maximum", Float::maximum),
            ("intr.minnum", Float::min_num),
            ("intr.maxnum", Float::max_num),
            ("intr.copysign", |a, b| a.with_sign(b.is_negative())),
        ];
        let ((name, rule), ty) = (self.pick(rules), self.float_type());
        let (a, b) = (self.operand(ty), self.operand(ty));
        let has_zeros = (0..ty.count()).any(|lane| a.float(lane).is_zero() && b.float(lane).is_zero());
        // These two may choose either zero.
        if !(has_zeros && name.ends_with("num")) {
            let lanes = each(ty, |lane| rule(a.float(lane), b.float(lane)).to_int_bits());
            self.define(&format!("\"llvm.{name}\"({a}, {b}) : ({ty}, {ty}) -> {ty}"), ty, lanes);
        }
    }

    pub(super) fn float_intrinsic(&mut self) {
        type Rule = fn(Float) -> Float;
        let rules: &[(&str, Rule)] = &[
            ("fneg", |a| -a),
            ("intr.fabs", Float::abs),
            ("intr.sqrt", Float::sqrt),
            ("intr.floor", |a| a.round_to_integer(Rounding::Down)),
            ("intr.ceil", |a| a.round_to_integer(Rounding::Up)),
            ("intr.trunc", |a| a.round_to_integer(Rounding::TowardZero)),
            ("intr.round", |a| a.round_to_integer(Rounding::NearestAway)),
            ("intr.roundeven", |a| a.round_to_integer(Rounding::NearestEven)),
        ];
        let ((name, rule), ty) = (self.pick(rules), self.float_type());
        let a = self.operand(ty);
        if self.rng.usize(..3) == 0 {
            let (b, c) = (self.operand(ty), self.operand(ty));
            let lanes = each(ty, |lane| a.float(lane).mul_add(b.float(lane), c.float(lane)).to_int_bits());
            self.intrinsic("fma", &[&a, &b, &c], ty, lanes);
        } else {
            let lanes = each(ty, |lane| rule(a.float(lane)).to_int_bits());
            self.define(&format!("\"llvm.{name}\"({a}) : ({ty}) -> {ty}"), ty, lanes);
        }
    }

    pub(super) fn compare(&mut self) {
        let ty = self.any_type();
        self.comparison(ty);
    }

    pub(super) fn comparison(&mut self, ty: Ty) -> Value {
        let relations: &[(&str, &[Ordering])] = &[
            ("eq", &[Equal]),
            ("ne", &[Less, Greater]),
            ("lt", &[Less]),
            ("le", &[Less, Equal]),
            ("gt", &[Greater]),
            ("ge", &[Greater, Equal]),
            ("rd", &[Less, Equal, Greater]),
            ("no", &[]),
        ];
        let (relation, orders) = self.pick(if ty.float.is_some() { relations } else { &relations[..6] });
        let (a, b, is_u) =
            (self.operand(ty), self.operand(ty), relation == "no" || relation != "rd" && self.rng.bool());
        let (op, prefix) = match ty.float {
            Some(_) => ("fcmp", if is_u { "u" } else { "o" }),
            None if matches!(relation, "eq" | "ne") => ("icmp", ""),
            None => ("icmp", if is_u { "u" } else { "s" }),
        };
        let order = |lane| match ty.float {
            Some(_) => a.float(lane).compare(b.float(lane)),
            None => Some(a.lanes[lane].compare(&b.lanes[lane], if is_u { Unsigned } else { Signed })),
        };
        let lanes = each(ty, |lane| Int::from_bool(order(lane).map_or(is_u, |order| orders.contains(&order))));
        self.define(&format!("llvm.{op} \"{prefix}{relation}\" {a}, {b} : {ty}"), ty.with_int(1), lanes)
    }

    /// A mask, or a flag, that comes from a comparison at any width or from elsewhere.
    pub(super) fn condition(&mut self, lanes: Option<usize>) -> Value {
        let compared = Ty { lanes, ..self.any_type() };
        if self.rng.bool() && compared.bits <= 64 {
            self.comparison(compared)
        } else {
            self.operand(compared.with_int(1))
        }
    }

    pub(super) fn select(&mut self) {
        let (ty, is_whole) = (self.any_type(), self.rng.usize(..4) == 0);
        let (yes, no, flags) = (self.operand(ty), self.operand(ty), self.condition(ty.lanes.filter(|_| !is_whole)));
        let lanes =
            each(ty, |lane| if flags.lanes[lane % flags.ty.count()].is_one() { &yes } else { &no }.lanes[lane].clone());
        self.define(&format!("llvm.select {flags}, {yes}, {no} : {}, {ty}", flags.ty), ty, lanes);
    }

    pub(super) fn cast(&mut self) {
        let (from, to) = (self.any_type(), self.any_type());
        let lanes = from.lanes.min(to.lanes.or(from.lanes));
        let (from, to) = (Ty { lanes, ..from }, Ty { lanes, ..to });
        let (letter, signedness) = self.pick(&[('s', Signed), ('u', Unsigned)]);
        let mut a = self.operand(from);
        let (name, lanes) = match (from.float, to.float) {
            _ if from.float.is_some() == to.float.is_some() && from.bits == to.bits => return,
            (None, None) => {
                let name = if to.bits < from.bits {
                    "trunc"
                } else if letter == 's' {
                    "sext"
                } else {
                    "zext"
                };
                (name.to_owned(), each(to, |lane| a.lanes[lane].resize(to.bits, signedness)))
            }
            (Some(_), Some(format)) => {
                let lanes = each(to, |lane| a.float(lane).convert(format, Rounding::NearestEven).0.to_int_bits());
                (if to.bits < from.bits { "fptrunc" } else { "fpext" }.to_owned(), lanes)
            }
            (None, Some(format)) => (
                format!("{letter}itofp"),
                each(to, |lane| Float::from_int(format, &a.lanes[lane], signedness).0.to_int_bits()),
            ),
            (Some(format), None) => {
                a = self.fresh_with(from, |program| {
                    let whole = Float::from_int(format, &program.lane(to), signedness).0;
                    let float = whole * Float::from_f64(format, program.pick(&[1.0, 0.7]));
                    if float.to_int(to.bits, signedness).is_some() { float } else { Float::zero(format) }.to_int_bits()
                });
                (format!("fpto{letter}i"), each(to, |lane| a.float(lane).to_int(to.bits, signedness).unwrap()))
            }
        };
        self.define(&format!("llvm.{name} {a} : {from} to {to}"), to, lanes);
    }

    pub(super) fn bitcast(&mut self) {
        let (from, element) = (self.any_type(), self.any_type().element());
        let total = from.bits * from.count() as u32;
        let to = match total / element.bits {
            count if total.is_multiple_of(element.bits) && count <= 128 => {
                Ty { lanes: Some(count as usize), ..element }
            }
            _ if total <= 512 => Ty::int(total),
            _ => return,
        };
        let to = if to.count() == 1 && self.rng.bool() { to.element() } else { to };
        let a = self.operand(from);
        let all = concatenate(&self.ordered(a.lanes.clone()));
        self.define(
            &format!("llvm.bitcast {a} : {from} to {to}"),
            to,
            self.ordered(each(to, |lane| all.lshr(lane as u32 * to.bits).zext(to.bits))),
        );
    }
}

/// The generic form of a call of an intrinsic.
pub(super) fn generic(name: &str, properties: &str, args: &[&Value], result: &str) -> String {
    let (names, types): (Vec<_>, Vec<_>) = args.iter().map(|arg| (arg.to_string(), arg.ty.to_string())).unzip();
    format!("\"llvm.intr.{name}\"({}) {properties} : ({}) -> {result}", names.join(", "), types.join(", "))
}
