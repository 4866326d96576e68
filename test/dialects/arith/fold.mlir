// RUN: terrace opt %s --canonicalize --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @neutral_operands(
// CHECK-NEXT: return %arg0, %arg0, %arg0, %arg0, %arg0 : i32, i32, i32, i32, i32
func.func @neutral_operands(%x: i32) -> (i32, i32, i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %min = arith.constant -2147483648 : i32
  %0 = arith.addi %zero, %x : i32
  %1 = arith.muli %x, %one : i32
  %2 = arith.shrsi %x, %zero : i32
  %3 = arith.maxsi %x, %min : i32
  %4 = arith.ceildivsi %x, %one : i32
  return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: func.func @inverses_cancel(
// CHECK-NEXT: return %arg0, %arg0, %arg0 : i32, i32, i32
func.func @inverses_cancel(%a: i32, %b: i32) -> (i32, i32, i32) {
  %difference = arith.subi %a, %b : i32
  %0 = arith.addi %b, %difference : i32
  %mixed = arith.xori %a, %b : i32
  %1 = arith.xori %mixed, %b : i32
  %product = arith.muli %a, %b overflow<nsw> : i32
  %2 = arith.divsi %product, %b : i32
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: func.func @product_that_may_wrap_is_not_divided_back(
// CHECK-NEXT: %0 = arith.muli %arg0, %arg1 overflow<nuw> : i32
// CHECK-NEXT: %1 = arith.divsi %0, %arg1 : i32
// CHECK-NEXT: return %1 : i32
func.func @product_that_may_wrap_is_not_divided_back(%a: i32, %b: i32) -> i32 {
  %product = arith.muli %a, %b overflow<nuw> : i32
  %0 = arith.divsi %product, %b : i32
  return %0 : i32
}

// CHECK-LABEL: func.func @division_of_the_smallest_value(
// CHECK-NEXT: %cst = arith.constant dense<[-18, 19, 0]> : vector<3xi8>
// CHECK-NEXT: return %cst : vector<3xi8>
func.func @division_of_the_smallest_value() -> vector<3xi8> {
  %lhs = arith.constant dense<[-128, -128, 127]> : vector<3xi8>
  %rhs = arith.constant dense<[7, -7, -128]> : vector<3xi8>
  %0 = arith.ceildivsi %lhs, %rhs : vector<3xi8>
  return %0 : vector<3xi8>
}

// CHECK-LABEL: func.func @undefined_results_stay(
// CHECK-NEXT: %c-128_i8 = arith.constant -128 : i8
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT: %c8_i8 = arith.constant 8 : i8
// CHECK-NEXT: %0 = arith.divsi %c-128_i8, %c-1_i8 : i8
// CHECK-NEXT: %1 = arith.remui %c-128_i8, %c0_i8 : i8
// CHECK-NEXT: %2 = arith.shli %c-128_i8, %c8_i8 : i8
// CHECK-NEXT: return %0, %1, %2 : i8, i8, i8
func.func @undefined_results_stay() -> (i8, i8, i8) {
  %min = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %zero = arith.constant 0 : i8
  %eight = arith.constant 8 : i8
  %0 = arith.divsi %min, %minus_one : i8
  %1 = arith.remui %min, %zero : i8
  %2 = arith.shli %min, %eight : i8
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: func.func @splat_is_not_expanded(
// CHECK-NEXT: %cst = arith.constant dense<18446744073709551616> : tensor<1000000000000xi128>
// CHECK-NEXT: return %cst : tensor<1000000000000xi128>
func.func @splat_is_not_expanded() -> tensor<1000000000000xi128> {
  %big = arith.constant dense<4294967296> : tensor<1000000000000xi128>
  %0 = arith.muli %big, %big : tensor<1000000000000xi128>
  return %0 : tensor<1000000000000xi128>
}

// CHECK-LABEL: func.func @dynamic_shape_has_no_zero(
// CHECK-NEXT: %0 = arith.subi %arg0, %arg0 : tensor<?xi32>
// CHECK-NEXT: return %0 : tensor<?xi32>
func.func @dynamic_shape_has_no_zero(%t: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.subi %t, %t : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: func.func @extended_results(
// CHECK-NEXT: %c44_i8 = arith.constant 44 : i8
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %c32_i8 = arith.constant 32 : i8
// CHECK-NEXT: %c-22_i8 = arith.constant -22 : i8
// CHECK-NEXT: return %c44_i8, %true, %c32_i8, %c-22_i8 : i8, i1, i8, i8
func.func @extended_results() -> (i8, i1, i8, i8) {
  %a = arith.constant -56 : i8
  %b = arith.constant 100 : i8
  %sum, %carry = arith.addui_extended %a, %b : i8, i1
  %low, %high = arith.mulsi_extended %a, %b : i8
  return %sum, %carry, %low, %high : i8, i1, i8, i8
}

// CHECK-LABEL: func.func @only_the_negative_zero_is_neutral(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %0 = arith.addf %arg0, %cst : f32
// CHECK-NEXT: return %arg0, %0 : f32, f32
func.func @only_the_negative_zero_is_neutral(%x: f32) -> (f32, f32) {
  %negative = arith.constant -0.0 : f32
  %positive = arith.constant 0.0 : f32
  %0 = arith.addf %x, %negative : f32
  %1 = arith.addf %x, %positive : f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: func.func @infinity_beats_a_nan_in_maxnumf(
// CHECK-NEXT: %cst = arith.constant 0xFF800000 : f32
// CHECK-NEXT: %0 = arith.maxnumf %arg0, %cst : f32
// CHECK-NEXT: return %arg0, %0 : f32, f32
func.func @infinity_beats_a_nan_in_maxnumf(%x: f32) -> (f32, f32) {
  %lowest = arith.constant 0xFF800000 : f32
  %0 = arith.maximumf %x, %lowest : f32
  %1 = arith.maxnumf %x, %lowest : f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: func.func @floats_round_in_their_own_format(
// CHECK-NEXT: %cst = arith.constant 2.560000e+02 : bf16
// CHECK-NEXT: %cst_0 = arith.constant 0.333333333333333333333333333333333317 : f128
// CHECK-NEXT: %cst_1 = arith.constant 1.000370e-01 : f16
// CHECK-NEXT: return %cst, %cst_0, %cst_1 : bf16, f128, f16
func.func @floats_round_in_their_own_format() -> (bf16, f128, f16) {
  %a = arith.constant 256.0 : bf16
  %b = arith.constant 1.0 : bf16
  %0 = arith.addf %a, %b : bf16
  %one = arith.constant 1.0 : f128
  %three = arith.constant 3.0 : f128
  %1 = arith.divf %one, %three : f128
  %tenth = arith.constant 0.1 : f32
  %2 = arith.truncf %tenth upward : f32 to f16
  return %0, %1, %2 : bf16, f128, f16
}

// CHECK-LABEL: func.func @round_trips_that_keep_all_bits(
// CHECK-NEXT: return %arg0, %arg0, %arg1 : i32, i32, f16
func.func @round_trips_that_keep_all_bits(%i: i32, %h: f16) -> (i32, i32, f16) {
  %index = arith.index_cast %i : i32 to index
  %0 = arith.index_cast %index : index to i32
  %wide = arith.extsi %i : i32 to i64
  %1 = arith.trunci %wide : i64 to i32
  %single = arith.extf %h : f16 to f32
  %2 = arith.truncf %single : f32 to f16
  return %0, %1, %2 : i32, i32, f16
}

// CHECK-LABEL: func.func @round_trips_that_drop_bits(
// CHECK-NEXT: %0 = arith.index_cast %arg0 : index to i8
// CHECK-NEXT: %1 = arith.index_cast %0 : i8 to index
// CHECK-NEXT: %2 = arith.truncf %arg1 : f32 to f16
// CHECK-NEXT: %3 = arith.extf %2 : f16 to f32
// CHECK-NEXT: return %1, %3 : index, f32
func.func @round_trips_that_drop_bits(%i: index, %f: f32) -> (index, f32) {
  %byte = arith.index_cast %i : index to i8
  %0 = arith.index_cast %byte : i8 to index
  %half = arith.truncf %f : f32 to f16
  %1 = arith.extf %half : f16 to f32
  return %0, %1 : index, f32
}

// CHECK-LABEL: func.func @float_out_of_range_stays(
// CHECK-NEXT: %cst = arith.constant 1.280000e+02 : f32
// CHECK-NEXT: %c-128_i8 = arith.constant -128 : i8
// CHECK-NEXT: %0 = arith.fptosi %cst : f32 to i8
// CHECK-NEXT: return %c-128_i8, %0 : i8, i8
func.func @float_out_of_range_stays() -> (i8, i8) {
  %fits = arith.constant -128.9 : f32
  %too_large = arith.constant 128.0 : f32
  %0 = arith.fptosi %fits : f32 to i8
  %1 = arith.fptosi %too_large : f32 to i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: func.func @comparisons(
// CHECK-NEXT: %false = arith.constant false
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %c7_i32 = arith.constant 7 : i32
// CHECK-NEXT: %0 = arith.cmpi sgt, %arg0, %c7_i32 : i32
// CHECK-NEXT: return %0, %true, %false : i1, i1, i1
func.func @comparisons(%i: i32, %f: f32) -> (i1, i1, i1) {
  %seven = arith.constant 7 : i32
  %nan = arith.constant 0x7FC00000 : f32
  %0 = arith.cmpi slt, %seven, %i : i32
  %1 = arith.cmpi uge, %i, %i : i32
  %2 = arith.cmpf oeq, %f, %nan : f32
  return %0, %1, %2 : i1, i1, i1
}

// CHECK-LABEL: func.func @poison_spreads_unless_it_need_not_be_chosen(
// CHECK-NEXT: %0 = ub.poison : i32
// CHECK-NEXT: return %0, %arg1 : i32, i32
func.func @poison_spreads_unless_it_need_not_be_chosen(%c: i1, %x: i32) -> (i32, i32) {
  %poison = ub.poison : i32
  %0 = arith.addi %x, %poison : i32
  %1 = arith.select %c, %poison, %x : i32
  return %0, %1 : i32, i32
}
