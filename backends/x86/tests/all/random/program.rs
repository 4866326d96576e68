//! A program under construction, with the value of everything in it.

use std::fmt::{self, Write};

use terrace_ir::numeric::{Float, FloatFormat, Int};

/// What the output buffer holds where the program writes nothing.
pub(super) const UNTOUCHED: u8 = 0xa5;
const WIDTHS: &[u32] = &[1, 1, 8, 8, 16, 16, 32, 32, 32, 64, 64, 64, 2, 7, 24, 33, 57, 65, 128, 200];
const FORMATS: &[FloatFormat] =
    &[FloatFormat::F32, FloatFormat::F32, FloatFormat::F64, FloatFormat::F64, FloatFormat::F16, FloatFormat::BF16];
pub(super) const LENGTHS: &[usize] = &[1, 2, 3, 4, 4, 5, 7, 8, 8, 12, 16, 16, 19, 32, 40, 64, 70];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ty {
    pub(super) bits: u32,
    pub(super) float: Option<FloatFormat>,
    pub(super) lanes: Option<usize>,
}

impl Ty {
    pub(super) const fn int(bits: u32) -> Ty {
        Ty { bits, float: None, lanes: None }
    }

    pub(super) fn with_int(self, bits: u32) -> Ty {
        Ty { bits, float: None, ..self }
    }

    pub(super) fn element(self) -> Ty {
        Ty { lanes: None, ..self }
    }

    pub(super) fn count(self) -> usize {
        self.lanes.unwrap_or(1)
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.float) {
            (Some(lanes), _) => write!(f, "vector<{lanes}x{}>", self.element()),
            (None, Some(format)) => f.write_str(format.name()),
            (None, None) => write!(f, "i{}", self.bits),
        }
    }
}

/// A value of the program, and the bits of its lanes.
#[derive(Clone)]
pub(super) struct Value {
    pub(super) name: String,
    pub(super) ty: Ty,
    pub(super) lanes: Vec<Int>,
}

impl Value {
    pub(super) fn float(&self, lane: usize) -> Float {
        Float::from_int_bits(self.ty.float.unwrap(), &self.lanes[lane])
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The lanes side by side, lane 0 lowest.
pub(super) fn concatenate(lanes: &[Int]) -> Int {
    let width = lanes[0].width();
    let total = width * lanes.len() as u32;
    lanes.iter().rev().fold(Int::zero(total), |all, lane| all.shl(width).or(&lane.zext(total)))
}

pub(super) struct Program {
    pub(super) rng: fastrand::Rng,
    is_big_endian: bool,
    pub(super) input: Vec<u8>,
    pub(super) expected: Vec<u8>,
    /// Functions that `@main` calls.
    pub(super) helpers: String,
    body: String,
    names: usize,
    /// The lane counts that this program favors, so that values meet.
    shapes: [Option<usize>; 3],
    pool: Vec<Value>,
    /// Values to write at the end, which keeps them live across everything.
    deferred: Vec<Value>,
    /// The offset of each write, and what it wrote.
    writes: Vec<(usize, String)>,
}

impl Program {
    pub(super) fn new(seed: u64, is_big_endian: bool) -> Program {
        let mut rng = fastrand::Rng::with_seed(seed);
        let shapes = [None, rng.choice(LENGTHS).copied(), rng.choice(LENGTHS).copied()];
        let (input, expected, helpers, body, names, pool, deferred, writes) = Default::default();
        Program { rng, is_big_endian, input, expected, helpers, body, names, shapes, pool, deferred, writes }
    }

    pub(super) fn text(&self) -> String {
        format!(
            "{}llvm.func @run(%slots: !llvm.ptr) {{
  %in = llvm.load %slots : !llvm.ptr -> !llvm.ptr
  %second = llvm.getelementptr %slots[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %out = llvm.load %second : !llvm.ptr -> !llvm.ptr
{}  llvm.return
}}
",
            self.helpers, self.body
        )
    }

    pub(super) fn mismatch(&self, output: &[u8]) -> Option<String> {
        let at = self.expected.iter().zip(output).position(|(expected, found)| expected != found)?;
        let next = self.writes.partition_point(|&(offset, _)| offset <= at);
        let bytes = self.writes[next - 1].0..self.writes.get(next).map_or(output.len(), |write| write.0);
        let (expected, found) = (&self.expected[bytes.clone()], &output[bytes]);
        Some(format!("{} should be\n{expected:02x?} but is\n{found:02x?}", self.writes[next - 1].1))
    }

    /// Turns lanes, or bytes, in the order of memory into the order of their significance, or back.
    pub(super) fn ordered<T>(&self, mut items: Vec<T>) -> Vec<T> {
        if self.is_big_endian {
            items.reverse();
        }
        items
    }

    pub(super) fn in_memory(&self, lanes: &[Int]) -> Vec<u8> {
        let mut bytes = Vec::new();
        concatenate(&self.ordered(lanes.to_vec())).write_le_bytes(&mut bytes);
        self.ordered(bytes)
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub(super) fn int_type(&mut self) -> Ty {
        let shapes = self.shapes;
        let (bits, lanes) = (self.pick(WIDTHS), self.pick(&shapes));
        // Lanes of odd widths take a register each.
        Ty {
            bits,
            float: None,
            lanes: if bits.is_power_of_two() && bits <= 64 { lanes } else { lanes.map(|n| n.min(5)) },
        }
    }

    pub(super) fn float_type(&mut self) -> Ty {
        let (format, shapes) = (self.pick(FORMATS), self.shapes);
        Ty { bits: format.width(), float: Some(format), lanes: self.pick(&shapes) }
    }

    pub(super) fn any_type(&mut self) -> Ty {
        if self.rng.usize(..5) < 3 { self.int_type() } else { self.float_type() }
    }

    pub(super) fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    pub(super) fn line(&mut self, line: &str) {
        writeln!(self.body, "  {line}").unwrap();
    }

    /// Adds an op, and returns the name of its result.
    pub(super) fn op(&mut self, text: &str) -> String {
        let name = format!("%{}", self.name());
        self.line(&format!("{name} = {text}"));
        name
    }

    /// Adds an op whose result is checked, and may be used again.
    pub(super) fn define(&mut self, text: &str, ty: Ty, lanes: Vec<Int>) -> Value {
        let mut value = Value { name: self.op(text), ty, lanes };
        // The sign and payload of a NaN are unspecified.
        if let Some(format) = ty.float.filter(|_| (0..ty.count()).any(|lane| value.float(lane).is_nan())) {
            let (nan, flags) = (self.constant(ty, vec![Float::nan(format).to_int_bits(); ty.count()]), ty.with_int(1));
            let is_nan = self.op(&format!("llvm.fcmp \"uno\" {value}, {value} : {ty}"));
            value.name = self.op(&format!("llvm.select {is_nan}, {nan}, {value} : {flags}, {ty}"));
            let canonical = |lane| if value.float(lane).is_nan() { &nan } else { &value }.lanes[lane].clone();
            value.lanes = (0..ty.count()).map(canonical).collect();
        }
        self.keep(value.clone());
        value
    }

    pub(super) fn keep(&mut self, value: Value) {
        if self.rng.usize(..4) == 0 {
            self.deferred.push(value.clone())
        } else {
            self.write(&value)
        }
        self.pool.push(value);
    }

    /// The address of `bytes`, newly put in the input.
    pub(super) fn reserve_input(&mut self, bytes: &[u8]) -> String {
        let offset = self.input.len();
        self.input.extend(bytes);
        self.op(&format!("llvm.getelementptr %in[{offset}] : (!llvm.ptr) -> !llvm.ptr, i8"))
    }

    /// An address in the output, at which `what` must leave `bytes`.
    pub(super) fn reserve_output(&mut self, bytes: &[u8], what: &Value) -> String {
        let offset = self.expected.len();
        self.expected.extend(bytes.iter().chain([&UNTOUCHED]));
        self.writes.push((offset, format!("{what} : {}", what.ty)));
        self.op(&format!("llvm.getelementptr %out[{offset}] : (!llvm.ptr) -> !llvm.ptr, i8"))
    }

    fn write(&mut self, value: &Value) {
        let bytes = self.in_memory(&value.lanes);
        let address = self.reserve_output(&bytes, value);
        self.line(&format!("llvm.store {value}, {address} {{alignment = 1 : i64}} : {}, !llvm.ptr", value.ty));
    }

    pub(super) fn finish(&mut self) {
        std::mem::take(&mut self.deferred).iter().for_each(|value| self.write(value));
    }

    pub(super) fn constant(&mut self, ty: Ty, lanes: Vec<Int>) -> Value {
        let literal = |lane: &Int| match lane.words() {
            _ if ty == ty.with_int(1) => lane.is_one().to_string(),
            words => words.iter().rev().fold("0x".to_owned(), |text, word| format!("{text}{word:016X}")),
        };
        let literals = lanes.iter().map(literal).collect::<Vec<_>>().join(", ");
        let attribute = match ty.lanes {
            Some(_) => format!("dense<[{literals}]> : {ty}"),
            None if ty == Ty::int(1) => literals,
            None => format!("{literals} : {ty}"),
        };
        Value { name: self.op(&format!("llvm.mlir.constant({attribute}) : {ty}")), ty, lanes }
    }

    /// A new value with these lanes: mostly loaded, so that it cannot be folded.
    pub(super) fn fresh(&mut self, ty: Ty, lanes: Vec<Int>) -> Value {
        if self.rng.usize(..4) == 0 {
            return self.constant(ty, lanes);
        }
        let bytes = self.in_memory(&lanes);
        let address = self.reserve_input(&bytes);
        Value { name: self.op(&format!("llvm.load {address} {{alignment = 1 : i64}} : !llvm.ptr -> {ty}")), ty, lanes }
    }

    /// A new value whose lanes, sometimes all the same, come from `lane`.
    pub(super) fn fresh_with(&mut self, ty: Ty, mut lane: impl FnMut(&mut Program) -> Int) -> Value {
        let lanes = match self.rng.usize(..4) {
            0 => vec![lane(self); ty.count()],
            _ => (0..ty.count()).map(|_| lane(self)).collect(),
        };
        self.fresh(ty, lanes)
    }

    /// An earlier value of type `ty`, or a new one.
    pub(super) fn operand(&mut self, ty: Ty) -> Value {
        let earlier: Vec<&Value> = self.pool.iter().filter(|value| value.ty == ty).collect();
        if !earlier.is_empty() && self.rng.usize(..3) > 0 {
            return earlier[self.rng.usize(..earlier.len())].clone();
        }
        self.fresh_with(ty, |program| program.lane(ty))
    }

    /// A lane of `ty`, often one at an edge.
    pub(super) fn lane(&mut self, ty: Ty) -> Int {
        let words: Vec<u64> = (0..ty.bits.div_ceil(64)).map(|_| self.rng.u64(..)).collect();
        let (any, shift) = (Int::from_words(ty.bits, &words), self.rng.u32(..ty.bits));
        let Some(format) = ty.float else {
            return match self.rng.usize(..8) {
                0 => Int::from_i64(ty.bits, self.rng.i64(-2..3)),
                1 => Int::one(ty.bits).shl(shift),
                2 => Int::all_ones(ty.bits).lshr(shift),
                3 => Int::all_ones(ty.bits).shl(ty.bits - 1),
                4 => any.ashr(shift),
                _ => any,
            };
        };
        let float = match self.rng.usize(..8) {
            0 => Float::from_f64(format, self.pick(&[0.0, -0.0, 1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN])),
            1 => Float::from_f64(format, f64::from(self.rng.i32(-9..9)) / 2.0),
            2 | 3 => Float::from_int_bits(format, &any),
            _ => Float::from_f64(format, (self.rng.f64() - 0.5) * 300.0),
        };
        if float.is_nan() { Float::nan(format) } else { float }.to_int_bits()
    }
}
