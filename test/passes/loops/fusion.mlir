// RUN: terrace opt %s --affine-loop-fusion --affine-scalrep | FileCheck %s
// RUN: terrace opt %s --affine-loop-fusion=mode=producer | FileCheck %s --check-prefix=PRODUCER

// CHECK-LABEL: func.func @through_a_temporary(
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.for
// CHECK-NEXT: %[[X:.*]] = affine.load %arg0
// CHECK-NEXT: affine.store %[[X]], %arg1
// CHECK-NOT: affine.for
func.func @through_a_temporary(%a: memref<?x8xf32>, %b: memref<?x8xf32>, %n: index) {
  %t = memref.alloc(%n) : memref<?x8xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 8 {
      %x = affine.load %a[%i, %j] : memref<?x8xf32>
      affine.store %x, %t[%i, %j] : memref<?x8xf32>
    }
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 8 {
      %x = affine.load %t[%i, %j] : memref<?x8xf32>
      affine.store %x, %b[%i, %j] : memref<?x8xf32>
    }
  }
  memref.dealloc %t : memref<?x8xf32>
  return
}

// CHECK-LABEL: func.func @delayed(
// CHECK-NEXT: affine.for %{{.*}} = 0 to 2
// CHECK: affine.for %[[I:.*]] = 2 to 16
// CHECK: affine.store %arg2, %arg0[%[[I]]]
// CHECK: affine.store
// CHECK: affine.for %{{.*}} = 14 to 16
func.func @delayed(%t: memref<18xf32>, %b: memref<16xf32>, %x: f32) {
  affine.for %i = 0 to 16 {
    affine.store %x, %t[%i] : memref<18xf32>
  }
  affine.for %i = 0 to 16 {
    %y = affine.load %t[%i + 2] : memref<18xf32>
    affine.store %y, %b[%i] : memref<16xf32>
  }
  return
}

// CHECK-LABEL: func.func @reversed(
// CHECK-COUNT-2: = 0 to 16
func.func @reversed(%t: memref<16xf32>, %b: memref<16xf32>, %x: f32) {
  affine.for %i = 0 to 16 {
    affine.store %x, %t[%i] : memref<16xf32>
  }
  affine.for %i = 0 to 16 {
    %y = affine.load %t[15 - %i] : memref<16xf32>
    affine.store %y, %b[%i] : memref<16xf32>
  }
  return
}

// CHECK-LABEL: func.func @barrier(
// CHECK-COUNT-2: = 0 to 16
func.func @barrier(%t: memref<16xf32>, %x: f32) {
  affine.for %i = 0 to 16 {
    affine.store %x, %t[%i] : memref<16xf32>
  }
  %y = affine.load %t[3] : memref<16xf32>
  affine.for %i = 0 to 16 {
    affine.store %y, %t[%i] : memref<16xf32>
  }
  return
}

// CHECK-LABEL: func.func @siblings(
// CHECK: affine.for
// CHECK-NOT: affine.for
// PRODUCER-LABEL: func.func @siblings(
// PRODUCER-COUNT-2: affine.for
func.func @siblings(%a: memref<16xf32>, %b: memref<16xf32>, %c: memref<16xf32>) {
  affine.for %i = 0 to 16 {
    %x = affine.load %a[%i] : memref<16xf32>
    affine.store %x, %b[%i] : memref<16xf32>
  }
  affine.for %i = 0 to 16 {
    %x = affine.load %a[%i] : memref<16xf32>
    affine.store %x, %c[%i] : memref<16xf32>
  }
  return
}
