// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// Infinities, NaN payloads, negative zero, subnormals and values that need every digit keep their
// exact bits.
func.func @f() {
  %inf = arith.constant 0x7F800000 : f32
  %ninf = arith.constant 0xFFF0000000000000 : f64
  %payload = arith.constant 0xFFC00123 : f32
  %signalling = arith.constant 0x7C01 : f16
  %nzero = arith.constant -0.0 : bf16
  %tiny = arith.constant 4.9406564584124654E-324 : f64
  %huge = arith.constant 3.40282347E+38 : f32
  %third = arith.constant 0.333333343 : f32
  %sum = arith.constant 0.30000000000000004 : f64
  %whole = arith.constant 16777216.0 : f32
  %bare = arith.constant 2. : f64
  %mixed = arith.constant dense<[0x7FC00000, -0.0, 1.0e-45, 0xFF800000]> : vector<4xf32>
  return
}

// CHECK: module {
// CHECK-NEXT:   func.func @f() {
// CHECK-NEXT:     %cst = arith.constant 0x7F800000 : f32
// CHECK-NEXT:     %cst_0 = arith.constant 0xFFF0000000000000 : f64
// CHECK-NEXT:     %cst_1 = arith.constant 0xFFC00123 : f32
// CHECK-NEXT:     %cst_2 = arith.constant 0x7C01 : f16
// CHECK-NEXT:     %cst_3 = arith.constant -0.000000e+00 : bf16
// CHECK-NEXT:     %cst_4 = arith.constant 4.940660e-324 : f64
// CHECK-NEXT:     %cst_5 = arith.constant 3.40282347E+38 : f32
// CHECK-NEXT:     %cst_6 = arith.constant 0.333333343 : f32
// CHECK-NEXT:     %cst_7 = arith.constant 0.30000000000000004 : f64
// CHECK-NEXT:     %cst_8 = arith.constant 0x4B800000 : f32
// CHECK-NEXT:     %cst_9 = arith.constant 2.000000e+00 : f64
// CHECK-NEXT:     %cst_10 = arith.constant dense<[0x7FC00000, -0.000000e+00, 1.401300e-45, 0xFF800000]> : vector<4xf32>
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT: }
