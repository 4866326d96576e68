// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @size_through_producers(
// CHECK-SAME: %[[N:[^:]+]]: index
// CHECK-NEXT: return %[[N]]
func.func @size_through_producers(%n: index, %x: f32) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.empty(%n) : tensor<1x?xf32>
  %1 = tensor.insert %x into %0[%c0, %c0] : tensor<1x?xf32>
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<1x?xf32> into tensor<?xf32>
  %3 = tensor.dim %2, %c0 : tensor<?xf32>
  return %3 : index
}

// CHECK-LABEL: func.func @missing_dimension_stays(
// CHECK: tensor.dim
func.func @missing_dimension_stays(%t: tensor<4xf32>) -> index {
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %t, %c1 : tensor<4xf32>
  return %0 : index
}

// CHECK-LABEL: func.func @constant_sizes(
// CHECK: tensor.empty() : tensor<3xf32>
// CHECK: tensor.empty(%c-1) : tensor<?xf32>
func.func @constant_sizes() -> (tensor<?xf32>, tensor<?xf32>) {
  %three = arith.constant 3 : index
  %negative = arith.constant -1 : index
  %0 = tensor.empty(%three) : tensor<?xf32>
  %1 = tensor.empty(%negative) : tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: func.func @slice_keeps_its_rank(
// CHECK: tensor.extract_slice %arg0[0, 0, 0] [1, 1, 4] [1, 1, 1] : tensor<2x3x4xf32> to tensor<1x4xf32>
func.func @slice_keeps_its_rank(%t: tensor<2x3x4xf32>) -> tensor<?x4xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.cast %t : tensor<2x3x4xf32> to tensor<?x?x?xf32>
  %1 = tensor.extract_slice %0[0, 0, 0] [1, %c1, 4] [1, 1, 1] : tensor<?x?x?xf32> to tensor<?x4xf32>
  return %1 : tensor<?x4xf32>
}

// CHECK-LABEL: func.func @slice_out_of_bounds_stays_dynamic(
// CHECK: tensor.extract_slice %arg0[%c7]
func.func @slice_out_of_bounds_stays_dynamic(%t: tensor<8xf32>) -> tensor<2xf32> {
  %c7 = arith.constant 7 : index
  %0 = tensor.extract_slice %t[%c7] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @slices_that_do_nothing(
// CHECK-NEXT: return %arg0, %arg0, %arg1
func.func @slices_that_do_nothing(%t: tensor<?xf32>, %s: tensor<2xf32>, %i: index)
    -> (tensor<?xf32>, tensor<?xf32>, tensor<2xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  %whole = tensor.extract_slice %t[0] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  %part = tensor.extract_slice %t[%i] [2] [1] : tensor<?xf32> to tensor<2xf32>
  %back = tensor.insert_slice %part into %t[%i] [2] [1] : tensor<2xf32> into tensor<?xf32>
  %put = tensor.insert_slice %s into %t[%i] [2] [1] : tensor<2xf32> into tensor<?xf32>
  %got = tensor.extract_slice %put[%i] [2] [1] : tensor<?xf32> to tensor<2xf32>
  return %whole, %back, %got : tensor<?xf32>, tensor<?xf32>, tensor<2xf32>
}

// CHECK-LABEL: func.func @insertion_of_a_cast(
// CHECK-NEXT: tensor.insert_slice %arg0 into %arg1[0, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<4x8xf32>
func.func @insertion_of_a_cast(%s: tensor<3xf32>, %t: tensor<4x8xf32>, %n: index) -> tensor<4x8xf32> {
  %0 = tensor.cast %s : tensor<3xf32> to tensor<?xf32>
  %1 = tensor.insert_slice %0 into %t[0, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<4x8xf32>
  return %1 : tensor<4x8xf32>
}

// CHECK-LABEL: func.func @slice_of_empty(
// CHECK-NEXT: tensor.empty(%arg0) : tensor<?xf32>
// CHECK-NEXT: return
func.func @slice_of_empty(%n: index) -> tensor<?xf32> {
  %0 = tensor.empty() : tensor<4x8xf32>
  %1 = tensor.extract_slice %0[0, 0] [1, %n] [1, 1] : tensor<4x8xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: func.func @known_elements(
// CHECK-NEXT: %[[THREE:.+]] = arith.constant 3 : index
// CHECK-NEXT: return %[[THREE]], %arg1, %arg0
func.func @known_elements(%x: index, %y: index) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xindex>
  %0 = tensor.extract %table[%c1, %c0] : tensor<2x2xindex>
  %pair = tensor.from_elements %x, %y : tensor<2xindex>
  %1 = tensor.extract %pair[%c1] : tensor<2xindex>
  %iota = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<9xindex>
  %2 = tensor.extract %iota[%x] : tensor<9xindex>
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: func.func @two_reshapes_are_one(
// CHECK-NEXT{LITERAL}: tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
// CHECK-NEXT: return
func.func @two_reshapes_are_one(%t: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %0 = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x4xf32> into tensor<24xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [6, 4] : tensor<24xf32> into tensor<6x4xf32>
  return %1 : tensor<6x4xf32>
}

// CHECK-LABEL: func.func @expansion_to_other_sizes_stays(
// CHECK-NEXT: tensor.collapse_shape
// CHECK-NEXT: tensor.expand_shape
func.func @expansion_to_other_sizes_stays(%t: tensor<?x?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%m, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @pads_of_one_value_add_up(
// CHECK-NEXT: %[[FIRST:.+]] = tensor.pad %arg0 low[3] high[1]
// CHECK: tensor.pad %[[FIRST]] low[1] high[0]
func.func @pads_of_one_value_add_up(%t: tensor<2xf32>, %x: f32, %y: f32) -> tensor<7xf32> {
  %0 = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<2xf32> to tensor<4xf32>
  %1 = tensor.pad %0 low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<6xf32>
  %2 = tensor.pad %1 low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %y : f32
  } : tensor<6xf32> to tensor<7xf32>
  return %2 : tensor<7xf32>
}
