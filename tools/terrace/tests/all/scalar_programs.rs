//! Random programs in the `llvm` dialect print the same with and without the optimizer.
//!
//! They look as a C front end leaves them, with every variable in a stack slot, and have no undefined behaviour. Their
//! loops count in several widths and directions up to bounds that are only known at run time, which Csmith's rarely do.
//! `TERRACE_SEEDS=100..400` tries other programs.

use crate::Test;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[("scalar programs agree with unoptimized code", check_all)];

const FUNCTIONS: usize = 4;
const WIDTHS: [u32; 4] = [8, 16, 32, 64];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
/// The bytes of each array that accesses may reach from its middle, in either direction.
const REACH: i64 = 4096;

fn check_all() {
    for seed in crate::seeds(0..10) {
        let sandbox = Sandbox::with(&[("program.mlir", program(seed).as_bytes())]);
        let [plain, optimized] = ["run program.mlir -O0", "run program.mlir --verify-each"].map(|line| {
            let output = sandbox.command(line).output().unwrap();
            (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
        });
        assert!(plain.0 && plain == optimized, "seed {seed} in {:?}: {plain:?}, {optimized:?}", sandbox.keep());
    }
}

fn program(seed: u64) -> String {
    let mut w = Writer { rng: fastrand::Rng::with_seed(seed), text: String::new(), names: 0, counters: Vec::new() };
    for name in ["first", "second"] {
        let count = REACH / 4;
        w.line(format!(
            "llvm.mlir.global internal @{name}(dense<77> : tensor<{count}xi64>) : !llvm.array<{count} x i64>"
        ));
    }
    w.line(format!(
        "llvm.func @hash(%p: !llvm.ptr, %start: i64) -> i64 attributes {{no_inline}} {{
           %one = llvm.mlir.constant(1 : i64) : i64
           %zero = llvm.mlir.constant(0 : i64) : i64
           %prime = llvm.mlir.constant(1000003 : i64) : i64
           %end = llvm.mlir.constant({} : i64) : i64
           llvm.br ^loop(%zero, %start : i64, i64)
         ^loop(%i: i64, %hash: i64):
           %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
           %word = llvm.load %at : !llvm.ptr -> i64
           %scaled = llvm.mul %hash, %prime : i64
           %sum = llvm.add %scaled, %word : i64
           %next = llvm.add %i, %one : i64
           %again = llvm.icmp \"ne\" %next, %end : i64
           llvm.cond_br %again, ^loop(%next, %sum : i64, i64), ^end
         ^end:
           llvm.return %sum : i64
         }}",
        REACH / 4
    ));
    (0..FUNCTIONS).for_each(|number| w.function(number));
    w.line("llvm.func @main() -> i64 {".into());
    let arrays = ["first", "second"].map(|name| w.value(format!("llvm.mlir.addressof @{name} : !llvm.ptr")));
    let mut hash = w.constant(64, 1);
    for call in 0..6 * FUNCTIONS {
        // The second pointer is apart from the first, the same, or a little off.
        let (array, shift) = (w.rng.usize(..2), w.rng.i64(-2..3) * 4);
        let (p, q) = (w.offset(&arrays[0], REACH), w.offset(&arrays[array], REACH + shift));
        let (n, function) = (w.rng.i64(0..24), call % FUNCTIONS);
        let n = w.constant(64, n);
        hash =
            w.value(format!("llvm.call @f{function}({p}, {q}, {n}, {hash}) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i64"));
        for array in &arrays {
            hash = w.value(format!("llvm.call @hash({array}, {hash}) : (!llvm.ptr, i64) -> i64"));
        }
    }
    w.line(format!("llvm.return {hash} : i64\n}}"));
    w.text
}

/// The counter of a loop around the code that is being written. It is within 64 of `centre`.
#[derive(Clone)]
struct Counter {
    slot: String,
    width: u32,
    centre: i64,
    exit: String,
}

struct Writer {
    rng: fastrand::Rng,
    text: String,
    names: usize,
    counters: Vec<Counter>,
}

impl Writer {
    fn line(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn value(&mut self, op: String) -> String {
        let name = self.name("%v");
        self.line(format!("{name} = {op}"));
        name
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.rng.usize(..all.len())].clone()
    }

    fn constant(&mut self, width: u32, number: i64) -> String {
        self.value(format!("llvm.mlir.constant({} : i{width}) : i{width}", number << (64 - width) >> (64 - width)))
    }

    fn with_constant(&mut self, op: &str, value: &str, number: i64, flags: &str, width: u32) -> String {
        let number = self.constant(width, number);
        self.value(format!("llvm.{op} {value}, {number} {flags} : i{width}"))
    }

    fn offset(&mut self, base: &str, bytes: i64) -> String {
        self.value(format!("llvm.getelementptr inbounds {base}[{bytes}] : (!llvm.ptr) -> !llvm.ptr, i8"))
    }

    fn load(&mut self, address: &str, width: u32) -> String {
        self.value(format!("llvm.load {address} {{alignment = 1}} : !llvm.ptr -> i{width}"))
    }

    fn store(&mut self, value: &str, address: &str, width: u32) {
        self.line(format!("llvm.store {value}, {address} {{alignment = 1}} : i{width}, !llvm.ptr"));
    }

    fn resize(&mut self, extension: &str, value: String, from: u32, to: u32) -> String {
        let op = if to < from { "trunc" } else { extension };
        if from == to { value } else { self.value(format!("llvm.{op} {value} : i{from} to i{to}")) }
    }

    fn function(&mut self, number: usize) {
        let inlining = self.pick(&["", "attributes {no_inline}", "attributes {no_inline}"]);
        self.line(format!("llvm.func @f{number}(%p: !llvm.ptr, %q: !llvm.ptr, %n: i64, %x: i64) -> i64 {inlining} {{"));
        let one = self.constant(32, 1);
        for slot in ["%s8", "%s16", "%s32", "%s64", "%c0", "%c1", "%c2"] {
            self.line(format!("{slot} = llvm.alloca {one} x i64 : (i32) -> !llvm.ptr"));
            self.store("%x", slot, 64);
        }
        self.line(format!("%record = llvm.alloca {one} x !llvm.array<3 x i64> : (i32) -> !llvm.ptr"));
        self.copy("%record", "%p", 24);
        (0..3).for_each(|_| self.statement(3));
        self.copy("%q", "%record", 24);
        let mut sum = "%n".to_owned();
        for width in WIDTHS {
            let variable = self.load(&format!("%s{width}"), width);
            let (wide, scaled) =
                (self.resize("zext", variable, width, 64), self.with_constant("mul", &sum, 8191, "", 64));
            sum = self.value(format!("llvm.add {scaled}, {wide} : i64"));
        }
        self.line(format!("llvm.return {sum} : i64\n}}"));
    }

    fn copy(&mut self, to: &str, from: &str, bytes: i64) {
        let (bytes, types) = (self.constant(64, bytes), "(!llvm.ptr, !llvm.ptr, i64) -> ()");
        self.line(format!("\"llvm.intr.memmove\"({to}, {from}, {bytes}) <{{isVolatile = false}}> : {types}"));
    }

    /// An address with room for 8 bytes.
    fn place(&mut self, width: u32) -> String {
        let (array, near) = (self.pick(&["%p", "%p", "%q"]), self.rng.i64(-1..2));
        match self.rng.usize(..8) {
            0..3 => format!("%s{width}"),
            3 => {
                let bytes = self.pick(&[0, 2, 4, 8, 12, 16]);
                self.offset("%record", bytes)
            }
            _ if self.counters.is_empty() || self.rng.usize(..5) == 0 => self.offset(array, 4 * near),
            _ => {
                let Counter { slot, width: own, centre, .. } = self.pick(&self.counters.clone());
                let counter = self.load(&slot, own);
                let flags = if centre == 0 { self.pick(&["", "overflow<nsw>"]) } else { "" };
                let sum = self.with_constant("add", &counter, near.wrapping_sub(centre), flags, own);
                let (index, stride) = (self.resize("sext", sum, own, 64), self.pick(&[1, 1, 1, 3]));
                let element = format!("!llvm.array<{stride} x i{width}>");
                self.value(format!(
                    "llvm.getelementptr inbounds {array}[{index}] : (!llvm.ptr, i64) -> !llvm.ptr, {element}"
                ))
            }
        }
    }

    fn number(&mut self, width: u32) -> i64 {
        let (power, any) = (1_i64 << self.rng.u32(..width), self.rng.i64(..));
        self.pick(&[0, 1, -1, 2, 7, power, power.wrapping_sub(1), power.wrapping_neg(), 1 << (width - 1), any])
    }

    fn condition(&mut self, depth: u32) -> String {
        let (width, predicate) = (self.pick(&WIDTHS), self.pick(&PREDICATES));
        let (lhs, rhs) = (self.expression(width, depth), self.expression(width, 0));
        self.value(format!("llvm.icmp \"{predicate}\" {lhs}, {rhs} : i{width}"))
    }

    fn expression(&mut self, width: u32, depth: u32) -> String {
        let (extension, number) = (self.pick(&["sext", "zext"]), self.number(width));
        match if depth == 0 { self.rng.usize(..6) } else { self.rng.usize(2..16) } {
            0 | 1 => self.constant(width, number),
            2 if !self.counters.is_empty() => {
                let counter = self.pick(&self.counters.clone());
                let value = self.load(&counter.slot, counter.width);
                self.resize(extension, value, counter.width, width)
            }
            2 | 3 => {
                let name = self.pick(&["%n", "%x"]);
                self.resize("", name.into(), 64, width)
            }
            4 | 5 => {
                let address = self.place(width);
                self.load(&address, width)
            }
            6 | 7 => {
                let other = self.pick(&WIDTHS);
                let value = self.expression(other, depth - 1);
                self.resize(extension, value, other, width)
            }
            8 => {
                let (a, b) = (self.expression(width, depth - 1), self.expression(width, 0));
                let predicate = self.pick(&PREDICATES);
                let condition = match self.rng.bool() {
                    true => self.condition(depth - 1),
                    false => self.value(format!("llvm.icmp \"{predicate}\" {a}, {b} : i{width}")),
                };
                self.value(format!("llvm.select {condition}, {b}, {a} : i1, i{width}"))
            }
            9 => {
                let condition = self.condition(depth - 1);
                self.resize(extension, condition, 1, width)
            }
            10 | 11 => {
                let (op, count) = (self.pick(&["shl", "lshr", "ashr"]), self.pick(&[1, 3, 3, 7, width - 1]));
                let value = self.expression(width, depth - 1);
                self.with_constant(op, &value, count.into(), "", width)
            }
            12 => {
                let (op, divisor) = (self.pick(&["sdiv", "udiv", "srem", "urem"]), self.pick(&[1, 2, 3, 16, -4, -128]));
                let value = self.expression(width, depth - 1);
                self.with_constant(op, &value, divisor, "", width)
            }
            _ => {
                let (op, right) =
                    (self.pick(&["add", "add", "sub", "mul", "and", "and", "or", "xor"]), self.rng.u32(..depth));
                let (lhs, rhs) = (self.expression(width, depth - 1), self.expression(width, right));
                self.value(format!("llvm.{op} {lhs}, {rhs} : i{width}"))
            }
        }
    }

    fn body(&mut self, label: &str, depth: u32, next: &str) {
        self.line(format!("{label}:"));
        (0..self.rng.usize(..3)).for_each(|_| self.statement(depth));
        self.line(format!("llvm.br {next}"));
    }

    fn statement(&mut self, depth: u32) {
        let (width, [first, second, end]) = (self.pick(&WIDTHS), [(); 3].map(|()| self.name("^b")));
        match if depth == 0 { 0 } else { self.rng.usize(..10) } {
            0..3 => {
                let depth = self.rng.u32(..5);
                let (mut value, address) = (self.expression(width, depth), self.place(width));
                if self.rng.bool() {
                    let old = self.load(&address, width);
                    value = self.value(format!("llvm.add {old}, {value} : i{width}"));
                }
                return self.store(&value, &address, width);
            }
            3 | 4 => {
                let condition = self.condition(1);
                self.line(format!("llvm.cond_br {condition}, {first}, {second}"));
                let exit = self.counters.last().filter(|_| self.rng.usize(..3) == 0).map(|it| it.exit.clone());
                self.body(&first, depth - 1, &exit.unwrap_or(end.clone()));
                self.body(&second, depth - 1, &end);
            }
            5 => {
                let value = self.expression(width, 1);
                for next in [&first, &second] {
                    let (predicate, bound) = (self.pick(&PREDICATES), self.number(width));
                    let holds = self.with_constant(&format!("icmp \"{predicate}\""), &value, bound, "", width);
                    let (a, b) = if self.rng.bool() { (next, &end) } else { (&end, next) };
                    self.line(format!("llvm.cond_br {holds}, {a}, {b}\n{next}:"));
                }
                self.statement(0);
                self.line(format!("llvm.br {end}"));
            }
            6 if self.rng.bool() => self.switch(width, &end),
            6 => {
                let (condition, address) = (self.condition(0), self.place(width));
                self.line(format!("llvm.cond_br {condition}, {first}, {second}"));
                for label in [first, second] {
                    self.line(format!("{label}:"));
                    let value = self.expression(width, 0);
                    self.store(&value, &address, width);
                    self.line(format!("llvm.br {end}"));
                }
            }
            _ => return self.counted_loop(depth, [&first, &second, &end]),
        }
        self.line(format!("{end}:"));
    }

    fn switch(&mut self, width: u32, end: &str) {
        let (value, op, lowest) = (self.expression(width, 1), self.pick(&["and", "srem"]), self.rng.i64(-3..3));
        let value = self.with_constant(op, &value, 7, "", width);
        let (labels, gap) = ([(); 5].map(|()| self.name("^b")), self.rng.i64(2..8));
        let cases: Vec<String> =
            (1..5).map(|it| format!("{}: {}", lowest + it + i64::from(it > gap), labels[it as usize])).collect();
        self.line(format!("llvm.switch {value} : i{width}, {} [{}]", labels[0], cases.join(", ")));
        let (is_linear, has_default) = (self.rng.bool(), self.rng.bool());
        for (label, position) in labels.iter().zip(0..) {
            self.line(format!("{label}:"));
            let number = if is_linear { 100 * position } else { self.number(width) };
            if position > 0 || has_default {
                let number = self.constant(width, number);
                self.store(&number, &format!("%s{width}"), width);
            }
            self.line(format!("llvm.br {end}"));
        }
    }

    /// The counter stays on one side of the end of its order, but may pass the end of the other one.
    fn counted_loop(&mut self, depth: u32, [test, body, end]: [&str; 3]) {
        let (width, is_signed, step) =
            (self.pick(&WIDTHS), self.rng.bool(), self.pick(&[1_i64, 1, 1, 2, 3, -1, -1, -4]));
        let (centre, slot) = (if is_signed { 0 } else { 1_i64 << (width - 1) }, format!("%c{}", self.counters.len()));
        let [first, bound] = [-step, step].map(|direction: i64| {
            let near = centre.wrapping_add(self.rng.i64(-2..9) * direction.signum());
            if self.rng.bool() {
                return self.constant(width, near);
            }
            let (n, near) = (self.resize("", "%n".into(), 64, width), self.constant(width, near));
            self.value(format!("llvm.{} {near}, {n} : i{width}", if direction > 0 { "add" } else { "sub" }))
        });
        let order =
            [if is_signed { "s" } else { "u" }, if step > 0 { "l" } else { "g" }, self.pick(&["t", "e"])].concat();
        self.store(&first, &slot, width);
        let start = self.pick(&[test, test, body]);
        self.line(format!("llvm.br {start}\n{test}:"));
        let counter = self.load(&slot, width);
        let goes_on = self.value(format!("llvm.icmp \"{order}\" {counter}, {bound} : i{width}"));
        self.line(format!("llvm.cond_br {goes_on}, {body}, {end}\n{body}:"));
        self.counters.push(Counter { slot: slot.clone(), width, centre, exit: end.into() });
        for _ in 0..self.rng.usize(..4) {
            let depth = self.pick(&[0, depth - 1]);
            self.statement(depth);
        }
        self.counters.pop();
        let promise = if is_signed {
            "overflow<nsw>"
        } else if step > 0 {
            "overflow<nuw>"
        } else {
            ""
        };
        let (counter, flags) = (self.load(&slot, width), self.pick(&[promise, promise, ""]));
        let next = self.with_constant("add", &counter, step, flags, width);
        self.store(&next, &slot, width);
        self.line(format!("llvm.br {test}\n{end}:"));
        if self.rng.bool() {
            let last = self.load(&slot, width);
            self.store(&last, &format!("%s{width}"), width);
        }
    }
}
