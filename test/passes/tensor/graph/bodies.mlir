// RUN: terrace opt %s --linalg-fold-moves --linalg-factor-invariants --mlir-print-local-scope | FileCheck %s

#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
!matrix = tensor<?x8xf32>

// CHECK-LABEL: @once_per_column(
// CHECK: %[[SCALE:.*]] = linalg.generic {{.*}} ins(%arg1 : tensor<8xf32>)
// CHECK: math.sqrt
// CHECK: arith.addf
// CHECK: ins(%arg0, %[[SCALE]] :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.divf
// CHECK-NEXT: linalg.yield
func.func @once_per_column(%x: !matrix, %variance: tensor<8xf32>, %epsilon: f32) -> !matrix {
  %0 = linalg.generic {indexing_maps = [#all, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %variance : !matrix, tensor<8xf32>) outs(%x : !matrix) {
  ^bb0(%element: f32, %v: f32, %old: f32):
    %root = math.sqrt %v : f32
    %scale = arith.addf %root, %epsilon : f32
    %scaled = arith.divf %element, %scale : f32
    linalg.yield %scaled : f32
  } -> !matrix
  return %0 : !matrix
}

// With no rows, the division never runs.
// CHECK-LABEL: @what_may_trap_stays(
// CHECK-NEXT: linalg.generic {{.*}}["parallel", "parallel"]
func.func @what_may_trap_stays(%to: tensor<?x8xi32>, %divisors: tensor<8xi32>, %x: i32) -> tensor<?x8xi32> {
  %0 = linalg.generic {indexing_maps = [#column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%divisors : tensor<8xi32>) outs(%to : tensor<?x8xi32>) {
  ^bb0(%divisor: i32, %old: i32):
    %quotient = arith.divsi %x, %divisor : i32
    linalg.yield %quotient : i32
  } -> tensor<?x8xi32>
  return %0 : tensor<?x8xi32>
}

// Only the first tensor is known to have as many rows as the result.
// CHECK-LABEL: @dynamic_broadcast(
// CHECK: linalg.generic {{.*}}(d0, d1) -> (d0, 0)>{{.*}} ins(%arg0 :
// CHECK-NOT: tensor.extract %arg0
// CHECK: tensor.extract %arg1
func.func @dynamic_broadcast(%same: tensor<?x1xf32>, %other: tensor<?x1xf32>) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %same, %c0 : tensor<?x1xf32>
  %empty = tensor.empty(%rows) : !matrix
  %0 = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]} outs(%empty : !matrix) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %is_single = arith.cmpi eq, %rows, %c1 : index
    %row = arith.select %is_single, %c0, %i : index
    %a = tensor.extract %same[%row, %c0] : tensor<?x1xf32>
    %b = tensor.extract %other[%row, %c0] : tensor<?x1xf32>
    %sum = arith.addf %a, %b : f32
    linalg.yield %sum : f32
  } -> !matrix
  return %0 : !matrix
}
