//! `terrace run --checked`, and what happens without it: each op runs just inside its limits, and just outside.

use crate::Test;
use crate::run::npy;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[
    ("checked: indices", || each_stops(INDICES)),
    ("checked: shapes", || each_stops(SHAPES)),
    ("checked: divisions", || each_stops(DIVISIONS)),
    ("checked: a fault without the flag is explained", faults_are_explained),
    ("checked: the shapes of inputs are checked without the flag", input_shapes_are_checked),
];

/// Ops on `%n`, the last of which is at fault, a good and a bad `%n`, and the end of the message.
type Case = (&'static str, i64, i64, &'static str);

const INDICES: &[Case] = &[
    ("%x = memref.load %m[%n] : memref<4xf32>", 3, 4, "is out of bounds in dimension 0: index 4, size 4"),
    ("affine.store %f, %m[symbol(%n) - 1] : memref<4xf32>", 1, 0, "index -1, size 4"),
    ("%x = tensor.extract %t[%c3] : tensor<?xf32>", 4, 3, "index 3, size 3"),
    ("%x = tensor.extract_slice %t[1] [2] [2] : tensor<?xf32> to tensor<2xf32>", 4, 3, "length 2, stride 2, size 3"),
    ("%x = memref.subview %m[3] [%n] [1] : memref<4xf32> to memref<?xf32, strided<[1], offset: 3>>", 1, 2, "size 4"),
    ("%x = vector.load %m[%n] : memref<4xf32>, vector<2xf32>", 2, 3, "index 3, size 4, lanes 2"),
    ("vector.maskedstore %m[%n], %mask, %v : memref<4xf32>, vector<4xi1>, vector<4xf32>", 1, 2, "size 4, lanes 4"),
    ("vector.compressstore %m[%n], %mask, %v : memref<4xf32>, vector<4xi1>, vector<4xf32>", 2, 3, "size 4, lanes 4"),
    ("vector.transfer_write %v, %m[%n] {in_bounds = [true]} : vector<4xf32>, memref<4xf32>", 0, 1, "lanes 4"),
    ("vector.transfer_write %v, %m[%n] : vector<4xf32>, memref<4xf32>", 3, -1, "index -1, size 4, lanes 4"),
    (
        "vector.mask %mask { vector.transfer_write %v, %m[%n] {in_bounds = [true]} : vector<4xf32>, memref<4xf32> } \
        : vector<4xi1>",
        1,
        2,
        "index 2, size 4, lanes 4",
    ),
    ("%x = vector.extract %v[%n] : f32 from vector<4xf32>", 3, 4, "index 4, size 4"),
    (
        "%steps = vector.step : vector<4xindex>
        vector.scatter %m[%n] [%steps], %mask, %v : memref<4xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32>",
        1,
        2,
        "is out of bounds in a lane: start 2, elements 4",
    ),
];

const SHAPES: &[Case] = &[
    ("%x = tensor.cast %t : tensor<?xf32> to tensor<4xf32>", 4, 5, "found 5, expected 4"),
    ("%x = linalg.copy ins(%t : tensor<?xf32>) outs(%four : tensor<4xf32>) -> tensor<4xf32>", 4, 5, "expected 4"),
    ("%x = tensor.insert_slice %t into %four[0] [%c3] [1] : tensor<?xf32> into tensor<4xf32>", 3, 2, "expected 3"),
    ("%x = tensor.expand_shape %t [[0, 1]] output_shape [%c3, 2] : tensor<?xf32> into tensor<?x2xf32>", 6, 7, "7"),
    (
        "%pairs = tensor.splat %f[%n] : tensor<?x2xf32>
        %flat = tensor.collapse_shape %pairs [[0, 1]] : tensor<?x2xf32> into tensor<?xf32>
        %padded = tensor.pad %flat low[1] high[1] { ^bb0(%i: index): tensor.yield %f : f32 }
          : tensor<?xf32> to tensor<?xf32>
        %x = tensor.cast %padded : tensor<?xf32> to tensor<4xf32>",
        1,
        2,
        "found 6, expected 4",
    ),
    ("%x = memref.dim %m, %n : memref<4xf32>", 0, 1, "dimension 1, rank 1"),
    ("%x = memref.alloca(%n) : memref<?xf32>", 0, -1, "is given a negative size: size -1"),
    (
        "%x = linalg.conv_1d ins(%t, %four : tensor<?xf32>, tensor<4xf32>) outs(%four : tensor<4xf32>) \
        -> tensor<4xf32>",
        7,
        6,
        "from 0, to 6, size 6",
    ),
    (
        "%view = memref.subview %m[0] [2] [%n] : memref<4xf32> to memref<2xf32, strided<[?]>>
        %x = memref.cast %view : memref<2xf32, strided<[?]>> to memref<2xf32>",
        1,
        2,
        "another stride in dimension 0: found 2, expected 1",
    ),
    (
        "%three = tensor.empty(%c3) : tensor<?xf32>
        %x = arith.addf %t, %three : tensor<?xf32>",
        3,
        4,
        "found 3, expected 4",
    ),
];

const DIVISIONS: &[Case] = &[
    ("%x = arith.remui %c3, %n : index", 1, 0, "'arith.remui' op divides by zero"),
    (
        "%divisors = tensor.splat %n : tensor<2xindex>
        %x = arith.divui %divisors, %divisors : tensor<2xindex> %y = tensor.extract %x[%size] : tensor<2xindex> \
        %z = arith.divui %y, %y : index",
        1,
        0,
        "divides by zero",
    ),
    ("%x = index.ceildivs %c3, %n", -1, 0, "divides by zero"),
    ("scf.for %i = %c3 to %c3 step %n {}", 1, 0, "has a step that is not positive"),
    (
        "%least = arith.constant dense<[1, -128]> : vector<2xi8>
        %byte = arith.index_cast %n : index to i8
        %bytes = vector.broadcast %byte : i8 to vector<2xi8>
        %x = arith.divsi %least, %bytes : vector<2xi8>",
        -2,
        -1,
        "it divides the least integer by -1",
    ),
    ("%ok = arith.cmpi ne, %n, %c3 : index\ncf.assert %ok, \"100% wrong\"", 2, 3, "failed: 100% wrong"),
];

const PROLOGUE: &str = "func.func @try(%n: index) {
    %c3 = arith.constant 3 : index
    %f = arith.constant 1.0 : f32
    %v = arith.constant dense<1.0> : vector<4xf32>
    %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
    %m = memref.alloca() : memref<4xf32>
    %four = arith.constant dense<1.0> : tensor<4xf32>
    %size = math.absi %n : index
    %t = tensor.splat %f[%size] : tensor<?xf32>
";

fn each_stops(cases: &[Case]) {
    for (&(ops, good, bad, message), level) in cases.iter().zip(["-O3", "-O0"].into_iter().cycle()) {
        let program = format!(
            "{PROLOGUE}{ops}
              vector.print %n : index
              return
            }}
            func.func @main() {{
              %good = arith.constant {good} : index
              %bad = arith.constant {bad} : index
              call @try(%good) : (index) -> ()
              call @try(%bad) : (index) -> ()
              return
            }}"
        );
        let sandbox = Sandbox::with(&[("a.mlir", program.as_bytes())]);
        let output = sandbox.command("run a.mlir --checked").arg(level).output().unwrap();
        let (place, error) = (PROLOGUE.lines().count() + ops.lines().count(), String::from_utf8_lossy(&output.stderr));
        assert!(error.starts_with(&format!("a.mlir:{place}:")) && error.trim().ends_with(message), "{ops}\n{error}");
        assert_eq!(
            (output.status.code(), output.stdout),
            (Some(1), format!("{}\n", good as u64).into_bytes()),
            "{ops}"
        );
    }
}

fn faults_are_explained() {
    let program = b"func.func @divide(%n: i64) -> i64 {
      vector.print %n : i64
      %seven = arith.constant 7 : i64
      %quotient = arith.divsi %seven, %n : i64
      return %quotient : i64
    }
    func.func @load(%n: i64) -> i64 {
      vector.print %n : i64
      %address = llvm.inttoptr %n : i64 to !llvm.ptr
      %value = llvm.load %address : !llvm.ptr -> i64
      return %value : i64
    }";
    let sandbox = Sandbox::with(&[("a.mlir", program), ("zero.npy", &npy("<i8", "False", "()", &[0; 8]))]);
    insta::assert_snapshot!(sandbox.transcript(&[
        "run a.mlir --input zero.npy -e divide",
        "run a.mlir --input zero.npy -e divide --checked",
        "run a.mlir --input zero.npy -e load",
    ]));
}

fn input_shapes_are_checked() {
    let program = b"func.func private @add(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi8> {
      %sum = linalg.add ins(%a, %b : tensor<?xi8>, tensor<?xi8>) outs(%a : tensor<?xi8>) -> tensor<?xi8>
      return %sum : tensor<?xi8>
    }
    func.func @main(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi8> {
      %twice = tensor.concat dim(0) %a, %a : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
      %sum = call @add(%twice, %b) : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
      return %sum : tensor<?xi8>
    }";
    let [one, two] = [npy("|i1", "False", "(1,)", &[1]), npy("|i1", "False", "(2,)", &[10, 20])];
    let sandbox = Sandbox::with(&[("a.mlir", program), ("one.npy", &one), ("two.npy", &two)]);
    insta::assert_snapshot!(
        sandbox
            .transcript(&["run a.mlir --input one.npy --input two.npy", "run a.mlir --input two.npy --input two.npy"])
    );
}
