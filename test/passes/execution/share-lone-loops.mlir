// RUN: terrace opt %s --linalg-vectorize --share-repeated-loops='min-ops=1 lone-ops=12' | FileCheck %s

// CHECK-LABEL: func.func @only_the_large_kernel_leaves
// CHECK-COUNT-3: scf.for
// CHECK-NOT: scf.for
// CHECK: call @
func.func @only_the_large_kernel_leaves(%x: f32, %a: memref<64xf32>, %b: memref<96xf32>, %c: memref<128xf32>,
                                        %m: memref<48x48xf32>, %n: memref<48x48xf32>) {
  linalg.fill {register_tile = array<i64: 8>, vector_tile = array<i64: 8>} ins(%x : f32) outs(%a : memref<64xf32>)
  linalg.fill {register_tile = array<i64: 8>, vector_tile = array<i64: 8>} ins(%x : f32) outs(%b : memref<96xf32>)
  linalg.fill {register_tile = array<i64: 8>, vector_tile = array<i64: 8>} ins(%x : f32) outs(%c : memref<128xf32>)
  linalg.matmul ins(%m, %m : memref<48x48xf32>, memref<48x48xf32>) outs(%n : memref<48x48xf32>)
  return
}
