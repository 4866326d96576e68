//! The limits of `docs/limits.md`, just below and just above, through the command.
//!
//! `core/ir` tests the nesting of each kind of type and attribute.

use terrace::spirv::spec::{MAGIC_NUMBER, Op};

use crate::Test;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[
    ("limits: regions", regions),
    ("limits: nodes", nodes),
    ("limits: integers and shapes", integers_and_shapes),
    ("limits: a splat is never expanded", splat_is_never_expanded),
    ("limits: values in machine code", values_in_machine_code),
    ("limits: pipelines", pipelines),
    ("limits: SPIR-V", spirv),
    ("limits: dimensions of an array", dimensions),
];

/// `line` takes the file `in` that `make` gives for `most`, and refuses that for one more with `message`.
#[track_caller]
fn boundary<T: AsRef<[u8]>>(line: &str, make: impl Fn(usize) -> T, most: usize, message: &str) {
    let run = |size| Sandbox::with(&[("in", make(size).as_ref())]).command(line).output().unwrap();
    let (below, above) = (run(most), run(most + 1));
    assert!(below.status.success(), "{}: {:.500}", below.status, String::from_utf8_lossy(&below.stderr));
    let said = String::from_utf8_lossy(&above.stderr);
    assert!(above.status.code() == Some(1) && said.contains(message), "{}: {said:.500}", above.status);
}

fn regions() {
    let nest = |depth| "module {\n".repeat(depth) + &"}\n".repeat(depth);
    boundary("opt in --canonicalize --cse", nest, 1_000, "the nesting of regions is limited to 1000 levels");
}

fn nodes() {
    // `#aN` has 2^(N+1) - 1 nodes, and a list adds one.
    let aliases: String = (1..24).map(|n| format!("#a{n} = [#a{0}, #a{0}]\n", n - 1)).collect();
    let text = |more| format!("#a0 = unit\n{aliases}#all = [#a23{}]\n", ", #a0".repeat(more));
    boundary("opt in", text, 0, "a type or attribute is limited to 16777216 nodes");
}

fn integers_and_shapes() {
    let square = |bits| {
        format!(
            "func.func @f() -> i{bits} {{ %a = arith.constant -3 : i{bits} %b = arith.muli %a, %a : i{bits} return %b : i{bits} }}"
        )
    };
    boundary("opt in --canonicalize", square, 65_536, "integer bitwidth is limited to 65536 bits");
    let message = "a shape is limited to 2^63 - 1 elements";
    for kind in ["tensor", "memref", "vector"] {
        let shape = |size| format!("func.func private @f({kind}<7x{size}xi8>)");
        boundary("opt in", shape, i64::MAX as usize / 7, message);
    }
    boundary("opt in", |size| format!("func.func private @f(tensor<{size}xi8>)"), i64::MAX as usize, message);
}

fn splat_is_never_expanded() {
    let text = "!t = tensor<7x1317624576693539401xi8>
      func.func @f() -> !t { %a = arith.constant dense<3> : !t %b = arith.muli %a, %a : !t return %b : !t }";
    let shown = Sandbox::with(&[("in", text.as_bytes())]).transcript(&["opt in --canonicalize --cse"]);
    assert!(shown.contains("dense<9>"), "{shown}");
}

fn values_in_machine_code() {
    let load = |ty: String| {
        format!("llvm.func @f(%p: !llvm.ptr) {{ %0 = llvm.load volatile %p : !llvm.ptr -> {ty} llvm.return }}")
    };
    boundary("build in -O0 -o out.o", |bits| load(format!("i{bits}")), 4_096, "more than 4096 bits");
    boundary("build in -O0 -o out.o", |lanes| load(format!("vector<{lanes}xi8>")), 65_536, "more than 65536 members");
}

fn pipelines() {
    let run = |depth: usize| {
        let line = format!("opt -p {}cse{}", "builtin.module(".repeat(depth), ")".repeat(depth));
        Sandbox::with(&[]).transcript(&[&line])
    };
    assert!(run(100).contains("[exit status: 0]"));
    assert!(run(101).contains("the nesting of a pipeline is limited to 100 levels"));
}

/// A shader with the type `void` as id 1, and then `instructions`.
fn shader(bound: usize, instructions: Vec<(Op, Vec<usize>)>) -> Vec<u8> {
    let start = [(Op::Capability, vec![1]), (Op::MemoryModel, vec![0, 1]), (Op::TypeVoid, vec![1])];
    let mut words = vec![MAGIC_NUMBER as usize, 1 << 16, 0, bound, 0];
    for (opcode, operands) in start.into_iter().chain(instructions) {
        words.push((operands.len() + 1) << 16 | opcode as usize);
        words.extend(operands);
    }
    words.into_iter().flat_map(|word| (word as u32).to_le_bytes()).collect()
}

fn spirv() {
    const READ: &str = "translate in --deserialize-spirv";
    boundary(READ, |bound| shader(bound, Vec::new()), 4_194_303, "the id bound is limited to 4194303");

    let types = |depth: usize| {
        let structs = (3..depth + 2).map(|id| (Op::TypeStruct, vec![id, id - 1]));
        shader(depth + 2, [(Op::TypeBool, vec![2])].into_iter().chain(structs).collect())
    };
    boundary(READ, types, 250, "exceeds the limits of 250 levels");

    let selections = |depth: usize| {
        let (header, merge) = (|level| 10 + 2 * level, |level| 11 + 2 * level);
        let mut all = vec![(Op::TypeFunction, vec![2, 1]), (Op::TypeBool, vec![3]), (Op::ConstantTrue, vec![3, 4])];
        all.push((Op::Function, vec![1, 5, 0, 2]));
        for level in 0..depth {
            all.extend([(Op::Label, vec![header(level)]), (Op::SelectionMerge, vec![merge(level), 0])]);
            all.push((Op::BranchConditional, vec![4, header(level + 1), merge(level)]));
        }
        all.push((Op::Label, vec![header(depth)]));
        all.extend((0..depth).rev().flat_map(|level| [Op::Branch, Op::Label].map(|op| (op, vec![merge(level)]))));
        all.extend([(Op::Return, vec![]), (Op::FunctionEnd, vec![])]);
        shader(merge(depth), all)
    };
    boundary(READ, selections, 900, "is nested in more than 900 constructs");
}

fn dimensions() {
    let read = |rank: usize| {
        let header = format!("{{'descr': '|u1', 'fortran_order': True, 'shape': ({})}}", "1,".repeat(rank));
        let file = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &[7]].concat();
        terrace::array::Array::from_npy(file).map(|array| array.shape().len()).map_err(|error| error.to_string())
    };
    assert_eq!(read(64), Ok(64));
    assert_eq!(read(65).unwrap_err(), "an array is limited to 64 dimensions, and this one has 65");
}
