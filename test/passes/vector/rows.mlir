// RUN: terrace opt %s --convert-vector-to-scf --unroll-vectors --cse | FileCheck %s

// CHECK-LABEL: @kernel_step
// CHECK: %[[A:.*]] = memref.load
// CHECK-NEXT: %[[ALL:.*]] = vector.broadcast %[[A]] : f32 to vector<8xf32>
// CHECK: vector.fma %[[ALL]], %arg1, %{{.*}} : vector<8xf32>
// CHECK: vector.fma %{{.*}}, %arg1, %{{.*}} : vector<8xf32>
func.func @kernel_step(%a: memref<2x?xf32>, %b: vector<8xf32>, %acc: vector<2x8xf32>, %k: index) -> vector<2x8xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %column = vector.transfer_read %a[%c0, %k], %zero
    {in_bounds = [true, true], permutation_map = affine_map<(m, k) -> (m, 0)>} : memref<2x?xf32>, vector<2x8xf32>
  %rows = vector.broadcast %b : vector<8xf32> to vector<2x8xf32>
  %0 = vector.fma %column, %rows, %acc : vector<2x8xf32>
  return %0 : vector<2x8xf32>
}

// CHECK-LABEL: @tail_is_masked
// CHECK: %[[ON:.*]] = arith.cmpi {{.*}} : vector<4xi32>
// CHECK: vector.maskedstore %arg0[%arg1], %[[ON]], %arg2
func.func @tail_is_masked(%m: memref<?xf32>, %i: index, %v: vector<4xf32>) {
  vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<?xf32>
  return
}

// A vector of i1 is bits, but a memref of i1 is bytes.
// CHECK-LABEL: @bits_are_stored_one_by_one
// CHECK-COUNT-2: memref.store
func.func @bits_are_stored_one_by_one(%m: memref<2xi1>, %i: index, %v: vector<2xi1>) {
  vector.store %v, %m[%i] : memref<2xi1>, vector<2xi1>
  return
}
