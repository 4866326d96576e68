// RUN: terrace opt %s --split-input-file --canonicalize --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @known_callee(%arg0: i32, %arg1: (i32) -> i32) -> i32 {
// CHECK-NEXT:   %0 = call @callee(%arg0) : (i32) -> i32
// CHECK-NEXT:   %1 = call_indirect %arg1(%0) : (i32) -> i32
// CHECK-NEXT:   return %1 : i32
// CHECK-NEXT: }
// CHECK-NEXT: func.func private @callee(i32) -> i32
func.func @known_callee(%x: i32, %unknown: (i32) -> i32) -> i32 {
  %f = constant @callee : (i32) -> i32
  %0 = call_indirect %f(%x) : (i32) -> i32
  %1 = call_indirect %unknown(%0) : (i32) -> i32
  return %1 : i32
}
func.func private @callee(i32) -> i32
