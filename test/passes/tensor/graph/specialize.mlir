// RUN: terrace opt %s --linalg-generalize-named-ops --linalg-specialize-generic-ops | FileCheck %s
// RUN: terrace opt %s --linalg-fold-into-elementwise --mlir-print-local-scope | FileCheck %s --check-prefix=FOLDED

!t = tensor<4x4xf32>
!cube = tensor<?x?x?xf32>

// CHECK-LABEL: @names_come_back(
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: linalg.copy
// CHECK-NEXT: linalg.transpose {{.*}} permutation = [1, 2, 0]
// CHECK-NEXT: linalg.broadcast {{.*}} dimensions = [1]
// CHECK-NEXT: linalg.exp
// CHECK-NEXT: linalg.sub
// CHECK-NEXT: linalg.matmul ins
// CHECK-NEXT: linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
// CHECK-NEXT: linalg.batch_matmul
// CHECK-NEXT: linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>}
func.func @names_come_back(%x: f32, %t: !t, %c: !cube, %bytes: tensor<4x4xi8>, %wide: tensor<4x2x4xf32>) {
  %0 = linalg.fill ins(%x : f32) outs(%t : !t) -> !t
  %1 = linalg.copy ins(%t : !t) outs(%t : !t) -> !t
  %2 = linalg.transpose ins(%c : !cube) outs(%c : !cube) permutation = [1, 2, 0]
  %d = linalg.broadcast ins(%t : !t) outs(%wide : tensor<4x2x4xf32>) dimensions = [1]
  %3 = linalg.exp ins(%t : !t) outs(%t : !t) -> !t
  %4 = linalg.sub ins(%t, %0 : !t, !t) outs(%t : !t) -> !t
  %5 = linalg.matmul ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  %6 = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes, %bytes : tensor<4x4xi8>, tensor<4x4xi8>) outs(%t : !t) -> !t
  %7 = linalg.batch_matmul ins(%c, %c : !cube, !cube) outs(%c : !cube) -> !cube
  %8 = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>} ins(%c, %c : !cube, !cube) outs(%c : !cube) -> !cube
  return
}

// CHECK-LABEL: @operands_in_another_order(
// CHECK-NEXT: linalg.generic
func.func @operands_in_another_order(%a: !t, %b: !t) -> !t {
  %0 = linalg.map ins(%a, %b : !t, !t) outs(%a : !t) (%x: f32, %y: f32, %old: f32) {
    %difference = arith.subf %y, %x : f32
    linalg.yield %difference : f32
  }
  return %0 : !t
}

// FOLDED-LABEL: @transposed_input(
// FOLDED-NEXT: linalg.elementwise {{.*}}[affine_map<(d0, d1) -> (d1, d0)>, {{.*}} ins(%arg0 :
func.func @transposed_input(%a: !t) -> !t {
  %0 = linalg.transpose ins(%a : !t) outs(%a : !t) permutation = [1, 0]
  %1 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%0 : !t) outs(%a : !t) -> !t
  return %1 : !t
}
