// Canonicalization follows unrolling, so the ops that it makes must be lowered as they are.
// RUN: terrace run %s | FileCheck %s
// RUN: terrace run %s -O0 | FileCheck %s

func.func @combine(%x: i32, %y: i32, %column: vector<2x1xi32>) {
  %zero = arith.constant dense<0> : vector<2xi32>
  %zeros = arith.constant dense<0> : vector<1x2xi32>
  %0 = vector.insert %x, %zero[1] : i32 into vector<2xi32>
  %1 = vector.insert %y, %0[0] : i32 into vector<2xi32>
  %2 = vector.insert %1, %zeros[0] : vector<2xi32> into vector<1x2xi32>
  // CHECK: ( ( 2, 1 ) )
  func.call @show(%2) : (vector<1x2xi32>) -> ()
  %3 = vector.shape_cast %column : vector<2x1xi32> to vector<2xi32>
  // CHECK-NEXT: ( 3, 4 )
  vector.print %3 : vector<2xi32>
  return
}

func.func @show(%v: vector<1x2xi32>) {
  vector.print %v : vector<1x2xi32>
  return
}

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %column = arith.constant dense<[[3], [4]]> : vector<2x1xi32>
  call @combine(%one, %two, %column) : (i32, i32, vector<2x1xi32>) -> ()
  return
}
