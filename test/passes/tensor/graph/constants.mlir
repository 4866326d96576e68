// RUN: terrace opt %s --linalg-fold-constants | FileCheck %s

// CHECK-LABEL: @moves(
// CHECK-NEXT: arith.constant {{dense<\[\[1, 4\], \[3, 6\]\]>}}
// CHECK-NEXT: return
func.func @moves() -> tensor<2x2xi8> {
  %weights = arith.constant dense_resource<weights> : tensor<6xi8>
  %0 = tensor.expand_shape %weights [[0, 1]] output_shape [2, 3] : tensor<6xi8> into tensor<2x3xi8>
  %1 = tensor.extract_slice %0[0, 0] [2, 2] [1, 2] : tensor<2x3xi8> to tensor<2x2xi8>
  %empty = tensor.empty() : tensor<2x2xi8>
  %2 = linalg.transpose ins(%1 : tensor<2x2xi8>) outs(%empty : tensor<2x2xi8>) permutation = [1, 0]
  return %2 : tensor<2x2xi8>
}

// CHECK-LABEL: @arithmetic(
// CHECK-NEXT: arith.constant dense<[4.000000e+00, 8.000000e+00]>
// CHECK-NEXT: return
func.func @arithmetic() -> tensor<2xf32> {
  %squares = arith.constant dense<[[1.0, 4.0], [9.0, 16.0]]> : tensor<2x2xf32>
  %ones = arith.constant dense<1.0> : tensor<2xf32>
  %0 = linalg.sqrt ins(%squares : tensor<2x2xf32>) outs(%squares : tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<2x2xf32>) outs(%ones : tensor<2xf32>) dimensions = [1]
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @declined(
// CHECK: linalg.broadcast
// CHECK: linalg.div
// CHECK: linalg.reduce
func.func @declined(%start: tensor<i32>) -> (tensor<9x2xi32>, tensor<2xi32>, tensor<i32>) {
  %v = arith.constant dense<[1, 0]> : tensor<2xi32>
  %w = arith.constant dense<[5, 6]> : tensor<2xi32>
  %empty = tensor.empty() : tensor<9x2xi32>
  %larger = linalg.broadcast ins(%v : tensor<2xi32>) outs(%empty : tensor<9x2xi32>) dimensions = [0]
  %by_zero = linalg.div ins(%w, %v : tensor<2xi32>, tensor<2xi32>) outs(%v : tensor<2xi32>) -> tensor<2xi32>
  %unknown = linalg.reduce { arith.addi } ins(%v : tensor<2xi32>) outs(%start : tensor<i32>) dimensions = [0]
  return %larger, %by_zero, %unknown : tensor<9x2xi32>, tensor<2xi32>, tensor<i32>
}

{-# dialect_resources: { builtin: { weights: "0x01000000010203040506" } } #-}
