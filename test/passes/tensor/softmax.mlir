// RUN: terrace opt %s --linalg-decompose-softmax --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @tensors
// CHECK: %[[MAX:.*]] = linalg.generic {{.*}}["reduction", "parallel"]} ins(%arg0 :
// CHECK: arith.maxnumf
// CHECK: %[[EXP:.*]] = linalg.generic {{.*}} ins(%arg0, %[[MAX]] :
// CHECK: math.exp
// CHECK: %[[SUM:.*]] = linalg.generic {{.*}} ins(%[[EXP]] :
// CHECK: %[[R:.*]] = linalg.generic {{.*}} ins(%[[EXP]], %[[SUM]] :
// CHECK: return %[[R]]
func.func @tensors(%in: tensor<3x?xf32>, %out: tensor<3x?xf32>) -> tensor<3x?xf32> {
  %r = linalg.softmax dimension(0) ins(%in : tensor<3x?xf32>) outs(%out : tensor<3x?xf32>) -> tensor<3x?xf32>
  return %r : tensor<3x?xf32>
}

// CHECK-LABEL: @buffers
// CHECK-COUNT-2: memref.dealloc
func.func @buffers(%in: memref<3xf32>, %out: memref<3xf32>) {
  linalg.softmax dimension(0) ins(%in : memref<3xf32>) outs(%out : memref<3xf32>)
  return
}

// -----

func.func @integers(%m: memref<3xi32>) {
  // expected-error @+1 {{of floats}}
  linalg.softmax dimension(0) ins(%m : memref<3xi32>) outs(%m : memref<3xi32>)
  return
}
