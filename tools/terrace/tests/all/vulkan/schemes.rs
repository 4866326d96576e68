//! Random loop nests, made into kernels for random limits, against the plain loops of the CPU.
//!
//! The limits are so small that small nests need what otherwise only huge ones do: folded grids, several launches for one
//! reduction, and shrunken tiles. Elements are small integers, so results must be equal.

use std::fmt::Write;

use fastrand::Rng;

use crate::sandbox::Sandbox;

pub(super) const TESTS: &[crate::Test] = &[("vulkan: random nests under small limits", random_nests)];

const NESTS_IN_A_PROGRAM: usize = 6;

fn random_nests() {
    for seed in crate::seeds(0..3) {
        let rng = &mut Rng::with_seed(seed);
        let (source, limits) = (program(rng), limits(rng));
        let sandbox = Sandbox::with(&[("a.mlir", source.as_bytes())]);
        let lowered = sandbox.command("opt a.mlir -o b.mlir").arg(format!("--convert-linalg-to-gpu={limits}")).status();
        let [expected, found] =
            ["run a.mlir -O0", "run b.mlir --backend vulkan"].map(|it| sandbox.command(it).output().unwrap());
        let agree = lowered.unwrap().success() && expected.status.success() && expected.stdout == found.stdout;
        let errors = [expected.stderr, found.stderr].concat();
        assert!(agree, "seed {seed}, {limits}, in {:?}: {}", sandbox.keep(), String::from_utf8_lossy(&errors));
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn limits(rng: &mut Rng) -> String {
    let (threads, bytes) = (pick(rng, &[16, 48, 128, 256]), pick(rng, &[256, 3000, 16384, 32768]));
    let (workgroups, steps) =
        (pick(rng, &["3,2,65535", "7,65535,1", "65535,65535,65535"]), pick(rng, &[20, 100, 8192]));
    let strict = rng.u8(..4) == 0;
    format!(
        "max-threads={threads} max-shared-bytes={bytes} max-workgroups={workgroups} max-steps={steps} max-buffers=8 strict-fp={strict}"
    )
}

/// A subscript: loops with their factors.
type Subscript = Vec<(usize, usize)>;

struct Operand {
    subscripts: Vec<Subscript>,
    shape: Vec<usize>,
    ty: String,
}

/// A reduction over two inputs into `%c`. `%d` has the shape of `%c`.
struct Nest {
    is_reduced: Vec<bool>,
    operands: [Operand; 3],
    element: &'static str,
}

impl Nest {
    fn random(rng: &mut Rng) -> Self {
        // Batch loops, rows, columns and terms. A kind without loops has one iteration.
        let (outer, terms): (&[usize], &[usize]) = match rng.u8(..4) {
            0 => (&[1, 2, 3, 5], &[64, 300, 1500, 9000]),
            1 => (&[0, 1, 3, 8, 20], &[0, 1, 2, 9, 70]),
            _ => (&[8, 16, 19, 33, 64, 90], &[8, 16, 23, 48, 130]),
        };
        let mut loops: Vec<(usize, usize)> = Vec::new();
        for (kind, sizes) in [&[2, 3], outer, outer, terms].into_iter().enumerate() {
            loops.extend((rng.u8(..6) > if kind == 0 { 3 } else { 0 }).then(|| (kind, pick(rng, sizes))));
            loops.extend((kind > 0 && rng.u8(..3) == 0).then(|| (kind, rng.usize(1..4))));
        }
        rng.shuffle(&mut loops);
        let (element, is_dynamic) = (pick(rng, &["f32", "i32"]), rng.u8(..3) == 0);
        let first = |kind: usize| loops.iter().position(|&(of, size)| of == kind && size > 0);
        let window = first(1).zip(first(3)).filter(|_| rng.u8(..3) == 0);
        let operands = [[0, 1, 3], [0, 2, 3], [0, 1, 2]].map(|kinds| {
            let mut subscripts: Vec<Subscript> = Vec::new();
            for at in (0..loops.len()).filter(|&at| kinds.contains(&loops[at].0)) {
                match window.filter(|_| kinds == [0, 1, 3]) {
                    Some((row, term)) if at == row => subscripts.push(vec![(row, rng.usize(1..3)), (term, 1)]),
                    Some((_, term)) if at == term => {}
                    _ => subscripts.push(vec![(at, 1)]),
                }
            }
            rng.shuffle(&mut subscripts);
            let size = |subscript: &Subscript| match subscript[..] {
                [(row, stride), (term, _)] => (loops[row].1 - 1) * stride + loops[term].1,
                _ => loops[subscript[0].0].1,
            };
            let shape: Vec<usize> = subscripts.iter().map(size).collect();
            let written = |&size: &usize| if is_dynamic || size == 0 { "?x".to_owned() } else { format!("{size}x") };
            Operand {
                ty: format!("memref<{}{element}>", shape.iter().map(written).collect::<String>()),
                subscripts,
                shape,
            }
        });
        Self { is_reduced: loops.iter().map(|&(kind, _)| kind == 3).collect(), operands, element }
    }

    fn function(&self, rng: &mut Rng, number: usize) -> String {
        let ([a, b, c], t) = (self.operands.each_ref().map(|operand| &operand.ty), self.element);
        let (add, mul, max) = if t == "f32" { ("addf", "mulf", "maximumf") } else { ("addi", "muli", "maxsi") };
        let dims = join((0..self.is_reduced.len()).map(|at| format!("d{at}")), ", ");
        let maps = self.operands.iter().map(|operand| {
            let subscript =
                |terms: &Subscript| join(terms.iter().map(|(at, factor)| format!("d{at} * {factor}")), " + ");
            format!("affine_map<({dims}) -> ({})>", join(operand.subscripts.iter().map(subscript), ", "))
        });
        let iterators = self.is_reduced.iter().map(|&it| if it { "\"reduction\"" } else { "\"parallel\"" }.to_owned());
        let update = match rng.u8(..4) {
            0 => format!("%next = arith.{max} %term, %held : {t}"),
            // The order of these terms shows.
            1 if t == "i32" => {
                "%c3 = arith.constant 3 : i32 %x3 = arith.muli %held, %c3 : i32 %next = arith.addi %x3, %term : i32"
                    .into()
            }
            _ => format!("%next = arith.{add} %held, %term : {t}"),
        };
        let before =
            pick(rng, &["", "linalg.copy ins(%d : C) outs(%c : C)", "linalg.add ins(%c, %d : C, C) outs(%c : C)"]);
        let after = pick(
            rng,
            &["", "linalg.sub ins(%c, %d : C, C) outs(%c : C)", "linalg.sub ins(%d, %c : C, C) outs(%d : C)"],
        );
        let [before, after] = [before, after].map(|op| op.replace('C', c));
        format!(
            "func.func @nest{number}(%a: {a}, %b: {b}, %c: {c}, %d: {c}) {{
  {before}
  linalg.generic {{indexing_maps = [{}], iterator_types = [{}]}} ins(%a, %b : {a}, {b}) outs(%c : {c}) {{
  ^bb0(%x: {t}, %y: {t}, %held: {t}):
    %term = arith.{mul} %x, %y : {t}
    {update}
    linalg.yield %next : {t}
  }}
  {after}
  return
}}
",
            join(maps, ", "),
            join(iterators, ", ")
        )
    }

    /// Ops that call the function on new buffers, and print a checksum of each.
    fn call(&self, rng: &mut Rng, number: usize) -> String {
        let (t, mut text) = (self.element, String::new());
        let operands = [0, 1, 2, 2].map(|at| &self.operands[at]);
        for (at, Operand { shape, ty, .. }) in operands.into_iter().enumerate() {
            let (name, count, seed) = (format!("{number}_{at}"), shape.iter().product::<usize>(), rng.u16(..));
            let exact = format!("memref<{}{t}>", shape.iter().map(|size| format!("{size}x")).collect::<String>());
            let strides = (0..shape.len()).map(|dim| shape[dim + 1..].iter().product::<usize>().to_string());
            let (sizes, strides) = (join(shape.iter().map(usize::to_string), ", "), join(strides, ", "));
            let view = if shape.contains(&0) {
                format!("memref.alloc() : {exact}")
            } else {
                format!(
                    "memref.reinterpret_cast %flat{name} to offset: [0], sizes: [{sizes}], strides: [{strides}] : memref<?x{t}> to {exact}"
                )
            };
            writeln!(
                text,
                "  %count{name} = arith.constant {count} : index\n  %seed{name} = arith.constant {seed} : index"
            )
            .unwrap();
            writeln!(
                text,
                "  %flat{name} = call @numbers_{t}(%count{name}, %seed{name}) : (index, index) -> memref<?x{t}>"
            )
            .unwrap();
            writeln!(text, "  %view{name} = {view}\n  %arg{name} = memref.cast %view{name} : {exact} to {ty}").unwrap();
        }
        let (arguments, types) =
            ((0..4).map(|at| format!("%arg{number}_{at}")), operands.iter().map(|it| it.ty.clone()));
        writeln!(text, "  call @nest{number}({}) : ({}) -> ()", join(arguments, ", "), join(types, ", ")).unwrap();
        (2..4)
            .for_each(|at| writeln!(text, "  call @checksum_{t}(%flat{number}_{at}) : (memref<?x{t}>) -> ()").unwrap());
        text
    }
}

fn join(items: impl Iterator<Item = String>, separator: &str) -> String {
    items.collect::<Vec<_>>().join(separator)
}

/// Functions on elements of the type `TYPE`, which `FROM` makes from an `i64` and `TO` turns into one.
const HELPERS: &str = "
func.func @numbers_TYPE(%count: index, %seed: index) -> memref<?xTYPE> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 6364136223846793005 : i64
  %shift = arith.constant 61 : i64
  %buffer = memref.alloc(%count) : memref<?xTYPE>
  %first = arith.index_cast %seed : index to i64
  scf.for %i = %c0 to %count step %c1 iter_args(%state = %first) -> i64 {
    %product = arith.muli %state, %factor : i64
    %next = arith.addi %product, %shift : i64
    %small = arith.shrsi %next, %shift : i64
    %x = arith.FROM %small : i64 to TYPE
    memref.store %x, %buffer[%i] : memref<?xTYPE>
    scf.yield %next : i64
  }
  return %buffer : memref<?xTYPE>
}
func.func @checksum_TYPE(%buffer: memref<?xTYPE>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 1000003 : i64
  %count = memref.dim %buffer, %c0 : memref<?xTYPE>
  %sum = scf.for %i = %c0 to %count step %c1 iter_args(%state = %factor) -> i64 {
    %x = memref.load %buffer[%i] : memref<?xTYPE>
    %wide = arith.TO %x : TYPE to i64
    %product = arith.muli %state, %factor : i64
    %next = arith.addi %product, %wide : i64
    scf.yield %next : i64
  }
  vector.print %sum : i64
  return
}
";

fn program(rng: &mut Rng) -> String {
    let helpers = |[ty, from, to]: [&str; 3]| HELPERS.replace("TYPE", ty).replace("FROM", from).replace("TO", to);
    let mut functions: String = [["f32", "sitofp", "fptosi"], ["i32", "trunci", "extsi"]].map(helpers).concat();
    let mut calls = String::new();
    for number in 0..NESTS_IN_A_PROGRAM {
        let nest = Nest::random(rng);
        functions += &nest.function(rng, number);
        calls += &nest.call(rng, number);
    }
    format!("{functions}func.func @main() {{\n{calls}  return\n}}\n")
}
