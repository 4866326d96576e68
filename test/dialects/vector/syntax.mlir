// RUN: terrace opt %s | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | FileCheck %s

// CHECK-LABEL: @transfers
func.func @transfers(%m: memref<?x?xf32>, %t: tensor<?x?xf32>, %rows: memref<?xvector<4xf32>>, %z: memref<f32>,
                     %i: index, %p: f32, %row: vector<4xf32>, %on: vector<8x4xi1>) {
  // CHECK: vector.transfer_read %arg0[%arg4, %arg4], %arg5 : memref<?x?xf32>, vector<4x8xf32>
  %0 = vector.transfer_read %m[%i, %i], %p {in_bounds = [false, false]} : memref<?x?xf32>, vector<4x8xf32>
  // The mask has the order of the tensor's dimensions.
  // CHECK: %arg5, %arg7 {in_bounds = [true, false], permutation_map = #map} : tensor<?x?xf32>, vector<4x8xf32>
  %1 = vector.transfer_read %t[%i, %i], %p, %on
    {in_bounds = [true, false], permutation_map = affine_map<(a, b) -> (b, a)>} : tensor<?x?xf32>, vector<4x8xf32>
  // CHECK: vector.transfer_read %arg2[%arg4], %arg6 : memref<?xvector<4xf32>>, vector<3x4xf32>
  %2 = vector.transfer_read %rows[%i], %row : memref<?xvector<4xf32>>, vector<3x4xf32>
  // CHECK: vector.transfer_read %arg3[], %arg5 : memref<f32>, vector<f32>
  %3 = vector.transfer_read %z[], %p : memref<f32>, vector<f32>
  // CHECK: %4 = vector.transfer_write %0, %arg1[%arg4, %arg4] : vector<4x8xf32>, tensor<?x?xf32>
  %4 = vector.transfer_write %0, %t[%i, %i] : vector<4x8xf32>, tensor<?x?xf32>
  // CHECK: {{^ *}}vector.transfer_write %3, %arg3[] : vector<f32>, memref<f32>
  vector.transfer_write %3, %z[] : vector<f32>, memref<f32>
  return
}

// CHECK-LABEL: @products
func.func @products(%a: vector<4xf32>, %b: vector<[8]xf32>, %s: f32) {
  // CHECK: vector.outerproduct %arg0, %arg1 : vector<4xf32>, vector<[8]xf32>
  %0 = vector.outerproduct %a, %b : vector<4xf32>, vector<[8]xf32>
  // CHECK: vector.outerproduct %arg0, %arg2, %arg0 {kind = #vector.kind<add>} : vector<4xf32>, f32
  %1 = vector.outerproduct %a, %s, %a : vector<4xf32>, f32
  // CHECK: vector.outerproduct %arg0, %arg2 {kept, kind = #vector.kind<mul>} : vector<4xf32>, f32
  %2 = vector.outerproduct %a, %s {kept, kind = #vector.kind<mul>} : vector<4xf32>, f32
  // CHECK: iterator_types = ["reduction"], kind = #vector.kind<add>} %arg0, %arg0, %arg2 {note} : vector<4xf32>, vector<4xf32> into f32
  %3 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
                        iterator_types = ["reduction"]} %a, %a, %s {note} : vector<4xf32>, vector<4xf32> into f32
  // CHECK: vector.reduction <maximumf>, %arg0, %arg2 fastmath<nnan> : vector<4xf32> into f32
  %4 = vector.reduction <maximumf>, %a, %s fastmath<nnan> : vector<4xf32> into f32
  // CHECK: %res1, %res2 = vector.deinterleave %arg0 : vector<4xf32> -> vector<2xf32>
  %5:2 = vector.deinterleave %a : vector<4xf32> -> vector<2xf32>
  return
}

// CHECK-LABEL: @masks
func.func @masks(%on: vector<4xi1>, %a: vector<4xi32>, %n: index) {
  // CHECK: vector.mask %arg0 { vector.reduction <add>, %arg1 : vector<4xi32> into i32 } : vector<4xi1> -> i32
  %0 = vector.mask %on { vector.reduction <add>, %a : vector<4xi32> into i32 } : vector<4xi1> -> i32
  // CHECK: vector.mask %arg0 { vector.yield } : vector<4xi1>
  vector.mask %on { } : vector<4xi1>
  // CHECK: vector.create_mask %arg2 : vector<i1>
  %1 = vector.create_mask %n : vector<i1>
  // CHECK: vector.print %0 : i32 punctuation <comma>
  vector.print %0 : i32 punctuation <comma>
  // CHECK: vector.print str "done"
  vector.print str "done"
  return
}

// CHECK-LABEL: func.func @bare_print_leaves_the_next_results
func.func @bare_print_leaves_the_next_results(%a: i32, %v: vector<2xi32>) {
  // CHECK: vector.print{{$}}
  // CHECK-NEXT: arith.addi
  vector.print
  %sum = arith.addi %a, %a : i32
  // CHECK-NEXT: vector.print{{$}}
  // CHECK-NEXT: arith.mului_extended
  vector.print
  %low, %high = arith.mului_extended %a, %a : i32
  // CHECK-NEXT: vector.print{{$}}
  // CHECK-NEXT: vector.to_elements
  vector.print
  %lanes:2 = vector.to_elements %v : vector<2xi32>
  // CHECK-NEXT: vector.print %arg0 : i32
  vector.print %a:i32 %twice = arith.addi %a, %a : i32
  return
}
