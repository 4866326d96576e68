// RUN: terrace opt %s --linalg-decompose-pad | FileCheck %s

// CHECK-LABEL: @the_source_of_an_insertion_is_built_in_place
// CHECK: %[[PART:.*]] = tensor.extract_slice %arg1[1, 2] [1, 6] [1, 1] : tensor<3x9xf32> to tensor<6xf32>
// CHECK: linalg.fill ins(%arg2 : f32) outs(%[[PART]]
// CHECK: linalg.copy ins(%arg0
func.func @the_source_of_an_insertion_is_built_in_place(%a: tensor<3xf32>, %b: tensor<3x9xf32>, %x: f32) -> tensor<3x9xf32> {
  %0 = tensor.pad %a low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<6xf32>
  %1 = tensor.insert_slice %0 into %b[1, 2] [1, 6] [1, 1] : tensor<6xf32> into tensor<3x9xf32>
  return %1 : tensor<3x9xf32>
}

// CHECK-LABEL: @its_destination_is_not
// CHECK: %[[EMPTY:.*]] = tensor.empty() : tensor<6xf32>
// CHECK: linalg.fill ins(%arg2 : f32) outs(%[[EMPTY]]
// CHECK: tensor.insert_slice %arg1 into
func.func @its_destination_is_not(%a: tensor<3xf32>, %b: tensor<2xf32>, %x: f32) -> tensor<6xf32> {
  %0 = tensor.pad %a low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<6xf32>
  %1 = tensor.insert_slice %b into %0[0] [2] [1] : tensor<2xf32> into tensor<6xf32>
  return %1 : tensor<6xf32>
}

// CHECK-LABEL: @a_computed_border_stays
// CHECK-NEXT: tensor.pad
func.func @a_computed_border_stays(%a: tensor<3xindex>) -> tensor<6xindex> {
  %0 = tensor.pad %a low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xindex> to tensor<6xindex>
  return %0 : tensor<6xindex>
}
