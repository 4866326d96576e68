// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @extract_finds_the_inserted_row
// CHECK-NEXT: return %arg1
func.func @extract_finds_the_inserted_row(%m: vector<2x4xf32>, %a: vector<4xf32>, %b: vector<4xf32>) -> vector<4xf32> {
  %0 = vector.insert %a, %m[0] : vector<4xf32> into vector<2x4xf32>
  %1 = vector.insert %b, %0[1] : vector<4xf32> into vector<2x4xf32>
  %2 = vector.extract %1[0] : vector<4xf32> from vector<2x4xf32>
  return %2 : vector<4xf32>
}

// CHECK-LABEL: @dynamic_insert_hides_nothing
// CHECK: vector.insert
// CHECK: vector.extract
func.func @dynamic_insert_hides_nothing(%v: vector<4xf32>, %s: f32, %i: index) -> f32 {
  %0 = vector.insert %s, %v[%i] : f32 into vector<4xf32>
  %1 = vector.extract %0[1] : f32 from vector<4xf32>
  return %1 : f32
}

// CHECK-LABEL: @extract_looks_through_reshuffles
// CHECK-NEXT: %[[LANE:.*]] = vector.extract %arg0[5] : f32 from vector<6xf32>
// CHECK-NEXT: return %[[LANE]]
func.func @extract_looks_through_reshuffles(%v: vector<6xf32>) -> f32 {
  %0 = vector.shape_cast %v : vector<6xf32> to vector<2x3xf32>
  %1 = vector.transpose %0, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %2 = vector.extract %1[2, 1] : f32 from vector<3x2xf32>
  return %2 : f32
}

// CHECK-LABEL: @constants_are_rearranged
// CHECK-NEXT: arith.constant dense<{{\[}}[1, 3], [2, 4]]>
// CHECK-NEXT: return
func.func @constants_are_rearranged() -> vector<2x2xi8> {
  %c = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi8>
  %0 = vector.transpose %c, [1, 0] : vector<2x2xi8> to vector<2x2xi8>
  return %0 : vector<2x2xi8>
}

// CHECK-LABEL: @transposes_cancel
// CHECK-NEXT: return %arg0
func.func @transposes_cancel(%v: vector<2x3x4xf32>) -> vector<2x3x4xf32> {
  %0 = vector.transpose %v, [1, 2, 0] : vector<2x3x4xf32> to vector<3x4x2xf32>
  %1 = vector.transpose %0, [2, 0, 1] : vector<3x4x2xf32> to vector<2x3x4xf32>
  return %1 : vector<2x3x4xf32>
}

// CHECK-LABEL: @full_mask_is_dropped
// CHECK-NEXT: vector.load
// CHECK-NEXT: return
func.func @full_mask_is_dropped(%m: memref<?xf32>, %i: index, %other: vector<4xf32>) -> vector<4xf32> {
  %n = arith.constant 9 : index
  %on = vector.create_mask %n : vector<4xi1>
  %0 = vector.maskedload %m[%i], %on, %other : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return %0 : vector<4xf32>
}

// CHECK-LABEL: @bounds_are_proven
// CHECK: {in_bounds = [true, false]}
func.func @bounds_are_proven(%m: memref<4x5xf32>, %p: f32) -> vector<3x5xf32> {
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_read %m[%c1, %c1], %p : memref<4x5xf32>, vector<3x5xf32>
  return %0 : vector<3x5xf32>
}

// CHECK-LABEL: @read_of_a_write
// CHECK: %[[PADDED:.*]] = vector.transfer_read
// CHECK-NEXT: return %arg1, %[[PADDED]]
func.func @read_of_a_write(%t: tensor<?xf32>, %v: vector<4xf32>, %i: index, %p: f32) -> (vector<4xf32>, vector<4xf32>) {
  %whole = vector.transfer_write %v, %t[%i] {in_bounds = [true]} : vector<4xf32>, tensor<?xf32>
  %0 = vector.transfer_read %whole[%i], %p {in_bounds = [true]} : tensor<?xf32>, vector<4xf32>
  %cut = vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<?xf32>
  %1 = vector.transfer_read %cut[%i], %p : tensor<?xf32>, vector<4xf32>
  return %0, %1 : vector<4xf32>, vector<4xf32>
}
