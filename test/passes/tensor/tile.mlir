// RUN: terrace opt %s --linalg-tile=sizes=4 --canonicalize | FileCheck %s
// RUN: terrace opt %s --linalg-tile='sizes=4 peel' --canonicalize | FileCheck %s --check-prefix=PEEL
// RUN: not terrace opt %s --linalg-tile=sizes=0,2 2>&1 | FileCheck %s --check-prefix=WINDOW

// CHECK-LABEL: @index_counts_from_the_start
// CHECK: scf.for %[[OFFSET:.*]] = %c0 to %c10 step %c4
// CHECK: %[[SIZE:.*]] = affine.min
// CHECK: tensor.extract_slice %{{.*}}[%[[OFFSET]]] [%[[SIZE]]] [1]
// CHECK: %[[LOCAL:.*]] = linalg.index 0
// CHECK: arith.addi %[[LOCAL]], %[[OFFSET]]
// PEEL-LABEL: @index_counts_from_the_start
// PEEL: scf.for %{{.*}} = %c0 to %c8 step %c4
// PEEL: outs(%{{.*}} : tensor<4xindex>)
// PEEL: tensor.extract_slice %{{.*}}[8] [2] [1]
func.func @index_counts_from_the_start(%t: tensor<10xindex>) -> tensor<10xindex> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%t : tensor<10xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<10xindex>
  return %0 : tensor<10xindex>
}

// CHECK-LABEL: @buffers_get_subviews
// CHECK: memref.subview %arg1[%{{.*}}, 0] [4, 3] [1, 1]
// WINDOW: tile.mlir:[[@LINE+2]]:3: error: 'linalg.generic' op cannot be tiled in loop 1
func.func @buffers_get_subviews(%in: memref<6xf32>, %out: memref<8x3xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (4 - j * 2)>, affine_map<(i, j) -> (i, j)>],
                  iterator_types = ["parallel", "parallel"]} ins(%in : memref<6xf32>) outs(%out : memref<8x3xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  }
  return
}
