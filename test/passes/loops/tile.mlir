// RUN: terrace opt %s --affine-loop-tile=tile-sizes=8,16 --mlir-print-local-scope | FileCheck %s
// RUN: terrace opt %s --affine-loop-tile='tile-size=8 separate' | FileCheck %s --check-prefix=SEPARATE
// RUN: terrace opt %s --affine-loop-tile=cache-size=4 | FileCheck %s --check-prefix=CACHE
// RUN: not terrace opt %s --affine-loop-tile=tile-size=0 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: cannot be tiled by a size of 0

// CHECK-LABEL: func.func @wavefront(
// CHECK-NEXT: affine.for %[[I:.*]] = 1 to 65 step 8
// CHECK-NEXT: affine.for %[[J:.*]] = 1 to 60 step 16
// CHECK-NEXT: affine.for {{.*}}(%[[I]]) to affine_map<(d0) -> (d0 + 8)>(%[[I]])
// CHECK-NEXT: affine.for {{.*}}(%[[J]]) to min affine_map<(d0) -> (d0 + 16, 60)>(%[[J]])
// SEPARATE: affine.if
// SEPARATE-NOT: min
// SEPARATE: else
// SEPARATE: to min
// CACHE-COUNT-2: step 32
func.func @wavefront(%a: memref<66x66xf32>) {
  affine.for %i = 1 to 65 {
    affine.for %j = 1 to 60 {
      %x = affine.load %a[%i - 1, %j - 1] : memref<66x66xf32>
      affine.store %x, %a[%i, %j] : memref<66x66xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @against_the_grain(
// CHECK-NOT: step
func.func @against_the_grain(%a: memref<66x66xf32>) {
  affine.for %i = 1 to 65 {
    affine.for %j = 1 to 60 {
      %x = affine.load %a[%i - 1, %j + 1] : memref<66x66xf32>
      affine.store %x, %a[%i, %j] : memref<66x66xf32>
    }
  }
  return
}
