// RUN: terrace opt %s --split-input-file --verify-diagnostics --convert-arith-to-spirv | FileCheck %s

// CHECK-LABEL: func.func @only_contractible_ops_may_fuse(
// CHECK: %[[P:.*]] = spirv.FMul %{{.*}} {no_contraction} : f32
// CHECK: spirv.FAdd %[[P]], %arg1 : f32
func.func @only_contractible_ops_may_fuse(%x: f32, %y: f32) -> f32 {
  %0 = arith.mulf %x, %y : f32
  %1 = arith.addf %0, %y fastmath<contract> : f32
  return %1 : f32
}

// CHECK-LABEL: func.func @signed_remainder_is_spelt_out(
// CHECK-NEXT: spirv.SDiv
// CHECK-NEXT: spirv.IMul
// CHECK-NEXT: spirv.ISub
// CHECK-NEXT: spirv.UMod
func.func @signed_remainder_is_spelt_out(%x: i32, %y: i32) -> (i32, i32) {
  %0 = arith.remsi %x, %y : i32
  %1 = arith.remui %x, %y : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: func.func @maximum_minds_nans_unless_there_are_none(
// CHECK-NOT: FMax
// CHECK: spirv.IsNan %arg1
// CHECK: spirv.GL.FMax %arg0, %arg1
func.func @maximum_minds_nans_unless_there_are_none(%x: f32, %y: f32) -> (f32, f32) {
  %0 = arith.maximumf %x, %y : f32
  %1 = arith.maximumf %x, %y fastmath<nnan, nsz> : f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: func.func @relu_is_one_comparison(
// CHECK-NEXT: %[[ZERO:.*]] = spirv.Constant
// CHECK-NEXT: %[[KEEPS:.*]] = spirv.FUnordGreaterThan %arg0, %[[ZERO]]
// CHECK-NEXT: spirv.Select %[[KEEPS]], %arg0, %[[ZERO]]
// CHECK-NEXT: return
func.func @relu_is_one_comparison(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = arith.maximumf %x, %zero : f32
  return %0 : f32
}

// CHECK-LABEL: func.func @bits_are_booleans(
// CHECK-NEXT: spirv.LogicalNotEqual
// CHECK-NEXT: spirv.LogicalAnd
func.func @bits_are_booleans(%x: i1, %y: i1) -> i1 {
  %0 = arith.addi %x, %y : i1
  %1 = arith.andi %0, %y : i1
  return %1 : i1
}

// CHECK-LABEL: func.func @vectors_become_pieces(
// CHECK: spirv.IAdd {{.*}} : vector<3xi32>
// CHECK-COUNT-2: spirv.IAdd {{.*}} : vector<4xi32>
// CHECK-COUNT-5: spirv.IAdd {{.*}} : i32
// CHECK-NOT: spirv.IAdd
func.func @vectors_become_pieces(%a: vector<3xi32>, %b: vector<8xi32>, %c: vector<5xi32>) {
  %0 = arith.addi %a, %a : vector<3xi32>
  %1 = arith.addi %b, %b : vector<8xi32>
  %2 = arith.addi %c, %c : vector<5xi32>
  return
}

// CHECK-LABEL: func.func @other_dialects_stay(
// CHECK: spirv.Constant -1 : i32
// CHECK: math.absi
func.func @other_dialects_stay() -> index {
  %0 = arith.constant -1 : index
  %1 = math.absi %0 : index
  return %1 : index
}

// -----

func.func @index_beyond_32_bits() -> index {
  // expected-error @+1 {{holds 4294967296, but an `index` has 32 bits in a kernel}}
  %0 = arith.constant 4294967296 : index
  return %0 : index
}

// -----

func.func @odd_width(%x: i24) -> i24 {
  // expected-error @+1 {{the type 'i24' cannot be converted}}
  %0 = arith.addi %x, %x : i24
  return %0 : i24
}
