// RUN: terrace opt %s --canonicalize --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @same_at_both_widths(
// CHECK-NEXT: %idx-4 = index.constant -4
// CHECK-NEXT: %true = index.bool.constant true
// CHECK-NEXT: return %idx-4, %true : index, i1
func.func @same_at_both_widths() -> (index, i1) {
  %a = index.constant -7
  %b = index.constant 2
  %0 = index.floordivs %a, %b
  %1 = index.cmp slt(%a, %b)
  return %0, %1 : index, i1
}

// CHECK-LABEL: func.func @different_at_32_bits(
// CHECK-NEXT: %idx4294967296 = index.constant 4294967296
// CHECK-NEXT: %idx2 = index.constant 2
// CHECK-NEXT: %0 = index.divu %idx4294967296, %idx2
// CHECK-NEXT: %1 = index.cmp sgt(%idx4294967296, %idx2)
// CHECK-NEXT: %2 = index.casts %idx4294967296 : index to i64
// CHECK-NEXT: return %0, %1, %2 : index, i1, i64
func.func @different_at_32_bits() -> (index, i1, i64) {
  %a = index.constant 4294967296
  %b = index.constant 2
  %0 = index.divu %a, %b
  %1 = index.cmp sgt(%a, %b)
  %2 = index.casts %a : index to i64
  return %0, %1, %2 : index, i1, i64
}

// CHECK-LABEL: func.func @constants_merge(
// CHECK-NEXT: %idx6 = index.constant 6
// CHECK-NEXT: %0 = index.add %arg0, %idx6
// CHECK-NEXT: return %0 : index
func.func @constants_merge(%x: index) -> index {
  %three = index.constant 3
  %0 = index.add %x, %three
  %1 = index.add %three, %0
  return %1 : index
}

// CHECK-LABEL: func.func @difference_may_wrap_in_an_ordering(
// CHECK-NEXT: %idx0 = index.constant 0
// CHECK-NEXT: %0 = index.sub %arg0, %arg1
// CHECK-NEXT: %1 = index.cmp eq(%arg0, %arg1)
// CHECK-NEXT: %2 = index.cmp slt(%0, %idx0)
// CHECK-NEXT: return %1, %2 : i1, i1
func.func @difference_may_wrap_in_an_ordering(%a: index, %b: index) -> (i1, i1) {
  %zero = index.constant 0
  %difference = index.sub %a, %b
  %0 = index.cmp eq(%difference, %zero)
  %1 = index.cmp slt(%difference, %zero)
  return %0, %1 : i1, i1
}
