//! `terrace run`: arrays in and out.

use insta::assert_snapshot;

use crate::Test;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[
    ("cli: run reads and writes arrays", reads_and_writes_arrays),
    ("cli: run refuses unfit arrays", refuses_unfit_arrays),
    ("cli: run refuses unfit programs and flags", refuses_unfit_programs_and_flags),
    ("cli: run gives each benchmark call fresh memrefs", gives_each_call_fresh_memrefs),
];

const PRODUCT: (&str, &[u8]) = (
    "product.mlir",
    b"func.func @main(%a: tensor<2x?xf32>, %v: tensor<?xf32>) -> (tensor<2xf32>, i32) {
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %product = linalg.matvec ins(%a, %v : tensor<2x?xf32>, tensor<?xf32>) outs(%zeros : tensor<2xf32>) -> tensor<2xf32>
  %status = arith.constant -7 : i32
  return %product, %status : tensor<2xf32>, i32
}
",
);

/// A file as `numpy.save` writes it.
pub(crate) fn npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

fn floats(shape: &str, values: &[f32]) -> Vec<u8> {
    npy("<f4", "False", shape, &values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
}

fn reads_and_writes_arrays() {
    let columns: Vec<_> = [1.0_f32, 4.0, 2.0, 5.0, 3.0, 6.0].iter().flat_map(|value| value.to_be_bytes()).collect();
    let sandbox = Sandbox::with(&[
        PRODUCT,
        ("a.npy", &floats("(2, 3)", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])),
        ("big-endian-columns.npy", &npy(">f4", "True", "(2, 3)", &columns)),
        ("v.npy", &floats("(3,)", &[1.0, 10.0, 100.0])),
        ("empty-a.npy", &floats("(2, 0)", &[])),
        ("empty-v.npy", &floats("(0,)", &[])),
    ]);
    assert_snapshot!(sandbox.transcript(&[
        "run product.mlir --input a.npy --input v.npy",
        "run product.mlir --input big-endian-columns.npy --input v.npy -O0",
        "run product.mlir --input empty-a.npy --input empty-v.npy",
        "run product.mlir --input a.npy --input v.npy --output out.npy",
    ]));
    assert_eq!(sandbox.read("out.npy"), floats("(2,)", &[321.0, 654.0]));
}

fn refuses_unfit_arrays() {
    let v = floats("(3,)", &[0.0; 3]);
    let sandbox = Sandbox::with(&[
        PRODUCT,
        ("a.npy", &floats("(2, 3)", &[0.0; 6])),
        ("v.npy", &v),
        ("long.npy", &floats("(4,)", &[0.0; 4])),
        ("doubles.npy", &npy("<f8", "False", "(1,)", &[0; 8])),
        ("strings.npy", &npy("<U1", "False", "(1,)", &[0; 4])),
        ("huge.npy", &floats("(4294967296, 4294967296)", &[])),
        ("cut-data.npy", &v[..v.len() - 1]),
        ("cut-header.npy", &v[..20]),
    ]);
    let files = sandbox.file_names();
    let seconds = ["a.npy", "long.npy", "doubles.npy", "strings.npy", "huge.npy", "cut-data.npy", "cut-header.npy"];
    let seconds = seconds.into_iter().chain(["product.mlir", "missing.npy", "v.npy --output missing/second.npy"]);
    let lines: Vec<_> =
        seconds.map(|it| format!("run product.mlir --output out.npy --input a.npy --input {it}")).collect();
    assert_snapshot!(sandbox.transcript(&lines.iter().map(String::as_str).collect::<Vec<_>>()));
    assert_eq!(sandbox.file_names(), files);
}

fn refuses_unfit_programs_and_flags() {
    let others =
        b"func.func private @declared()\nfunc.func @wide(%x: i128) { return }\nfunc.func @plain() { return }\n";
    assert_snapshot!(Sandbox::with(&[PRODUCT, ("others.mlir", others)]).transcript(&[
        "run product.mlir",
        "run product.mlir -e mian",
        "run others.mlir -e declared",
        "run others.mlir -e wide",
        "run others.mlir -e plain --output out.npy",
        "run others.mlir -e plain --bench 0",
        "run others.mlir -e plain --backend cuda",
    ]));
}

fn gives_each_call_fresh_memrefs() {
    let program = b"func.func @main(%m: memref<f32>, %step: f32) -> f32 {
      %old = memref.load %m[] : memref<f32>
      %new = arith.addf %old, %step : f32
      memref.store %new, %m[] : memref<f32>
      return %new : f32
    }";
    let sandbox = Sandbox::with(&[("a.mlir", program), ("x.npy", &floats("()", &[1.25]))]);
    let output = sandbox.command("run a.mlir --input x.npy --input x.npy --bench 3 --json").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.starts_with("2.5\n{\"compile_ms\": ") && printed.contains(", \"run_ms\": "), "{output:?}");
}
