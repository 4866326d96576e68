// RUN: terrace opt %s --math-polynomial-approximation | FileCheck %s
// RUN: terrace opt %s --math-polynomial-approximation=scalars -o %t && FileCheck %s --check-prefix=SCALARS < %t
// RUN: terrace run %t | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: func.func @halves(
// CHECK: arith.extf %arg0 : vector<2x2xf16> to vector<2x2xf32>
// CHECK-NOT: math.tanh
// CHECK: arith.truncf
func.func @halves(%x: vector<2x2xf16>) -> vector<2x2xf16> {
  %y = math.tanh %x : vector<2x2xf16>
  return %y : vector<2x2xf16>
}

// CHECK-LABEL: func.func @scalar(
// CHECK-NEXT: math.exp
// SCALARS-NOT: math.exp
func.func @scalar(%x: f32) -> f32 {
  %y = math.exp %x : f32
  return %y : f32
}

// CHECK-LABEL: func.func @constant_powers(
// CHECK: %[[SQUARE:.+]] = arith.mulf %arg0, %arg0
// CHECK-NEXT: arith.mulf %[[SQUARE]], %arg0
// CHECK-NEXT: math.powf
func.func @constant_powers(%x: f64) -> (f64, f64) {
  %three = arith.constant 3 : i64
  %fraction = arith.constant 2.5 : f64
  %cube = math.fpowi %x, %three : f64, i64
  %other = math.powf %x, %fraction : f64
  return %cube, %other : f64, f64
}

func.func @huge_angles(%x: vector<2x1xf32>, %y: vector<f32>, %z: f32) {
  %sin, %cos = math.sincos %x : vector<2x1xf32>
  vector.print %sin : vector<2x1xf32>
  %tan = math.tan %y : vector<f32>
  vector.print %tan : vector<f32>
  %scalar = math.cos %z : f32
  vector.print %scalar : f32
  return
}

func.func @main() {
  %halves = arith.constant dense<[[0.0, 0.5], [-1.0, 100.0]]> : vector<2x2xf16>
  %tanh = call @halves(%halves) : (vector<2x2xf16>) -> vector<2x2xf16>
  // VALUES: ( ( 0, 0.462158 ), ( -0.761719, 1 ) )
  vector.print %tanh : vector<2x2xf16>
  %x = arith.constant dense<[[1.0], [1.0e10]]> : vector<2x1xf32>
  %y = arith.constant dense<1.0e10> : vector<f32>
  %z = arith.constant 1.0e10 : f32
  // VALUES-NEXT: ( ( 0.841471 ), ( -0.487506 ) )
  // VALUES-NEXT: ( -0.55835 )
  // VALUES-NEXT: 0.87312
  call @huge_angles(%x, %y, %z) : (vector<2x1xf32>, vector<f32>, f32) -> ()
  return
}
