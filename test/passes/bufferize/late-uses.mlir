// RUN: terrace opt %s --allow-unregistered-dialect --one-shot-bufferize=allow-unknown-ops --buffer-deallocation-pipeline \
// RUN:   | FileCheck %s

// What an unknown op gives may come to share the buffer, which is therefore freed after the last use of either.
// CHECK-LABEL: func.func @left_on_tensors(
// CHECK: "test.second"
// CHECK-NEXT: memref.dealloc %alloc
func.func @left_on_tensors(%value: f32) {
  %splat = tensor.splat %value : tensor<4xf32>
  %first = "test.first"(%splat) : (tensor<4xf32>) -> tensor<4xf32>
  "test.second"(%first) : (tensor<4xf32>) -> ()
  return
}

// CHECK-LABEL: func.func @returned_as_tensor(
// CHECK-NOT: memref.dealloc
func.func @returned_as_tensor(%value: f32) -> tensor<4xf32> {
  %splat = tensor.splat %value : tensor<4xf32>
  %first = "test.first"(%splat) : (tensor<4xf32>) -> tensor<4xf32>
  return %first : tensor<4xf32>
}

// CHECK-LABEL: func.func @used_in_reduction(
// CHECK: scf.for
// CHECK: memref.alloc(
// CHECK: memref.load
// CHECK-NEXT: memref.dealloc
func.func @used_in_reduction(%n: index) -> index {
  %result = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    %table = tensor.splat %i[%i] : tensor<?xindex>
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %entry = tensor.extract %table[%a] : tensor<?xindex>
      scf.reduce.return %entry : index
    }
  }
  return %result : index
}
