// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @only_repeated_dimensions_change
// CHECK-NEXT: broadcast %arg0 : vector<4xf32> to vector<3x2x4xf32>
// CHECK-NEXT: broadcast %arg0 : vector<4xf32> to vector<6x4xf32>
// CHECK-NEXT: broadcast %arg0 : vector<4xf32> to vector<1x3x4xf32>
// CHECK-NEXT: return
func.func @only_repeated_dimensions_change(%v: vector<4xf32>) -> (vector<3x2x4xf32>, vector<6x4xf32>, vector<1x3x4xf32>) {
  %0 = vector.broadcast %v : vector<4xf32> to vector<2x3x4xf32>
  %1 = vector.transpose %0, [1, 0, 2] : vector<2x3x4xf32> to vector<3x2x4xf32>
  %2 = vector.shape_cast %0 : vector<2x3x4xf32> to vector<6x4xf32>
  %3 = vector.extract_strided_slice %0 {offsets = [1], sizes = [1], strides = [1]} : vector<2x3x4xf32> to vector<1x3x4xf32>
  return %1, %2, %3 : vector<3x2x4xf32>, vector<6x4xf32>, vector<1x3x4xf32>
}

// CHECK-LABEL: @the_source_dimension_moves
// CHECK: vector.transpose
// CHECK: vector.shape_cast
func.func @the_source_dimension_moves(%v: vector<2x1xf32>) -> (vector<2x2x2xf32>, vector<2x4xf32>) {
  %0 = vector.broadcast %v : vector<2x1xf32> to vector<2x2x2xf32>
  %1 = vector.transpose %0, [0, 2, 1] : vector<2x2x2xf32> to vector<2x2x2xf32>
  %2 = vector.shape_cast %0 : vector<2x2x2xf32> to vector<2x4xf32>
  return %1, %2 : vector<2x2x2xf32>, vector<2x4xf32>
}

// CHECK-LABEL: @reshapes_merge
// CHECK-NEXT: shape_cast %arg0 : vector<4xf32> to vector<4x1xf32>
// CHECK-NEXT: broadcast %arg0 : vector<4xf32> to vector<3x4xf32>
// CHECK-NEXT: shape_cast %arg0 : vector<4xf32> to vector<2x2xf32>
// CHECK-NEXT: vector.transpose
func.func @reshapes_merge(%v: vector<4xf32>) -> (vector<4x1xf32>, vector<3x4xf32>, vector<2x2xf32>) {
  %0 = vector.shape_cast %v : vector<4xf32> to vector<1x4xf32>
  %1 = vector.transpose %0, [1, 0] : vector<1x4xf32> to vector<4x1xf32>
  %2 = vector.broadcast %0 : vector<1x4xf32> to vector<3x4xf32>
  %3 = vector.shape_cast %v : vector<4xf32> to vector<2x2xf32>
  %4 = vector.transpose %3, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  return %1, %2, %4 : vector<4x1xf32>, vector<3x4xf32>, vector<2x2xf32>
}

// CHECK-LABEL: @row_of_a_slice
// CHECK-NEXT: vector.extract %arg0[2]
func.func @row_of_a_slice(%v: vector<4x4xf32>) -> vector<4xf32> {
  %0 = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4x4xf32> to vector<2x4xf32>
  %1 = vector.extract %0[1] : vector<4xf32> from vector<2x4xf32>
  return %1 : vector<4xf32>
}

// CHECK-LABEL: @masks
// CHECK: %[[OFF:.*]] = arith.constant dense<false>
// CHECK: %[[T:.*]] = vector.create_mask %arg0, %c2 : vector<4x3xi1>
// CHECK-NEXT: %[[ON:.*]] = vector.create_mask %arg0 : vector<4xi1>
// CHECK-NEXT: %[[S:.*]] = vector.constant_mask [1] : vector<2xi1>
// CHECK-NEXT: return %[[T]], %[[ON]], %[[OFF]], %[[S]]
func.func @masks(%n: index) -> (vector<4x3xi1>, vector<4xi1>, vector<4xi1>, vector<2xi1>) {
  %c2 = arith.constant 2 : index
  %0 = vector.create_mask %c2, %n : vector<3x4xi1>
  %1 = vector.transpose %0, [1, 0] : vector<3x4xi1> to vector<4x3xi1>
  %2 = vector.extract %0[1] : vector<4xi1> from vector<3x4xi1>
  %3 = vector.extract %0[2] : vector<4xi1> from vector<3x4xi1>
  %4 = vector.constant_mask [3] : vector<8xi1>
  %5 = vector.extract_strided_slice %4 {offsets = [2], sizes = [2], strides = [1]} : vector<8xi1> to vector<2xi1>
  return %1, %2, %3, %5 : vector<4x3xi1>, vector<4xi1>, vector<4xi1>, vector<2xi1>
}

// CHECK-LABEL: @all_lanes_are_inserted
// CHECK-NEXT: %[[V:.*]] = vector.from_elements %arg1, %arg0
// CHECK-NEXT: vector.broadcast %[[V]] : vector<2xf32> to vector<1x2xf32>
func.func @all_lanes_are_inserted(%x: f32, %y: f32, %v: vector<2xf32>, %w: vector<1x2xf32>) -> vector<1x2xf32> {
  %0 = vector.insert %x, %v[1] : f32 into vector<2xf32>
  %1 = vector.insert %y, %0[0] : f32 into vector<2xf32>
  %2 = vector.insert %1, %w[0] : vector<2xf32> into vector<1x2xf32>
  return %2 : vector<1x2xf32>
}

// CHECK-LABEL: @elements_of_a_row
// CHECK: %[[ROW:.*]] = vector.extract %arg0[1] : vector<2xf32>
// CHECK-NEXT: %[[SWAPPED:.*]] = vector.from_elements
// CHECK-NEXT: return %[[ROW]], %[[SWAPPED]]
func.func @elements_of_a_row(%v: vector<3x2xf32>) -> (vector<2xf32>, vector<2xf32>) {
  %0 = vector.extract %v[1, 0] : f32 from vector<3x2xf32>
  %1 = vector.extract %v[1, 1] : f32 from vector<3x2xf32>
  %2 = vector.from_elements %0, %1 : vector<2xf32>
  %3 = vector.from_elements %1, %0 : vector<2xf32>
  return %2, %3 : vector<2xf32>, vector<2xf32>
}

// CHECK-LABEL: @whole_tensor_is_copied
// CHECK-NEXT: return %arg0
func.func @whole_tensor_is_copied(%from: tensor<4xf32>, %to: tensor<4xf32>, %pad: f32) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %from[%c0], %pad : tensor<4xf32>, vector<4xf32>
  %1 = vector.transfer_write %0, %to[%c0] : vector<4xf32>, tensor<4xf32>
  return %1 : tensor<4xf32>
}
