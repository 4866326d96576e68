// RUN: terrace opt %s --linalg-vectorize --canonicalize | FileCheck %s
// RUN: terrace opt %s --linalg-vectorize=strict-fp --canonicalize | FileCheck %s --check-prefix=STRICT

// CHECK-LABEL: @short_rows_are_masked
// CHECK: %[[MASK:.*]] = vector.constant_mask [5] : vector<8xi1>
// CHECK: vector.transfer_read %arg0{{.*}}, %[[MASK]] {in_bounds = [true]} : tensor<5xi32>, vector<8xi32>
func.func @short_rows_are_masked(%a: tensor<5xi32>, %b: tensor<5xi32>) -> tensor<5xi32> {
  %0 = linalg.add ins(%a, %a : tensor<5xi32>, tensor<5xi32>) outs(%b : tensor<5xi32>) -> tensor<5xi32>
  return %0 : tensor<5xi32>
}

// CHECK-LABEL: @the_last_vector_reaches_back
// CHECK-NOT: mask
// CHECK: vector.transfer_write %{{.*}}[%c3] {in_bounds = [true]} : vector<8xf16>, tensor<11xf16>
func.func @the_last_vector_reaches_back(%a: tensor<11xf16>, %b: tensor<11xf16>) -> tensor<11xf16> {
  %0 = linalg.negf ins(%a : tensor<11xf16>) outs(%b : tensor<11xf16>) -> tensor<11xf16>
  return %0 : tensor<11xf16>
}

// CHECK-LABEL: @but_not_over_what_it_has_updated
// CHECK: vector.constant_mask [3]
func.func @but_not_over_what_it_has_updated(%a: tensor<11xf32>) -> tensor<11xf32> {
  %0 = linalg.negf ins(%a : tensor<11xf32>) outs(%a : tensor<11xf32>) -> tensor<11xf32>
  return %0 : tensor<11xf32>
}

// The padding would be divided by.
// CHECK-LABEL: @division_stays_scalar
// CHECK-NEXT: linalg.div
func.func @division_stays_scalar(%a: tensor<5xi32>, %b: tensor<5xi32>) -> tensor<5xi32> {
  %0 = linalg.div ins(%a, %b : tensor<5xi32>, tensor<5xi32>) outs(%b : tensor<5xi32>) -> tensor<5xi32>
  return %0 : tensor<5xi32>
}

// CHECK-LABEL: @only_the_rest_of_a_dynamic_loop_is_masked
// CHECK: scf.for
// CHECK-NOT: mask
// CHECK: vector.transfer_write
// CHECK: scf.for
// CHECK: vector.create_mask
func.func @only_the_rest_of_a_dynamic_loop_is_masked(%x: f32, %m: memref<?xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
  return
}

// CHECK-LABEL: @a_row_of_a_table_is_one_load
// CHECK: %[[ROW:.*]] = tensor.extract %arg1
// CHECK: vector.transfer_read %arg0[%[[ROW]], %c0]
// CHECK-COUNT-8: tensor.extract %arg0
// CHECK: vector.from_elements
func.func @a_row_of_a_table_is_one_load(%table: tensor<9x8xf32>, %rows: tensor<3xindex>, %out: tensor<3x8xf32>) -> tensor<3x8xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%rows : tensor<3xindex>) outs(%out : tensor<3x8xf32>) {
  ^bb0(%row: index, %old: f32):
    %j = linalg.index 1 : index
    %along = tensor.extract %table[%row, %j] : tensor<9x8xf32>
    %down = tensor.extract %table[%j, %row] : tensor<9x8xf32>
    %sum = arith.addf %along, %down : f32
    linalg.yield %sum : f32
  } -> tensor<3x8xf32>
  return %0 : tensor<3x8xf32>
}

// CHECK-LABEL: @transposes_go_by_squares
// CHECK: vector.transpose %{{.*}}, [1, 0] : vector<8x8xf32>
func.func @transposes_go_by_squares(%a: tensor<16x24xf32>, %b: tensor<24x16xf32>) -> tensor<24x16xf32> {
  %0 = linalg.transpose ins(%a : tensor<16x24xf32>) outs(%b : tensor<24x16xf32>) permutation = [1, 0]
  return %0 : tensor<24x16xf32>
}

// CHECK-LABEL: @lanes_along_a_reduction
// CHECK: arith.constant dense<-0.000000e+00> : vector<8xf32>
// CHECK: vector.fma
// CHECK: vector.shuffle {{.*}} [4, 5, 6, 7]
// STRICT-LABEL: @lanes_along_a_reduction
// STRICT-NEXT: linalg.dot
func.func @lanes_along_a_reduction(%a: tensor<100xf32>, %b: tensor<100xf32>, %c: tensor<f32>) -> tensor<f32> {
  %0 = linalg.dot ins(%a, %b : tensor<100xf32>, tensor<100xf32>) outs(%c : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @every_other_element
// CHECK: vector.shuffle {{.*}} [0, 2, 4, 6, 9, 11, 13, 15]
func.func @every_other_element(%a: tensor<1x1x16xf32>, %w: tensor<2xf32>, %c: tensor<1x1x8xf32>) -> tensor<1x1x8xf32> {
  %0 = linalg.pooling_ncw_sum {strides = dense<2> : tensor<1xi64>}
    ins(%a, %w : tensor<1x1x16xf32>, tensor<2xf32>) outs(%c : tensor<1x1x8xf32>) -> tensor<1x1x8xf32>
  return %0 : tensor<1x1x8xf32>
}

// CHECK-LABEL: @the_tile_can_be_given
// CHECK-COUNT-6: vector.fma {{.*}} : vector<4xf32>
// CHECK-NOT: vector.fma
func.func @the_tile_can_be_given(%a: tensor<12x50xf32>, %b: tensor<50x16xf32>, %c: tensor<12x16xf32>) -> tensor<12x16xf32> {
  %0 = linalg.matmul {register_tile = array<i64: 3, 8, 1>, vector_tile = array<i64: 1, 4, 1>}
    ins(%a, %b : tensor<12x50xf32>, tensor<50x16xf32>) outs(%c : tensor<12x16xf32>) -> tensor<12x16xf32>
  return %0 : tensor<12x16xf32>
}
