// RUN: terrace opt %s --linalg-fuse-elementwise-ops --mlir-print-local-scope | FileCheck %s

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
!matrix = tensor<?x8xf32>

// CHECK-LABEL: @chain(
// CHECK: linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.addf
// CHECK-NEXT: math.exp
// CHECK-NEXT: arith.mulf
// CHECK-NOT: linalg.generic
func.func @chain(%a: !matrix, %b: !matrix, %to: !matrix) -> !matrix {
  %0 = linalg.add ins(%a, %b : !matrix, !matrix) outs(%to : !matrix) -> !matrix
  %1 = linalg.exp ins(%0 : !matrix) outs(%0 : !matrix) -> !matrix
  %2 = linalg.mul ins(%1, %0 : !matrix, !matrix) outs(%to : !matrix) -> !matrix
  return %2 : !matrix
}

// CHECK-LABEL: @into_reduction(
// CHECK-NEXT: linalg.generic {{.*}}"reduction"{{.*}} ins(%arg0 :
// CHECK: math.exp
func.func @into_reduction(%a: !matrix, %sums: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.exp ins(%a : !matrix) outs(%a : !matrix) -> !matrix
  %1 = linalg.reduce { arith.addf } ins(%0 : !matrix) outs(%sums : tensor<?xf32>) dimensions = [1]
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @shared_work_stays(
// CHECK-NEXT: linalg.exp
// CHECK-NEXT: linalg.negf
// CHECK-NEXT: linalg.abs
func.func @shared_work_stays(%a: !matrix) -> (!matrix, !matrix) {
  %0 = linalg.exp ins(%a : !matrix) outs(%a : !matrix) -> !matrix
  %1 = linalg.negf ins(%0 : !matrix) outs(%a : !matrix) -> !matrix
  %2 = linalg.abs ins(%0 : !matrix) outs(%a : !matrix) -> !matrix
  return %1, %2 : !matrix, !matrix
}

// CHECK-LABEL: @cheap_work_is_repeated(
// CHECK-COUNT-2: arith.negf
func.func @cheap_work_is_repeated(%a: !matrix) -> (!matrix, !matrix) {
  %0 = linalg.negf ins(%a : !matrix) outs(%a : !matrix) -> !matrix
  %1 = linalg.exp ins(%0 : !matrix) outs(%a : !matrix) -> !matrix
  %2 = linalg.tanh ins(%0 : !matrix) outs(%a : !matrix) -> !matrix
  return %1, %2 : !matrix, !matrix
}

// CHECK-LABEL: @not_through_a_broadcast(
// CHECK-NEXT: %[[EXP:.*]] = linalg.exp
// CHECK-NEXT: linalg.generic {{.*}}(d0, d1) -> (d1)>{{.*}} ins(%arg0, %[[EXP]] :
func.func @not_through_a_broadcast(%a: !matrix, %v: tensor<8xf32>) -> !matrix {
  %0 = linalg.exp ins(%v : tensor<8xf32>) outs(%v : tensor<8xf32>) -> tensor<8xf32>
  %1 = linalg.broadcast ins(%0 : tensor<8xf32>) outs(%a : !matrix) dimensions = [0]
  %2 = linalg.add ins(%a, %1 : !matrix, !matrix) outs(%a : !matrix) -> !matrix
  return %2 : !matrix
}

// CHECK-LABEL: @only_moves_enter_a_contraction(
// CHECK-NEXT: %[[LEFT:.*]] = linalg.negf
// CHECK-NEXT: linalg.generic {{.*}}-> (d0, d2)>, {{.*}}-> (d1, d2)>, {{.*}} ins(%[[LEFT]], %arg1 :
func.func @only_moves_enter_a_contraction(%a: !matrix, %w: tensor<8x8xf32>) -> !matrix {
  %0 = linalg.negf ins(%a : !matrix) outs(%a : !matrix) -> !matrix
  %1 = linalg.transpose ins(%w : tensor<8x8xf32>) outs(%w : tensor<8x8xf32>) permutation = [1, 0]
  %2 = linalg.matmul ins(%0, %1 : !matrix, tensor<8x8xf32>) outs(%a : !matrix) -> !matrix
  return %2 : !matrix
}

// CHECK-LABEL: @broadcast_that_sizes_a_loop_stays(
// CHECK-NEXT: linalg.broadcast
// CHECK-NEXT: linalg.reduce
func.func @broadcast_that_sizes_a_loop_stays(%v: tensor<?xf32>, %a: !matrix) -> tensor<?xf32> {
  %0 = linalg.broadcast ins(%v : tensor<?xf32>) outs(%a : !matrix) dimensions = [1]
  %1 = linalg.reduce { arith.addf } ins(%0 : !matrix) outs(%v : tensor<?xf32>) dimensions = [1]
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @indices_follow_a_transpose(
// CHECK: linalg.index 1
// CHECK-NOT: linalg.transpose
func.func @indices_follow_a_transpose(%to: tensor<4x4xindex>) -> tensor<4x4xindex> {
  %0 = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]} outs(%to : tensor<4x4xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<4x4xindex>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, #all], iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<4x4xindex>) outs(%to : tensor<4x4xindex>) {
  ^bb0(%x: index, %old: index):
    linalg.yield %x : index
  } -> tensor<4x4xindex>
  return %1 : tensor<4x4xindex>
}

// CHECK-LABEL: @effects_stay(
// CHECK: vector.print
// CHECK: linalg.negf
func.func @effects_stay(%a: !matrix) -> !matrix {
  %0 = linalg.map ins(%a : !matrix) outs(%a : !matrix) (%x: f32, %old: f32) {
    vector.print %x : f32
    linalg.yield %x : f32
  }
  %1 = linalg.negf ins(%0 : !matrix) outs(%a : !matrix) -> !matrix
  return %1 : !matrix
}

// The maximum does not need the index, but the index needs the maximum.
// CHECK-LABEL: @dead_results(
// CHECK: linalg.generic {{.*}} outs(%arg1 : tensor<?xf32>)
// CHECK-NOT: linalg.index
// CHECK: linalg.generic {{.*}} outs(%arg1, %arg2 :
func.func @dead_results(%a: !matrix, %max: tensor<?xf32>, %at: tensor<?xindex>) -> (tensor<?xf32>, tensor<?xindex>) {
  %0:2 = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : !matrix) outs(%max, %at : tensor<?xf32>, tensor<?xindex>) {
  ^bb0(%x: f32, %best: f32, %where: index):
    %j = linalg.index 1 : index
    %wins = arith.cmpf ogt, %x, %best : f32
    %m = arith.maximumf %x, %best : f32
    %w = arith.select %wins, %j, %where : index
    linalg.yield %m, %w : f32, index
  } -> (tensor<?xf32>, tensor<?xindex>)
  %1:2 = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : !matrix) outs(%max, %at : tensor<?xf32>, tensor<?xindex>) {
  ^bb0(%x: f32, %best: f32, %where: index):
    %j = linalg.index 1 : index
    %wins = arith.cmpf ogt, %x, %best : f32
    %m = arith.maximumf %x, %best : f32
    %w = arith.select %wins, %j, %where : index
    linalg.yield %m, %w : f32, index
  } -> (tensor<?xf32>, tensor<?xindex>)
  return %0#0, %1#1 : tensor<?xf32>, tensor<?xindex>
}

// Only what is exact is made cheaper: a third has no exact float.
// CHECK-LABEL: @splats_and_strength(
// CHECK-DAG: %[[QUARTER:.*]] = arith.constant 2.500000e-01 : f32
// CHECK-DAG: %[[THREE:.*]] = arith.constant 3.000000e+00 : f32
// CHECK: ins(%arg0 : tensor<8xf32>)
// CHECK: arith.mulf %in, %in
// CHECK-NEXT: arith.mulf %{{.*}}, %[[QUARTER]]
// CHECK-NEXT: arith.divf %{{.*}}, %[[THREE]]
func.func @splats_and_strength(%v: tensor<8xf32>) -> tensor<8xf32> {
  %two = arith.constant dense<2.0> : tensor<8xf32>
  %three = arith.constant dense<3.0> : tensor<8xf32>
  %c4 = arith.constant 4.0 : f32
  %four = linalg.fill ins(%c4 : f32) outs(%v : tensor<8xf32>) -> tensor<8xf32>
  %0 = linalg.powf ins(%v, %two : tensor<8xf32>, tensor<8xf32>) outs(%v : tensor<8xf32>) -> tensor<8xf32>
  %1 = linalg.div ins(%0, %four : tensor<8xf32>, tensor<8xf32>) outs(%v : tensor<8xf32>) -> tensor<8xf32>
  %2 = linalg.div ins(%1, %three : tensor<8xf32>, tensor<8xf32>) outs(%v : tensor<8xf32>) -> tensor<8xf32>
  return %2 : tensor<8xf32>
}

// CHECK-LABEL: @contraction_writes_rows_in_order(
// CHECK: linalg.fill {{.*}} -> tensor<3x2x8xf32>
// CHECK-NEXT: linalg.generic {{.*}} -> (d1, d0, d2)>]
// CHECK-NOT: linalg.transpose
func.func @contraction_writes_rows_in_order(%a: tensor<2x3x4xf32>, %b: tensor<2x4x8xf32>, %x: f32) -> tensor<3x2x8xf32> {
  %empty = tensor.empty() : tensor<2x3x8xf32>
  %to = tensor.empty() : tensor<3x2x8xf32>
  %0 = linalg.fill ins(%x : f32) outs(%empty : tensor<2x3x8xf32>) -> tensor<2x3x8xf32>
  %1 = linalg.batch_matmul ins(%a, %b : tensor<2x3x4xf32>, tensor<2x4x8xf32>) outs(%0 : tensor<2x3x8xf32>) -> tensor<2x3x8xf32>
  %2 = linalg.transpose ins(%1 : tensor<2x3x8xf32>) outs(%to : tensor<3x2x8xf32>) permutation = [1, 0, 2]
  return %2 : tensor<3x2x8xf32>
}
