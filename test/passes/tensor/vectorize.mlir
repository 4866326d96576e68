// RUN: terrace opt %s --linalg-vectorize --canonicalize | FileCheck %s

// CHECK-LABEL: @odd_width_is_padded
// CHECK: vector.transfer_read %arg0{{.*}} {in_bounds = [true, false]} : tensor<2x5xi32>, vector<2x8xi32>
// CHECK: arith.addi {{.*}} : vector<2x8xi32>
func.func @odd_width_is_padded(%a: tensor<2x5xi32>, %b: tensor<2x5xi32>) -> tensor<2x5xi32> {
  %0 = linalg.add ins(%a, %b : tensor<2x5xi32>, tensor<2x5xi32>) outs(%b : tensor<2x5xi32>) -> tensor<2x5xi32>
  return %0 : tensor<2x5xi32>
}

// CHECK-LABEL: @lanes_that_exist_need_no_mask
// CHECK: vector.transfer_read %arg0{{.*}} {in_bounds = [true]} : tensor<8xf32>, vector<8xf32>
// CHECK: vector.transfer_write %{{.*}}, %arg1[%c0] : vector<8xf32>, tensor<5xf32>
func.func @lanes_that_exist_need_no_mask(%a: tensor<8xf32>, %b: tensor<5xf32>) -> tensor<5xf32> {
  %part = tensor.extract_slice %a[0] [5] [1] : tensor<8xf32> to tensor<5xf32>
  %0 = linalg.negf ins(%part : tensor<5xf32>) outs(%b : tensor<5xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// The padding would be divided by.
// CHECK-LABEL: @division_stays_scalar
// CHECK-NEXT: linalg.div
func.func @division_stays_scalar(%a: tensor<5xi32>, %b: tensor<5xi32>) -> tensor<5xi32> {
  %0 = linalg.div ins(%a, %b : tensor<5xi32>, tensor<5xi32>) outs(%b : tensor<5xi32>) -> tensor<5xi32>
  return %0 : tensor<5xi32>
}

// CHECK-LABEL: @unknown_width_needs_tiling_first
// CHECK-NEXT: linalg.fill
func.func @unknown_width_needs_tiling_first(%x: f32, %m: memref<?xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
  return
}
