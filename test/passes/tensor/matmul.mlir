// RUN: terrace opt %s --linalg-tile-for-cache --canonicalize > %t.cache
// RUN: FileCheck %s --check-prefix=CACHE < %t.cache
// RUN: terrace opt %t.cache --linalg-tile-for-registers --linalg-pack-contractions --canonicalize > %t.packed
// RUN: FileCheck %s --check-prefix=PACKED < %t.packed
// RUN: terrace opt %t.packed --linalg-vectorize --canonicalize | FileCheck %s --implicit-check-not=linalg.
// RUN: terrace opt %t.packed --linalg-vectorize=strict-fp | FileCheck %s --check-prefix=STRICT

// 600 steps of the reduction make three equal blocks, not two full ones and a rest.
// CACHE: scf.for %{{.*}} = %c0 to %c512 step %c256
// CACHE: scf.for %{{.*}} = %c0 to %c600 step %c200
// CACHE: linalg.matmul ins(%{{.*}}, %{{.*}} : tensor<20x200xf32>, tensor<200x256xf32>)

// One buffer serves all blocks, and one packing serves the full strips and the last two rows.
// PACKED: tensor.empty() : tensor<16x200x16xf32>
// PACKED-COUNT-2: scf.for
// PACKED: linalg.pack {{.*}} outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [16]
// PACKED-NOT: linalg.pack
// PACKED: ins(%{{.*}}, %{{.*}} : tensor<6x200xf32>, tensor<1x200x16xf32>)
// PACKED-NOT: linalg.pack
// PACKED: ins(%{{.*}}, %{{.*}} : tensor<2x200xf32>, tensor<1x200x16xf32>)

// CHECK: %[[START:.*]] = vector.transfer_read {{.*}} : tensor<6x16xf32>, vector<6x16xf32>
// CHECK-NEXT: %[[SUM:.*]] = scf.for {{.*}} iter_args(%[[ACC:.*]] = %[[START]])
// CHECK: vector.fma %{{.*}}, %{{.*}}, %[[ACC]] : vector<6x16xf32>
// CHECK: vector.transfer_write %[[SUM]]

// STRICT-NOT: vector.fma
// STRICT: arith.mulf {{.*}} : vector<6x16xf32>
// STRICT-NEXT: arith.addf
func.func @product(%a: tensor<20x600xf32>, %b: tensor<600x512xf32>, %c: tensor<20x512xf32>) -> tensor<20x512xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<20x600xf32>, tensor<600x512xf32>)
                     outs(%c : tensor<20x512xf32>) -> tensor<20x512xf32>
  return %0 : tensor<20x512xf32>
}
