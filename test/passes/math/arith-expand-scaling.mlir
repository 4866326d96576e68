// RUN: terrace opt %s --arith-expand --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @only_the_exponent_of_a_scale_counts(
// CHECK-NEXT: %cst = arith.constant 6.000000e+00 : f32
// CHECK-NEXT: %cst_0 = arith.constant 3.000000e+00 : f4E2M1FN
// CHECK-NEXT: return %cst, %cst_0 : f32, f4E2M1FN
func.func @only_the_exponent_of_a_scale_counts() -> (f32, f4E2M1FN) {
  %small = arith.constant 1.5 : f4E2M1FN
  %large = arith.constant 12.0 : f32
  %scale = arith.constant 7.0 : f32
  %0 = arith.scaling_extf %small, %scale : f4E2M1FN, f32 to f32
  %1 = arith.scaling_truncf %large, %scale : f32, f32 to f4E2M1FN
  return %0, %1 : f32, f4E2M1FN
}
