// RUN: terrace opt %s --linalg-propagate-reshapes | FileCheck %s
// RUN: terrace opt %s --linalg-collapse-dims | FileCheck %s --check-prefix=MERGED

!cube = tensor<?x3x8xf32>
!flat = tensor<?x8xf32>

// CHECK-LABEL: @collapse_sinks(
// CHECK: %[[EXP:.*]] = linalg.exp
// CHECK: linalg.generic {{.*}}["parallel", "parallel", "reduction"]} ins(%[[EXP]] :
// CHECK: tensor.collapse_shape {{.*}} : tensor<?x3xf32> into tensor<?xf32>
// MERGED-LABEL: @collapse_sinks(
// MERGED: iterator_types = ["parallel"]
func.func @collapse_sinks(%a: !cube, %sums: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.exp ins(%a : !cube) outs(%a : !cube) -> !cube
  %1 = tensor.collapse_shape %0 [[0, 1], [2]] : !cube into !flat
  %2 = linalg.reduce { arith.addf } ins(%1 : !flat) outs(%sums : tensor<?xf32>) dimensions = [1]
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: @expansion_sinks(
// CHECK: %[[PRODUCT:.*]] = linalg.matmul
// CHECK: linalg.generic {{.*}} ins(%[[PRODUCT]] :
// CHECK: tensor.expand_shape
func.func @expansion_sinks(%a: !flat, %w: tensor<8x8xf32>, %to: !cube, %n: index) -> !cube {
  %0 = linalg.matmul ins(%a, %w : !flat, tensor<8x8xf32>) outs(%a : !flat) -> !flat
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [%n, 3, 8] : !flat into !cube
  %2 = linalg.exp ins(%1 : !cube) outs(%to : !cube) -> !cube
  return %2 : !cube
}

// One operand has just one of the two loops, so they cannot be merged.
// CHECK-LABEL: @expansion_stays(
// CHECK: tensor.expand_shape
// CHECK-NEXT: linalg.reduce
// MERGED-LABEL: @expansion_stays(
// MERGED: linalg.reduce
func.func @expansion_stays(%a: !flat, %sums: !flat, %n: index) -> !flat {
  %0 = linalg.exp ins(%a : !flat) outs(%a : !flat) -> !flat
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [%n, 3, 8] : !flat into !cube
  %2 = linalg.reduce { arith.addf } ins(%1 : !cube) outs(%sums : !flat) dimensions = [1]
  return %2 : !flat
}

// MERGED-LABEL: @slices_stay(
// MERGED-NOT: tensor.collapse_shape
func.func @slices_stay(%a: tensor<8x8xf32>, %to: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = tensor.extract_slice %a[0, 0] [4, 4] [1, 1] : tensor<8x8xf32> to tensor<4x4xf32>
  %1 = linalg.exp ins(%0 : tensor<4x4xf32>) outs(%to : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %1 : tensor<4x4xf32>
}
