// The innermost loops of a nest keep their pointers in registers, however many values the outer loops hold.
// RUN: terrace run %s --target-cpu x86-64-v3 --print-asm | FileCheck %s

// CHECK:     vfmadd231ps
// CHECK-NOT: rsp
// CHECK:     cmp

func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %product = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %product : tensor<?x?xf32>
}
