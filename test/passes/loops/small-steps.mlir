// RUN: terrace opt %s --affine-loop-unroll | FileCheck %s --check-prefix=UNROLL
// RUN: terrace opt %s --affine-loop-unroll=unroll-factor=-1 | FileCheck %s --check-prefix=FULL
// RUN: terrace opt %s --affine-loop-normalize | FileCheck %s --check-prefix=NORMAL
// RUN: terrace opt %s --affine-loop-invariant-code-motion | FileCheck %s --check-prefix=HOIST

// UNROLL-LABEL: func.func @fixed(
// UNROLL: %[[MAIN:.*]] = affine.for %{{.*}} = 3 to 11 step 8
// UNROLL-COUNT-4: arith.addf
// UNROLL: affine.for %{{.*}} = 11 to 14 step 2 iter_args(%{{.*}} = %[[MAIN]])
// FULL-LABEL: func.func @fixed(
// FULL-NOT: affine.for
// FULL-COUNT-6: arith.addf
// NORMAL: (d0 * 2 + 3)
// NORMAL: affine.for %{{.*}} = 0 to 6 iter_args
// HOIST-LABEL: func.func @fixed(
// HOIST-NEXT: affine.load %arg0[0]
// HOIST-NEXT: affine.for
// HOIST-NEXT: affine.load %arg0[5]
func.func @fixed(%a: memref<16xf32>, %x: f32) -> f32 {
  %sum = affine.for %i = 3 to 14 step 2 iter_args(%so_far = %x) -> f32 {
    %y = affine.load %a[0] : memref<16xf32>
    %z = affine.load %a[5] : memref<16xf32>
    %next = arith.addf %so_far, %y : f32
    affine.store %next, %a[5] : memref<16xf32>
    %unused = arith.index_cast %i : index to i32
    affine.yield %next : f32
  }
  return %sum : f32
}

// The loop may not run at all.
// UNROLL-LABEL: func.func @open(
// UNROLL: step 4
// UNROLL: affine.for %{{.*}} = max
// FULL-LABEL: func.func @open(
// FULL-NEXT: affine.for
// HOIST-LABEL: func.func @open(
// HOIST-NEXT: affine.for
func.func @open(%a: memref<?xf32>, %b: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[0] : memref<?xf32>
    affine.store %x, %b[%i] : memref<?xf32>
  }
  return
}
