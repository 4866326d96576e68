// RUN: terrace opt %s --linalg-generalize-named-ops --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @strided_pool
// CHECK-NEXT: linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1 * 2 + d3 * 3, d2)>,
// CHECK-SAME: iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
// CHECK-NEXT: ^bb0(%in: i8, %in_0: i8, %out: i32):
// CHECK-NEXT: %[[WIDE:.*]] = arith.extui %in
// CHECK-NEXT: arith.maxui %out, %[[WIDE]]
func.func @strided_pool(%in: memref<1x6x1xi8>, %window: memref<2xi8>, %out: memref<1x2x1xi32>) {
  linalg.pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
    ins(%in, %window : memref<1x6x1xi8>, memref<2xi8>) outs(%out : memref<1x2x1xi32>)
  return
}

// CHECK-LABEL: @rotation
// CHECK-NEXT: %[[R:.*]] = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0, d1)>,
// CHECK: return %[[R]]
func.func @rotation(%in: tensor<2x3x4xf32>, %out: tensor<3x4x2xf32>) -> tensor<3x4x2xf32> {
  %r = linalg.transpose ins(%in : tensor<2x3x4xf32>) outs(%out : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  return %r : tensor<3x4x2xf32>
}
