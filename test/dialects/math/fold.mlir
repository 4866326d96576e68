// RUN: terrace opt %s --canonicalize --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @ties(
// CHECK-NEXT: %cst = arith.constant dense<[-1.000000e+00, 2.000000e+00, 3.000000e+00]> : vector<3xf16>
// CHECK-NEXT: %cst_0 = arith.constant dense<[-0.000000e+00, 2.000000e+00, 2.000000e+00]> : vector<3xf16>
// CHECK-NEXT: return %cst, %cst_0 : vector<3xf16>, vector<3xf16>
func.func @ties() -> (vector<3xf16>, vector<3xf16>) {
  %x = arith.constant dense<[-0.5, 1.5, 2.5]> : vector<3xf16>
  %0 = math.round %x : vector<3xf16>
  %1 = math.roundeven %x : vector<3xf16>
  return %0, %1 : vector<3xf16>, vector<3xf16>
}

// CHECK-LABEL: func.func @outside_the_domain_stays(
// CHECK-NEXT: %cst = arith.constant 2.000000e+00 : f32
// CHECK-NEXT: %cst_0 = arith.constant 0.693147182 : f32
// CHECK-NEXT: %0 = math.asin %cst : f32
// CHECK-NEXT: return %cst_0, %0 : f32, f32
func.func @outside_the_domain_stays() -> (f32, f32) {
  %two = arith.constant 2.0 : f32
  %0 = math.log %two : f32
  %1 = math.asin %two : f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: func.func @integer_powers(
// CHECK-NEXT: %cst = arith.constant dense<[-13, -1, 0, 1]> : vector<4xi8>
// CHECK-NEXT: return %cst : vector<4xi8>
func.func @integer_powers() -> vector<4xi8> {
  %base = arith.constant dense<[3, -1, 2, 0]> : vector<4xi8>
  %exponent = arith.constant dense<[5, -3, -1, 0]> : vector<4xi8>
  %0 = math.ipowi %base, %exponent : vector<4xi8>
  return %0 : vector<4xi8>
}

// CHECK-LABEL: func.func @bit_counts_of_zero(
// CHECK-NEXT: %c7_i7 = arith.constant 7 : i7
// CHECK-NEXT: %c0_i7 = arith.constant 0 : i7
// CHECK-NEXT: return %c7_i7, %c0_i7 : i7, i7
func.func @bit_counts_of_zero() -> (i7, i7) {
  %zero = arith.constant 0 : i7
  %0 = math.ctlz %zero : i7
  %1 = math.ctpop %zero : i7
  return %0, %1 : i7, i7
}
