// RUN: terrace opt %s --lower-affine | FileCheck %s

// CHECK-LABEL: func.func @powers_of_two_need_no_division(
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %0 = arith.shrsi %arg0, %c3 : index
// CHECK-NEXT: %c3_0 = arith.constant 3 : index
// CHECK-NEXT: %1 = arith.andi %arg0, %c3_0 : index
// CHECK-NEXT: %2 = arith.addi %0, %1 : index
// CHECK-NEXT: return %2 : index
func.func @powers_of_two_need_no_division(%i: index) -> index {
  %0 = affine.apply affine_map<(d0) -> (d0 floordiv 8 + d0 mod 4)>(%i)
  return %0 : index
}

// CHECK-LABEL: func.func @loop_with_condition(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c9 = arith.constant 9 : index
// CHECK-NEXT: %0 = arith.minsi %arg1, %c9 : index
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %1 = scf.for %arg3 = %c0 to %0 step %c2 iter_args(%arg4 = %arg2) -> (f32) {
// CHECK-NEXT:   %2 = memref.load %arg0[%arg3] : memref<?xf32>
// CHECK-NEXT:   %c-4 = arith.constant -4 : index
// CHECK-NEXT:   %3 = arith.addi %arg3, %c-4 : index
// CHECK-NEXT:   %c0_0 = arith.constant 0 : index
// CHECK-NEXT:   %4 = arith.cmpi sge, %arg3, %c0_0 : index
// CHECK-NEXT:   %c0_1 = arith.constant 0 : index
// CHECK-NEXT:   %5 = arith.cmpi eq, %3, %c0_1 : index
// CHECK-NEXT:   %6 = arith.andi %4, %5 : i1
// CHECK-NEXT:   scf.if %6 {
// CHECK-NEXT:     %c0_2 = arith.constant 0 : index
// CHECK-NEXT:     memref.store %arg4, %arg0[%c0_2] : memref<?xf32>
// CHECK-NEXT:   }
// CHECK-NEXT:   scf.yield %2 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %1 : f32
func.func @loop_with_condition(%m: memref<?xf32>, %n: index, %zero: f32) -> f32 {
  %0 = affine.for %i = 0 to min affine_map<()[s0] -> (s0, 9)>()[%n] step 2 iter_args(%sum = %zero) -> f32 {
    %1 = affine.load %m[%i] : memref<?xf32>
    affine.if affine_set<(d0) : (d0 >= 0, d0 - 4 == 0)>(%i) {
      affine.store %sum, %m[0] : memref<?xf32>
    }
    affine.yield %1 : f32
  }
  return %0 : f32
}

// CHECK-LABEL: func.func @reduction(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c8 = arith.constant 8 : index
// CHECK-NEXT: %cst = arith.constant 0xFF800000 : f32
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = scf.parallel (%arg1) = (%c0) to (%c8) step (%c1) init (%cst) -> f32 {
// CHECK-NEXT:   %1 = memref.load %arg0[%arg1] : memref<8xf32>
// CHECK-NEXT:   scf.reduce(%1 : f32) {
// CHECK-NEXT:   ^bb0(%arg2: f32, %arg3: f32):
// CHECK-NEXT:     %2 = arith.maximumf %arg2, %arg3 : f32
// CHECK-NEXT:     scf.reduce.return %2 : f32
// CHECK-NEXT:   }
// CHECK-NEXT: }
// CHECK-NEXT: return %0 : f32
func.func @reduction(%m: memref<8xf32>) -> f32 {
  %0 = affine.parallel (%i) = (0) to (8) reduce ("maximumf") -> f32 {
    %1 = affine.load %m[%i] : memref<8xf32>
    affine.yield %1 : f32
  }
  return %0 : f32
}

// CHECK-LABEL: func.func @digits(
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %0 = arith.andi %arg0, %c3 : index
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %1 = arith.shrsi %arg0, %c2 : index
// CHECK-NEXT: %2 = arith.muli %0, %arg1 overflow<nsw> : index
// CHECK-NEXT: %3 = arith.addi %2, %1 : index
// CHECK-NEXT: return %3 : index
func.func @digits(%i: index, %n: index) -> index {
  %0:2 = affine.delinearize_index %i into (4) : index, index
  %1 = affine.linearize_index [%0#1, %0#0] by (%n) : index
  return %1 : index
}

// CHECK-LABEL: func.func @other_accesses(
// CHECK-NEXT: %0 = vector.load %arg0[%arg2] : memref<?xf32>, vector<4xf32>
// CHECK-NEXT: vector.store %0, %arg0[%arg2] : memref<?xf32>, vector<4xf32>
// CHECK-NEXT: memref.prefetch %arg0[%arg2], read, locality<1>, data : memref<?xf32>
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: memref.dma_start %arg0[%arg2], %arg0[%c0], %arg2, %arg1[] : memref<?xf32>, memref<?xf32>, memref<i32>
// CHECK-NEXT: memref.dma_wait %arg1[], %arg2 : memref<i32>
// CHECK-NEXT: return
func.func @other_accesses(%m: memref<?xf32>, %tag: memref<i32>, %i: index) {
  %0 = affine.vector_load %m[%i] : memref<?xf32>, vector<4xf32>
  affine.vector_store %0, %m[%i] : memref<?xf32>, vector<4xf32>
  affine.prefetch %m[%i], read, locality<1>, data : memref<?xf32>
  affine.dma_start %m[%i], %m[0], %tag[], %i : memref<?xf32>, memref<?xf32>, memref<i32>
  affine.dma_wait %tag[], %i : memref<i32>
  return
}
