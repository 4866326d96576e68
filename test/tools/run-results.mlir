// RUN: terrace run %s | FileCheck %s --match-full-lines
// RUN: terrace run %s -O0 --verify-each | FileCheck %s --match-full-lines
// RUN: terrace run %s --print-asm --target-cpu x86-64-v3 | FileCheck %s --check-prefix=ASM
// ASM: terrace_entry
// RUN: terrace run --print-pipeline -O0 | FileCheck %s --check-prefix=PIPELINE --implicit-check-not=vectorize
// PIPELINE: builtin.module({{.*}}convert-linalg-to-loops

memref.global "private" constant @table : memref<2x3xi16> = dense<[[1, 2, 3], [4, 5, -6]]>

// CHECK: 1
// CHECK-NEXT: -3
// CHECK-NEXT: 0.1
// CHECK-NEXT: -inf
// CHECK-NEXT: 1.5
// CHECK-NEXT{LITERAL}: [[[1.0, 2.0]], [[3.0, 4.0]]]
// CHECK-NEXT{LITERAL}: [[], []]
// CHECK-NEXT{LITERAL}: [[2], [5]]
!column = memref<2x1xi16, strided<[3, 1], offset: 1>>
func.func @main() -> (i1, i8, f32, f64, f16, tensor<2x1x2xf32>, tensor<2x0xf32>, !column) {
  %truth = arith.constant true
  %byte = arith.constant -3 : i8
  %single = arith.constant 0.1 : f32
  %double = arith.constant 0xFFF0000000000000 : f64
  %half = arith.constant 1.5 : f16
  %cube = arith.constant dense<[[[1.0, 2.0]], [[3.0, 4.0]]]> : tensor<2x1x2xf32>
  %empty = tensor.empty() : tensor<2x0xf32>
  %table = memref.get_global @table : memref<2x3xi16>
  %column = memref.subview %table[0, 1] [2, 1] [1, 1] : memref<2x3xi16> to !column
  return %truth, %byte, %single, %double, %half, %cube, %empty, %column
    : i1, i8, f32, f64, f16, tensor<2x1x2xf32>, tensor<2x0xf32>, !column
}
