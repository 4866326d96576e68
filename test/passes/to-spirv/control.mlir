// RUN: terrace opt %s --split-input-file --verify-diagnostics --convert-scf-to-spirv --convert-cf-to-spirv \
// RUN:   --convert-index-to-spirv --convert-ub-to-spirv --convert-func-to-spirv | FileCheck %s

// CHECK-LABEL: spirv.func @counted(%arg0: i32, %arg1: f32) -> f32
// CHECK: %[[LAST:.*]] = spirv.mlir.loop -> f32 {
// CHECK-NEXT: spirv.Branch ^bb1(%arg0, %arg1 : i32, f32)
// CHECK-NEXT: ^bb1(%[[I:.*]]: i32, %[[X:.*]]: f32):
// CHECK-NEXT: spirv.SLessThan %[[I]], %arg0
// CHECK: spirv.IAdd %[[I]], %arg0
// CHECK: spirv.mlir.merge %[[X]] : f32
// CHECK: spirv.ReturnValue %[[LAST]]
func.func @counted(%n: index, %x: f32) -> f32 {
  %0 = scf.for %i = %n to %n step %n iter_args(%y = %x) -> f32 {
    %1 = ub.poison : f32
    scf.yield %1 : f32
  }
  return %0 : f32
}

// CHECK-LABEL: spirv.func @counted_without_sign(
// CHECK: spirv.ULessThan
func.func @counted_without_sign(%n: i32) {
  scf.for unsigned %i = %n to %n step %n : i32 {
  }
  return
}

// CHECK-LABEL: spirv.func @until(
// CHECK: spirv.mlir.loop -> i32 {
// CHECK: spirv.BranchConditional %arg0, ^bb2, ^bb4
// CHECK: spirv.IMul
func.func @until(%c: i1, %n: index) -> index {
  %0 = scf.while (%i = %n) : (index) -> index {
    scf.condition(%c) %i : index
  } do {
  ^bb0(%i: index):
    %1 = index.mul %i, %i
    scf.yield %1 : index
  }
  return %0 : index
}

// CHECK-LABEL: spirv.func @choices(
// CHECK: spirv.mlir.selection {
// CHECK-NEXT: spirv.BranchConditional %arg0, ^bb1, ^bb2
// CHECK: spirv.mlir.selection -> i32 {
// CHECK-NEXT: spirv.Switch %arg1 : i32, [
// CHECK-NEXT: default: ^bb1,
// CHECK-NEXT: 7: ^bb2
func.func @choices(%c: i1, %n: index) -> index {
  scf.if %c {
  }
  %0 = scf.index_switch %n -> index
  case 7 {
    %1 = index.sizeof
    scf.yield %1 : index
  }
  default {
    scf.yield %n : index
  }
  return %0 : index
}

// CHECK-LABEL: spirv.func @region_is_inlined(
// CHECK-NEXT: spirv.mlir.selection
func.func @region_is_inlined(%c: i1) {
  scf.execute_region {
    scf.if %c {
    }
    scf.yield
  }
  return
}

// CHECK-LABEL: spirv.func @jumps_and_calls(
// CHECK-NEXT: spirv.BranchConditional %arg0, ^bb1(%arg1 : i32), ^bb2
// CHECK: spirv.FunctionCall @until(%arg0, %{{.*}}) : (i1, i32) -> i32
// CHECK: spirv.Unreachable
func.func @jumps_and_calls(%c: i1, %n: index) -> index {
  cf.cond_br %c, ^call(%n : index), ^never
^call(%m: index):
  %0 = func.call @until(%c, %m) : (i1, index) -> index
  return %0 : index
^never:
  ub.unreachable
}

// -----

// expected-error @+1 {{would give several results}}
func.func @two_results(%x: f32) -> (f32, f32) {
  return %x, %x : f32, f32
}

// -----

func.func @carries_a_memref(%c: i1, %a: memref<4xf32>) {
  // expected-error @+1 {{cannot carry a memref in SPIR-V}}
  %0 = scf.if %c -> memref<4xf32> {
    scf.yield %a : memref<4xf32>
  } else {
    scf.yield %a : memref<4xf32>
  }
  return
}
