// RUN: terrace opt %s --canonicalize | FileCheck %s

memref.global constant @splat : memref<4xf32> = dense<1.5>
memref.global constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
memref.global @mutable : memref<2xi32> = dense<7>
memref.global constant @declared : memref<2xi32>
memref.global constant @signed : memref<2xsi32> = dense<7>

// CHECK-LABEL: func.func @known_elements(
// CHECK-DAG: %[[A:.*]] = arith.constant 1.500000e+00 : f32
// CHECK-DAG: %[[B:.*]] = arith.constant 3 : i32
// CHECK-NEXT: return %[[A]], %[[B]]
func.func @known_elements(%i: index) -> (f32, i32) {
  %one = arith.constant 1 : index
  %splat = memref.get_global @splat : memref<4xf32>
  %table = memref.get_global @table : memref<2x2xi32>
  %a = affine.load %splat[%i] : memref<4xf32>
  %b = affine.load %table[%one, symbol(%one) - 1] : memref<2x2xi32>
  return %a, %b : f32, i32
}

// CHECK-LABEL: func.func @unknown_elements(
// CHECK-COUNT-5: affine.load
func.func @unknown_elements(%i: index) -> (i32, i32, i32, i32, si32) {
  %table = memref.get_global @table : memref<2x2xi32>
  %mutable = memref.get_global @mutable : memref<2xi32>
  %declared = memref.get_global @declared : memref<2xi32>
  %signed = memref.get_global @signed : memref<2xsi32>
  %unknown_place = affine.load %table[%i, 0] : memref<2x2xi32>
  %out_of_bounds = affine.load %table[0, 2] : memref<2x2xi32>
  %may_change = affine.load %mutable[0] : memref<2xi32>
  %elsewhere = affine.load %declared[0] : memref<2xi32>
  %no_such_constant = affine.load %signed[0] : memref<2xsi32>
  return %unknown_place, %out_of_bounds, %may_change, %elsewhere, %no_such_constant : i32, i32, i32, i32, si32
}
