// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @collapse_is_partly_undone
// CHECK-NEXT: tensor.collapse_shape %arg0 {{\[\[}}0], [1], [2, 3]]
// CHECK-NEXT: return
func.func @collapse_is_partly_undone(%t: tensor<?x4x?x2xf32>, %m: index, %n: index) -> tensor<?x4x?xf32> {
  %0 = tensor.collapse_shape %t [[0, 1], [2, 3]] : tensor<?x4x?x2xf32> into tensor<?x?xf32>
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [%m, 4, %n] : tensor<?x?xf32> into tensor<?x4x?xf32>
  return %1 : tensor<?x4x?xf32>
}
