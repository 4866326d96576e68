// RUN: terrace opt %s --convert-vector-to-scf | FileCheck %s
// RUN: terrace run %s | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: terrace run %s -O0 | FileCheck %s --check-prefix=OUT --match-full-lines

// CHECK-LABEL: @many_rows_share_one_loop
// CHECK: memref.alloca() : memref<6xvector<2xi32>>
// CHECK: scf.for
// CHECK-NOT: memref.alloca
// CHECK: vector.print %{{.*}} : i32 punctuation <comma>
// CHECK-NOT: : i32 punctuation <comma>
func.func @many_rows_share_one_loop(%v: vector<2x3x2xi32>, %times: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %times step %c1 {
    vector.print %v : vector<2x3x2xi32>
  }
  return
}

// CHECK-LABEL: @two_rows_stay_in_registers
// CHECK-NOT: memref.alloca
// CHECK: return
func.func @two_rows_stay_in_registers(%v: vector<2x1xf32>) {
  vector.print %v : vector<2x1xf32>
  return
}

// OUT: ( ( ( 0, 1 ), ( 2, 3 ), ( 4, 5 ) ), ( ( 6, 7 ), ( 8, 9 ), ( 10, 11 ) ) )
// OUT-NEXT: ( ( ( 0, 1 ), ( 2, 3 ), ( 4, 5 ) ), ( ( 6, 7 ), ( 8, 9 ), ( 10, 11 ) ) )
// OUT-NEXT: ( ( 1.5 ), ( 2.5 ) )
// OUT-NEXT: ( ( 1, 0, 0 ), ( 0, 1, 1 ), ( 0, 0, 1 ) )
// OUT-NEXT: ( ( 1, -2, 3 ), ( -4, 5, -6 ), ( 7, -8, 0 ) ), ( ( 1, 2, 3 ), ( 4, 5, 6 ), ( 7, 8, 9 ) )
func.func @main() {
  %c2 = arith.constant 2 : index
  %cube = arith.constant dense<[[[0, 1], [2, 3], [4, 5]], [[6, 7], [8, 9], [10, 11]]]> : vector<2x3x2xi32>
  call @many_rows_share_one_loop(%cube, %c2) : (vector<2x3x2xi32>, index) -> ()
  %column = arith.constant dense<[[1.5], [2.5]]> : vector<2x1xf32>
  call @two_rows_stay_in_registers(%column) : (vector<2x1xf32>) -> ()
  %mask = arith.constant dense<[[true, false, false], [false, true, true], [false, false, true]]> : vector<3x3xi1>
  vector.print %mask : vector<3x3xi1>
  %nibbles = arith.constant dense<[[1, -2, 3], [-4, 5, -6], [7, -8, 0]]> : vector<3x3xi4>
  vector.print %nibbles : vector<3x3xi4> punctuation <comma>
  %indices = arith.constant dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : vector<3x3xindex>
  vector.print %indices : vector<3x3xindex>
  return
}
