//! Seeded random convolutions, poolings, contractions and copies, with the ops around them, as kernels and as plain
//! loops.
//!
//! Operands hold small integers, so every order of summing gives the same floats.

use std::fmt::Write;

use fastrand::Rng;

use crate::Test;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[
    ("random kernels agree with plain loops", || check(0, None)),
    ("random kernels agree with plain loops in small blocks", || check(1, Some(256))),
    ("random kernels agree with plain loops in wide registers", || check(2, Some(512))),
];

/// The factor of each loop in the subscript of a dimension.
type Subscript = Vec<(usize, usize)>;

/// A tensor or memref in a kernel.
#[derive(Clone)]
struct Operand {
    name: String,
    subscripts: Vec<Subscript>,
    element: &'static str,
}

/// Writes one function with a kernel, and the code that calls it and prints a hash of its result.
struct Writer {
    rng: Rng,
    /// The trip count of each loop, and whether the kernel is not told it.
    loops: Vec<(usize, bool)>,
    container: &'static str,
    /// Each parameter's name and type, and the value that the caller passes.
    parameters: Vec<[String; 3]>,
    body: String,
    caller: String,
    prefix: String,
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn shaped(container: &str, shape: &[(usize, bool)], element: &str) -> String {
    let size = |&(size, hidden): &(usize, bool)| if hidden { "?x".to_owned() } else { format!("{size}x") };
    format!("{container}<{}{element}>", shape.iter().map(size).collect::<String>())
}

fn known(shape: &[(usize, bool)]) -> Vec<(usize, bool)> {
    shape.iter().map(|&(size, _)| (size, false)).collect()
}

fn plain(loops: &[usize]) -> Vec<Subscript> {
    loops.iter().map(|&dim| vec![(dim, 1)]).collect()
}

/// The op that converts the value `input` to the value `output`.
fn convert(from: &str, to: &str, input: &str, output: &str) -> String {
    let op = match (&from[..1], &to[..1]) {
        _ if from == to => "bitcast",
        ("i", "i") if to == "i8" => "trunci",
        ("i", "i") => "extsi",
        ("i", _) => "sitofp",
        (_, "i") => "fptosi",
        _ => "extf",
    };
    format!("%{output} = arith.{op} %{input} : {from} to {to}\n")
}

/// Builds `body` in plain loops over `shape`, with the counters `%i0`, `%i1` and so on, and `%n` as their row-major
/// number.
fn each_element(shape: &[(usize, bool)], body: &str) -> String {
    let mut text = "scf.execute_region {\n%n0 = arith.constant 0 : index\n".to_owned();
    for (dim, (size, _)) in shape.iter().enumerate() {
        let next = dim + 1;
        writeln!(text, "affine.for %i{dim} = 0 to {size} {{").unwrap();
        writeln!(text, "%n{next} = affine.apply affine_map<(n, i) -> (n * {size} + i)>(%n{dim}, %i{dim})").unwrap();
    }
    let indices = list((0..shape.len()).map(|dim| format!("%i{dim}")));
    let body = body.replace("[]", &format!("[{indices}]"));
    format!(
        "{text}%n = arith.index_cast %n{} : index to i32\n{body}{}\nscf.yield }}\n",
        shape.len(),
        "}".repeat(shape.len())
    )
}

impl Writer {
    fn add_loop(&mut self, size: usize, may_hide: bool) -> usize {
        self.loops.push((size, may_hide && self.rng.u8(..3) == 0));
        self.loops.len() - 1
    }

    fn shape(&self, subscripts: &[Subscript]) -> Vec<(usize, bool)> {
        let size = |terms: &Subscript| {
            let last: usize = terms.iter().map(|&(dim, factor)| (self.loops[dim].0 - 1) * factor).sum();
            (last + 1, terms.iter().any(|&(dim, _)| self.loops[dim].1))
        };
        subscripts.iter().map(size).collect()
    }

    fn ty(&self, operand: &Operand) -> String {
        shaped(self.container, &self.shape(&operand.subscripts), operand.element)
    }

    /// A new parameter, which the caller fills with numbers from -3 to 3.
    fn parameter(&mut self, shape: &[(usize, bool)], element: &str) -> String {
        let (name, salt) = (format!("%{}_{}", self.prefix, self.parameters.len()), self.rng.i32(1..1000));
        let (buffer, ty) = (shaped("memref", &known(shape), element), shaped(self.container, shape, element));
        let fill = format!(
            "%salt = arith.constant {salt} : i32\n%x = func.call @number(%n, %salt) : (i32, i32) -> i32\n{}\
             memref.store %y, {name}_m[] : {buffer}\n",
            convert("i32", element, "x", "y")
        );
        let hidden = shaped("memref", shape, element);
        write!(self.caller, "{name}_m = memref.alloc() : {buffer}\n{}", each_element(shape, &fill)).unwrap();
        writeln!(self.caller, "{name}_c = memref.cast {name}_m : {buffer} to {hidden}").unwrap();
        let mut passed = format!("{name}_c");
        if self.container == "tensor" {
            writeln!(self.caller, "{name} = bufferization.to_tensor {passed} restrict : {hidden} to {ty}").unwrap();
            passed.clone_from(&name);
        }
        self.parameters.push([name.clone(), ty, passed]);
        name
    }

    /// An input that is a parameter, a padded one, or a constant.
    fn input(&mut self, subscripts: Vec<Subscript>, element: &'static str) -> Operand {
        let (mut shape, name) = (self.shape(&subscripts), format!("%v{}", self.body.len()));
        let (ty, count) = (shaped("tensor", &shape, element), shape.iter().map(|it| it.0).product::<usize>());
        let choice = if self.container == "tensor" { self.rng.u8(..4) } else { 3 };
        if choice == 0 && shape.iter().all(|it| !it.1) && ["f32", "i8"].contains(&element) {
            let mut bytes = |_| match (self.rng.i8(-3..=3), element) {
                (number, "i8") => format!("{number:02X}"),
                (number, _) => format!("{:08X}", f32::from(number).to_bits().swap_bytes()),
            };
            writeln!(
                self.body,
                "{name} = arith.constant dense<\"0x{}\"> : {ty}",
                (0..count).map(&mut bytes).collect::<String>()
            )
            .unwrap();
        } else if choice == 1 {
            let border = |size: &mut (usize, bool)| {
                let border = self.rng.usize(..size.0.min(3));
                size.0 -= border;
                border.to_string()
            };
            let borders: Vec<String> = shape.iter_mut().map(border).collect();
            let mut sides = [borders.clone(), vec!["0".to_owned(); shape.len()]];
            (0..shape.len())
                .filter(|_| self.rng.bool())
                .for_each(|dim| (sides[0][dim], sides[1][dim]) = ("0".into(), borders[dim].clone()));
            let (source, [low, high]) = (self.parameter(&shape, element), sides.map(list));
            let counters = list((0..shape.len()).map(|dim| format!("%i{dim}: index")));
            let from = shaped("tensor", &shape, element);
            let value = if element.starts_with('i') { "1" } else { "1.0" };
            writeln!(
                self.body,
                "{name} = tensor.pad {source} low[{low}] high[{high}] {{ ^bb0({counters}):
                 %border = arith.constant {value} : {element}\ntensor.yield %border : {element} }} : {from} to {ty}"
            )
            .unwrap();
        } else {
            return Operand { name: self.parameter(&shape, element), subscripts, element };
        }
        Operand { name, subscripts, element }
    }

    /// An init whose elements are all to be overwritten. `like` has its loops.
    fn empty(&mut self, subscripts: Vec<Subscript>, like: &Operand) -> Operand {
        let mut empty = Operand { name: format!("%v{}", self.body.len()), subscripts, element: like.element };
        if self.container == "memref" {
            empty.name = self.parameter(&self.shape(&empty.subscripts), like.element);
            return empty;
        }
        let (mut sizes, ty) = (Vec::new(), self.ty(like));
        for subscript in empty.subscripts.iter().filter(|it| self.loops[it[0].0].1) {
            let (dim, name) = (
                like.subscripts.iter().position(|it| it == subscript).unwrap(),
                format!("{}_{}", empty.name, sizes.len()),
            );
            writeln!(
                self.body,
                "{name}c = arith.constant {dim} : index\n{name} = tensor.dim {}, {name}c : {ty}",
                like.name
            )
            .unwrap();
            sizes.push(name);
        }
        writeln!(self.body, "{} = tensor.empty({}) : {}", empty.name, list(sizes), self.ty(&empty)).unwrap();
        empty
    }

    /// A generic over the loops of its operands, in a random order. Its body sees `%x0`, `%x1` and so on, and makes
    /// `%y`.
    fn generic(&mut self, operands: &[&Operand], body: &str) -> Operand {
        let uses = |operand: &Operand, dim: usize| operand.subscripts.iter().flatten().any(|term| term.0 == dim);
        let mut loops: Vec<usize> =
            (0..self.loops.len()).filter(|&dim| operands.iter().any(|it| uses(it, dim))).collect();
        if self.rng.u8(..4) == 0 {
            self.rng.shuffle(&mut loops);
        }
        let (&init, inputs) = operands.split_last().unwrap();
        let sum = |terms: &Subscript| {
            terms.iter().map(|(dim, factor)| format!("d{dim} * {factor}")).collect::<Vec<_>>().join(" + ")
        };
        let dims = list(loops.iter().map(|dim| format!("d{dim}")));
        let maps = list(
            operands.iter().map(|it| format!("affine_map<({dims}) -> ({})>", list(it.subscripts.iter().map(sum)))),
        );
        let kinds =
            list(loops.iter().map(|&dim| if uses(init, dim) { "\"parallel\"" } else { "\"reduction\"" }.to_owned()));
        let (names, types) = (list(inputs.iter().map(|it| it.name.clone())), list(inputs.iter().map(|it| self.ty(it))));
        let args = list(operands.iter().enumerate().map(|(number, it)| format!("%x{number}: {}", it.element)));
        let (name, ty) = (format!("%v{}", self.body.len()), self.ty(init));
        let (name, assign, arrow) = match self.container {
            "tensor" => (name.clone(), format!("{name} = "), format!("-> {ty}")),
            _ => (init.name.clone(), String::new(), String::new()),
        };
        let body = body.replace("LOOP", &self.rng.usize(..loops.len()).to_string());
        writeln!(
            self.body,
            "{assign}linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({names} : {types})
             outs({} : {ty}) {{ ^bb0({args}):\n{body}linalg.yield %y : {} }} {arrow}",
            init.name, init.element
        )
        .unwrap();
        Operand { name, ..init.clone() }
    }

    /// The subscripts of an image, a filter and a result.
    fn layout(&mut self) -> [Vec<Subscript>; 3] {
        let (may_hide, rank) = (self.rng.bool(), self.rng.usize(..=2));
        // Windows are packed only for many filters.
        let filters = if self.rng.u8(..4) == 0 { 96..=100 } else { 1..=60 };
        let sizes = [self.rng.usize(1..=3), self.rng.usize(filters), self.rng.usize(1..=[70, 9, 4][rank])];
        let [batch, filter, channel] = sizes.map(|size| self.add_loop(size, may_hide));
        let (mut windows, mut taps, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..rank.max(1) {
            let sizes = [self.rng.usize(1..=if rank == 2 { 14 } else { 40 }), self.rng.usize(1..=3)];
            let [stride, dilation] = [(); 2].map(|()| self.rng.choice([1, 1, 1, 2, 2, 3, 5]).unwrap());
            let place = self.add_loop(sizes[0], may_hide);
            let tap = (rank > 0).then(|| self.add_loop(sizes[1], false));
            windows.push(tap.map_or(vec![(place, 1)], |tap| vec![(place, stride), (tap, dilation)]));
            taps.extend(tap);
            places.push(place);
        }
        let is_depthwise = rank > 0 && self.rng.u8(..3) == 0;
        let (inner, weights) = if is_depthwise { (filter, vec![filter]) } else { (channel, vec![filter, channel]) };
        let mut operands = [
            [plain(&[batch, inner]), windows].concat(),
            plain(&[weights, taps].concat()),
            plain(&[&[batch, filter], &places[..]].concat()),
        ];
        let channels_last = self.rng.bool();
        for (operand, first) in operands.iter_mut().zip([1, 0, 1]) {
            match self.rng.u8(..6) {
                0 => self.rng.shuffle(operand),
                _ if channels_last => operand[first..].rotate_left(1),
                _ => {}
            }
        }
        operands
    }

    /// Writes the kernel's body, and gives its result.
    fn kernel(&mut self) -> Operand {
        let types = [
            ("f32", "f32"),
            ("f32", "f32"),
            ("f32", "f32"),
            ("f64", "f64"),
            ("i8", "i32"),
            ("f16", "f32"),
            ("bf16", "f32"),
        ];
        let ((narrow, wide), [image, filter, result]) = (self.rng.choice(types).unwrap(), self.layout());
        let (suffix, max) = if wide == "i32" { ("i", "maxsi") } else { ("f", "maximumf") };
        let (image, filter) = (self.input(image, narrow), self.input(filter, narrow));
        let like = self.input(result.clone(), wide);
        let bias = self.rng.usize(..result.len());
        let bias = self.input(result[bias..=bias].to_vec(), wide);
        let mut init = self.empty(result.clone(), &like);
        init = match self.rng.u8(..3) {
            0 if self.container == "tensor" => like.clone(),
            _ => self.generic(&[&bias, &init], &convert(wide, wide, "x0", "y")),
        };
        let widen = |input: &str, output: &str| convert(narrow, wide, input, output);
        let (lhs, rhs, widened) =
            if narrow == wide { ("x0", "x1", String::new()) } else { ("a", "b", widen("x0", "a") + &widen("x1", "b")) };
        let body = match self.rng.u8(..5) {
            0 => format!("{widened}%y = arith.{max} %x2, %{lhs} : {wide}\n"),
            _ => format!(
                "{widened}%p = arith.mul{suffix} %{lhs}, %{rhs} : {wide}\n%y = arith.add{suffix} %x2, %p : {wide}\n"
            ),
        };
        let mut value = self.generic(&[&image, &filter, &init], &body);
        for _ in 0..self.rng.usize(..=2) {
            let mut order = result.clone();
            if self.rng.u8(..3) == 0 {
                self.rng.shuffle(&mut order);
            }
            let count = format!(
                "%i = linalg.index LOOP : index\n%j = arith.index_cast %i : index to i32\n{}",
                convert("i32", wide, "j", "k")
            );
            let (init, more, term) = match self.rng.u8(..4) {
                0 => (value.clone(), String::new(), "x3"),
                1 => (self.empty(order, &like), count, "k"),
                _ => (self.empty(order, &like), String::new(), "x2"),
            };
            let body =
                format!("{more}%s = arith.add{suffix} %x0, %{term} : {wide}\n%y = arith.{max} %s, %x1 : {wide}\n");
            value = self.generic(&[&value, &bias, &like, &init], &body);
        }
        value
    }
}

/// The kernel's function, and the code that calls it.
fn case(seed: u64) -> (String, String) {
    let (mut rng, prefix) = (Rng::with_seed(seed), format!("k{seed}"));
    let container = if rng.u8(..6) == 0 { "memref" } else { "tensor" };
    let (loops, parameters, body, caller) = Default::default();
    let mut writer = Writer { rng, loops, container, parameters, body, caller, prefix: prefix.clone() };
    let result = writer.kernel();
    let (ty, shape, all) = (writer.ty(&result), writer.shape(&result.subscripts), &writer.parameters);
    let [types, passed] = [1, 2].map(|part| list(all.iter().map(|it| it[part].clone())));
    let parameters = list(all.iter().map(|[name, ty, _]| format!("{name}: {ty}")));
    let function =
        format!("func.func @{prefix}({parameters}) -> {ty} {{\n{}return {} : {ty}\n}}\n", writer.body, result.name);
    let load = if container == "tensor" { "tensor.extract" } else { "memref.load" };
    let hash = format!(
        "%x = {load} %{prefix}[] : {ty}\n{}func.call @mix(%hash, %y) : (memref<i32>, i32) -> ()\n",
        convert(result.element, "i32", "x", "y")
    );
    let call =
        format!("%{prefix} = func.call @{prefix}({passed}) : ({types}) -> {ty}\n{}", each_element(&shape, &hash));
    (function, format!("{}{call}func.call @report(%hash) : (memref<i32>) -> ()\n", writer.caller))
}

const SUPPORT: &str = "
func.func @number(%n: i32, %salt: i32) -> i32 {
  %odd = arith.constant 40503 : i32
  %seven = arith.constant 7 : i32
  %three = arith.constant 3 : i32
  %0 = arith.addi %n, %salt : i32
  %1 = arith.muli %0, %odd : i32
  %2 = arith.shrui %1, %seven : i32
  %3 = arith.remui %2, %seven : i32
  %4 = arith.subi %3, %three : i32
  return %4 : i32
}
func.func @mix(%hash: memref<i32>, %x: i32) {
  %odd = arith.constant 1000003 : i32
  %0 = memref.load %hash[] : memref<i32>
  %1 = arith.muli %0, %odd : i32
  %2 = arith.addi %1, %x : i32
  memref.store %2, %hash[] : memref<i32>
  return
}
func.func @report(%hash: memref<i32>) {
  %zero = arith.constant 0 : i32
  %0 = memref.load %hash[] : memref<i32>
  vector.print %0 : i32
  memref.store %zero, %hash[] : memref<i32>
  return
}
func.func @main() {
  %hash = memref.alloca() : memref<i32>
  %start = arith.constant 0 : i32
  memref.store %start, %hash[] : memref<i32>
";

/// The passes for kernels on their own, for registers of `bits`, with blocks so small that these sizes have several.
fn small_blocks(bits: u32) -> String {
    format!(
        "opt p.mlir -o p.mlir --canonicalize --linalg-pair-products --linalg-hoist-conversions --linalg-unfold-windows=vector-bits={bits} \
         --linalg-collapse-kernel-loops --linalg-choose-register-tiles=vector-bits={bits} --linalg-pack-contractions=invariant-only"
    )
}

/// Checks every third seed from `first` on. `TERRACE_SEEDS=100..200` chooses other seeds.
fn check(first: u64, small_for_bits: Option<u32>) {
    for seed in crate::seeds(0..24).filter(|seed| seed % 3 == first) {
        let (function, caller) = case(seed);
        let source = format!("{function}{SUPPORT}{caller}return\n}}\n");
        let sandbox = Sandbox::with(&[("p.mlir", source.as_bytes())]);
        let run = |line: &str, more: &[String]| {
            let output = sandbox.command(line).args(more).output().unwrap();
            assert!(
                output.status.success(),
                "seed {seed}: {line}: {}\n{function}",
                String::from_utf8_lossy(&output.stderr)
            );
            output.stdout
        };
        let expected = run("run p.mlir -O0", &[]);
        let threads = 1 + seed / 3 % 3;
        let mut line = format!("run p.mlir --verify-each --threads {threads}");
        if let Some(bits) = small_for_bits {
            let blocks = format!("--linalg-tile-for-cache=threads={threads} block-bytes=1500 depth=12 grain=100");
            let rest = [
                "--linalg-pack-contractions",
                "--linalg-decompose-pad",
                &format!("--linalg-vectorize=vector-bits={bits}"),
            ];
            run(&small_blocks(bits), &[&[blocks][..], &rest.map(String::from)].concat());
            line += " -O0";
        }
        assert!(run(&line, &[]) == expected, "seed {seed}:\n{function}");
    }
}
