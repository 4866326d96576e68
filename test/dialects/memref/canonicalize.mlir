// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @constant_size(
// CHECK-NEXT: %[[M:.+]] = memref.alloc() : memref<3xf32>
// CHECK-NEXT: memref.load %[[M]][%arg0] : memref<3xf32>
func.func @constant_size(%i: index) -> f32 {
  %c3 = arith.constant 3 : index
  %m = memref.alloc(%c3) : memref<?xf32>
  %x = memref.load %m[%i] : memref<?xf32>
  return %x : f32
}

// CHECK-LABEL: func.func @buffer_that_is_never_read(
// CHECK-NEXT: return
func.func @buffer_that_is_never_read(%x: f32) {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  memref.dealloc %m : memref<f32>
  return
}

// CHECK-LABEL: func.func @buffer_that_is_stored_stays(
// CHECK-NEXT: memref.alloc
func.func @buffer_that_is_stored_stays(%holder: memref<memref<f32>>) {
  %m = memref.alloc() : memref<f32>
  memref.store %m, %holder[] : memref<memref<f32>>
  return
}

// The kept dimension is the middle one, although all three end up with size one.
// CHECK-LABEL: func.func @subview_drops_the_same_dimensions(
// CHECK-NEXT: memref.subview %arg0[0, 1, 2] [1, 1, 1] [1, 1, 1]
// CHECK-SAME: memref<3x4x5xi32> to memref<1xi32, strided<[5], offset: 7>>
func.func @subview_drops_the_same_dimensions(%m: memref<3x4x5xi32>) -> memref<?xi32, strided<[?], offset: ?>> {
  %c1 = arith.constant 1 : index
  %0 = memref.cast %m : memref<3x4x5xi32> to memref<?x?x?xi32>
  %1 = memref.subview %0[0, 1, 2] [1, %c1, 1] [1, 1, 1] : memref<?x?x?xi32> to memref<?xi32, strided<[?], offset: ?>>
  return %1 : memref<?xi32, strided<[?], offset: ?>>
}

// CHECK-LABEL: func.func @subview_of_everything(
// CHECK-NEXT: return %arg0
func.func @subview_of_everything(%m: memref<4x8xf32>) -> memref<4x8xf32> {
  %0 = memref.subview %m[0, 0] [4, 8] [1, 1] : memref<4x8xf32> to memref<4x8xf32, strided<[8, 1]>>
  %1 = memref.cast %0 : memref<4x8xf32, strided<[8, 1]>> to memref<4x8xf32>
  return %1 : memref<4x8xf32>
}

// CHECK-LABEL: func.func @size_of_views(
// CHECK-NEXT: return %arg1
func.func @size_of_views(%m: memref<4x8xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = memref.subview %m[0, 0] [2, %n] [1, 1] : memref<4x8xf32> to memref<2x?xf32, strided<[8, 1]>>
  %1 = memref.transpose %0 (i, j) -> (j, i) : memref<2x?xf32, strided<[8, 1]>> to memref<?x2xf32, strided<[1, 8]>>
  %2 = memref.dim %1, %c0 : memref<?x2xf32, strided<[1, 8]>>
  return %2 : index
}

// CHECK-LABEL: func.func @copies_that_do_nothing(
// CHECK-NEXT: return
func.func @copies_that_do_nothing(%m: memref<4xf32>, %a: memref<0xf32>, %b: memref<0xf32>) {
  %0 = memref.cast %m : memref<4xf32> to memref<?xf32>
  memref.copy %0, %m : memref<?xf32> to memref<4xf32>
  memref.copy %a, %b : memref<0xf32> to memref<0xf32>
  return
}

// CHECK-LABEL: func.func @static_metadata(
// CHECK-NEXT: %[[EIGHT:.+]] = arith.constant 8 : index
// CHECK-NEXT: return %[[EIGHT]]
func.func @static_metadata(%m: memref<?x8xf32>) -> index {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
      : memref<?x8xf32> -> memref<f32>, index, index, index, index, index
  return %strides#0 : index
}

// CHECK-LABEL: func.func @only_a_scope_that_allocates_stays(
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.alloca_scope
func.func @only_a_scope_that_allocates_stays(%m: memref<f32>, %x: f32) {
  memref.alloca_scope {
    memref.store %x, %m[] : memref<f32>
  }
  memref.alloca_scope {
    %0 = memref.alloca() : memref<f32>
    memref.copy %0, %m : memref<f32> to memref<f32>
  }
  return
}
