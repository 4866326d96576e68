// RUN: terrace opt %s --linalg-fold-unit-extent-dims | FileCheck %s --check-prefixes=CHECK,GENERIC
// RUN: terrace opt %s --linalg-fold-unit-extent-dims=named-ops | FileCheck %s --check-prefixes=CHECK,NAMED
// RUN: terrace opt %s --linalg-fold-unit-extent-dims=use-rank-reducing-slices | FileCheck %s --check-prefix=SLICES

// CHECK-LABEL: @kept_dimension(
// CHECK: tensor.collapse_shape %arg0 {{\[\[}}0, 1], [2]] : tensor<1x?x8xindex> into tensor<?x8xindex>
// CHECK: tensor.collapse_shape %arg1 {{\[\[}}0, 1, 2]] : tensor<1x?x1xindex> into tensor<?xindex>
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK: linalg.index 1
// CHECK: tensor.expand_shape {{.*}} : tensor<?xindex> into tensor<1x?x1xindex>
// SLICES: tensor.extract_slice %arg0{{.*}} to tensor<?x8xindex>
// SLICES: tensor.insert_slice {{.*}} : tensor<?xindex> into tensor<1x?x1xindex>
func.func @kept_dimension(%a: tensor<1x?x8xindex>, %sums: tensor<1x?x1xindex>) -> tensor<1x?x1xindex> {
  %0 = linalg.generic {indexing_maps = [affine_map<(b, i, j) -> (b, i, j)>, affine_map<(b, i, j) -> (b, i, 0)>],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a : tensor<1x?x8xindex>) outs(%sums : tensor<1x?x1xindex>) {
  ^bb0(%x: index, %sum: index):
    %j = linalg.index 2 : index
    %term = arith.muli %x, %j : index
    %next = arith.addi %term, %sum : index
    linalg.yield %next : index
  } -> tensor<1x?x1xindex>
  return %0 : tensor<1x?x1xindex>
}

// CHECK-LABEL: @named(
// GENERIC-NEXT: linalg.matmul
// NAMED: iterator_types = ["parallel", "reduction"]
// CHECK: linalg.conv_1d
func.func @named(%a: tensor<1x4xf32>, %b: tensor<4x4xf32>, %v: tensor<4xf32>, %w: tensor<1xf32>)
    -> (tensor<1x4xf32>, tensor<4xf32>) {
  %0 = linalg.matmul ins(%a, %b : tensor<1x4xf32>, tensor<4x4xf32>) outs(%a : tensor<1x4xf32>) -> tensor<1x4xf32>
  %1 = linalg.conv_1d ins(%v, %w : tensor<4xf32>, tensor<1xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return %0, %1 : tensor<1x4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @dynamic_reshapes_cancel(
// CHECK-NEXT: %[[R:.*]] = tensor.collapse_shape %arg0 {{\[\[}}0, 1], [2]]
// CHECK-NEXT: return %[[R]]
func.func @dynamic_reshapes_cancel(%a: tensor<1x?x?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %0 = tensor.expand_shape %a [[0], [1, 2], [3]] output_shape [1, %m, 1, %n] : tensor<1x?x?xf32> into tensor<1x?x1x?xf32>
  %1 = tensor.collapse_shape %0 [[0, 1], [2, 3]] : tensor<1x?x1x?xf32> into tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: @other_factors_stay(
// CHECK-NEXT: tensor.collapse_shape
// CHECK-NEXT: tensor.expand_shape
func.func @other_factors_stay(%a: tensor<?x?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%m, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// A reshape would keep the bias out of the convolution's kernel.
// CHECK-LABEL: @bias_keeps_its_shape(
// CHECK-NEXT: linalg.broadcast
// CHECK-NEXT: linalg.conv_1d_ncw_fcw
func.func @bias_keeps_its_shape(%x: tensor<1x4x4xf32>, %w: tensor<4x4x1xf32>, %bias: tensor<4xf32>) -> tensor<1x4x4xf32> {
  %0 = linalg.broadcast ins(%bias : tensor<4xf32>) outs(%x : tensor<1x4x4xf32>) dimensions = [0, 2]
  %1 = linalg.conv_1d_ncw_fcw ins(%x, %w : tensor<1x4x4xf32>, tensor<4x4x1xf32>) outs(%0 : tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  return %1 : tensor<1x4x4xf32>
}
