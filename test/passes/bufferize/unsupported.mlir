// RUN: terrace opt %s --one-shot-bufferize=bufferize-function-boundaries --split-input-file --verify-diagnostics

func.func @copy_without_a_rank(%t: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{the tensor's rank is not known}}
  return %t : tensor<*xf32>
}

// -----

func.func @negative_padding(%t: tensor<4xf32>, %x: f32) -> tensor<3xf32> {
  // expected-error @below {{with a negative padding}}
  %0 = tensor.pad %t low[-1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func private @callee(tensor<4xf32>)

func.func @address_of_a_function_on_tensors() {
  // expected-error @below {{cannot be bufferized}}
  %f = func.constant @callee : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @layout_that_cannot_be_allocated(%t: tensor<4xf32>) {
  // expected-error @below {{`memref<4xf32, strided<[2]>>` cannot be allocated}}
  %m = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32, strided<[2]>>
  return
}
