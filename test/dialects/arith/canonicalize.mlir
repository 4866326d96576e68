// RUN: terrace opt %s --canonicalize --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @offsets_merge_and_drop_their_flags(
// CHECK-NEXT: %c7_i32 = arith.constant 7 : i32
// CHECK-NEXT: %0 = arith.subi %c7_i32, %arg0 : i32
// CHECK-NEXT: return %0 : i32
func.func @offsets_merge_and_drop_their_flags(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %ten = arith.constant 10 : i32
  %0 = arith.addi %x, %three overflow<nsw> : i32
  %1 = arith.subi %ten, %0 overflow<nsw> : i32
  return %1 : i32
}

// CHECK-LABEL: func.func @factors_merge(
// CHECK-NEXT: %cst = arith.constant dense<9> : vector<2xi32>
// CHECK-NEXT: %0 = arith.muli %arg0, %cst : vector<2xi32>
// CHECK-NEXT: return %0 : vector<2xi32>
func.func @factors_merge(%x: vector<2xi32>) -> vector<2xi32> {
  %three = arith.constant dense<3> : vector<2xi32>
  %0 = arith.muli %x, %three : vector<2xi32>
  %1 = arith.muli %three, %0 : vector<2xi32>
  return %1 : vector<2xi32>
}

// CHECK-LABEL: func.func @adding_a_negation_subtracts(
// CHECK-NEXT: %0 = arith.subi %arg1, %arg0 : index
// CHECK-NEXT: return %0 : index
func.func @adding_a_negation_subtracts(%a: index, %b: index) -> index {
  %minus_one = arith.constant -1 : index
  %0 = arith.muli %a, %minus_one : index
  %1 = arith.addi %0, %b : index
  return %1 : index
}

// CHECK-LABEL: func.func @like_extensions_move_out(
// CHECK-NEXT: %0 = arith.andi %arg0, %arg1 : i8
// CHECK-NEXT: %1 = arith.extsi %0 : i8 to i32
// CHECK-NEXT: %2 = arith.cmpi eq, %arg0, %arg1 : i8
// CHECK-NEXT: return %1, %2 : i32, i1
func.func @like_extensions_move_out(%a: i8, %b: i8) -> (i32, i1) {
  %x = arith.extsi %a : i8 to i32
  %y = arith.extsi %b : i8 to i32
  %0 = arith.andi %x, %y : i32
  %1 = arith.cmpi eq, %x, %y : i32
  return %0, %1 : i32, i1
}

// CHECK-LABEL: func.func @zeros_after_the_sign_stay(
// CHECK-NEXT: %0 = arith.extsi %arg0 : i8 to i16
// CHECK-NEXT: %1 = arith.extui %arg0 : i8 to i32
// CHECK-NEXT: %2 = arith.extui %0 : i16 to i32
// CHECK-NEXT: return %1, %2 : i32, i32
func.func @zeros_after_the_sign_stay(%a: i8) -> (i32, i32) {
  %unsigned = arith.extui %a : i8 to i16
  %signed = arith.extsi %a : i8 to i16
  %0 = arith.extsi %unsigned : i16 to i32
  %1 = arith.extui %signed : i16 to i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: func.func @negated_comparison(
// CHECK-NEXT: %0 = arith.cmpf uge, %arg0, %arg1 : f32
// CHECK-NEXT: return %0 : i1
func.func @negated_comparison(%a: f32, %b: f32) -> i1 {
  %true = arith.constant true
  %0 = arith.cmpf olt, %a, %b : f32
  %1 = arith.xori %0, %true : i1
  return %1 : i1
}

// CHECK-LABEL: func.func @unused_high_half(
// CHECK-NEXT: %0 = arith.muli %arg0, %arg1 : i32
// CHECK-NEXT: return %0 : i32
func.func @unused_high_half(%a: i32, %b: i32) -> i32 {
  %low, %high = arith.mului_extended %a, %b : i32
  return %low : i32
}

// CHECK-LABEL: func.func @negations_cancel(
// CHECK-NEXT: %0 = arith.divf %arg0, %arg1 : f32
// CHECK-NEXT: return %0 : f32
func.func @negations_cancel(%a: f32, %b: f32) -> f32 {
  %x = arith.negf %a : f32
  %y = arith.negf %b : f32
  %0 = arith.divf %x, %y : f32
  return %0 : f32
}

// CHECK-LABEL: func.func @choices(
// CHECK-NEXT: %0 = arith.select %arg0, %arg2, %arg1 : i32
// CHECK-NEXT: %1 = arith.extui %arg0 : i1 to i32
// CHECK-NEXT: return %0, %1 : i32, i32
func.func @choices(%c: i1, %a: i32, %b: i32) -> (i32, i32) {
  %true = arith.constant true
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %not = arith.xori %c, %true : i1
  %0 = arith.select %not, %a, %b : i32
  %1 = arith.select %c, %one, %zero : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @converts_directly_unless_it_rounds_twice
// CHECK-NEXT: arith.sitofp %arg0 : i32 to f16
// CHECK-NEXT: arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT: arith.truncf
func.func @converts_directly_unless_it_rounds_twice(%x: i32) -> (f16, bf16) {
  %0 = arith.sitofp %x : i32 to f32
  %1 = arith.truncf %0 : f32 to f16
  %2 = arith.sitofp %x : i32 to f32
  %3 = arith.truncf %2 : f32 to bf16
  return %1, %3 : f16, bf16
}
