// RUN: terrace opt %s --allow-unregistered-dialect --split-input-file | FileCheck %s

// Nested regions go on from the numbers of the whole region around them, and siblings reuse each other's.
// CHECK-LABEL: func.func @numbers(%arg0: i32) {
// CHECK-NEXT:   %0:2 = "toy.two"() ({
// CHECK-NEXT:   ^bb0(%arg1: i32):
// CHECK-NEXT:     %2 = "toy.use"(%arg0, %arg1) : (i32, i32) -> i32
// CHECK-NEXT:   }, {
// CHECK-NEXT:     %2 = "toy.make"() : () -> i32
// CHECK-NEXT:   }, {
// CHECK-NEXT:   }, {
// CHECK-NEXT:   ^bb0:
// CHECK-NEXT:   }) : () -> (i32, i32)
// CHECK-NEXT:   %1 = "toy.use"(%0#1) : (i32) -> i32
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @numbers(%x: i32) {
  %pair:2 = "toy.two"() ({
  ^entry(%inner: i32):
    %a = "toy.use"(%x, %inner) : (i32, i32) -> i32
  }, {
    %b = "toy.make"() : () -> i32
  }, {}, {
  ^empty:
  }) : () -> (i32, i32)
  %last = "toy.use"(%pair#1) : (i32) -> i32
  return
}

// -----

// One counter makes all repeated names unique, and a name ends with its region.
// CHECK-LABEL: func.func @suggested_names(%arg0: i1) {
// CHECK-NEXT:   %c1 = arith.constant 1 : index
// CHECK-NEXT:   %c1_0 = arith.constant 1 : index
// CHECK-NEXT:   %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT:   %c-1_i8_1 = arith.constant -1 : i8
// CHECK-NEXT:   scf.if %arg0 {
// CHECK-NEXT:     %c1_2 = arith.constant 1 : index
// CHECK-NEXT:     %c2 = arith.constant 2 : index
// CHECK-NEXT:   } else {
// CHECK-NEXT:     %c2 = arith.constant 2 : index
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @suggested_names(%c: i1) {
  %a = arith.constant 1 : index
  %b = arith.constant 1 : index
  %d = arith.constant -1 : i8
  %e = arith.constant -1 : i8
  scf.if %c {
    %f = arith.constant 1 : index
    %g = arith.constant 2 : index
  } else {
    %g = arith.constant 2 : index
  }
  return
}

// -----

// CHECK-LABEL: func.func @predecessors(%arg0: i1) {
// CHECK-NEXT:   cf.cond_br %arg0, ^bb2, ^bb2
// CHECK-NEXT: ^bb1(%0: f32):  // no predecessors
// CHECK-NEXT:   cf.br ^bb2
// CHECK-NEXT: ^bb2:  // 3 preds: ^bb0, ^bb0, ^bb1
// CHECK-NEXT:   cf.br ^bb3
// CHECK-NEXT: ^bb3:  // pred: ^bb2
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @predecessors(%c: i1) {
  cf.cond_br %c, ^twice, ^twice
^orphan(%x: f32):
  cf.br ^twice
^twice:
  cf.br ^once
^once:
  return
}

// -----

// Only the ops directly in a function drop the prefix of `func`.
// CHECK-LABEL: func.func @default_dialect(%arg0: i1) {
// CHECK-NEXT:   call @default_dialect(%arg0) : (i1) -> ()
// CHECK-NEXT:   scf.if %arg0 {
// CHECK-NEXT:     func.call @default_dialect(%arg0) : (i1) -> ()
// CHECK-NEXT:   }
// CHECK-NEXT:   builtin.module {
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @default_dialect(%c: i1) {
  func.call @default_dialect(%c) : (i1) -> ()
  scf.if %c {
    func.call @default_dialect(%c) : (i1) -> ()
  }
  builtin.module {}
  func.return
}
