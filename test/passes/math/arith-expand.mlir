// The expansions are folded, and must agree with the folds of the ops themselves.
// RUN: terrace opt %s --arith-expand="include-bf16 include-f4e2m1 include-f8e8m0" > %t
// RUN: FileCheck %s --check-prefix=GONE < %t
// RUN: terrace opt %t --canonicalize | FileCheck %s
// RUN: terrace opt %s --canonicalize | FileCheck %s

// GONE-NOT: arith.{{ceildiv|floordiv|max|min|truncf|extf}}

// CHECK-LABEL: func.func @divisions(
// CHECK-NEXT: %cst = arith.constant dense<[-18, 19, 0, -1, 0]> : vector<5xi8>
// CHECK-NEXT: %cst_0 = arith.constant dense<[-19, 18, -1, -1, 0]> : vector<5xi8>
// CHECK-NEXT: %cst_1 = arith.constant dense<[19, 1, 1, 36, 0]> : vector<5xi8>
// CHECK-NEXT: return %cst, %cst_0, %cst_1 : vector<5xi8>, vector<5xi8>, vector<5xi8>
func.func @divisions() -> (vector<5xi8>, vector<5xi8>, vector<5xi8>) {
  %x = arith.constant dense<[-128, -128, 127, -7, 0]> : vector<5xi8>
  %y = arith.constant dense<[7, -7, -128, 7, -2]> : vector<5xi8>
  %0 = arith.ceildivsi %x, %y : vector<5xi8>
  %1 = arith.floordivsi %x, %y : vector<5xi8>
  %2 = arith.ceildivui %x, %y : vector<5xi8>
  return %0, %1, %2 : vector<5xi8>, vector<5xi8>, vector<5xi8>
}

// CHECK-LABEL: func.func @nans_and_zeros(
// CHECK-NEXT: %cst = arith.constant dense<[0x7FC00000, 0x7FC00000, 0.000000e+00, 0.000000e+00]> : vector<4xf32>
// CHECK-NEXT: %cst_0 = arith.constant dense<[0x7FC00000, 0x7FC00000, -0.000000e+00, -0.000000e+00]> : vector<4xf32>
// CHECK-NEXT: %cst_1 = arith.constant dense<[2.000000e+00, 1.000000e+00, 3.000000e+00, 0.000000e+00]> : vector<4xf32>
// CHECK-NEXT: return %cst, %cst_0, %cst_1 : vector<4xf32>, vector<4xf32>, vector<4xf32>
func.func @nans_and_zeros() -> (vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %x = arith.constant dense<[0x7FC00000, 1.0, -0.0, 0.0]> : vector<4xf32>
  %y = arith.constant dense<[2.0, 0x7FC00000, 0.0, -0.0]> : vector<4xf32>
  %z = arith.constant dense<[2.0, 0x7FC00000, 3.0, -3.0]> : vector<4xf32>
  %0 = arith.maximumf %x, %y : vector<4xf32>
  %1 = arith.minimumf %x, %y : vector<4xf32>
  %2 = arith.maxnumf %x, %z : vector<4xf32>
  return %0, %1, %2 : vector<4xf32>, vector<4xf32>, vector<4xf32>
}

// CHECK-LABEL: func.func @narrowing(
// CHECK-NEXT: %cst = arith.constant dense<[2.560000e+02, 2.600000e+02, 0x7FC0, 0x7F80]> : vector<4xbf16>
// CHECK-NEXT: %cst_0 = arith.constant dense<[0.000000e+00, 1.000000e+00, 1.000000e+00, -2.000000e+00, 2.000000e+00, 4.000000e+00, 4.000000e+00, 6.000000e+00]> : vector<8xf4E2M1FN>
// CHECK-NEXT: %cst_1 = arith.constant dense<[1.000000e+00, 2.000000e+00, 5.877470e-39, 1.175490e-38]> : vector<4xf8E8M0FNU>
// CHECK-NEXT: return %cst, %cst_0, %cst_1 : vector<4xbf16>, vector<8xf4E2M1FN>, vector<4xf8E8M0FNU>
func.func @narrowing() -> (vector<4xbf16>, vector<8xf4E2M1FN>, vector<4xf8E8M0FNU>) {
  %x = arith.constant dense<[257.0, 259.0, 0x7F800001, 0x7F7FFFFF]> : vector<4xf32>
  %y = arith.constant dense<[0.25, 0.75, 1.25, -1.75, 2.5, 3.5, 5.0, 5.1]> : vector<8xf32>
  %z = arith.constant dense<[1.4, 1.5, 0x00500000, 0x00600000]> : vector<4xf32>
  %0 = arith.truncf %x : vector<4xf32> to vector<4xbf16>
  %1 = arith.truncf %y : vector<8xf32> to vector<8xf4E2M1FN>
  %2 = arith.truncf %z : vector<4xf32> to vector<4xf8E8M0FNU>
  return %0, %1, %2 : vector<4xbf16>, vector<8xf4E2M1FN>, vector<4xf8E8M0FNU>
}

// CHECK-LABEL: func.func @widening(
// CHECK-NEXT: %cst = arith.constant dense<[-0.000000e+00, 5.000000e-01, 1.500000e+00, -6.000000e+00]> : vector<4xf32>
// CHECK-NEXT: %cst_0 = arith.constant dense<[5.87747175E-39, 4.000000e+00, 0x7FC00000]> : vector<3xf32>
// CHECK-NEXT: return %cst, %cst_0 : vector<4xf32>, vector<3xf32>
func.func @widening() -> (vector<4xf32>, vector<3xf32>) {
  %x = arith.constant dense<[-0.0, 0.5, 1.5, -6.0]> : vector<4xf4E2M1FN>
  %y = arith.constant dense<[0x00, 4.0, 0xFF]> : vector<3xf8E8M0FNU>
  %0 = arith.extf %x : vector<4xf4E2M1FN> to vector<4xf32>
  %1 = arith.extf %y : vector<3xf8E8M0FNU> to vector<3xf32>
  return %0, %1 : vector<4xf32>, vector<3xf32>
}
