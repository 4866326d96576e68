// RUN: terrace opt %s --split-input-file | FileCheck %s
// RUN: terrace opt %s --split-input-file --mlir-print-op-generic | terrace opt --split-input-file | FileCheck %s

// CHECK-LABEL: func.func private @declared(i32 {toy.a}, f32) -> (i32 {toy.b = 1 : i64}, f32) attributes {no_inline}
// CHECK-NEXT: func.func nested @"gives a function"() -> ((i32) -> ())
func.func private @declared(i32 {toy.a}, f32) -> (i32 {toy.b = 1}, f32) attributes {no_inline}
func.func nested @"gives a function"() -> ((i32) -> ())

// -----

// CHECK-LABEL: func.func public @calls(%arg0: i32 {toy.a}) -> i32 attributes {extra} {
// CHECK-NEXT:   %0 = call @calls(%arg0) {no_inline} : (i32) -> i32
// CHECK-NEXT:   %f = constant @calls : (i32) -> i32
// CHECK-NEXT:   %1 = call_indirect %f(%0) {extra} : (i32) -> i32
// CHECK-NEXT:   return {extra} %1 : i32
// CHECK-NEXT: }
func.func public @calls(%x: i32 {toy.a}) -> i32 attributes {extra} {
  %0 = call @calls(%x) {no_inline} : (i32) -> i32
  %f = constant @calls : (i32) -> i32
  %1 = call_indirect %f(%0) {extra} : (i32) -> i32
  return {extra} %1 : i32
}
