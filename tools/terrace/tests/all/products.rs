//! Seeded random structured ops, compiled by the whole pipeline, against a plain evaluation.
//!
//! Operands hold small integers, so every order of summing gives the same floats.

use std::fmt::Write;

use fastrand::Rng;

use crate::Test;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[
    ("random products are right", || check(0..24, "")),
    ("random products are right in plain loops", || check(0..8, "-O0")),
];

/// `out[...] += lhs[...] * rhs[...]` over some loops.
struct Product {
    sizes: Vec<usize>,
    /// The loops that index the left input, the right input and the output.
    operands: [Vec<usize>; 3],
    element: &'static str,
    /// `tensor` or `memref`.
    container: &'static str,
    dynamic: Vec<bool>,
}

impl Product {
    fn random(rng: &mut Rng) -> Self {
        // Loops 0 to 2 are m, n and k. Their sizes reach across tiles, and now and then across a cache block.
        let mut sizes = vec![rng.usize(1..=20), rng.usize(1..=40), rng.usize(1..=9)];
        match rng.u8(..8) {
            0 => sizes[1..].copy_from_slice(&[rng.usize(257..300), rng.usize(230..300)]),
            1 => sizes[rng.usize(..3)] = 0,
            _ => {}
        }
        let mut operands = [vec![0, 2], vec![2, 1], vec![0, 1]];
        for _ in 0..rng.usize(..=2) {
            let users = rng.choice([&[0, 1, 2][..], &[0, 1], &[0, 2], &[1, 2]]).unwrap();
            users.iter().for_each(|&operand| operands[operand].insert(0, sizes.len()));
            sizes.push(rng.usize(1..=3));
        }
        for loops in &mut operands {
            if rng.u8(..3) == 0 {
                rng.shuffle(loops);
            }
        }
        let (element, container) =
            (rng.choice(["f32", "f64", "i32"]).unwrap(), rng.choice(["tensor", "tensor", "memref"]).unwrap());
        Self { dynamic: sizes.iter().map(|_| rng.u8(..3) == 0).collect(), sizes, operands, element, container }
    }

    fn shape(&self, operand: usize) -> Vec<usize> {
        self.operands[operand].iter().map(|&dim| self.sizes[dim]).collect()
    }

    /// The element of `operand` whose row-major number is `number`.
    fn element(operand: usize, number: usize) -> i64 {
        ((number * (2 * operand + 3) + number / 7) % 5) as i64 - 2
    }

    fn expected(&self) -> Vec<i64> {
        let count = self.shape(2).iter().product();
        let mut out: Vec<i64> = (0..count).map(|number| Self::element(2, number)).collect();
        for mut rest in 0..self.sizes.iter().product() {
            let digit = |&size: &usize| (rest % size, rest /= size).0;
            let point: Vec<usize> = self.sizes.iter().map(digit).collect();
            let at = |operand: usize| self.operands[operand].iter().fold(0, |n, &dim| n * self.sizes[dim] + point[dim]);
            out[at(2)] += Self::element(0, at(0)) * Self::element(1, at(1));
        }
        out
    }

    fn ty(&self, operand: usize) -> String {
        let size = |&dim: &usize| if self.dynamic[dim] { "?x".to_owned() } else { format!("{}x", self.sizes[dim]) };
        format!("{}<{}{}>", self.container, self.operands[operand].iter().map(size).collect::<String>(), self.element)
    }

    fn source(&self) -> String {
        let names = |loops: &[usize]| loops.iter().map(|dim| format!("d{dim}")).collect::<Vec<_>>().join(", ");
        let all: Vec<usize> = (0..self.sizes.len()).collect();
        let maps = self.operands.each_ref().map(|it| format!("affine_map<({}) -> ({})>", names(&all), names(it)));
        let kind = |dim| if self.operands[2].contains(dim) { "\"parallel\"" } else { "\"reduction\"" };
        let ([a, b, c], element) = ([0, 1, 2].map(|operand| self.ty(operand)), self.element);
        let suffix = if element == "i32" { 'i' } else { 'f' };
        let mut text = format!("func.func @main(%a: {a}, %b: {b}, %c: {c}) -> {c} {{\n");
        let (assign, arrow, result) =
            if self.container == "tensor" { ("%r = ", format!("-> {c}"), "%r") } else { ("", String::new(), "%c") };
        write!(
            text,
            "{assign}linalg.generic {{indexing_maps = [{}], iterator_types = [{}]}}
                 ins(%a, %b : {a}, {b}) outs(%c : {c}) {{
             ^bb0(%x: {element}, %y: {element}, %sum: {element}):
               %term = arith.mul{suffix} %x, %y : {element}
               %next = arith.add{suffix} %sum, %term : {element}
               linalg.yield %next : {element}
             }} {arrow}
             return {result} : {c}\n}}",
            maps.join(", "),
            all.iter().map(kind).collect::<Vec<_>>().join(", "),
        )
        .unwrap();
        text
    }

    fn bytes(&self, values: impl IntoIterator<Item = i64>) -> Vec<u8> {
        let encode = |value: i64| match self.element {
            "f32" => (value as f32).to_le_bytes().to_vec(),
            "f64" => (value as f64).to_le_bytes().to_vec(),
            _ => (value as i32).to_le_bytes().to_vec(),
        };
        values.into_iter().flat_map(encode).collect()
    }

    fn npy(&self, operand: usize) -> Vec<u8> {
        let shape = self.shape(operand);
        let descr = format!("<{}{}", &self.element[..1], if self.element == "f64" { 8 } else { 4 });
        let sizes: String = shape.iter().map(|size| format!("{size}, ")).collect();
        let data = self.bytes((0..shape.iter().product()).map(|number| Self::element(operand, number)));
        crate::run::npy(&descr, "False", &format!("({sizes})"), &data)
    }
}

fn check(seeds: std::ops::Range<u64>, flags: &str) {
    for seed in seeds {
        let product = Product::random(&mut Rng::with_seed(seed));
        let (source, [a, b, c]) = (product.source(), [0, 1, 2].map(|operand| product.npy(operand)));
        let sandbox = Sandbox::with(&[("p.mlir", source.as_bytes()), ("a.npy", &a), ("b.npy", &b), ("c.npy", &c)]);
        let line = format!("run p.mlir --input a.npy --input b.npy --input c.npy --output r.npy --verify-each {flags}");
        let output = sandbox.command(&line).output().unwrap();
        assert!(output.status.success(), "seed {seed}: {}\n{source}", String::from_utf8_lossy(&output.stderr));
        assert!(sandbox.read("r.npy").ends_with(&product.bytes(product.expected())), "seed {seed}:\n{source}");
    }
}
