// RUN: terrace opt %s --linalg-choose-register-tiles --linalg-pack-contractions=invariant-only > %t.chosen
// RUN: terrace opt %t.chosen --linalg-tile-for-cache --linalg-pack-contractions --canonicalize > %t.packed
// RUN: FileCheck %s < %t.packed
// RUN: terrace opt %t.chosen --linalg-tile-for-cache=threads=2 | FileCheck %s --check-prefix=THREADS
// RUN: terrace opt %t.packed --linalg-vectorize --canonicalize | FileCheck %s --check-prefix=VECTOR
// RUN: terrace opt %t.packed --linalg-vectorize=strict-fp | FileCheck %s --check-prefix=STRICT

// The fill and the addition join each block of columns, and then each register tile.
// CHECK-LABEL: @layer
// CHECK: scf.for %{{.*}} = %c0 to %c512 step %c128
// CHECK: linalg.fill {{.*}} -> tensor<48x128xf32>
// CHECK: ins(%{{.*}} : tensor<400x128xf32>) outs(%{{.*}} : tensor<8x400x16xf32>)
// CHECK: ins(%{{.*}} : tensor<48x400xf32>, tensor<8x400x16xf32>){{.*}}register_tile = array<i64: 6, 16, 1>
// CHECK: linalg.add {{.*}} -> tensor<48x128xf32>
// THREADS-LABEL: @layer
// THREADS: scf.forall (%{{.*}}) = (0) to (512) step (128)
// VECTOR-LABEL: @layer
// VECTOR-NOT: linalg.
// VECTOR-COUNT-12: vector.fma {{.*}} : vector<8xf32>
// VECTOR-NOT: vector.transfer_write
// VECTOR: arith.addf {{.*}} : vector<8xf32>
// VECTOR-NEXT: vector.transfer_write
// STRICT-NOT: vector.fma
// STRICT: arith.mulf {{.*}} : vector<8xf32>
// STRICT-NEXT: arith.addf
func.func @layer(%a: tensor<48x400xf32>, %b: tensor<400x512xf32>, %c: tensor<48x512xf32>) -> tensor<48x512xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<48x512xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<48x512xf32>) -> tensor<48x512xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<48x400xf32>, tensor<400x512xf32>)
                     outs(%zeros : tensor<48x512xf32>) -> tensor<48x512xf32>
  %1 = linalg.add ins(%0, %c : tensor<48x512xf32>, tensor<48x512xf32>)
                  outs(%empty : tensor<48x512xf32>) -> tensor<48x512xf32>
  return %1 : tensor<48x512xf32>
}

// CHECK-LABEL: @long_reductions_are_cut_evenly
// CHECK: scf.for %{{.*}} = %c0 to %c3000 step %c750
// CHECK: memref.alloc() : memref<2x750x16xf32>
// CHECK: memref.dealloc
func.func @long_reductions_are_cut_evenly(%a: memref<48x3000xf32>, %b: memref<3000x32xf32>, %c: memref<48x32xf32>) {
  linalg.matmul ins(%a, %b : memref<48x3000xf32>, memref<3000x32xf32>) outs(%c : memref<48x32xf32>)
  return
}

// CHECK-LABEL: @constants_are_packed_now
// CHECK-NEXT{LITERAL}: dense<[[[1, 3, 5, 0], [2, 4, 6, 0]]]> : tensor<1x2x4xi32>
// THREADS-LABEL: @constants_are_packed_now
// THREADS-NOT: scf.for
// THREADS: return
func.func @constants_are_packed_now(%a: tensor<5x2xi32>, %c: tensor<5x3xi32>) -> tensor<5x3xi32> {
  %b = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %0 = linalg.matmul
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %b : tensor<5x2xi32>, tensor<3x2xi32>) outs(%c : tensor<5x3xi32>) -> tensor<5x3xi32>
  return %0 : tensor<5x3xi32>
}

// CHECK-LABEL: @invariants_are_packed_before_the_loop
// CHECK: linalg.generic {{.*}} ins(%arg1 : tensor<128x128xf32>)
// CHECK: scf.for
// CHECK-NEXT: linalg.generic {{.*}}ins(%{{.*}} : tensor<128xf32>, tensor<2x128x64xf32>)
func.func @invariants_are_packed_before_the_loop(%x: tensor<128xf32>, %w: tensor<128x128xf32>, %n: index) -> tensor<128xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> tensor<128xf32> {
    %1 = linalg.vecmat ins(%y, %w : tensor<128xf32>, tensor<128x128xf32>) outs(%x : tensor<128xf32>) -> tensor<128xf32>
    scf.yield %1 : tensor<128xf32>
  }
  return %0 : tensor<128xf32>
}

// CHECK-LABEL: @what_is_read_once_is_not_packed
// CHECK-NEXT: linalg.vecmat
func.func @what_is_read_once_is_not_packed(%x: tensor<128xf32>, %w: tensor<128x128xf32>) -> tensor<128xf32> {
  %0 = linalg.vecmat ins(%x, %w : tensor<128xf32>, tensor<128x128xf32>) outs(%x : tensor<128xf32>) -> tensor<128xf32>
  return %0 : tensor<128xf32>
}
