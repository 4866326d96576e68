// RUN: terrace opt %s --split-input-file --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(func.func(spirv-flatten-memrefs,canonicalize))' | FileCheck %s

// CHECK-LABEL: func.func @views_become_arithmetic(
// CHECK: %[[FLAT:.*]] = memref.reinterpret_cast %arg0 to offset: [0], sizes: [32]
// CHECK: %[[ROWS:.*]] = arith.muli %arg1, %c8
// CHECK: %[[AT:.*]] = arith.addi %[[ROWS]], %c3
// CHECK: memref.load %[[FLAT]][%[[AT]]]
func.func @views_become_arithmetic(%a: memref<4x8xf32>, %i: index) -> f32 {
  %column = memref.subview %a[0, 3] [4, 1] [1, 1] : memref<4x8xf32> to memref<4xf32, strided<[8], offset: 3>>
  %0 = memref.load %column[%i] : memref<4xf32, strided<[8], offset: 3>>
  return %0 : f32
}

// CHECK-LABEL: func.func @choice_of_buffers_branches(
// CHECK: scf.if
// CHECK-NEXT: memref.store %arg3, %{{.*}} : memref<1xf32>
// CHECK: scf.if
// CHECK-NEXT: memref.store %arg3, %{{.*}} : memref<1xf32>
// CHECK-NOT: memref.store
func.func @choice_of_buffers_branches(%a: memref<f32>, %b: memref<i32>, %c: i1, %x: f32, %d: memref<f32>) {
  %either = arith.select %c, %a, %d : memref<f32>
  memref.store %x, %either[] : memref<f32>
  return
}

// CHECK-LABEL: func.func @carried_buffer_does_not(
// CHECK-NOT: scf.if
// CHECK: memref.store %arg3, %arg1[
// CHECK-NOT: scf.if
func.func @carried_buffer_does_not(%a: memref<4xf32>, %b: memref<4xf32>, %n: index, %x: f32, %end: index) {
  %0 = scf.for %i = %n to %end step %n iter_args(%same = %b) -> memref<4xf32> {
    memref.store %x, %same[%i] : memref<4xf32>
    scf.yield %same : memref<4xf32>
  }
  return
}

// -----

func.func @dynamic_allocation(%n: index) {
  // expected-error @+1 {{must have a static size in a kernel}}
  %0 = memref.alloca(%n) : memref<?xf32>
  return
}

// -----

// expected-error @+1 {{`gpu-flatten-kernel-args` makes them so}}
func.func @dynamic_strides(%a: memref<?x?xf32>) {
  return
}
