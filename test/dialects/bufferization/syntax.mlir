// RUN: terrace opt %s | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | FileCheck %s

func.func @tensors(%arg0: tensor<?xf32>, %arg1: index) {
  // CHECK: %0 = bufferization.alloc_tensor(%arg1) : tensor<?xf32>
  %0 = bufferization.alloc_tensor(%arg1) : tensor<?xf32>
  // CHECK: %1 = bufferization.alloc_tensor() copy(%arg0) size_hint=%arg1 {memory_space = 1 : i64} : tensor<?xf32>
  %1 = bufferization.alloc_tensor() copy(%arg0) size_hint=%arg1 {memory_space = 1 : i64} : tensor<?xf32>
  // CHECK: %2 = bufferization.to_buffer %arg0 read_only : tensor<?xf32> to memref<?xf32>
  %2 = bufferization.to_buffer %arg0 read_only : tensor<?xf32> to memref<?xf32>
  // CHECK: %3 = bufferization.to_tensor %2 restrict writable : memref<?xf32> to tensor<?xf32>
  %3 = bufferization.to_tensor %2 restrict writable : memref<?xf32> to tensor<?xf32>
  // CHECK: %4 = bufferization.materialize_in_destination %arg0 in %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %4 = bufferization.materialize_in_destination %arg0 in %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  // CHECK: bufferization.materialize_in_destination %arg0 in restrict writable %2 : (tensor<?xf32>, memref<?xf32>) -> ()
  bufferization.materialize_in_destination %arg0 in restrict writable %2 : (tensor<?xf32>, memref<?xf32>) -> ()
  // CHECK: bufferization.dealloc_tensor %1 : tensor<?xf32>
  bufferization.dealloc_tensor %1 : tensor<?xf32>
  return
}
func.func @buffers(%arg0: memref<2xf32>, %arg1: i1) {
  // CHECK: %0 = bufferization.clone %arg0 : memref<2xf32> to memref<?xf32>
  %0 = bufferization.clone %arg0 : memref<2xf32> to memref<?xf32>
  // CHECK: %1 = bufferization.dealloc (%0 : memref<?xf32>) if (%arg1) retain (%arg0 : memref<2xf32>)
  %1 = bufferization.dealloc (%0 : memref<?xf32>) if (%arg1) retain (%arg0 : memref<2xf32>)
  return
}
