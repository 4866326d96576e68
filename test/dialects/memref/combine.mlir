// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @reinterpreted_as_it_was
// CHECK-NEXT: memref.cast %arg0
// CHECK-NEXT: memref.reinterpret_cast %arg0 to offset: [1]
func.func @reinterpreted_as_it_was(%m: memref<4xf32>) -> (memref<4xf32, strided<[1]>>, memref<3xf32, strided<[1], offset: 1>>) {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index, index, index
  %0 = memref.reinterpret_cast %base to offset: [0], sizes: [4], strides: [1] : memref<f32> to memref<4xf32, strided<[1]>>
  %1 = memref.reinterpret_cast %base to offset: [1], sizes: [3], strides: [1] : memref<f32> to memref<3xf32, strided<[1], offset: 1>>
  return %0, %1 : memref<4xf32, strided<[1]>>, memref<3xf32, strided<[1], offset: 1>>
}

// CHECK-LABEL: @two_reshapes_are_one
// CHECK-NEXT: memref.collapse_shape %arg0 {{\[\[}}0], [1, 2]]
// CHECK-NEXT: return
func.func @two_reshapes_are_one(%m: memref<2x3x4xf32>) -> memref<2x12xf32> {
  %0 = memref.collapse_shape %m [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
  %1 = memref.expand_shape %0 [[0, 1]] output_shape [2, 12] : memref<24xf32> into memref<2x12xf32>
  return %1 : memref<2x12xf32>
}
