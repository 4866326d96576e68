// RUN: terrace opt %s --linalg-vectorize --canonicalize | FileCheck %s

// CHECK-LABEL: @odd_width_is_padded
// CHECK: vector.transfer_read %arg0{{.*}} {in_bounds = [true, false]} : tensor<2x5xi32>, vector<2x8xi32>
// CHECK: arith.addi {{.*}} : vector<2x8xi32>
func.func @odd_width_is_padded(%a: tensor<2x5xi32>, %b: tensor<2x5xi32>) -> tensor<2x5xi32> {
  %0 = linalg.add ins(%a, %b : tensor<2x5xi32>, tensor<2x5xi32>) outs(%b : tensor<2x5xi32>) -> tensor<2x5xi32>
  return %0 : tensor<2x5xi32>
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
