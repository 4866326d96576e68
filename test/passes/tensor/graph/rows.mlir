// RUN: terrace opt %s --linalg-decompose-softmax --linalg-fuse-rows | FileCheck %s
// RUN: terrace opt %s --linalg-decompose-softmax --linalg-fuse-rows=threads=2 | FileCheck %s --check-prefix=THREADS

!scores = tensor<?x64x128xf32>

// CHECK-LABEL: @softmax(
// CHECK-NOT: linalg
// CHECK: scf.for
// CHECK: scf.for
// CHECK-COUNT-4: linalg.generic {{.*}} ins({{.*}} : tensor<1x16x128xf32>
// CHECK-NOT: linalg.generic
// THREADS-LABEL: @softmax(
// THREADS: scf.forall {{.*}} step (1, 16)
func.func @softmax(%x: !scores, %to: !scores) -> !scores {
  %0 = linalg.softmax dimension(2) ins(%x : !scores) outs(%to : !scores) -> !scores
  return %0 : !scores
}

// Every row of the result needs all rows of the input.
// CHECK-LABEL: @columns(
// CHECK-NOT: scf.for
func.func @columns(%x: !scores, %to: !scores) -> !scores {
  %0 = linalg.softmax dimension(0) ins(%x : !scores) outs(%to : !scores) -> !scores
  return %0 : !scores
}

// CHECK-LABEL: @what_others_need_stays_outside(
// CHECK: linalg.matmul
// CHECK-NEXT: linalg.negf
// CHECK-NEXT: linalg.exp
// CHECK: scf.for
// CHECK: linalg.abs
// CHECK: linalg.reduce
func.func @what_others_need_stays_outside(%x: tensor<256x256xf32>, %sums: tensor<256xf32>)
    -> (tensor<256x256xf32>, tensor<256xf32>) {
  %0 = linalg.matmul ins(%x, %x : tensor<256x256xf32>, tensor<256x256xf32>) outs(%x : tensor<256x256xf32>) -> tensor<256x256xf32>
  %1 = linalg.negf ins(%0 : tensor<256x256xf32>) outs(%x : tensor<256x256xf32>) -> tensor<256x256xf32>
  %2 = linalg.exp ins(%1 : tensor<256x256xf32>) outs(%x : tensor<256x256xf32>) -> tensor<256x256xf32>
  %3 = linalg.abs ins(%2 : tensor<256x256xf32>) outs(%x : tensor<256x256xf32>) -> tensor<256x256xf32>
  %4 = linalg.reduce { arith.addf } ins(%3 : tensor<256x256xf32>) outs(%sums : tensor<256xf32>) dimensions = [1]
  return %2, %4 : tensor<256x256xf32>, tensor<256xf32>
}
