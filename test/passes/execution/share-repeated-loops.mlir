// RUN: terrace opt %s --outline-parallel-loops=min-work=1 --share-repeated-loops=min-ops=1 | FileCheck %s

!row = memref<64xf32>

// CHECK: func.func private @copies.kernel(%[[FROM:.*]]: memref<64xf32>, %[[TO:.*]]: memref<64xf32>) attributes {no_inline}
// CHECK: vector.load %[[FROM]]
// CHECK-LABEL: func.func @copies(
// CHECK: call @copies.kernel(%arg0, %arg1)
// CHECK-NEXT: call @copies.kernel(%arg1, %arg0)
// One has another step, and one works in place.
// CHECK-COUNT-2: scf.for
func.func @copies(%a: !row, %b: !row) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c0 to %c64 step %c8 {
    %v = vector.load %a[%i] : !row, vector<8xf32>
    vector.store %v, %b[%i] : !row, vector<8xf32>
  }
  scf.for %i = %c0 to %c64 step %c8 {
    %v = vector.load %b[%i] : !row, vector<8xf32>
    vector.store %v, %a[%i] : !row, vector<8xf32>
  }
  scf.for %i = %c0 to %c64 step %c16 {
    %v = vector.load %a[%i] : !row, vector<8xf32>
    vector.store %v, %b[%i] : !row, vector<8xf32>
  }
  scf.for %i = %c0 to %c64 step %c8 {
    %v = vector.load %a[%i] : !row, vector<8xf32>
    vector.store %v, %a[%i] : !row, vector<8xf32>
  }
  return
}

// CHECK-COUNT-1: func.func private @tasks.tasks
// CHECK-NOT: func.func private
// CHECK-LABEL: func.func @tasks(
// CHECK-COUNT-2: call @tasks.tasks(
func.func @tasks(%a: !row, %b: !row, %x: f32) {
  scf.forall (%i) in (64) {
    memref.store %x, %a[%i] : !row
  }
  scf.forall (%i) in (64) {
    memref.store %x, %b[%i] : !row
  }
  return
}
