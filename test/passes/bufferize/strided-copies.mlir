// RUN: terrace opt %s --expand-strided-copies | FileCheck %s

// CHECK-LABEL: func.func @rows(
// CHECK: scf.for %[[I:.+]] =
// CHECK: %[[FROM:.+]] = memref.subview %arg0[%[[I]], 0, 0] [1, 2, 4]
// CHECK: %[[TO:.+]] = memref.subview %arg1[%[[I]], 0, 0] [1, 2, 4]
// CHECK-NEXT: memref.copy %[[FROM]], %[[TO]]
func.func @rows(%from: memref<?x2x4xf32>, %to: memref<?x2x4xf32, strided<[16, 4, 1]>>) {
  memref.copy %from, %to : memref<?x2x4xf32> to memref<?x2x4xf32, strided<[16, 4, 1]>>
  return
}

// CHECK-LABEL: func.func @elements(
// CHECK: scf.for
// CHECK-NEXT: memref.load
// CHECK-NEXT: memref.store
func.func @elements(%from: memref<4xf32, strided<[?]>>, %to: memref<4xf32>) {
  memref.copy %from, %to : memref<4xf32, strided<[?]>> to memref<4xf32>
  return
}

// CHECK-LABEL: func.func @contiguous(
// CHECK-NEXT: memref.copy
func.func @contiguous(%from: memref<2x4xf32, strided<[4, 1], offset: ?>>, %to: memref<2x4xf32>) {
  memref.copy %from, %to : memref<2x4xf32, strided<[4, 1], offset: ?>> to memref<2x4xf32>
  return
}
