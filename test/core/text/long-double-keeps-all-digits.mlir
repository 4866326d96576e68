// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// An f80 or f128 constant that no f64 can hold keeps its value when it is printed and read back.
func.func @f() -> (f80, f128, f80) {
  %just_above_one = arith.constant 0x3FFF8000000000000001 : f80
  %third = arith.constant 0x3FFD5555555555555555555555555555 : f128
  %beyond_f64 = arith.constant 0x44008000000000000000 : f80
  return %just_above_one, %third, %beyond_f64 : f80, f128, f80
}

// CHECK: module {
// CHECK-NEXT:   func.func @f() -> (f80, f128, f80) {
// CHECK-NEXT:     %cst = arith.constant 1.00000000000000000011 : f80
// CHECK-NEXT:     %cst_0 = arith.constant 0.333333333333333333333333333333333317 : f128
// CHECK-NEXT:     %cst_1 = arith.constant 3.59538626972463181546E+308 : f80
// CHECK-NEXT:     return %cst, %cst_0, %cst_1 : f80, f128, f80
// CHECK-NEXT:   }
// CHECK-NEXT: }
