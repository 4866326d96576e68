// RUN: terrace opt %s --inline --cse --symbol-dce | FileCheck %s

// CHECK-NOT: @unused
// CHECK-NOT: @double
spirv.module Logical GLSL450 {
  spirv.func @unused() "None" attributes {sym_visibility = "private"} {
    spirv.Return
  }
  spirv.func @double(%x: i32) -> i32 "None" attributes {sym_visibility = "private"} {
    %sum = spirv.IAdd %x, %x : i32
    spirv.ReturnValue %sum : i32
  }
  spirv.func @returns_early(%c: i1) "None" attributes {sym_visibility = "private"} {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^then, ^merge
    ^then:
      spirv.Return
    ^merge:
      spirv.mlir.merge
    }
    spirv.Kill
  }

  // CHECK-LABEL: @folds_through_a_call(
  // CHECK-NEXT: %[[C:.*]] = spirv.Constant 6 : i32
  // CHECK-NEXT: spirv.FunctionCall @returns_early
  // CHECK-NEXT: spirv.ReturnValue %[[C]]
  spirv.func @folds_through_a_call(%c: i1) -> i32 "None" {
    %three = spirv.Constant 3 : i32
    %six = spirv.FunctionCall @double(%three) : (i32) -> i32
    spirv.FunctionCall @returns_early(%c) : (i1) -> ()
    spirv.ReturnValue %six : i32
  }

  // CHECK-LABEL: @division_by_zero_stays(
  // CHECK: spirv.SDiv
  spirv.func @division_by_zero_stays() -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %q = spirv.SDiv %zero, %zero : i32
    spirv.ReturnValue %q : i32
  }

  // CHECK-LABEL: @only_plain_loads_are_shared(
  // CHECK-NEXT: %[[A:.*]] = spirv.Load "Workgroup" %arg0 : i32
  // CHECK-NEXT: %[[B:.*]] = spirv.Load "Workgroup" %arg0 ["Volatile"] : i32
  // CHECK-NEXT: %[[C:.*]] = spirv.Load "Workgroup" %arg0 ["Volatile"] : i32
  // CHECK-NEXT: spirv.CompositeConstruct %[[A]], %[[A]], %[[B]], %[[C]]
  spirv.func @only_plain_loads_are_shared(%p: !spirv.ptr<i32, Workgroup>) -> vector<4xi32> "None" {
    %a = spirv.Load "Workgroup" %p : i32
    %b = spirv.Load "Workgroup" %p : i32
    %c = spirv.Load "Workgroup" %p ["Volatile"] : i32
    %d = spirv.Load "Workgroup" %p ["Volatile"] : i32
    %all = spirv.CompositeConstruct %a, %b, %c, %d : (i32, i32, i32, i32) -> vector<4xi32>
    spirv.ReturnValue %all : vector<4xi32>
  }
}
