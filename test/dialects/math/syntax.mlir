// RUN: terrace opt %s --mlir-print-local-scope | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @each_form(
// CHECK-NEXT: %0 = math.exp %arg1 fastmath<afn> : vector<4xf64>
// CHECK-NEXT: %1 = math.atan2 %arg0, %arg0 : f32
// CHECK-NEXT: %2 = math.fma %arg0, %arg0, %arg0 : f32
// CHECK-NEXT: %3 = math.clampf %arg0 to [%1, %2] : f32
// CHECK-NEXT: %sin, %cos = math.sincos %arg0 : f32
// CHECK-NEXT: %4 = math.fpowi %arg0, %arg2 : f32, i32
// CHECK-NEXT: %5 = math.isnan %arg1 : vector<4xf64>
// CHECK-NEXT: %6 = math.ctlz %arg2 : i32
// CHECK-NEXT: %7 = math.ipowi %arg2, %arg2 : i32
// CHECK-NEXT: return
func.func @each_form(%f: f32, %v: vector<4xf64>, %i: i32) {
  %0 = math.exp %v fastmath<afn> : vector<4xf64>
  %1 = math.atan2 %f, %f : f32
  %2 = math.fma %f, %f, %f : f32
  %3 = math.clampf %f to [%1, %2] : f32
  %4:2 = math.sincos %f : f32
  %5 = math.fpowi %f, %i : f32, i32
  %6 = math.isnan %v : vector<4xf64>
  %7 = math.ctlz %i : i32
  %8 = math.ipowi %i, %i : i32
  return
}
