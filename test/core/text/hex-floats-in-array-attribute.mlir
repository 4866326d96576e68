// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// An f64 printed in hexadecimal inside an array must keep its type, or it would read back as an
// integer.
module attributes {
  demo.list = [0x7FF0000000000000 : f64, 1.5, 0x7FF0000000000000, [0x7FF8000000000001 : f64], 7 : i64, 7 : index],
  demo.packed = array<f64: 0x7FF0000000000000, -0.0, 1.0e300>
} {
}

// CHECK: module attributes {demo.list = [0x7FF0000000000000 : f64, 1.500000e+00, 9218868437227405312, [0x7FF8000000000001 : f64], 7, 7 : index], demo.packed = array<f64: 0x7FF0000000000000, -0.000000e+00, 1.000000e+300>} {
// CHECK-NEXT: }
