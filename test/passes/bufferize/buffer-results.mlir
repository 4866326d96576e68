// RUN: terrace opt %s --drop-equivalent-buffer-results --buffer-results-to-out-params | FileCheck %s
// RUN: terrace opt %s --buffer-results-to-out-params='hoist-static-allocs add-result-attr modify-public-functions' \
// RUN:   | FileCheck %s --check-prefix=HOIST
// RUN: terrace opt %s --ownership-based-buffer-deallocation --buffer-deallocation-simplification \
// RUN:   --bufferization-lower-deallocations | FileCheck %s --check-prefix=FREE

// CHECK-LABEL: func.func private @callee(%arg0: memref<4xf32>, %arg1: i32, %arg2: memref<4xf32>) -> i32
// CHECK: memref.copy %alloc, %arg2
// HOIST-LABEL: func.func private @callee(
// HOIST-SAME: %arg2: memref<4xf32> {bufferize.result}, %arg3: memref<4xf32> {bufferize.result}) -> i32
// HOIST-NEXT: memref.copy %arg0, %arg3
// HOIST-NEXT: memref.copy %arg0, %arg2
// HOIST-NEXT: return %arg1
func.func private @callee(%data: memref<4xf32>, %n: i32) -> (memref<4xf32>, i32, memref<4xf32>) {
  %new = memref.alloc() : memref<4xf32>
  memref.copy %data, %new : memref<4xf32> to memref<4xf32>
  return %data, %n, %new : memref<4xf32>, i32, memref<4xf32>
}

// CHECK-LABEL: func.func @caller(
// CHECK-NEXT: %[[OUT:.+]] = memref.alloc()
// CHECK-NEXT: call @callee(%arg0, %arg1, %[[OUT]])
// CHECK-NEXT: memref.copy %arg0, %[[OUT]]
// CHECK-NEXT: return %[[OUT]]
// HOIST-LABEL: func.func @caller({{.*}} {bufferize.result}) {
// FREE-LABEL: func.func @caller(
// FREE: memref.dealloc %0#0
// FREE-NEXT: return %0#2
func.func @caller(%data: memref<4xf32>, %n: i32) -> memref<4xf32> {
  %results:3 = call @callee(%data, %n) : (memref<4xf32>, i32) -> (memref<4xf32>, i32, memref<4xf32>)
  memref.copy %results#0, %results#2 : memref<4xf32> to memref<4xf32>
  return %results#2 : memref<4xf32>
}
