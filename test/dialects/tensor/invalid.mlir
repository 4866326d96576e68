// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @empty_sizes() {
  // expected-error @below {{has 0 dynamic sizes}}
  %0 = tensor.empty() : tensor<?xf32>
  return
}

// -----

func.func @splat_sizes(%x: f32) {
  // expected-error @below {{has 0 dynamic sizes}}
  %0 = tensor.splat %x : tensor<?xf32>
  return
}

// -----

func.func @element_count(%x: f32) {
  // expected-error @below {{has 1 elements for a `tensor<2xf32>`}}
  %0 = tensor.from_elements %x : tensor<2xf32>
  return
}

// -----

func.func @generate_indices(%x: f32) {
  // expected-error @below {{an `index` argument for each dimension}}
  %0 = tensor.generate {
    tensor.yield %x : f32
  } : tensor<2xf32>
  return
}

// -----

func.func @generate_element() {
  // expected-error @below {{yields one `f32`}}
  %0 = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xf32>
  return
}

// -----

func.func @extract_indices(%t: tensor<4x8xf32>) {
  // expected-error @below {{has 0 indices}}
  %0 = tensor.extract %t[] : tensor<4x8xf32>
  return
}

// -----

func.func @insert_indices(%t: tensor<4x8xf32>, %x: f32) {
  // expected-error @below {{has 0 indices}}
  %0 = tensor.insert %x into %t[] : tensor<4x8xf32>
  return
}

// -----

func.func @cast_sizes(%t: tensor<4x8xf32>) {
  // expected-error @below {{cast}}
  %0 = tensor.cast %t : tensor<4x8xf32> to tensor<?x4xf32>
  return
}

// -----

func.func @bitcast_width(%t: tensor<4x8xf32>) {
  // expected-error @below {{cast}}
  %0 = tensor.bitcast %t : tensor<4x8xf32> to tensor<4x8xi16>
  return
}

// -----

func.func @slice_elements(%t: tensor<4x8xf32>) {
  // expected-error @below {{changes the element type}}
  %0 = tensor.extract_slice %t[0, 0] [2, 2] [1, 1] : tensor<4x8xf32> to tensor<2x2xi32>
  return
}

// -----

func.func @slice_shape(%t: tensor<4x8xf32>, %i: index) {
  // expected-error @below {{expected `tensor<?x2xf32>`}}
  %0 = tensor.extract_slice %t[0, 0] [%i, 2] [1, 1] : tensor<4x8xf32> to tensor<2x2xf32>
  return
}

// -----

func.func @slice_operands(%t: tensor<4x8xf32>) {
  // expected-error @below {{has 1 dynamic offsets, but 0 values}}
  %0 = tensor.extract_slice %t[-9223372036854775808, 0] [2, 2] [1, 1] : tensor<4x8xf32> to tensor<2x2xf32>
  return
}

// -----

func.func @insertion_bounds(%t: tensor<4x8xf32>) {
  // expected-error @below {{reaches index 4 in dimension 0}}
  %0 = tensor.insert_slice %t into %t[1, 0] [4, 8] [1, 1] : tensor<4x8xf32> into tensor<4x8xf32>
  return
}

// -----

func.func @group_count(%t: tensor<4x8xf32>) {
  // expected-error @below {{has 1 groups of dimensions}}
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<4x8xf32> into tensor<32x1xf32>
  return
}

// -----

func.func @ungrouped_dimension(%t: tensor<4x8xf32>) {
  // expected-error @below {{groups 1 dimensions}}
  %0 = tensor.collapse_shape %t [[0]] : tensor<4x8xf32> into tensor<4xf32>
  return
}

// -----

func.func @collapse_to_scalar(%t: tensor<4x8xf32>) {
  // expected-error @below {{only unit dimensions}}
  %0 = tensor.collapse_shape %t [] : tensor<4x8xf32> into tensor<f32>
  return
}

// -----

func.func @collapsed_size(%t: tensor<4x8xf32>) {
  // expected-error @below {{to be 32}}
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<4x8xf32> into tensor<?xf32>
  return
}

// -----

func.func @output_size(%t: tensor<8xf32>) {
  // expected-error @below {{has the output size 4 in dimension 0}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [4, 2] : tensor<8xf32> into tensor<2x4xf32>
  return
}

// -----

func.func @negative_output_size(%t: tensor<?xf32>) {
  // expected-error @below {{negative output size}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [-4, 2] : tensor<?xf32> into tensor<?x2xf32>
  return
}

// -----

func.func @reshape_count(%t: tensor<4x8xf32>, %s: tensor<1xi32>) {
  // expected-error @below {{from 32 to 30}}
  %0 = tensor.reshape %t(%s) : (tensor<4x8xf32>, tensor<1xi32>) -> tensor<30xf32>
  return
}

// -----

func.func @pad_count(%t: tensor<4x8xf32>, %x: f32) {
  // expected-error @below {{has 1 low paddings}}
  %0 = tensor.pad %t low[1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<4x8xf32> to tensor<6x9xf32>
  return
}

// -----

func.func @pad_size(%t: tensor<4x8xf32>, %x: f32) {
  // expected-error @below {{expected `tensor<6x9xf32>`}}
  %0 = tensor.pad %t low[1, 0] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<4x8xf32> to tensor<6x?xf32>
  return
}

// -----

func.func @concat_nothing() {
  // expected-error @below {{at least one input}}
  %0 = tensor.concat dim(0) : () -> tensor<0xf32>
  return
}

// -----

func.func @concat_rank(%t: tensor<4x8xf32>) {
  // expected-error @below {{the rank and the elements of its result}}
  %0 = tensor.concat dim(0) %t : (tensor<4x8xf32>) -> tensor<32xf32>
  return
}

// -----

func.func @concat_dimension(%t: tensor<4x8xf32>) {
  // expected-error @below {{which does not exist}}
  %0 = tensor.concat dim(2) %t : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @concat_other_sizes(%t: tensor<4x8xf32>, %u: tensor<4x7xf32>) {
  // expected-error @below {{whose sizes differ}}
  %0 = tensor.concat dim(0) %t, %u : (tensor<4x8xf32>, tensor<4x7xf32>) -> tensor<8x8xf32>
  return
}

// -----

func.func @concat_size(%t: tensor<4x8xf32>) {
  // expected-error @below {{expected `tensor<8x8xf32>`}}
  %0 = tensor.concat dim(0) %t, %t : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<7x8xf32>
  return
}

// -----

func.func @gather_dimensions(%t: tensor<4x8xf32>, %c: tensor<3x1xindex>) {
  // expected-error @below {{a rising list of dimensions}}
  %0 = tensor.gather %t[%c] gather_dims([2]) : (tensor<4x8xf32>, tensor<3x1xindex>) -> tensor<3x8xf32>
  return
}

// -----

func.func @gather_coordinates(%t: tensor<4x8xf32>, %c: tensor<3x1xindex>) {
  // expected-error @below {{whose last size is 2}}
  %0 = tensor.gather %t[%c] gather_dims([0, 1]) : (tensor<4x8xf32>, tensor<3x1xindex>) -> tensor<3xf32>
  return
}

// -----

func.func @gather_shape(%t: tensor<4x8xf32>, %c: tensor<3x1xindex>) {
  // expected-error @below {{expected `tensor<3x1x8xf32>`}}
  %0 = tensor.gather %t[%c] gather_dims([0]) : (tensor<4x8xf32>, tensor<3x1xindex>) -> tensor<3x4xf32>
  return
}

// -----

func.func @scatter_repeats(%t: tensor<4x8xf32>, %c: tensor<3x1xindex>, %s: tensor<3x8xf32>) {
  // expected-error @below {{are `unique`}}
  %0 = tensor.scatter %s into %t[%c] scatter_dims([0]) : (tensor<3x8xf32>, tensor<4x8xf32>, tensor<3x1xindex>) -> tensor<4x8xf32>
  return
}

// -----

func.func @scatter_result(%t: tensor<4x8xf32>, %c: tensor<3x1xindex>, %s: tensor<3x8xf32>) {
  // expected-error @below {{of the destination's type}}
  %0 = tensor.scatter %s into %t[%c] scatter_dims([0]) unique : (tensor<3x8xf32>, tensor<4x8xf32>, tensor<3x1xindex>) -> tensor<?x8xf32>
  return
}

// -----

func.func @f(%t: tensor<2xf32>, %s: f32) {
  // expected-error @below {{high paddings}}
  %0 = tensor.pad %t low[0] high[0, 0] {
^body(%i: index):
    tensor.yield %s : f32
  } : tensor<2xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{output sizes}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [4] : tensor<4xf32> into tensor<2x2xf32>
  return
}
