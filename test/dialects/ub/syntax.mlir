// RUN: terrace opt %s --mlir-print-local-scope | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @poison_and_unreachable(
// CHECK-NEXT: %0 = ub.poison : i32
// CHECK-NEXT: %1 = ub.poison {note} : vector<4xf32>
// CHECK-NEXT: ub.unreachable
func.func @poison_and_unreachable() {
  %0 = ub.poison : i32
  %1 = ub.poison {note} <#ub.poison> : vector<4xf32>
  ub.unreachable
}
