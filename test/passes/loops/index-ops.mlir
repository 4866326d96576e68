// RUN: terrace opt %s --affine-expand-index-ops | FileCheck %s

// CHECK-LABEL: func.func @swaps_digits(
// CHECK: %[[COLUMN:.*]] = arith.andi %arg0, %c7
// CHECK: %[[ROW:.*]] = arith.shrsi %arg0, %c3
// CHECK: %[[START:.*]] = arith.muli %[[COLUMN]], %c4
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %[[START]], %[[ROW]]
// CHECK-NEXT: return %[[SUM]]
func.func @swaps_digits(%i: index) -> index {
  %row, %column = affine.delinearize_index %i into (4, 8) : index, index
  %j = affine.linearize_index [%column, %row] by (8, 4) : index
  return %j : index
}

// CHECK-LABEL: func.func @other_affine_ops_stay(
// CHECK-NEXT: affine.apply
func.func @other_affine_ops_stay(%n: index) -> index {
  %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%n]
  return %next : index
}
