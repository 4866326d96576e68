// RUN: terrace opt %s --split-input-file --convert-scf-to-cf --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @for(%arg0: i32, %arg1: i32, %arg2: f32) -> f32 {
// CHECK-NEXT:   cf.br ^bb1(%arg0, %arg2 : i32, f32)
// CHECK-NEXT: ^bb1(%0: i32, %1: f32):  // 2 preds: ^bb0, ^bb2
// CHECK-NEXT:   %2 = arith.cmpi ult, %0, %arg1 : i32
// CHECK-NEXT:   cf.cond_br %2, ^bb2, ^bb3
// CHECK-NEXT: ^bb2:  // pred: ^bb1
// CHECK-NEXT:   %3 = "toy.next"(%0, %1) : (i32, f32) -> f32
// CHECK-NEXT:   %4 = arith.addi %0, %arg0 : i32
// CHECK-NEXT:   cf.br ^bb1(%4, %3 : i32, f32)
// CHECK-NEXT: ^bb3:  // pred: ^bb1
// CHECK-NEXT:   return %1 : f32
// CHECK-NEXT: }
func.func @for(%n: i32, %m: i32, %x: f32) -> f32 {
  %0 = scf.for unsigned %i = %n to %m step %n iter_args(%y = %x) -> f32 : i32 {
    %1 = "toy.next"(%i, %y) : (i32, f32) -> f32
    scf.yield %1 : f32
  }
  return %0 : f32
}

// -----

// CHECK-LABEL: func.func @if(%arg0: i1, %arg1: f32, %arg2: f32) -> f32 {
// CHECK-NEXT:   cf.cond_br %arg0, ^bb1, ^bb4
// CHECK-NEXT: ^bb1:  // pred: ^bb0
// CHECK-NEXT:   cf.cond_br %arg0, ^bb2, ^bb3
// CHECK-NEXT: ^bb2:  // pred: ^bb1
// CHECK-NEXT:   "toy.inner"() : () -> ()
// CHECK-NEXT:   cf.br ^bb3
// CHECK-NEXT: ^bb3:  // 2 preds: ^bb1, ^bb2
// CHECK-NEXT:   cf.br ^bb5(%arg1 : f32)
// CHECK-NEXT: ^bb4:  // pred: ^bb0
// CHECK-NEXT:   cf.br ^bb5(%arg2 : f32)
// CHECK-NEXT: ^bb5(%0: f32):  // 2 preds: ^bb3, ^bb4
// CHECK-NEXT:   cf.br ^bb6
// CHECK-NEXT: ^bb6:  // pred: ^bb5
// CHECK-NEXT:   return %0 : f32
// CHECK-NEXT: }
func.func @if(%c: i1, %x: f32, %y: f32) -> f32 {
  %0 = scf.if %c -> f32 {
    scf.if %c {
      "toy.inner"() : () -> ()
    }
    scf.yield %x : f32
  } else {
    scf.yield %y : f32
  }
  return %0 : f32
}

// -----

// CHECK-LABEL: func.func @while(%arg0: i32) -> f32 {
// CHECK-NEXT:   cf.br ^bb1(%arg0 : i32)
// CHECK-NEXT: ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb2
// CHECK-NEXT:   %1:2 = "toy.before"(%0) : (i32) -> (i1, f32)
// CHECK-NEXT:   cf.cond_br %1#0, ^bb2(%1#1 : f32), ^bb3
// CHECK-NEXT: ^bb2(%2: f32):  // pred: ^bb1
// CHECK-NEXT:   %3 = "toy.after"(%2) : (f32) -> i32
// CHECK-NEXT:   cf.br ^bb1(%3 : i32)
// CHECK-NEXT: ^bb3:  // pred: ^bb1
// CHECK-NEXT:   return %1#1 : f32
// CHECK-NEXT: }
func.func @while(%x: i32) -> f32 {
  %0 = scf.while (%a = %x) : (i32) -> f32 {
    %1:2 = "toy.before"(%a) : (i32) -> (i1, f32)
    scf.condition(%1#0) %1#1 : f32
  } do {
  ^body(%b: f32):
    %1 = "toy.after"(%b) : (f32) -> i32
    scf.yield %1 : i32
  }
  return %0 : f32
}

// -----

// CHECK-LABEL: func.func @do_while(%arg0: i32) -> i32 {
// CHECK-NEXT:   cf.br ^bb1(%arg0 : i32)
// CHECK-NEXT: ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:   %1:2 = "toy.before"(%0) : (i32) -> (i1, i32)
// CHECK-NEXT:   cf.cond_br %1#0, ^bb1(%1#1 : i32), ^bb2
// CHECK-NEXT: ^bb2:  // pred: ^bb1
// CHECK-NEXT:   return %1#1 : i32
// CHECK-NEXT: }
func.func @do_while(%x: i32) -> i32 {
  %0 = scf.while (%a = %x) : (i32) -> i32 {
    %1:2 = "toy.before"(%a) : (i32) -> (i1, i32)
    scf.condition(%1#0) %1#1 : i32
  } do {
  ^body(%b: i32):
    scf.yield %b : i32
  }
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @execute_region(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
// CHECK-NEXT:   cf.br ^bb1
// CHECK-NEXT: ^bb1:  // pred: ^bb0
// CHECK-NEXT:   cf.cond_br %arg0, ^bb2, ^bb3
// CHECK-NEXT: ^bb2:  // pred: ^bb1
// CHECK-NEXT:   cf.br ^bb4(%arg1 : i32)
// CHECK-NEXT: ^bb3:  // pred: ^bb1
// CHECK-NEXT:   cf.br ^bb4(%arg2 : i32)
// CHECK-NEXT: ^bb4(%0: i32):  // 2 preds: ^bb2, ^bb3
// CHECK-NEXT:   return %0 : i32
// CHECK-NEXT: }
func.func @execute_region(%c: i1, %x: i32, %y: i32) -> i32 {
  %0 = scf.execute_region -> i32 {
    cf.cond_br %c, ^left, ^right
  ^left:
    scf.yield %x : i32
  ^right:
    scf.yield %y : i32
  }
  return %0 : i32
}

// -----

// A case beyond 32 bits stays apart from the one that it would be cut to.
// CHECK-LABEL: func.func @index_switch(%arg0: index, %arg1: i32, %arg2: i32) -> i32 {
// CHECK-NEXT:   %0 = arith.index_cast %arg0 : index to i64
// CHECK-NEXT:   cf.switch %0 : i64, [
// CHECK-NEXT:     default: ^bb2,
// CHECK-NEXT:     4294967297: ^bb1
// CHECK-NEXT:   ]
// CHECK-NEXT: ^bb1:  // pred: ^bb0
// CHECK-NEXT:   cf.br ^bb3(%arg1 : i32)
// CHECK-NEXT: ^bb2:  // pred: ^bb0
// CHECK-NEXT:   cf.br ^bb3(%arg2 : i32)
// CHECK-NEXT: ^bb3(%1: i32):  // 2 preds: ^bb1, ^bb2
// CHECK-NEXT:   return %1 : i32
// CHECK-NEXT: }
func.func @index_switch(%n: index, %x: i32, %y: i32) -> i32 {
  %0 = scf.index_switch %n -> i32
  case 4294967297 {
    scf.yield %x : i32
  }
  default {
    scf.yield %y : i32
  }
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @parallel(%arg0: index, %arg1: index, %arg2: i32) -> i32 {
// CHECK-NEXT:   cf.br ^bb1(%arg0, %arg2 : index, i32)
// CHECK-NEXT: ^bb1(%0: index, %1: i32):  // 2 preds: ^bb0, ^bb5
// CHECK-NEXT:   %2 = arith.cmpi slt, %0, %arg1 : index
// CHECK-NEXT:   cf.cond_br %2, ^bb2, ^bb6
// CHECK-NEXT: ^bb2:  // pred: ^bb1
// CHECK-NEXT:   cf.br ^bb3(%arg0, %1 : index, i32)
// CHECK-NEXT: ^bb3(%3: index, %4: i32):  // 2 preds: ^bb2, ^bb4
// CHECK-NEXT:   %5 = arith.cmpi slt, %3, %arg1 : index
// CHECK-NEXT:   cf.cond_br %5, ^bb4, ^bb5
// CHECK-NEXT: ^bb4:  // pred: ^bb3
// CHECK-NEXT:   %6 = "toy.make"(%0, %3) : (index, index) -> i32
// CHECK-NEXT:   %7 = arith.addi %4, %6 : i32
// CHECK-NEXT:   %8 = arith.addi %3, %arg0 : index
// CHECK-NEXT:   cf.br ^bb3(%8, %7 : index, i32)
// CHECK-NEXT: ^bb5:  // pred: ^bb3
// CHECK-NEXT:   %9 = arith.addi %0, %arg0 : index
// CHECK-NEXT:   cf.br ^bb1(%9, %4 : index, i32)
// CHECK-NEXT: ^bb6:  // pred: ^bb1
// CHECK-NEXT:   return %1 : i32
// CHECK-NEXT: }
func.func @parallel(%n: index, %m: index, %x: i32) -> i32 {
  %0 = scf.parallel (%i, %j) = (%n, %n) to (%m, %m) step (%n, %n) init (%x) -> i32 {
    %1 = "toy.make"(%i, %j) : (index, index) -> i32
    scf.reduce(%1 : i32) {
    ^combine(%left: i32, %right: i32):
      %sum = arith.addi %left, %right : i32
      scf.reduce.return %sum : i32
    }
  }
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @forall(%arg0: index, %arg1: i1) {
// CHECK-NEXT:   %c0 = arith.constant 0 : index
// CHECK-NEXT:   %c1 = arith.constant 1 : index
// CHECK-NEXT:   cf.br ^bb1(%c0 : index)
// CHECK-NEXT: ^bb1(%0: index):  // 2 preds: ^bb0, ^bb4
// CHECK-NEXT:   %1 = arith.cmpi slt, %0, %arg0 : index
// CHECK-NEXT:   cf.cond_br %1, ^bb2, ^bb5
// CHECK-NEXT: ^bb2:  // pred: ^bb1
// CHECK-NEXT:   cf.cond_br %arg1, ^bb3, ^bb4
// CHECK-NEXT: ^bb3:  // pred: ^bb2
// CHECK-NEXT:   "toy.use"(%0) : (index) -> ()
// CHECK-NEXT:   cf.br ^bb4
// CHECK-NEXT: ^bb4:  // 2 preds: ^bb2, ^bb3
// CHECK-NEXT:   %2 = arith.addi %0, %c1 : index
// CHECK-NEXT:   cf.br ^bb1(%2 : index)
// CHECK-NEXT: ^bb5:  // pred: ^bb1
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @forall(%n: index, %c: i1) {
  scf.forall (%i) in (%n) {
    scf.if %c {
      "toy.use"(%i) : (index) -> ()
    }
  }
  return
}
