// The lowered code is folded, so that what it computes shows.
// RUN: terrace opt %s --lower-affine --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @smallest_index(
// CHECK-NEXT: %c-1317624576693539401 = arith.constant -1317624576693539401 : index
// CHECK-NEXT: %c-1317624576693539402 = arith.constant -1317624576693539402 : index
// CHECK-NEXT: %c6 = arith.constant 6 : index
// CHECK-NEXT: return %c-1317624576693539401, %c-1317624576693539402, %c6 : index, index, index
func.func @smallest_index() -> (index, index, index) {
  %x = arith.constant -9223372036854775808 : index
  %0 = affine.apply affine_map<(d0) -> (d0 ceildiv 7)>(%x)
  %1 = affine.apply affine_map<(d0) -> (d0 floordiv 7)>(%x)
  %2 = affine.apply affine_map<(d0) -> (d0 mod 7)>(%x)
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: func.func @largest_index(
// CHECK-NEXT: %c922337203685477581 = arith.constant 922337203685477581 : index
// CHECK-NEXT: %c922337203685477580 = arith.constant 922337203685477580 : index
// CHECK-NEXT: return %c922337203685477581, %c922337203685477580 : index, index
func.func @largest_index() -> (index, index) {
  %x = arith.constant 9223372036854775807 : index
  %0 = affine.apply affine_map<(d0) -> (d0 ceildiv 10)>(%x)
  %1 = affine.apply affine_map<(d0) -> (d0 floordiv 10)>(%x)
  return %0, %1 : index, index
}
