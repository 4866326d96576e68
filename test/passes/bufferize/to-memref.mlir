// RUN: terrace opt %s --convert-bufferization-to-memref | FileCheck %s

// CHECK-LABEL: func.func @clone_allocates_and_copies(
// CHECK: %[[SIZE:.*]] = memref.dim %arg0
// CHECK-NEXT: %[[COPY:.*]] = memref.alloc(%[[SIZE]])
// CHECK-NEXT: memref.copy %arg0, %[[COPY]]
// CHECK-NEXT: return %[[COPY]]
func.func @clone_allocates_and_copies(%a: memref<?xf32>) -> memref<?xf32> {
  %b = bufferization.clone %a : memref<?xf32> to memref<?xf32>
  return %b : memref<?xf32>
}

// CHECK-LABEL: func.func @dealloc_tests_its_condition(
// CHECK-NEXT: scf.if %arg1
// CHECK-NEXT: memref.dealloc %arg0
func.func @dealloc_tests_its_condition(%a: memref<4xf32>, %owned: i1) {
  bufferization.dealloc (%a : memref<4xf32>) if (%owned)
  return
}
