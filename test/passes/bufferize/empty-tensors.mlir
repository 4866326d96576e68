// RUN: terrace opt %s --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s
// RUN: terrace opt %s --empty-tensor-to-alloc-tensor | FileCheck %s --check-prefix=ALLOC
// RUN: terrace run %s | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: func.func private @inserted(
// CHECK-NOT: memref.{{alloc|copy}}
// CHECK: %[[PART:.+]] = memref.subview %arg0
// CHECK-NEXT: linalg.fill {{.*}} outs(%[[PART]]
// CHECK-NOT: memref.subview
// ALLOC: bufferization.alloc_tensor(%arg2) : tensor<?xf32>
func.func private @inserted(%whole: tensor<8xf32> {bufferization.writable = true}, %value: f32, %size: index) -> tensor<8xf32> {
  %empty = tensor.empty(%size) : tensor<?xf32>
  %part = linalg.fill ins(%value : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %offset = arith.addi %size, %size : index
  %result = tensor.insert_slice %part into %whole[%offset] [%size] [1] : tensor<?xf32> into tensor<8xf32>
  return %result : tensor<8xf32>
}

// The old elements are read after the part is computed, so it needs a buffer of its own.
// CHECK-LABEL: func.func private @still_read(
// CHECK: memref.alloc() {{.*}} memref<4xf32>
func.func private @still_read(%whole: tensor<8xf32> {bufferization.writable = true}, %value: f32, %i: index) -> (tensor<8xf32>, f32) {
  %empty = tensor.empty() : tensor<4xf32>
  %part = linalg.fill ins(%value : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %whole[%i] : tensor<8xf32>
  %result = tensor.insert_slice %part into %whole[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %result, %old : tensor<8xf32>, f32
}

// Only the argument is copied.
// CHECK-LABEL: func.func @concatenated(
// CHECK-NEXT: memref.alloc() {{.*}} memref<6xf32>
// CHECK-NOT: memref.{{alloc|copy}}
// CHECK: memref.copy %arg0
// CHECK-NEXT: return
func.func @concatenated(%x: tensor<2xf32>) -> tensor<6xf32> {
  %empty = tensor.empty() : tensor<2xf32>
  %sum = linalg.add ins(%x, %x : tensor<2xf32>, tensor<2xf32>) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %product = linalg.mul ins(%sum, %x : tensor<2xf32>, tensor<2xf32>) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %all = tensor.concat dim(0) %product, %x, %sum : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<6xf32>
  return %all : tensor<6xf32>
}

// VALUES: [18.0, 50.0, 3.0, 5.0, 6.0, 10.0]
func.func @main() -> tensor<6xf32> {
  %x = arith.constant dense<[3.0, 5.0]> : tensor<2xf32>
  %all = call @concatenated(%x) : (tensor<2xf32>) -> tensor<6xf32>
  return %all : tensor<6xf32>
}
