// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @missing_size() {
  // expected-error @below {{has 0 dynamic sizes}}
  %0 = bufferization.alloc_tensor() : tensor<?xf32>
  return
}

// -----

func.func @sizes_and_copy(%t: tensor<?xf32>, %i: index) {
  // expected-error @below {{takes its sizes from the tensor}}
  %0 = bufferization.alloc_tensor(%i) copy(%t) : tensor<?xf32>
  return
}

// -----

func.func @buffer_shape(%t: tensor<4xf32>) {
  // expected-error @below {{expects one shape and element type}}
  %0 = bufferization.to_buffer %t : tensor<4xf32> to memref<?xf32>
  return
}

// -----

func.func @tensor_elements(%m: memref<4xf32>) {
  // expected-error @below {{expects one shape and element type}}
  %0 = bufferization.to_tensor %m : memref<4xf32> to tensor<4xi32>
  return
}

// -----

func.func @not_writable(%t: tensor<4xf32>, %m: memref<4xf32>) {
  // expected-error @below {{must be `writable`}}
  bufferization.materialize_in_destination %t in %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

func.func @restricted_tensor(%t: tensor<4xf32>) {
  // expected-error @below {{can only be `restrict`}}
  %0 = bufferization.materialize_in_destination %t in restrict %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @destination_shape(%t: tensor<4xf32>, %m: memref<5xf32>) {
  // expected-error @below {{cannot put a `tensor<4xf32>`}}
  bufferization.materialize_in_destination %t in writable %m : (tensor<4xf32>, memref<5xf32>) -> ()
  return
}

// -----

func.func @clone_shape(%m: memref<4xf32>) {
  // expected-error @below {{cannot copy a `memref<4xf32>`}}
  %0 = bufferization.clone %m : memref<4xf32> to memref<5xf32>
  return
}

// -----

func.func @condition_count(%m: memref<4xf32>, %c: i1) {
  // expected-error @below {{has 2 conditions for 1 buffers}}
  bufferization.dealloc (%m : memref<4xf32>) if (%c, %c)
  return
}
