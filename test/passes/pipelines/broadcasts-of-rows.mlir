// Canonicalization turns unrolled rows back into broadcasts, which must still be lowered.
// RUN: terrace run %s | FileCheck %s
// RUN: terrace run %s -O0 | FileCheck %s

func.func @one_row(%x: f32) -> vector<1x4xf32> {
  %all = vector.broadcast %x : f32 to vector<1x4xf32>
  return %all : vector<1x4xf32>
}

func.func @equal_elements(%x: i32) -> vector<2x1xi32> {
  %all = vector.from_elements %x, %x : vector<2x1xi32>
  return %all : vector<2x1xi32>
}

func.func @one_lane(%x: vector<i32>) -> vector<1x1x3xi32> {
  %all = vector.broadcast %x : vector<i32> to vector<1x1x3xi32>
  return %all : vector<1x1x3xi32>
}

func.func @main() {
  %float = arith.constant 1.5 : f32
  %int = arith.constant 7 : i32
  %lane = arith.constant dense<9> : vector<i32>
  // CHECK: ( ( 1.5, 1.5, 1.5, 1.5 ) )
  %a = call @one_row(%float) : (f32) -> vector<1x4xf32>
  vector.print %a : vector<1x4xf32>
  // CHECK-NEXT: ( ( 7 ), ( 7 ) )
  %b = call @equal_elements(%int) : (i32) -> vector<2x1xi32>
  vector.print %b : vector<2x1xi32>
  // CHECK-NEXT: ( ( ( 9, 9, 9 ) ) )
  %c = call @one_lane(%lane) : (vector<i32>) -> vector<1x1x3xi32>
  vector.print %c : vector<1x1x3xi32>
  return
}
