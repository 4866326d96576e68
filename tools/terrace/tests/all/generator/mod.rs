//! Seeded random programs on tensors, with their inputs, for holding one way of running them against another.
//!
//! Inputs are small integers, and each tensor knows a bound on its elements, so sums are exact in any order. Where a
//! function such as `exp` ends that, the tensor also knows how far two right results may differ.

mod elementwise;
mod layout;
mod reductions;
mod run;
mod text;

use fastrand::Rng;

/// The most elements of a tensor, and the most points of one op.
const MAX_ELEMENTS: usize = 30_000;
const MAX_POINTS: usize = 2_000_000;

/// What a program may use.
#[derive(Clone, Copy)]
pub(crate) struct Features {
    /// The element types, such as `f32`. Repeat one to make it likelier.
    pub(crate) elements: &'static [&'static str],
    /// Whether some sizes are `?`, and now and then zero.
    pub(crate) dynamic_sizes: bool,
    /// Whether there are `scf.for` and `scf.if` on tensors.
    pub(crate) control_flow: bool,
    /// The most steps, each of a few ops.
    pub(crate) steps: usize,
}

impl Features {
    pub(crate) const ALL: Self = Self {
        elements: &["f32", "f32", "f32", "f32", "f32", "f32", "f64", "i32", "i32", "i64", "i16", "i8", "f16", "bf16"],
        dynamic_sizes: true,
        control_flow: true,
        steps: 9,
    };
}

/// A function `@compute`, and what to call it with.
pub(crate) struct Program {
    pub(crate) source: String,
    pub(crate) arguments: Vec<Tensor>,
    /// An `.npy` file for each argument.
    pub(crate) inputs: Vec<Vec<u8>>,
    pub(crate) results: Vec<Tensor>,
}

#[derive(Clone, Copy, PartialEq)]
struct Dim {
    size: usize,
    dynamic: bool,
}

impl Dim {
    const UNIT: Self = Self { size: 1, dynamic: false };
}

fn count(dims: &[Dim]) -> usize {
    dims.iter().map(|dim| dim.size.max(1)).product()
}

#[derive(Clone)]
pub(crate) struct Tensor {
    name: String,
    dims: Vec<Dim>,
    element: &'static str,
    /// No element of a float tensor is larger. Integers wrap, and need no bound.
    bound: f64,
    /// How far an element may be from its true value. If not at all, it is an integer.
    error: f64,
}

impl Tensor {
    pub(crate) fn ty(&self) -> String {
        let size = |dim: &Dim| if dim.dynamic { "?x".to_owned() } else { format!("{}x", dim.size) };
        format!("tensor<{}{}>", self.dims.iter().map(size).collect::<String>(), self.element)
    }

    fn is_float(&self) -> bool {
        !self.element.starts_with('i')
    }

    /// The name of the `arith` op that is `float` on floats and `int` on integers.
    fn either(&self, float: &'static str, int: &'static str) -> &'static str {
        if self.is_float() { float } else { int }
    }

    /// The largest bound under which all integers are elements.
    fn limit(&self) -> f64 {
        match self.element {
            "bf16" => 256.0,
            "f16" => 2048.0,
            "f32" | "f64" => 16_777_216.0,
            _ => f64::INFINITY,
        }
    }

    fn is_narrow_float(&self) -> bool {
        self.element.ends_with("f16")
    }

    /// This tensor as the result of `roundings` operations on values whose errors add up to `error`.
    fn with_bound(self, bound: f64, error: f64, roundings: usize) -> Self {
        let error = if error > 0.0 { error + roundings as f64 * bound * f64::from(f32::EPSILON) } else { 0.0 };
        Self { bound: if self.is_float() { bound } else { 1.0 }, error, ..self }
    }

    fn element_bytes(&self) -> usize {
        self.element[1..].parse::<usize>().expect("the element has a plain name") / 8
    }

    /// Says where two `.npy` files of this result differ by more than they may.
    fn difference(&self, expected: &[u8], found: &[u8]) -> Option<String> {
        let (size, count) = (self.element_bytes(), self.dims.iter().map(|dim| dim.size).product::<usize>());
        let header = expected.len() - size * count;
        if expected.len() != found.len() || expected[..header] != found[..header] {
            return Some("the shapes differ".to_owned());
        }
        let number = |bytes: &[u8]| match self.element {
            "f32" => f32::from_le_bytes(bytes.try_into().unwrap()).into(),
            "f64" => f64::from_le_bytes(bytes.try_into().unwrap()),
            _ => f64::NAN,
        };
        let agree = |(a, b): &(&[u8], &[u8])| match self.is_float() {
            true => (number(a) - number(b)).abs() <= 2.0 * self.error,
            false => a == b,
        };
        let mut pairs = expected[header..].chunks(size).zip(found[header..].chunks(size)).enumerate();
        let (position, (a, b)) = pairs.find(|(_, pair)| !agree(pair))?;
        Some(format!("element {position} is {b:?} ({}), expected {a:?} ({})", number(b), number(a)))
    }
}

impl Program {
    pub(crate) fn random(seed: u64, features: Features) -> Self {
        let (arguments, inputs, live) = Default::default();
        let rng = Rng::with_seed(seed);
        let mut g = Generator { rng, features, text: String::new(), names: 0, arguments, inputs, live, depth: 0 };
        let mut current = g.start(None);
        for _ in 0..g.rng.usize(1..=features.steps) {
            if g.chance(6) {
                current = g.rng.choice(&g.live).cloned().unwrap_or(current);
            }
            current = g.step(current);
            g.live.push(current.clone());
        }
        let mut results = vec![current];
        for _ in 0..g.rng.usize(..3) {
            results.extend(g.rng.choice(&g.live).cloned());
        }
        let widen = |it: Tensor| if it.is_narrow_float() { g.convert(&it, "f32") } else { it };
        let results: Vec<Tensor> = results.into_iter().map(widen).collect();
        let parameters = text::list(&g.arguments, |it| format!("{}: {}", it.name, it.ty()));
        let (names, types) = (text::list(&results, |it| it.name.clone()), text::list(&results, Tensor::ty));
        let source =
            format!("func.func @compute({parameters}) -> ({types}) {{\n{}  return {names} : {types}\n}}\n", g.text);
        Self { source, arguments: g.arguments, inputs: g.inputs, results }
    }

    /// Says how two runs' results, as `.npy` files, differ by more than rounding explains.
    pub(crate) fn difference(&self, expected: &[Vec<u8>], found: &[Vec<u8>]) -> Option<String> {
        let mut all = self.results.iter().zip(expected.iter().zip(found)).enumerate();
        all.find_map(|(number, (result, (a, b)))| Some(format!("result {number}: {}", result.difference(a, b)?)))
    }
}

struct Generator {
    rng: Rng,
    features: Features,
    text: String,
    names: usize,
    arguments: Vec<Tensor>,
    inputs: Vec<Vec<u8>>,
    /// The computed tensors that are in scope.
    live: Vec<Tensor>,
    /// How many loops and branches are open. In them, all stays exact.
    depth: usize,
}

impl Generator {
    fn chance(&mut self, one_in: usize) -> bool {
        self.rng.usize(..one_in) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// A dimension of at most `most` elements. Its size is often just around that of a vector or a tile.
    fn dim(&mut self, most: usize) -> Dim {
        let size = match self.rng.u8(..10) {
            0 => 1,
            1..=4 => self.rng.usize(2..=9),
            5..=6 => self.pick(&[8, 16, 24, 32, 64]),
            7..=8 => self.rng.usize(10..=50),
            _ => self.rng.usize(51..=300),
        };
        let dynamic = self.features.dynamic_sizes && self.chance(4);
        Dim { size: if dynamic && self.chance(30) { 0 } else { size.min(most.max(1)) }, dynamic }
    }

    /// A tensor that depends on no other.
    fn start(&mut self, rank: Option<usize>) -> Tensor {
        let mut dims = Vec::new();
        for _ in 0..rank.unwrap_or_else(|| self.pick(&[1, 2, 2, 2, 3, 3, 4])) {
            dims.push(self.dim(MAX_ELEMENTS / count(&dims)));
        }
        self.rng.shuffle(&mut dims);
        let element = self.pick(self.features.elements);
        self.source(&dims, element)
    }

    /// A few ops on `x`. A step that does not suit `x` gives `None`, and another is tried.
    fn step(&mut self, x: Tensor) -> Tensor {
        loop {
            let result = match self.rng.u8(..28) {
                0..=3 => self.binary(&x),
                4..=5 => self.unary(&x),
                6 => self.cast(&x),
                7..=8 => self.transpose(&x),
                9 => self.broadcast(&x),
                10..=11 => self.expand(&x),
                12..=13 => self.collapse(&x),
                14 => self.slice(&x),
                15 => self.pad(&x),
                16 => self.concatenate(&x),
                17 => self.gather(&x),
                18 => self.reduce(&x),
                19 => self.argmax(&x),
                20..=21 => self.normalize(&x),
                22..=24 => self.contract(&x),
                25..=26 => self.window(&x),
                _ => self.control_flow(&x),
            };
            if let Some(result) = result {
                return result;
            }
        }
    }

    /// A loop or a branch around steps that keep the shape.
    fn control_flow(&mut self, x: &Tensor) -> Option<Tensor> {
        if !self.features.control_flow || self.depth > 1 || x.error > 0.0 {
            return None;
        }
        let (start, ty, scope) = (self.within(x, 8.0), x.ty(), self.live.len());
        let trips = Dim { size: self.rng.usize(..4), dynamic: self.features.dynamic_sizes && self.chance(2) };
        let (zero, end, one) = (self.index(0), self.size(trips), self.index(1));
        let (mut state, is_loop) = (Tensor { bound: 8.0, ..start.clone() }, !self.chance(4));
        let name = if is_loop {
            let counter = self.name();
            state.name = self.name();
            let carried = format!("iter_args({} = {})", state.name, start.name);
            self.op(format!("scf.for {counter} = {zero} to {end} step {one} {carried} -> {ty} {{"))
        } else {
            let condition = self.op(format!("arith.cmpi sgt, {end}, {one} : index"));
            self.op(format!("scf.if {condition} -> {ty} {{"))
        };
        self.depth += 1;
        let mut next = state.clone();
        for _ in 0..self.rng.usize(1..=3) {
            self.live.push(next.clone());
            let stepped = self.step(next.clone());
            next = if stepped.ty() == ty && stepped.dims == x.dims { stepped } else { self.mix_in(&next, &stepped) };
        }
        let next = self.within(&next, 8.0);
        self.depth -= 1;
        self.live.truncate(scope);
        let other = if is_loop { String::new() } else { format!(" else {{ scf.yield {} : {ty} }}", start.name) };
        self.text += &format!("  scf.yield {} : {ty}\n  }}{other}\n", next.name);
        Some(Tensor { name, ..state })
    }

    /// A tensor like `x` that depends on `other`, whose shape is another.
    fn mix_in(&mut self, x: &Tensor, other: &Tensor) -> Tensor {
        let shared: Vec<bool> = (0..other.dims.len()).map(|dim| x.dims.get(dim) == Some(&other.dims[dim])).collect();
        let other = self.convert(other, x.element);
        let other = self.within(&other, 8.0);
        let (extreme, loops) = self.reduce_along(&other, &shared, other.either("maximumf", "maxsi"), false);
        self.combine(x, &extreme, &loops, x.either("addf", "addi"))
    }
}
