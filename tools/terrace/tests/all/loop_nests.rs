//! Seeded random affine loop nests, transformed and compiled, against a plain evaluation of the original.

use std::fmt::Write;

use fastrand::Rng;

use crate::Test;
use crate::sandbox::{Sandbox, printed};

pub(crate) const TESTS: &[Test] = &[
    ("loop nests: parallel loops may run backwards", parallel_loops_may_run_backwards),
    ("loop nests: tiling", || check(0, "--affine-loop-tile=tile-sizes=2,3")),
    ("loop nests: tiling with separate full tiles", || check(1, "--affine-loop-tile=tile-size=3+separate")),
    ("loop nests: fusion", || check(2, "--affine-loop-fusion")),
    ("loop nests: maximal fusion", || check(3, "--affine-loop-fusion=maximal --affine-scalrep")),
    ("loop nests: unrolling", || check(4, "--affine-loop-unroll=unroll-factor=3 --affine-scalrep")),
    ("loop nests: normalizing", || check(5, "--affine-parallelize --affine-loop-normalize=promote-single-iter")),
    ("loop nests: hoisting", || check(6, "--affine-loop-invariant-code-motion --affine-simplify-structures")),
];

const PROGRAMS: u64 = 20;
const SIDE: i64 = 64;
const ARRAYS: usize = 3;
/// The value of the symbol that some bounds name.
const SYMBOL: i64 = 5;

/// An affine expression of the counters: its text, and how to evaluate it.
struct Index(String, Box<Evaluate>);
type Evaluate = dyn Fn(&[i64]) -> i64;

impl Index {
    fn constant(number: i64) -> Self {
        Self(number.to_string(), Box::new(move |_| number))
    }

    /// Between 0 and `SIDE`, and mostly the counter at `usual` plus a little.
    fn random(rng: &mut Rng, depth: usize, usual: usize) -> Self {
        let (at, other, shift) = (usual.min(depth - 1), rng.usize(..depth), rng.choice([23, 24, 24, 24, 25]).unwrap());
        let (factor, divisor) = (rng.i64(-1..=2), rng.i64(2..=3));
        match rng.u8(..12) {
            0 => Self::constant(shift),
            1 => Self(
                format!("%i{at} + %i{other} * {factor} + {shift}"),
                Box::new(move |i| i[at] + i[other] * factor + shift),
            ),
            2 => Self(format!("%i{other} floordiv {divisor} + {shift}"), Box::new(move |i| i[other] / divisor + shift)),
            3 => Self(format!("%i{other} mod {divisor} + {shift}"), Box::new(move |i| i[other] % divisor + shift)),
            _ => Self(format!("%i{at} + {shift}"), Box::new(move |i| i[at] + shift)),
        }
    }
}

struct Element(usize, [Index; 2]);

impl Element {
    fn text(&self) -> String {
        format!("%a{}[{}, {}] : memref<{SIDE}x{SIDE}xi64>", self.0, self.1[0].0, self.1[1].0)
    }

    fn position(&self, counters: &[i64]) -> usize {
        ((self.0 as i64 * SIDE + self.1[0].1(counters)) * SIDE + self.1[1].1(counters)) as usize
    }
}

enum Statement {
    /// `target = 3 * first + second`.
    Assign([Element; 3]),
    /// The first statement if the innermost counter is even, and else the second.
    Branch(Box<[Statement; 2]>),
    Loop {
        number: usize,
        bounds: [Index; 2],
        step: i64,
        body: Vec<Statement>,
    },
}

impl Statement {
    fn assignment(rng: &mut Rng, depth: usize) -> Self {
        Self::Assign([(); 3].map(|()| Element(rng.usize(..ARRAYS), [0, 1].map(|dim| Index::random(rng, depth, dim)))))
    }

    fn nest(rng: &mut Rng, depth: usize, loops: &mut usize) -> Self {
        let (number, outer) = (*loops, depth.saturating_sub(1));
        *loops += 1;
        let counter = || Index(format!("affine_map<(d0) -> (d0)>(%i{outer})"), Box::new(move |i| i[outer]));
        let bounds = match rng.u8(..10) {
            0 if depth > 0 => [counter(), Index::constant(4)],
            1 if depth > 0 => [Index::constant(0), counter()],
            2 => [Index::constant(0), Index("%n".into(), Box::new(|_| SYMBOL))],
            3 => [rng.i64(0..3), rng.i64(0..9)].map(Index::constant),
            _ => [0, 7].map(Index::constant),
        };
        let step = if rng.u8(..8) == 0 { 2 } else { 1 };
        let body = (0..1 + usize::from(rng.u8(..5) == 0)).map(|_| match rng.usize(..10) {
            choice if choice < [8, 1, 0][depth] => Self::nest(rng, depth + 1, loops),
            9 => Self::Branch(Box::new([(); 2].map(|()| Self::assignment(rng, depth + 1)))),
            _ => Self::assignment(rng, depth + 1),
        });
        Self::Loop { number, bounds, step, body: body.collect() }
    }

    fn write(&self, depth: usize, text: &mut String) -> std::fmt::Result {
        match self {
            Self::Assign([target, first, second]) => {
                let id = text.len();
                writeln!(text, "%x{id} = affine.load {}\n%y{id} = affine.load {}", first.text(), second.text())?;
                writeln!(text, "%p{id} = arith.muli %x{id}, %three : i64\n%s{id} = arith.addi %p{id}, %y{id} : i64")?;
                return writeln!(text, "affine.store %s{id}, {}", target.text());
            }
            Self::Branch(arms) => {
                writeln!(text, "affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i{}) {{", depth - 1)?;
                arms[0].write(depth, text)?;
                writeln!(text, "}} else {{")?;
                arms[1].write(depth, text)?;
            }
            Self::Loop { bounds: [lower, upper], step, body, .. } => {
                writeln!(text, "affine.for %i{depth} = {} to {} step {step} {{", lower.0, upper.0)?;
                body.iter().try_for_each(|statement| statement.write(depth + 1, text))?;
            }
        }
        writeln!(text, "}}")
    }

    fn run(&self, counters: &[i64], backwards: &[bool], memory: &mut [i64]) {
        match self {
            Self::Assign(elements) => {
                let [target, first, second] = elements.each_ref().map(|element| element.position(counters));
                memory[target] = memory[first].wrapping_mul(3).wrapping_add(memory[second]);
            }
            Self::Branch(arms) => arms[counters[counters.len() - 1] as usize % 2].run(counters, backwards, memory),
            Self::Loop { number, bounds: [lower, upper], step, body } => {
                let mut values: Vec<i64> = (lower.1(counters)..upper.1(counters)).step_by(*step as usize).collect();
                if backwards.get(*number) == Some(&true) {
                    values.reverse();
                }
                for value in values {
                    body.iter().for_each(|statement| statement.run(&[counters, &[value]].concat(), backwards, memory));
                }
            }
        }
    }
}

fn program(seed: u64) -> Vec<Statement> {
    let (rng, loops) = (&mut Rng::with_seed(seed), &mut 0);
    (0..3).map(|_| Statement::nest(rng, 0, loops)).collect()
}

/// What the program prints: a hash of each array.
fn hashes(program: &[Statement], backwards: &[bool]) -> String {
    let size = SIDE * SIDE;
    let mut memory: Vec<i64> = (0..ARRAYS as i64 * size).map(|at| (at % size) * (at % size) + at / size).collect();
    program.iter().for_each(|statement| statement.run(&[], backwards, &mut memory));
    let hash = |array: &[i64]| array.iter().fold(0, |hash: i64, &it| hash.wrapping_mul(1021).wrapping_add(it));
    memory.chunks(size as usize).map(|array| format!("{}\n", hash(array))).collect()
}

fn module(seeds: std::ops::Range<u64>) -> String {
    let (mut text, mut calls) = (include_str!("loop_nests.mlir").to_owned(), String::new());
    for seed in seeds {
        let ty = format!("memref<{SIDE}x{SIDE}xi64>");
        text += &format!("func.func @case{seed}(%a0: {ty}, %a1: {ty}, %a2: {ty}, %n: index) {{\n");
        text += "%three = arith.constant 3 : i64\n";
        program(seed).iter().for_each(|statement| statement.write(0, &mut text).unwrap());
        text += "return\n}\n";
        calls +=
            &format!("%f{seed} = func.constant @case{seed} : !case\ncall @try(%f{seed}, %n) : (!case, index) -> ()\n");
    }
    format!("{text}func.func @main() {{\n%n = arith.constant {SYMBOL} : index\n{calls}return\n}}\n")
}

fn output(sandbox: &Sandbox, line: &str) -> String {
    // A plus stands for the space between two options.
    let words = line.split(' ').map(|word| word.replace('+', " "));
    printed(sandbox.command("").args(words))
}

fn check(batch: u64, passes: &str) {
    let seeds = batch * PROGRAMS..(batch + 1) * PROGRAMS;
    let sandbox = Sandbox::with(&[("in.mlir", module(seeds.clone()).as_bytes())]);
    output(&sandbox, &format!("opt in.mlir {passes} -o out.mlir"));
    assert!(sandbox.read("out.mlir") != output(&sandbox, "opt in.mlir").as_bytes(), "nothing has changed");
    let printed = output(&sandbox, "run out.mlir -O0");
    let lines: Vec<&str> = printed.split_inclusive('\n').collect();
    assert_eq!(lines.len(), PROGRAMS as usize * ARRAYS);
    for (seed, found) in seeds.zip(lines.chunks(ARRAYS)) {
        assert_eq!(found.concat(), hashes(&program(seed), &[]), "seed {seed}");
    }
}

fn parallel_loops_may_run_backwards() {
    let sandbox = Sandbox::with(&[("in.mlir", module(0..100).as_bytes())]);
    let text = output(&sandbox, "opt in.mlir --affine-parallelize");
    let mut all = Vec::new();
    for (seed, function) in text.split("func.func @case").skip(1).enumerate() {
        let loops = function.split_whitespace().filter(|word| ["affine.for", "affine.parallel"].contains(word));
        let (parallel, program): (Vec<bool>, _) =
            (loops.map(|word| word != "affine.for").collect(), program(seed as u64));
        assert_eq!(hashes(&program, &parallel), hashes(&program, &[]), "seed {seed}");
        all.extend(parallel);
    }
    let count = all.iter().filter(|&&parallel| parallel).count();
    assert!((all.len() / 4..all.len() * 3 / 4).contains(&count), "{count} of {} loops are parallel", all.len());
}
