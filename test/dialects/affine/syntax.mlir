// RUN: terrace opt %s --mlir-print-local-scope | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @maps(
// CHECK-NEXT: %0 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg0)[%arg1] {note}
// CHECK-NEXT: %1 = affine.min affine_map<(d0) -> (d0, 1)>(%arg0)
// CHECK-NEXT: %2 = affine.max affine_map<()[s0] -> (s0, 0)>()[%arg1]
// CHECK-NEXT: %3:2 = affine.delinearize_index %arg0 into (%arg1) : index, index
// CHECK-NEXT: %4 = affine.linearize_index disjoint [%3#0, %3#1] by (4, %arg1) : index
// CHECK-NEXT: %5 = affine.linearize_index [%arg0, %arg0] by (4) : index
// CHECK-NEXT: return
func.func @maps(%i: index, %n: index) {
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%n] {note}
  %1 = affine.min affine_map<(d0) -> (d0, 1)>(%i)
  %2 = affine.max affine_map<()[s0] -> (s0, 0)>()[%n]
  %3:2 = affine.delinearize_index %i into (%n) : index, index
  %4 = affine.linearize_index disjoint [%3#0, %3#1] by (4, %n) : index
  %5 = affine.linearize_index [%i, %i] by (4) : index
  return
}

// CHECK-LABEL: func.func @loops(
// CHECK-NEXT: affine.for %arg2 = max affine_map<(d0)[s0] -> (d0, s0)>(%arg0)[%arg0] to %arg0 step 2 {
// CHECK-NEXT:   %1 = affine.for %arg3 = -1 to affine_map<(d0) -> (d0)>(%arg2) iter_args(%arg4 = %arg1) -> (f32) {
// CHECK-NEXT:     affine.yield %arg4 : f32
// CHECK-NEXT:   }
// CHECK-NEXT: } {note}
// CHECK-NEXT: %0 = affine.parallel (%arg2, %arg3) = (max(%arg0, 1), 0) to (symbol(%arg0), min(%arg0 + 1, 10)) step (2, 1) reduce ("addf") -> (f32) {
// CHECK-NEXT:   affine.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: affine.parallel () = () to () {
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @loops(%n: index, %f: f32) {
  affine.for %i = max affine_map<(d0)[s0] -> (d0, s0)>(%n)[%n] to %n step 2 {
    %0 = affine.for %j = -1 to affine_map<(d0) -> (d0)>(%i) iter_args(%sum = %f) -> f32 {
      affine.yield %sum : f32
    }
  } {note}
  %1 = affine.parallel (%i, %j) = (max(%n, 1), 0) to (symbol(%n), min(%n + 1, 10)) step (2, 1) reduce ("addf") -> f32 {
    affine.yield %f : f32
  }
  affine.parallel () = () to () {
  }
  return
}

// CHECK-LABEL: func.func @conditions(
// CHECK-NEXT: affine.if affine_set<(d0) : (d0 == 0)>(%arg0) {
// CHECK-NEXT: }
// CHECK-NEXT: %0 = affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0)>(%arg0)[%arg0] -> f32 {
// CHECK-NEXT:   affine.yield %arg1 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT:   affine.yield %arg1 : f32
// CHECK-NEXT: } {note}
// CHECK-NEXT: return
func.func @conditions(%n: index, %f: f32) {
  affine.if affine_set<(d0) : (d0 == 0)>(%n) {
  }
  %0 = affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0)>(%n)[%n] -> f32 {
    affine.yield %f : f32
  } else {
    affine.yield %f : f32
  } {note}
  return
}

// CHECK-LABEL: func.func @accesses(
// CHECK-NEXT: %0 = affine.load %arg0[%arg2 + 1, symbol(%arg3) floordiv 2] : memref<?x?xf32>
// CHECK-NEXT: affine.store %0, %arg0[0, %arg2] {note} : memref<?x?xf32>
// CHECK-NEXT: %1 = affine.vector_load %arg0[%arg2, %arg2] : memref<?x?xf32>, vector<4xf32>
// CHECK-NEXT: affine.vector_store %1, %arg0[%arg3, %arg2] : memref<?x?xf32>, vector<4xf32>
// CHECK-NEXT: affine.prefetch %arg0[%arg2, 0], write, locality<3>, instr : memref<?x?xf32>
// CHECK-NEXT: affine.dma_start %arg0[%arg2, %arg3], %arg0[%arg3, 0], %arg1[0], %arg3, %arg2, %arg2 : memref<?x?xf32>, memref<?x?xf32>, memref<1xi32>
// CHECK-NEXT: affine.dma_wait %arg1[0], %arg3 : memref<1xi32>
// CHECK-NEXT: return
func.func @accesses(%m: memref<?x?xf32>, %tag: memref<1xi32>, %i: index, %n: index) {
  %0 = affine.load %m[%i + 1, symbol(%n) floordiv 2] : memref<?x?xf32>
  affine.store %0, %m[0, %i] {note} : memref<?x?xf32>
  %1 = affine.vector_load %m[%i, %i] : memref<?x?xf32>, vector<4xf32>
  affine.vector_store %1, %m[%n, %i] : memref<?x?xf32>, vector<4xf32>
  affine.prefetch %m[%i, 0], write, locality<3>, instr : memref<?x?xf32>
  affine.dma_start %m[%i, %n], %m[%n, 0], %tag[0], %n, %i, %i : memref<?x?xf32>, memref<?x?xf32>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}
