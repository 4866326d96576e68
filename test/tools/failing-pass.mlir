// RUN: not terrace opt %s --cse --linalg-decompose-softmax --mlir-print-ir-after-failure \
// RUN:   --mlir-pass-pipeline-crash-reproducer=%t 2>&1 | FileCheck %s --implicit-check-not="IR Dump"
// CHECK: IR Dump After DecomposeSoftmax Failed
// CHECK: failing-pass.mlir:[[@LINE+8]]:3: error:

// RUN: FileCheck %s --check-prefix=SAVED < %t
// SAVED: linalg.softmax
// SAVED: pipeline: "builtin.module(cse,linalg-decompose-softmax)"
// RUN: not terrace opt %t --linalg-decompose-softmax 2>&1 | FileCheck %s --check-prefix=AGAIN
// AGAIN: failing-pass.mlir:[[@LINE+2]]:3: error:
func.func @integers(%m: memref<3xi32>) {
  linalg.softmax dimension(0) ins(%m : memref<3xi32>) outs(%m : memref<3xi32>)
  return
}
