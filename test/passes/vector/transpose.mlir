// RUN: terrace opt %s --unroll-vectors | FileCheck %s
// RUN: terrace run %s | FileCheck %s --check-prefix=RESULT

// CHECK-LABEL: @square(
// CHECK-COUNT-24: vector.shuffle
// CHECK-NOT: vector.shuffle
// CHECK: return
func.func @square(%v: vector<8x8xf32>) -> vector<8x8xf32> {
  %0 = vector.transpose %v, [1, 0] : vector<8x8xf32> to vector<8x8xf32>
  return %0 : vector<8x8xf32>
}

// Each of these numbers the lanes of a vector, and prints two rows of its transpose.
// RESULT: ( 0, 8, 16, 24, 32, 40, 48, 56 )
// RESULT: ( 5, 13, 21, 29, 37, 45, 53, 61 )
func.func @even(%start: i32) {
  %steps = vector.step : vector<64xindex>
  %numbers = arith.index_cast %steps : vector<64xindex> to vector<64xi32>
  %starts = vector.broadcast %start : i32 to vector<64xi32>
  %lanes = arith.addi %numbers, %starts : vector<64xi32>
  %matrix = vector.shape_cast %lanes : vector<64xi32> to vector<8x8xi32>
  %turned = vector.transpose %matrix, [1, 0] : vector<8x8xi32> to vector<8x8xi32>
  %first = vector.extract %turned[0] : vector<8xi32> from vector<8x8xi32>
  %later = vector.extract %turned[5] : vector<8xi32> from vector<8x8xi32>
  vector.print %first : vector<8xi32>
  vector.print %later : vector<8xi32>
  return
}

// RESULT: ( 0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60 )
// RESULT: ( 1, 5, 9, 13, 17, 21, 25, 29, 33, 37, 41, 45, 49, 53, 57, 61 )
func.func @tall(%start: i64) {
  %steps = vector.step : vector<64xindex>
  %numbers = arith.index_cast %steps : vector<64xindex> to vector<64xi64>
  %starts = vector.broadcast %start : i64 to vector<64xi64>
  %lanes = arith.addi %numbers, %starts : vector<64xi64>
  %matrix = vector.shape_cast %lanes : vector<64xi64> to vector<16x4xi64>
  %turned = vector.transpose %matrix, [1, 0] : vector<16x4xi64> to vector<4x16xi64>
  %first = vector.extract %turned[0] : vector<16xi64> from vector<4x16xi64>
  %later = vector.extract %turned[1] : vector<16xi64> from vector<4x16xi64>
  vector.print %first : vector<16xi64>
  vector.print %later : vector<16xi64>
  return
}

// RESULT: ( 0, 16, 32, 48, 64, 80, 96, 112 )
// RESULT: ( 13, 29, 45, 61, 77, 93, 109, 125 )
func.func @wide(%start: i16) {
  %steps = vector.step : vector<128xindex>
  %numbers = arith.index_cast %steps : vector<128xindex> to vector<128xi16>
  %starts = vector.broadcast %start : i16 to vector<128xi16>
  %lanes = arith.addi %numbers, %starts : vector<128xi16>
  %matrix = vector.shape_cast %lanes : vector<128xi16> to vector<8x16xi16>
  %turned = vector.transpose %matrix, [1, 0] : vector<8x16xi16> to vector<16x8xi16>
  %first = vector.extract %turned[0] : vector<8xi16> from vector<16x8xi16>
  %later = vector.extract %turned[13] : vector<8xi16> from vector<16x8xi16>
  vector.print %first : vector<8xi16>
  vector.print %later : vector<8xi16>
  return
}

func.func @main() {
  %i32 = arith.constant 0 : i32
  call @even(%i32) : (i32) -> ()
  %i64 = arith.constant 0 : i64
  call @tall(%i64) : (i64) -> ()
  %i16 = arith.constant 0 : i16
  call @wide(%i16) : (i16) -> ()
  return
}
