//! Steps that move lanes around, or between vectors and memory.

use terrace_ir::numeric::Int;
use terrace_ir::numeric::Signedness::{Signed, Unsigned};

use super::numbers::IntRule;
use super::program::{LENGTHS, Program, Ty, UNTOUCHED, Value};

impl Program {
    fn vector_type(&mut self) -> Ty {
        let ty = self.any_type();
        Ty { lanes: ty.lanes.or(Some(4)), ..ty }
    }

    pub(super) fn shuffle(&mut self) {
        let ty = self.vector_type();
        let (a, b, count) = (self.operand(ty), self.operand(ty), ty.count());
        let length = if self.rng.bool() { count } else { self.pick(LENGTHS) };
        let (start, group) = (self.rng.usize(..2 * count), self.pick(&[1, 2, 4, 8]));
        let starts: Vec<usize> = (0..length).map(|_| self.rng.usize(..2 * count) / group * group).collect();
        let (style, half) = (self.rng.usize(..7), self.pick(&[0, 2]));
        let pick = |at: usize| match style {
            0 => start,
            1 => start + at,
            2 => start / group * group + at,
            3 => at / 4 * 4 + at % 4 / 2 + half + at % 2 * count,
            4 => at / 4 * 4 + starts[at % 4] % 4 + at % 4 / 2 * count,
            5 => at + starts[at] % 2 * count,
            _ => starts[at / group] + at % group,
        };
        let picks: Vec<usize> = (0..length).map(|at| pick(at) % (2 * count)).collect();
        let lanes = picks.iter().map(|&pick| [&a, &b][pick / count].lanes[pick % count].clone()).collect();
        self.define(&format!("llvm.shufflevector {a}, {b} {picks:?} : {ty}"), Ty { lanes: Some(length), ..ty }, lanes);
    }

    pub(super) fn lane_access(&mut self) {
        let ty = self.vector_type();
        let mut vector = self.operand(ty);
        for _ in 0..3 {
            let (at, index) = (self.rng.usize(..ty.count()), Ty::int(self.pick(&[32, 64])));
            let bits = vec![Int::from_u64(index.bits, at as u64)];
            let position = if self.rng.bool() { self.constant(index, bits) } else { self.fresh(index, bits) };
            if self.rng.bool() {
                let text = format!("llvm.extractelement {vector}[{position} : {index}] : {ty}");
                self.define(&text, ty.element(), vec![vector.lanes[at].clone()]);
            } else {
                let (scalar, mut lanes) = (self.operand(ty.element()), vector.lanes.clone());
                lanes[at] = scalar.lanes[0].clone();
                vector = self.define(
                    &format!("llvm.insertelement {scalar}, {vector}[{position} : {index}] : {ty}"),
                    ty,
                    lanes,
                );
            }
        }
    }

    pub(super) fn reduce(&mut self) {
        let ty = self.vector_type();
        let (vector, element) = (self.operand(ty), ty.element());
        if ty.float.is_none() {
            let rules: &[(&str, IntRule)] = &[
                ("add", Int::add),
                ("mul", Int::mul),
                ("and", Int::and),
                ("or", Int::or),
                ("xor", Int::xor),
                ("smin", |a, b| a.minimum(b, Signed)),
                ("umax", |a, b| a.maximum(b, Unsigned)),
            ];
            let (name, rule) = self.pick(rules);
            let total = vector.lanes.iter().cloned().reduce(|a, b| rule(&a, &b));
            self.intrinsic(&format!("vector.reduce.{name}"), &[&vector], element, total.into_iter().collect());
            return;
        }
        let (start, lanes) = (self.operand(element), (0..ty.count()).map(|lane| vector.float(lane)));
        let (name, args, total) = match self.rng.bool() {
            true => ("fadd", vec![&start, &vector], lanes.fold(start.float(0), |a, b| a + b)),
            false => ("fmaximum", vec![&vector], lanes.reduce(|a, b| a.maximum(b)).unwrap()),
        };
        self.intrinsic(&format!("vector.reduce.{name}"), &args, element, vec![total.to_int_bits()]);
    }

    /// The mask that lowering makes for the tail of a loop.
    pub(super) fn tail_mask(&mut self) {
        let bits = self.pick(&[32, 64]);
        let (ty, limit) = (self.vector_type().with_int(bits), Ty::int(bits));
        let bound = if self.rng.bool() { self.lane(limit) } else { Int::from_u64(bits, self.rng.u64(..20)) };
        let steps = self.constant(ty, (0..ty.count() as u64).map(|step| Int::from_u64(bits, step)).collect());
        let lanes = steps.lanes.iter().map(|step| Int::from_bool(step.compare(&bound, Signed).is_lt())).collect();
        let (bound, zero) = (self.fresh(limit, vec![bound]), self.constant(Ty::int(32), vec![Int::zero(32)]));
        let poison = self.op(&format!("llvm.mlir.poison : {ty}"));
        let first = self.op(&format!("llvm.insertelement {bound}, {poison}[{zero} : i32] : {ty}"));
        let bounds = self.op(&format!("llvm.shufflevector {first}, {poison} {:?} : {ty}", vec![0; ty.count()]));
        self.define(&format!("llvm.icmp \"slt\" {steps}, {bounds} : {ty}"), ty.with_int(1), lanes);
    }

    pub(super) fn masked_access(&mut self) {
        let ty = self.vector_type();
        if !matches!(ty.bits, 8 | 16 | 32 | 64) {
            return;
        }
        let (mask, vector, style) = (self.condition(ty.lanes), self.operand(ty), self.rng.usize(..3));
        let leading = self.rng.usize(..=ty.count());
        let first_lanes = (0..ty.count()).map(|lane| Int::from_bool(lane < leading)).collect();
        let mask = if self.rng.usize(..4) == 0 { self.constant(mask.ty, first_lanes) } else { mask };
        let is_on = |lane: usize| mask.lanes[lane].is_one();
        let places: Vec<usize> = match style {
            0 => (0..ty.count()).collect(),
            1 => (0..ty.count()).map(|_| self.rng.usize(..ty.count())).collect(),
            _ => (0..ty.count()).map(|lane| (0..lane).filter(|&before| is_on(before)).count()).collect(),
        };
        let (flags, aligned) = (mask.ty, if style == 2 { "" } else { "<{alignment = 1 : i32}>" });
        if self.rng.bool() {
            let memory: Vec<Int> = (0..ty.count()).map(|_| self.lane(ty)).collect();
            let bytes = self.in_memory(&memory);
            let base = self.reserve_input(&bytes);
            let (pointer, pointer_type) = self.pointers(base, ty, (style == 1).then_some(&places));
            let read = |lane: usize| if is_on(lane) { &memory[places[lane]] } else { &vector.lanes[lane] }.clone();
            let name = ["load", "gather", "expandload"][style];
            let text = format!("\"llvm.intr.masked.{name}\"({pointer}, {mask}, {vector}) {aligned}");
            self.define(
                &format!("{text} : ({pointer_type}, {flags}, {ty}) -> {ty}"),
                ty,
                (0..ty.count()).map(read).collect(),
            );
        } else {
            let mut memory = vec![Int::from_le_bytes(ty.bits, &[UNTOUCHED; 8][..ty.bits as usize / 8]); ty.count()];
            (0..ty.count())
                .filter(|&lane| is_on(lane))
                .for_each(|lane| memory[places[lane]] = vector.lanes[lane].clone());
            let bytes = self.in_memory(&memory);
            let base =
                self.reserve_output(&bytes, &Value { name: format!("the masked store of {vector}"), ..vector.clone() });
            let (pointer, pointer_type) = self.pointers(base, ty, (style == 1).then_some(&places));
            let name = ["store", "scatter", "compressstore"][style];
            let text = format!("\"llvm.intr.masked.{name}\"({vector}, {pointer}, {mask}) {aligned}");
            self.line(&format!("{text} : ({ty}, {pointer_type}, {flags}) -> ()"));
        }
    }

    /// The name and type of `base`, or of a vector of pointers to the lanes at `places`.
    fn pointers(&mut self, base: String, ty: Ty, places: Option<&Vec<usize>>) -> (String, String) {
        let Some(places) = places else { return (base, "!llvm.ptr".to_owned()) };
        let indices =
            self.fresh(ty.with_int(32), places.iter().map(|&place| Int::from_u64(32, place as u64)).collect());
        let (pointers, element) = (format!("vector<{}x!llvm.ptr>", ty.count()), ty.element());
        let text =
            format!("llvm.getelementptr {base}[{indices}] : (!llvm.ptr, {}) -> {pointers}, {element}", indices.ty);
        (self.op(&text), pointers)
    }
}
