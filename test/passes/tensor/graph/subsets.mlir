// RUN: terrace opt %s --fold-tensor-subset-ops --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @reads(
// CHECK: %[[ROW:.*]] = affine.apply {{.*}}(s0 + 2)>()[%arg1]
// CHECK: vector.transfer_read %arg0[%[[ROW]], %c3], {{.*}} permutation_map = affine_map<(d0, d1) -> (d0)>}
// The second read is padded at the end of the slice.
// CHECK: vector.transfer_read %extracted_slice
func.func @reads(%t: tensor<9x9xf32>, %i: index, %pad: f32) -> (vector<4xf32>, vector<4xf32>) {
  %column = tensor.extract_slice %t[2, 3] [6, 1] [1, 1] : tensor<9x9xf32> to tensor<6xf32>
  %0 = vector.transfer_read %column[%i], %pad {in_bounds = [true]} : tensor<6xf32>, vector<4xf32>
  %1 = vector.transfer_read %column[%i], %pad : tensor<6xf32>, vector<4xf32>
  return %0, %1 : vector<4xf32>, vector<4xf32>
}

// CHECK-LABEL: @writes(
// CHECK: vector.transfer_write %arg1, %arg0[%c2, %c3]
// CHECK: vector.transfer_write %arg1, %arg3
// CHECK-NEXT: tensor.insert_slice
func.func @writes(%t: tensor<9x9xf32>, %v: vector<4xf32>, %four: tensor<4xf32>, %five: tensor<5xf32>) -> tensor<9x9xf32> {
  %c0 = arith.constant 0 : index
  %all = vector.transfer_write %v, %four[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<4xf32>
  %0 = tensor.insert_slice %all into %t[2, 3] [1, 4] [1, 1] : tensor<4xf32> into tensor<9x9xf32>
  %some = vector.transfer_write %v, %five[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<5xf32>
  %1 = tensor.insert_slice %some into %0[4, 3] [1, 5] [1, 1] : tensor<5xf32> into tensor<9x9xf32>
  return %1 : tensor<9x9xf32>
}

// CHECK-LABEL: @slices(
// CHECK-NEXT: %[[PART:.*]] = tensor.extract_slice %arg0[2, 4] [1, 2] [1, 2] : tensor<9x9xf32> to tensor<2xf32>
// CHECK-NEXT: tensor.insert_slice %[[PART]] into %arg0[5, 5] [1, 2] [1, 1]
func.func @slices(%t: tensor<9x9xf32>, %pair: tensor<1x2xf32>) -> tensor<9x9xf32> {
  %row = tensor.extract_slice %t[2, 3] [1, 6] [1, 1] : tensor<9x9xf32> to tensor<6xf32>
  %part = tensor.extract_slice %row[1] [2] [2] : tensor<6xf32> to tensor<2xf32>
  %0 = tensor.insert_slice %part into %pair[0, 0] [1, 2] [1, 1] : tensor<2xf32> into tensor<1x2xf32>
  %1 = tensor.insert_slice %0 into %t[5, 5] [1, 2] [1, 1] : tensor<1x2xf32> into tensor<9x9xf32>
  return %1 : tensor<9x9xf32>
}
