// RUN: terrace opt %s --split-input-file --verify-diagnostics --set-big-endian --convert-to-llvm | FileCheck %s

// CHECK: module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">}
// CHECK-LABEL: @first_lane_is_lowest(
// CHECK: llvm.shufflevector {{.*}} [3, 2, 1, 0] : vector<4xi8>
// CHECK: llvm.bitcast
// CHECK: llvm.shufflevector {{.*}} [1, 0] : vector<2xi16>
func.func @first_lane_is_lowest(%bytes: vector<4xi8>) -> vector<2xi16> {
  %0 = vector.bitcast %bytes : vector<4xi8> to vector<2xi16>
  return %0 : vector<2xi16>
}

// CHECK-LABEL: @same_lanes(
// CHECK-NEXT: llvm.bitcast
// CHECK-NEXT: llvm.return
func.func @same_lanes(%ints: vector<4xi32>) -> vector<4xf32> {
  %0 = vector.bitcast %ints : vector<4xi32> to vector<4xf32>
  return %0 : vector<4xf32>
}

// -----

// CHECK: #dlti.dl_spec<i128 = dense<64> : vector<2xi64>, "dlti.endianness" = "big">
module attributes {dlti.dl_spec = #dlti.dl_spec<i128 = dense<64> : vector<2xi64>>} {}

// -----

// expected-error @below {{another byte order than the target's}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {}
