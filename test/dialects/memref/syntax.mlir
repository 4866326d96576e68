// RUN: terrace opt %s | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | FileCheck %s

// CHECK: memref.global "private" constant @table : memref<2xf32> = dense<[1.000000e+00, 2.000000e+00]> {alignment = 64 : i64}
memref.global "private" constant @table : memref<2xf32> = dense<[1.000000e+00, 2.000000e+00]> {alignment = 64 : i64}
// CHECK: memref.global @scratch : memref<2xf32> = uninitialized
memref.global @scratch : memref<2xf32> = uninitialized
// CHECK: memref.global "private" @external : memref<i8>
memref.global "private" @external : memref<i8>
func.func @allocation(%arg0: index, %arg1: f32) {
  // CHECK: %alloc = memref.alloc(%arg0)[%arg0] {alignment = 8 : i64} : memref<?xf32, strided<[1], offset: ?>>
  %alloc = memref.alloc(%arg0)[%arg0] {alignment = 8 : i64} : memref<?xf32, strided<[1], offset: ?>>
  // CHECK: %alloca = memref.alloca() : memref<4xi8>
  %alloca = memref.alloca() : memref<4xi8>
  // CHECK: %0 = memref.realloc %alloca(%arg0) : memref<4xi8> to memref<?xi8>
  %0 = memref.realloc %alloca(%arg0) : memref<4xi8> to memref<?xi8>
  // CHECK: memref.dealloc %0 : memref<?xi8>
  memref.dealloc %0 : memref<?xi8>
  // CHECK: %1 = memref.alloca_scope  -> (f32) {
  %1 = memref.alloca_scope  -> (f32) {
    // CHECK: memref.alloca_scope.return %arg1 : f32
    memref.alloca_scope.return %arg1 : f32
  }
  // CHECK: memref.alloca_scope  {
  memref.alloca_scope  {
  }
  // CHECK: %2 = memref.get_global @table : memref<2xf32>
  %2 = memref.get_global @table : memref<2xf32>
  return
}
func.func @access(%arg0: memref<8xf32>, %arg1: index, %arg2: memref<i32>) {
  // CHECK: %0 = memref.load %arg0[%arg1] {nontemporal = true} : memref<8xf32>
  %0 = memref.load %arg0[%arg1] {nontemporal = true} : memref<8xf32>
  // CHECK: memref.store %0, %arg0[%arg1] {alignment = 4 : i64} : memref<8xf32>
  memref.store %0, %arg0[%arg1] {alignment = 4 : i64} : memref<8xf32>
  // CHECK: memref.copy %arg0, %arg0 : memref<8xf32> to memref<8xf32>
  memref.copy %arg0, %arg0 : memref<8xf32> to memref<8xf32>
  // CHECK: memref.prefetch %arg0[%arg1], write, locality<2>, instr : memref<8xf32>
  memref.prefetch %arg0[%arg1], write, locality<2>, instr : memref<8xf32>
  // CHECK: %1 = memref.atomic_rmw maximumf %0, %arg0[%arg1] : (f32, memref<8xf32>) -> f32
  %1 = memref.atomic_rmw maximumf %0, %arg0[%arg1] : (f32, memref<8xf32>) -> f32
  // CHECK: %2 = memref.generic_atomic_rmw %arg0[%arg1] : memref<8xf32> {
  %2 = memref.generic_atomic_rmw %arg0[%arg1] : memref<8xf32> {
  ^bb0(%arg3: f32):
    // CHECK: memref.atomic_yield %arg3 : f32
    memref.atomic_yield %arg3 : f32
  }
  // CHECK: memref.dma_start %arg0[%arg1], %arg0[%arg1], %arg1, %arg2[], %arg1, %arg1 : memref<8xf32>, memref<8xf32>, memref<i32>
  memref.dma_start %arg0[%arg1], %arg0[%arg1], %arg1, %arg2[], %arg1, %arg1 : memref<8xf32>, memref<8xf32>, memref<i32>
  // CHECK: memref.dma_wait %arg2[], %arg1 : memref<i32>
  memref.dma_wait %arg2[], %arg1 : memref<i32>
  return
}
func.func @views(%arg0: memref<4x8xf32>, %arg1: index, %arg2: memref<64xi8>, %arg3: memref<1xindex>) {
  // CHECK: %subview = memref.subview %arg0[0, %arg1] [4, 1] [1, 1] : memref<4x8xf32> to memref<4xf32, strided<[8], offset: ?>>
  %subview = memref.subview %arg0[0, %arg1] [4, 1] [1, 1] : memref<4x8xf32> to memref<4xf32, strided<[8], offset: ?>>
  // CHECK: %subview_0 = memref.subview %arg0[0, 0] [1, 8] [1, 1] : memref<4x8xf32> to memref<8xf32, strided<[1]>>
  %subview_0 = memref.subview %arg0[0, 0] [1, 8] [1, 1] : memref<4x8xf32> to memref<8xf32, strided<[1]>>
  // CHECK{LITERAL}: %expand_shape = memref.expand_shape %subview_0 [[0, 1]] output_shape [2, 4] : memref<8xf32, strided<[1]>> into memref<2x4xf32>
  %expand_shape = memref.expand_shape %subview_0 [[0, 1]] output_shape [2, 4] : memref<8xf32, strided<[1]>> into memref<2x4xf32>
  // CHECK{LITERAL}: %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<4x8xf32> into memref<32xf32>
  %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<4x8xf32> into memref<32xf32>
  // CHECK: %reshape = memref.reshape %arg0(%arg3) : (memref<4x8xf32>, memref<1xindex>) -> memref<?xf32>
  %reshape = memref.reshape %arg0(%arg3) : (memref<4x8xf32>, memref<1xindex>) -> memref<?xf32>
  // CHECK: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>
  %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>
  // CHECK: %view = memref.view %arg2[%arg1][%arg1] : memref<64xi8> to memref<?xf32>
  %view = memref.view %arg2[%arg1][%arg1] : memref<64xi8> to memref<?xf32>
  // CHECK: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1], strides: [1] : memref<4x8xf32> to memref<?xf32>
  %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1], strides: [1] : memref<4x8xf32> to memref<?xf32>
  // CHECK: %cast = memref.cast %arg0 : memref<4x8xf32> to memref<*xf32>
  %cast = memref.cast %arg0 : memref<4x8xf32> to memref<*xf32>
  // CHECK: %memspacecast = memref.memory_space_cast %arg2 : memref<64xi8> to memref<64xi8, 1>
  %memspacecast = memref.memory_space_cast %arg2 : memref<64xi8> to memref<64xi8, 1>
  // CHECK: %assume_align = memref.assume_alignment %arg2, 16 : memref<64xi8>
  %assume_align = memref.assume_alignment %arg2, 16 : memref<64xi8>
  // CHECK: %0:2 = memref.distinct_objects %arg0, %arg2 : memref<4x8xf32>, memref<64xi8>
  %0:2 = memref.distinct_objects %arg0, %arg2 : memref<4x8xf32>, memref<64xi8>
  return
}
func.func @metadata(%arg0: memref<?xf32>, %arg1: index) {
  // CHECK: %dim = memref.dim %arg0, %arg1 : memref<?xf32>
  %dim = memref.dim %arg0, %arg1 : memref<?xf32>
  // CHECK: %0 = memref.rank %arg0 : memref<?xf32>
  %0 = memref.rank %arg0 : memref<?xf32>
  // CHECK: %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<?xf32> -> index
  %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<?xf32> -> index
  // CHECK: %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %arg0 : memref<?xf32> -> memref<f32>, index, index, index
  %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %arg0 : memref<?xf32> -> memref<f32>, index, index, index
  return
}
