// RUN: terrace opt %s --linalg-split-argmax | FileCheck %s
// RUN: terrace run %s -O0 | FileCheck %s --check-prefix=RESULT
// RUN: terrace run %s | FileCheck %s --check-prefix=RESULT

#search = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
           iterator_types = ["parallel", "reduction"]}

// CHECK-LABEL: @argmax(
// CHECK: arith.maximumf
// CHECK: arith.minsi
// CHECK: scf.if
func.func @argmax(%x: tensor<5x?xf32>) -> (tensor<5xf32>, tensor<5xindex>) {
  %lowest = arith.constant dense<[-9.0, -9.0, -9.0, -9.0, 9.0]> : tensor<5xf32>
  %none = arith.constant dense<77> : tensor<5xindex>
  %0:2 = linalg.generic #search ins(%x : tensor<5x?xf32>) outs(%lowest, %none : tensor<5xf32>, tensor<5xindex>) {
  ^bb0(%element: f32, %best: f32, %where: index):
    %j = linalg.index 1 : index
    %wins = arith.cmpf ogt, %element, %best : f32
    %m = arith.select %wins, %element, %best : f32
    %w = arith.select %wins, %j, %where : index
    linalg.yield %m, %w : f32, index
  } -> (tensor<5xf32>, tensor<5xindex>)
  return %0#0, %0#1 : tensor<5xf32>, tensor<5xindex>
}

// This one counts the records, which takes every element in order.
// CHECK-LABEL: @records(
// CHECK-NOT: scf.if
func.func @records(%x: tensor<5x?xf32>, %best: tensor<5xf32>, %count: tensor<5xindex>) -> tensor<5xindex> {
  %0:2 = linalg.generic #search ins(%x : tensor<5x?xf32>) outs(%best, %count : tensor<5xf32>, tensor<5xindex>) {
  ^bb0(%element: f32, %record: f32, %seen: index):
    %one = arith.constant 1 : index
    %wins = arith.cmpf ogt, %element, %record : f32
    %m = arith.maximumf %element, %record : f32
    %more = arith.addi %seen, %one : index
    %n = arith.select %wins, %more, %seen : index
    linalg.yield %m, %n : f32, index
  } -> (tensor<5xf32>, tensor<5xindex>)
  return %0#1 : tensor<5xindex>
}

// A tie, a NaN, the two zeros, nothing but NaNs, and a start that nothing beats.
// RESULT: [3.0, 2.0, -0.0, -9.0, 9.0]
// RESULT-NEXT: [1, 2, 1, 77, 77]
func.func @main() -> (tensor<5xf32>, tensor<5xindex>) {
  %rows = arith.constant dense<[[1.0, 3.0, 3.0], [1.0, 0x7FC00000, 2.0], [-1.0, -0.0, 0.0],
                                [0x7FC00000, 0x7FC00000, 0x7FC00000], [1.0, 2.0, 3.0]]> : tensor<5x3xf32>
  %x = tensor.cast %rows : tensor<5x3xf32> to tensor<5x?xf32>
  %0:2 = call @argmax(%x) : (tensor<5x?xf32>) -> (tensor<5xf32>, tensor<5xindex>)
  return %0#0, %0#1 : tensor<5xf32>, tensor<5xindex>
}
