// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @there_and_back(
// CHECK-NEXT: return %arg0
func.func @there_and_back(%m: memref<4xf32>) -> memref<4xf32> {
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  %0 = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  return %0 : memref<4xf32>
}

// CHECK-LABEL: func.func @unknown_strides_are_not_cast_away(
// CHECK-NOT: memref.cast
func.func @unknown_strides_are_not_cast_away(%m: memref<?x?xf32, strided<[?, 1]>>) -> memref<?x?xf32> {
  %t = bufferization.to_tensor %m : memref<?x?xf32, strided<[?, 1]>> to tensor<?x?xf32>
  %0 = bufferization.to_buffer %t : tensor<?x?xf32> to memref<?x?xf32>
  return %0 : memref<?x?xf32>
}

// CHECK-LABEL: func.func @written_buffer_is_another_tensor(
// CHECK: bufferization.to_tensor
func.func @written_buffer_is_another_tensor(%t: tensor<f32>, %x: f32) -> tensor<f32> {
  %m = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  memref.store %x, %m[] : memref<f32>
  %0 = bufferization.to_tensor %m : memref<f32> to tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func.func @nothing_to_free(
// CHECK-NEXT: %[[FALSE:.+]] = arith.constant false
// CHECK-NEXT: return %[[FALSE]]
func.func @nothing_to_free(%m: memref<f32>) -> i1 {
  %false = arith.constant false
  %0 = bufferization.dealloc (%m : memref<f32>) if (%false) retain (%m : memref<f32>)
  return %0 : i1
}
