// RUN: terrace opt %s --split-input-file --canonicalize --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @waits(%arg0: !gpu.async.token) {
// CHECK-NEXT:   gpu.wait [%arg0]
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @waits(%token: !gpu.async.token) {
  %empty = gpu.wait async
  %renamed = gpu.wait async [%token]
  gpu.wait [%empty]
  gpu.wait [%empty, %renamed]
  return
}

// -----

// CHECK-LABEL: func.func @unread_copy_and_size(%arg0: index, %arg1: memref<?xf32>) -> index {
// CHECK-NEXT:   %memref = gpu.alloc  (%arg0) : memref<?xf32>
// CHECK-NEXT:   gpu.dealloc  %memref : memref<?xf32>
// CHECK-NEXT:   %memref_0 = gpu.alloc  (%arg0) : memref<?xf32>
// CHECK-NEXT:   gpu.memcpy  %memref_0, %arg1 : memref<?xf32>, memref<?xf32>
// CHECK-NEXT:   "toy.use"(%memref_0) : (memref<?xf32>) -> ()
// CHECK-NEXT:   return %arg0 : index
// CHECK-NEXT: }
func.func @unread_copy_and_size(%n: index, %host: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %unread = gpu.alloc (%n) : memref<?xf32>
  gpu.memcpy %unread, %host : memref<?xf32>, memref<?xf32>
  gpu.dealloc %unread : memref<?xf32>
  %read = gpu.alloc (%n) : memref<?xf32>
  gpu.memcpy %read, %host : memref<?xf32>, memref<?xf32>
  "toy.use"(%read) : (memref<?xf32>) -> ()
  %size = memref.dim %read, %c0 : memref<?xf32>
  return %size : index
}

// -----

// CHECK-LABEL: func.func @launch(%arg0: index, %arg1: f32) {
// CHECK-NEXT:   %c0 = arith.constant 0 : index
// CHECK-NEXT:   %c1 = arith.constant 1 : index
// CHECK-NEXT:   gpu.launch blocks(%arg2, %arg3, %arg4) in (%arg8 = %arg0, %arg9 = %c1, %arg10 = %c1) threads(%arg5, %arg6, %arg7) in (%arg11 = %c1, %arg12 = %arg0, %arg13 = %arg0) {
// CHECK-NEXT:     gpu.barrier
// CHECK-NEXT:     %0 = gpu.all_reduce  add %arg1 uniform {
// CHECK-NEXT:     } : (f32) -> f32
// CHECK-NEXT:     %1 = gpu.subgroup_broadcast %0,  first_active_lane : f32
// CHECK-NEXT:     "toy.use"(%arg2, %c0, %c0, %arg6, %1) : (index, index, index, index, f32) -> ()
// CHECK-NEXT:     gpu.terminator
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @launch(%n: index, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %n, %sz = %n) {
    gpu.barrier
    gpu.barrier
    %0 = gpu.all_reduce add %x {} : (f32) -> f32
    %1 = gpu.subgroup_reduce add %0 cluster(size = 1) : (f32) -> f32
    %2 = gpu.subgroup_broadcast %1, first_active_lane : f32
    %3 = gpu.subgroup_broadcast %2, first_active_lane : f32
    "toy.use"(%bx, %by, %tx, %ty, %3) : (index, index, index, index, f32) -> ()
    gpu.terminator
  }
  return
}
