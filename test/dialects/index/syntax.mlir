// RUN: terrace opt %s --mlir-print-local-scope | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @each_form(
// CHECK-NEXT: %idx-3 = index.constant -3
// CHECK-NEXT: %true = index.bool.constant true
// CHECK-NEXT: %0 = index.ceildivs %arg0, %idx-3
// CHECK-NEXT: %1 = index.cmp ule(%arg0, %0)
// CHECK-NEXT: %2 = index.castu %arg1 : ui8 to index
// CHECK-NEXT: %3 = index.sizeof
// CHECK-NEXT: return
func.func @each_form(%a: index, %i: ui8) {
  %0 = index.constant -3
  %1 = index.bool.constant true
  %2 = index.ceildivs %a, %0
  %3 = index.cmp ule(%a, %2)
  %4 = index.castu %i : ui8 to index
  %5 = index.sizeof
  return
}
