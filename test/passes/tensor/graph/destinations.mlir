// RUN: terrace opt %s --linalg-unshare-destinations | FileCheck %s
// RUN: terrace opt %s --linalg-reuse-inputs | FileCheck %s --check-prefix=REUSED
// RUN: terrace opt %s --linalg-hoist-invariants | FileCheck %s --check-prefix=HOISTED
// RUN: terrace opt %s --linalg-inline-scalar-operands | FileCheck %s --check-prefix=INLINED

!t = tensor<4x4xf32>

// CHECK-LABEL: @shared_fill(
// CHECK-NEXT: tensor.empty
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: linalg.matmul
// CHECK-NEXT: tensor.empty
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: linalg.matmul
func.func @shared_fill(%a: !t, %x: f32) -> !t {
  %empty = tensor.empty() : !t
  %start = linalg.fill ins(%x : f32) outs(%empty : !t) -> !t
  %0 = linalg.matmul ins(%a, %a : !t, !t) outs(%start : !t) -> !t
  %1 = linalg.matmul ins(%0, %a : !t, !t) outs(%start : !t) -> !t
  return %1 : !t
}

// The first result is still needed by the addition, which is its last reader.
// REUSED-LABEL: @last_reader(
// REUSED: %[[FIRST:.*]] = linalg.exp
// REUSED-NEXT: %[[SECOND:.*]] = linalg.negf
// REUSED-NEXT: linalg.generic {{.*}} ins(%[[SECOND]] : {{.*}} outs(%[[FIRST]] :
func.func @last_reader(%a: !t) -> !t {
  %empty = tensor.empty() : !t
  %0 = linalg.exp ins(%a : !t) outs(%empty : !t) -> !t
  %1 = linalg.negf ins(%0 : !t) outs(%empty : !t) -> !t
  %2 = linalg.add ins(%0, %1 : !t, !t) outs(%empty : !t) -> !t
  return %2 : !t
}

// The slice may be out of bounds if the loop does not run.
// HOISTED-LABEL: @invariants(
// HOISTED: linalg.transpose
// HOISTED-NEXT: scf.for
// HOISTED-NEXT: tensor.extract_slice
func.func @invariants(%a: !t, %all: tensor<?x4xf32>, %start: index, %end: index, %step: index) -> !t {
  %r = scf.for %i = %start to %end step %step iter_args(%state = %a) -> !t {
    %0 = linalg.transpose ins(%a : !t) outs(%a : !t) permutation = [1, 0]
    %1 = tensor.extract_slice %all[%start, 0] [4, 4] [1, 1] : tensor<?x4xf32> to !t
    %2 = linalg.matmul ins(%0, %1 : !t, !t) outs(%state : !t) -> !t
    scf.yield %2 : !t
  }
  return %r : !t
}

// INLINED-LABEL: @scalar(
// INLINED: %[[X:.*]] = tensor.extract %arg0[]
// INLINED: ins(%arg1 : tensor<4xf32>)
// INLINED: arith.addf %[[X]], %in
func.func @scalar(%x: tensor<f32>, %v: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]} ins(%x, %v : tensor<f32>, tensor<4xf32>) outs(%v : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32, %old: f32):
    %sum = arith.addf %a, %b : f32
    linalg.yield %sum : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
