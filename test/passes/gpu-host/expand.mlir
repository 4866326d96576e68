// RUN: terrace opt %s --gpu-expand-memory-ops | FileCheck %s

// CHECK-LABEL: func.func @memset_keeps_a_token(
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%arg0 : memref<4xf32>)
// CHECK-NEXT: %[[T:.*]] = gpu.wait async
// CHECK-NEXT: return %[[T]]
func.func @memset_keeps_a_token(%m: memref<4xf32>, %x: f32, %t: !gpu.async.token) -> !gpu.async.token {
  %done = gpu.memset async [%t] %m, %x : memref<4xf32>, f32
  return %done : !gpu.async.token
}

// CHECK-LABEL: func.func @only_copies_with_gaps(
// CHECK-NEXT: memref.copy %arg1, %arg0
// CHECK-NEXT: gpu.memcpy %arg0, %arg2
func.func @only_copies_with_gaps(%m: memref<4xf32>, %gaps: memref<4xf32, strided<[2]>>, %n: memref<4xf32, strided<[1], offset: ?>>) {
  gpu.memcpy %m, %gaps : memref<4xf32>, memref<4xf32, strided<[2]>>
  gpu.memcpy %m, %n : memref<4xf32>, memref<4xf32, strided<[1], offset: ?>>
  return
}

// CHECK-LABEL: func.func @only_fitting_resources(
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: call @fillResource2DFloat
func.func @only_fitting_resources(%m: memref<?xf32>, %x: f32) {
  call @fillResource1DFloat(%m, %x) : (memref<?xf32>, f32) -> ()
  call @fillResource2DFloat(%m, %x) : (memref<?xf32>, f32) -> ()
  return
}

func.func private @fillResource1DFloat(memref<?xf32>, f32)
func.func private @fillResource2DFloat(memref<?xf32>, f32)
