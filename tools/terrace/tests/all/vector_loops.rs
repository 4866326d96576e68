//! Seeded random loops in the style of unoptimized C, vectorized, against the same loops at `-O0`.
//!
//! `TERRACE_SEEDS=0..500` runs other seeds.

use std::fmt::Write;

use fastrand::Rng;

use crate::Test;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[("vector loops: random loops give what they give at -O0", random_loops)];

const BATCH: usize = 40;
const VARIABLES: usize = 2;
const PREPARE: &str = "--llvm-sroa --llvm-combine --llvm-gvn --llvm-simplify-cfg --llvm-rotate-loops --llvm-licm \
                       --llvm-combine --llvm-simplify-cfg";

/// Writes one function. Its numbers are `i32`s, and its variables live in stack slots.
struct Case {
    rng: Rng,
    text: String,
    /// The width of the elements of `%a`, `%b` and `%table`.
    widths: [u32; 3],
    /// The factor of the counter in most indices.
    stride: i64,
}

impl Case {
    fn value(&mut self, op: String) -> String {
        let name = format!("%v{}", self.text.len());
        writeln!(self.text, "{name} = llvm.{op}").unwrap();
        name
    }

    fn int(&mut self, number: i64, width: u32) -> String {
        self.value(format!("mlir.constant({number} : i{width}) : i{width}"))
    }

    fn with(&mut self, op: &str, lhs: &str, rhs: i64, width: u32) -> String {
        let rhs = self.int(rhs, width);
        self.value(format!("{op} {lhs}, {rhs} : i{width}"))
    }

    fn resize(&mut self, value: String, from: u32, to: u32) -> String {
        let op = if from > to { "trunc" } else { self.rng.choice(["sext", "zext"]).unwrap() };
        if from == to { value } else { self.value(format!("{op} {value} : i{from} to i{to}")) }
    }

    fn address(&mut self, array: usize, stride: i64, shift: i64) -> String {
        let scaled = self.with("mul", "%i", stride, 64);
        let index = self.with("add", &scaled, shift + if stride < 0 { 101 } else { 0 }, 64);
        let (base, width) = (["%a", "%b", "%table"][array], self.widths[array]);
        self.value(format!("getelementptr {base}[{index}] : (!llvm.ptr, i64) -> !llvm.ptr, i{width}"))
    }

    fn element(&mut self, array: usize) -> String {
        let stride = if self.rng.u8(..8) == 0 { self.rng.i64(-1..=2) } else { self.stride };
        let shift = self.rng.choice([0, 0, 0, 0, 1, 2, 5, 16]).unwrap();
        self.address(array, stride, shift)
    }

    fn load(&mut self, array: usize) -> String {
        let (address, width) = (self.element(array), self.widths[array]);
        let loaded = self.value(format!("load {address} {{alignment = 1}} : !llvm.ptr -> i{width}"));
        self.resize(loaded, width, 32)
    }

    fn store(&mut self, array: usize, address: &str) {
        let (value, width) = (self.number(3), self.widths[array]);
        let value = self.resize(value, 32, width);
        writeln!(self.text, "llvm.store {value}, {address} {{alignment = 1}} : i{width}, !llvm.ptr").unwrap();
    }

    fn number(&mut self, depth: u32) -> String {
        let kind = self.rng.u8(..if depth == 0 { 6 } else { 22 });
        let [x, y] = [6, 13].map(|from| if kind >= from { self.number(depth - 1) } else { String::new() });
        let (small, array) = (self.rng.i64(1..20), self.rng.usize(..3));
        match kind {
            0..=3 => self.load(array),
            4 => self.int(small * small - 30, 32),
            5 => self.value("trunc %i : i64 to i32".into()),
            6..=8 => {
                let op = self.rng.choice(["shl", "lshr", "ashr", "ashr", "sdiv", "urem", "mul", "and"]).unwrap();
                self.with(op, &x, small, 32)
            }
            9 => self.value(format!("intr.fshl({x}, {x}, {x}) : (i32, i32, i32) -> i32")),
            10 => {
                let name = format!("%v{}", self.text.len());
                writeln!(self.text, "{name} = \"llvm.intr.abs\"({x}) <{{is_int_min_poison = false}}> : (i32) -> i32")
                    .unwrap();
                name
            }
            11 => {
                let low = self.with("and", &x, 1023, 32);
                let float = self.value(format!("sitofp {low} : i32 to f32"));
                let square = self.value(format!("fmul {float}, {float} : f32"));
                self.value(format!("fptosi {square} : f32 to i32"))
            }
            12 => {
                let index = self.with("and", &x, 127, 32);
                let address = self.value(format!("getelementptr %table[{index}] : (!llvm.ptr, i32) -> !llvm.ptr, i32"));
                self.value(format!("load {address} {{alignment = 1}} : !llvm.ptr -> i32"))
            }
            13 | 14 => {
                let op = self.rng.choice(["smin", "smax", "umin", "umax"]).unwrap();
                self.value(format!("intr.{op}({x}, {y}) : (i32, i32) -> i32"))
            }
            15 => {
                let condition = self.condition();
                self.value(format!("select {condition}, {x}, {y} : i1, i32"))
            }
            _ => {
                let op = self.rng.choice(["add", "add", "sub", "sub", "mul", "xor", "or", "and"]).unwrap();
                self.value(format!("{op} {x}, {y} : i32"))
            }
        }
    }

    fn condition(&mut self) -> String {
        let (x, y) = (self.number(1), self.number(0));
        let predicate = self.rng.choice(["slt", "sge", "ult", "ugt", "ne"]).unwrap();
        self.value(format!("icmp \"{predicate}\" {x}, {y} : i32"))
    }

    fn assign(&mut self, variable: usize, value: &str) {
        writeln!(self.text, "llvm.store {value}, %slot{variable} : i32, !llvm.ptr").unwrap();
    }

    /// `roles` says what is done to each variable.
    fn statement(&mut self, depth: u32, roles: [u8; VARIABLES]) {
        let (id, variable, array) = (self.text.len(), self.rng.usize(..VARIABLES), usize::from(self.rng.u8(..5) == 0));
        match self.rng.u8(..if depth == 0 { 7 } else { 12 }) {
            0 | 1 => {
                let address = self.element(array);
                self.store(array, &address);
            }
            2 => (0..self.stride.abs()).for_each(|shift| {
                let address = self.address(array, self.stride, shift);
                self.store(array, &address);
            }),
            3..=6 => self.update(variable, roles[variable]),
            7 => {
                let loaded = self.load(2);
                let low = self.with("and", &loaded, 63, 32);
                let leaves = self.with("icmp \"eq\"", &low, 7, 32);
                writeln!(self.text, "llvm.cond_br {leaves}, ^end, ^stay{id}\n^stay{id}:").unwrap();
            }
            kind => {
                if kind == 8 {
                    let number = self.number(0);
                    let low = self.with("and", &number, 3, 32);
                    writeln!(self.text, "llvm.switch {low} : i32, ^join{id} [0: ^then{id}, 1: ^else{id}, 3: ^then{id}]")
                } else {
                    let condition = self.condition();
                    writeln!(self.text, "llvm.cond_br {condition}, ^then{id}, ^else{id}")
                }
                .unwrap();
                for arm in ["then", "else"] {
                    writeln!(self.text, "^{arm}{id}:").unwrap();
                    (0..self.rng.u8(u8::from(arm == "then")..=1)).for_each(|_| self.statement(depth - 1, roles));
                    writeln!(self.text, "llvm.br ^join{id}").unwrap();
                }
                writeln!(self.text, "^join{id}:").unwrap();
            }
        }
    }

    fn update(&mut self, variable: usize, role: u8) {
        let (old, x) = (self.value(format!("load %slot{variable} : !llvm.ptr -> i32")), self.number(1));
        let new = match role {
            0 | 1 => {
                let (op, [x, y]) = (self.rng.choice(["add", "sub"]).unwrap(), [0, 1].map(|array| self.load(array)));
                let term = if role == 0 { x } else { self.value(format!("mul {x}, {y} : i32")) };
                self.value(format!("{op} {old}, {term} : i32"))
            }
            2..=4 => self.value(format!("{} {x}, {old} : i32", ["add", "xor", "sub"][usize::from(role) - 2])),
            5 | 6 => {
                self.value(format!("intr.{}({old}, {x}) : (i32, i32) -> i32", ["smax", "umin"][usize::from(role) - 5]))
            }
            7 | 8 => {
                let other = if role == 7 { self.int(77, 32) } else { self.value("trunc %i : i64 to i32".into()) };
                let low = self.with("and", &x, 31, 32);
                let is_hit = self.with("icmp \"eq\"", &low, 3, 32);
                self.value(format!("select {is_hit}, {other}, {old} : i1, i32"))
            }
            _ => {
                let address = self.address(2, 0, 0);
                let other = self.value(format!("load {address} {{alignment = 1}} : !llvm.ptr -> i32"));
                let (both, target) = (self.value(format!("xor {old}, {other} : i32")), self.address(0, 4, 0));
                writeln!(self.text, "llvm.store {both}, {target} {{alignment = 1}} : i32, !llvm.ptr").unwrap();
                x
            }
        };
        self.assign(variable, &new);
    }
}

fn function(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut width = || rng.choice([8, 8, 16, 32, 32, 64]).unwrap();
    let usual = width();
    let widths = [usual, if seed.is_multiple_of(3) { width() } else { usual }, usual.min(16)];
    let (stride, roles) = (rng.choice([1, 1, 1, 1, -1, 2, 3]).unwrap(), [(); VARIABLES].map(|()| rng.u8(..10)));
    let count = if rng.u8(..4) == 0 {
        format!("llvm.mlir.constant({} : i64) : i64", rng.u8(2..=101))
    } else {
        "llvm.freeze %n : i64".into()
    };
    let text = format!(
        "llvm.func @case{seed}(%a: !llvm.ptr, %b: !llvm.ptr, %n: i64) -> i64 attributes {{no_inline}} {{
         %zero = llvm.mlir.constant(0 : i64) : i64
         %one = llvm.mlir.constant(1 : i64) : i64
         %count = {count}
         %table = llvm.mlir.addressof @table : !llvm.ptr\n"
    );
    let mut case = Case { rng, text, widths, stride };
    for variable in 0..VARIABLES {
        writeln!(case.text, "%slot{variable} = llvm.alloca %one x i32 : (i64) -> !llvm.ptr").unwrap();
        let start = case.int(1000 * variable as i64 - 5, 32);
        case.assign(variable, &start);
    }
    case.text += "llvm.br ^head(%zero : i64)\n^head(%i: i64):\n%inside = llvm.icmp \"slt\" %i, %count : i64
                  llvm.cond_br %inside, ^body, ^end\n^body:\n";
    (0..case.rng.u8(1..=3)).for_each(|_| case.statement(2, roles));
    case.text += "%next = llvm.add %i, %one overflow<nsw> : i64\nllvm.br ^head(%next : i64)\n^end:\n";
    let result = (0..VARIABLES).fold("%i".to_owned(), |hash, variable| {
        let last = case.value(format!("load %slot{variable} : !llvm.ptr -> i32"));
        let (wide, scaled) = (case.resize(last, 32, 64), case.with("mul", &hash, 1_000_003, 64));
        case.value(format!("add {scaled}, {wide} : i64"))
    });
    format!("{}llvm.return {result} : i64\n}}\n", case.text)
}

fn module(seeds: &[u64]) -> String {
    let (mut text, mut calls) = (include_str!("vector_loops.mlir").to_owned(), String::new());
    for &seed in seeds {
        text += &function(seed);
        writeln!(calls, "%f{seed} = llvm.mlir.addressof @case{seed} : !llvm.ptr").unwrap();
        writeln!(calls, "llvm.call @try(%f{seed}) : (!llvm.ptr) -> ()").unwrap();
    }
    format!("{text}llvm.func @main() {{\n{calls}llvm.return\n}}\n")
}

fn random_loops() {
    let seeds: Vec<u64> = crate::seeds(0..BATCH as u64).collect();
    for seeds in seeds.chunks(BATCH) {
        let sandbox = Sandbox::with(&[("in.mlir", module(seeds).as_bytes())]);
        let run = |line: &str| {
            let output = sandbox.command(line).output().unwrap();
            let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
            assert!(output.status.success(), "{line} of seeds {seeds:?}: {}\n{errors}", output.status);
            (out, errors)
        };
        // The cost would keep many of the loops scalar.
        let (_, remarks) =
            run(&format!("opt in.mlir {PREPARE} --llvm-vectorize-loops=lanes=4 --remarks -o forced.mlir"));
        assert!(remarks.matches("loop vectorized").count() >= seeds.len() / 3, "too few are vectorized:\n{remarks}");
        let [expected, forced, chosen] =
            ["in.mlir -O0", "forced.mlir -O0", "in.mlir"].map(|line| run(&format!("run {line}")).0);
        assert_eq!(expected.lines().count(), seeds.len());
        let wrong = |found: &str| -> Vec<u64> {
            let lines = found.lines().chain(std::iter::repeat("")).zip(expected.lines());
            seeds.iter().zip(lines).filter(|(_, (found, expected))| found != expected).map(|(&seed, _)| seed).collect()
        };
        let wrong = [wrong(&forced), wrong(&chosen)];
        assert!(
            wrong.iter().all(Vec::is_empty),
            "seeds {wrong:?} differ when forced and by cost: {:?}",
            sandbox.keep()
        );
    }
}
