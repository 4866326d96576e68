// RUN: terrace opt %s --convert-to-llvm | FileCheck %s

func.func private @on_tensors(tensor<4xf32>)

// CHECK-LABEL: llvm.func @function_that_stays_gets_no_address
// CHECK-NEXT: func.constant @on_tensors
func.func @function_that_stays_gets_no_address() {
  %f = constant @on_tensors : (tensor<4xf32>) -> ()
  return
}

// CHECK-LABEL: llvm.func @masked_op_waits_for_its_mask
// CHECK-NEXT: vector.mask %{{.*}} { vector.reduction <add>
func.func @masked_op_waits_for_its_mask(%v: vector<4xf32>, %mask: vector<4xi1>) -> f32 {
  %sum = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %sum : f32
}
