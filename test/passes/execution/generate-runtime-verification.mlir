// RUN: terrace opt %s --generate-runtime-verification | FileCheck %s

// CHECK-LABEL: func.func @unknown_index(
// CHECK: %[[INSIDE:.+]] = arith.cmpi ult, %arg1, %c4
// CHECK: cf.assert {{.*}}.mlir:[[@LINE+3]]:12: error: 'memref.load' op is out of bounds in dimension 0"
// CHECK-NEXT: memref.load
func.func @unknown_index(%values: memref<4xf32>, %i: index) -> f32 {
  %value = memref.load %values[%i] : memref<4xf32>
  return %value : f32
}

// CHECK-LABEL: func.func @known_to_hold(
// CHECK-NOT: cf.assert
func.func @known_to_hold(%values: memref<4xi32>, %t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %value = memref.load %values[%c0] : memref<4xi32>
  %half = arith.divsi %value, %two : i32
  %size = tensor.dim %t, %c0 : tensor<?xi32>
  %empty = tensor.empty(%size) : tensor<?xi32>
  %copy = linalg.copy ins(%t : tensor<?xi32>) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  return %copy : tensor<?xi32>
}
