// RUN: terrace run %s -O0 | FileCheck %s --match-full-lines
// RUN: terrace run %s | FileCheck %s --match-full-lines

!m = tensor<2x3xi32>

func.func @main() -> (tensor<3x2xi32>, tensor<3xi32>, tensor<1x2x1xi32>, tensor<2x2xi32>, tensor<2x2x2xi32>, !m, tensor<2x2xf32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !m

  // CHECK{LITERAL}: [[1, 4], [2, 5], [3, 6]]
  %turned = tensor.empty() : tensor<3x2xi32>
  %transposed = linalg.transpose ins(%m : !m) outs(%turned : tensor<3x2xi32>) permutation = [1, 0]

  // The accumulator is the left operand of a short body.
  // CHECK-NEXT: [95, 93, 91]
  %hundreds = arith.constant dense<100> : tensor<3xi32>
  %reduced = linalg.reduce { arith.subi } ins(%m : !m) outs(%hundreds : tensor<3xi32>) dimensions = [0]

  // CHECK-NEXT{LITERAL}: [[[41], [63]]]
  %signal = arith.constant dense<[[[1], [2], [3], [4], [5], [6]]]> : tensor<1x6x1xi32>
  %filter = arith.constant dense<[[[1]], [[10]]]> : tensor<2x1x1xi32>
  %silence = arith.constant dense<0> : tensor<1x2x1xi32>
  %convolved = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
    ins(%signal, %filter : tensor<1x6x1xi32>, tensor<2x1x1xi32>) outs(%silence : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>

  // CHECK-NEXT{LITERAL}: [[2, 11], [2, 38]]
  %zeros = arith.constant dense<0> : tensor<2x2xi32>
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %quantized = linalg.quantized_matmul ins(%m, %transposed, %one, %two : !m, tensor<3x2xi32>, i32, i32)
    outs(%zeros : tensor<2x2xi32>) -> tensor<2x2xi32>

  // CHECK-NEXT{LITERAL}: [[[1, 2], [4, 5]], [[3, 2], [6, 2]]]
  // CHECK-NEXT{LITERAL}: [[1, 2, 3], [4, 5, 6]]
  %tiles = tensor.empty() : tensor<2x2x2xi32>
  %packed = linalg.pack %m padding_value(%two : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
    into %tiles : !m -> tensor<2x2x2xi32>
  %plain = tensor.empty() : !m
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
    into %plain : tensor<2x2x2xi32> -> !m

  // The exponential of 1000 would overflow.
  // CHECK-NEXT{LITERAL}: [[0.5, 0.5], [0.0, 1.0]]
  %scores = arith.constant dense<[[1000.0, 1000.0], [0.0, 1000.0]]> : tensor<2x2xf32>
  %shares = linalg.softmax dimension(1) ins(%scores : tensor<2x2xf32>) outs(%scores : tensor<2x2xf32>) -> tensor<2x2xf32>

  return %transposed, %reduced, %convolved, %quantized, %packed, %unpacked, %shares
    : tensor<3x2xi32>, tensor<3xi32>, tensor<1x2x1xi32>, tensor<2x2xi32>, tensor<2x2x2xi32>, !m, tensor<2x2xf32>
}
