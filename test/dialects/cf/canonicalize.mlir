// RUN: terrace opt %s --split-input-file --canonicalize --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @assertions() {
// CHECK-NEXT:   %false = arith.constant false
// CHECK-NEXT:   cf.assert %false, "stays"
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @assertions() {
  %true = arith.constant true
  %false = arith.constant false
  cf.assert %true, "goes"
  cf.assert %false, "stays"
  return
}

// -----

// CHECK-LABEL: func.func @constant_condition(%arg0: i32, %arg1: i32) -> i32 {
// CHECK-NEXT:   return %arg1 : i32
// CHECK-NEXT: }
func.func @constant_condition(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  cf.cond_br %false, ^exit(%x : i32), ^exit(%y : i32)
^exit(%z: i32):
  return %z : i32
}

// -----

// CHECK-LABEL: func.func @forwarding_blocks_become_a_select(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
// CHECK-NEXT:   %0 = arith.select %arg0, %arg1, %arg2 : i32
// CHECK-NEXT:   return %0 : i32
// CHECK-NEXT: }
func.func @forwarding_blocks_become_a_select(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left(%x : i32), ^right
^left(%passed: i32):
  cf.br ^exit(%passed : i32)
^right:
  cf.br ^exit(%y : i32)
^exit(%z: i32):
  return %z : i32
}

// -----

// CHECK-LABEL: func.func @endless_forwarding_stays(%arg0: i1) {
// CHECK-NEXT:   cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:   cf.br ^bb1
// CHECK-NEXT: ^bb2:  // pred: ^bb0
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @endless_forwarding_stays(%c: i1) {
  cf.cond_br %c, ^ping, ^exit
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
^exit:
  return
}

// -----

// CHECK-LABEL: func.func @condition_is_known_in_successors(%arg0: i1) {
// CHECK-NEXT:   %true = arith.constant true
// CHECK-NEXT:   %false = arith.constant false
// CHECK-NEXT:   cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:  // pred: ^bb0
// CHECK-NEXT:   "toy.then"(%true) : (i1) -> ()
// CHECK-NEXT:   cf.br ^bb3
// CHECK-NEXT: ^bb2:  // pred: ^bb0
// CHECK-NEXT:   "toy.else"(%false) : (i1) -> ()
// CHECK-NEXT:   cf.br ^bb3
// CHECK-NEXT: ^bb3:  // 2 preds: ^bb1, ^bb2
// CHECK-NEXT:   "toy.either"(%arg0) : (i1) -> ()
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @condition_is_known_in_successors(%c: i1) {
  cf.cond_br %c, ^then, ^else
^then:
  "toy.then"(%c) : (i1) -> ()
  cf.cond_br %c, ^exit, ^never
^never:
  "toy.never"() : () -> ()
  return
^else:
  "toy.else"(%c) : (i1) -> ()
  cf.br ^exit
^exit:
  "toy.either"(%c) : (i1) -> ()
  return
}

// -----

// CHECK-LABEL: func.func @unreachable_successor(%arg0: i1) {
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @unreachable_successor(%c: i1) {
  cf.cond_br %c, ^never, ^exit
^never:
  ub.unreachable
^exit:
  return
}

// -----

// CHECK-LABEL: func.func @constant_flag(%arg0: i32, %arg1: i32) -> i32 {
// CHECK-NEXT:   return %arg1 : i32
// CHECK-NEXT: }
func.func @constant_flag(%x: i32, %y: i32) -> i32 {
  %flag = arith.constant -1 : i8
  cf.switch %flag : i8, [default: ^exit(%x : i32), 255: ^exit(%y : i32)]
^exit(%z: i32):
  return %z : i32
}

// -----

// CHECK-LABEL: func.func @flag_is_known_in_successors(%arg0: i32) {
// CHECK-NEXT:   cf.switch %arg0 : i32, [
// CHECK-NEXT:     default: ^bb2,
// CHECK-NEXT:     1: ^bb1,
// CHECK-NEXT:     5: ^bb3
// CHECK-NEXT:   ]
// CHECK-NEXT: ^bb1:  // pred: ^bb0
// CHECK-NEXT:   "toy.one"() : () -> ()
// CHECK-NEXT:   cf.br ^bb4
// CHECK-NEXT: ^bb2:  // pred: ^bb0
// CHECK-NEXT:   "toy.others"() : () -> ()
// CHECK-NEXT:   cf.switch %arg0 : i32, [
// CHECK-NEXT:     default: ^bb4,
// CHECK-NEXT:     2: ^bb3
// CHECK-NEXT:   ]
// CHECK-NEXT: ^bb3:  // 2 preds: ^bb0, ^bb2
// CHECK-NEXT:   "toy.rare"() : () -> ()
// CHECK-NEXT:   return
// CHECK-NEXT: ^bb4:  // 2 preds: ^bb1, ^bb2
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @flag_is_known_in_successors(%flag: i32) {
  cf.switch %flag : i32, [default: ^others, 1: ^one, 5: ^others2]
^one:
  "toy.one"() : () -> ()
  cf.switch %flag : i32, [default: ^never, 1: ^exit]
^others:
  "toy.others"() : () -> ()
  cf.switch %flag : i32, [default: ^exit, 1: ^never, 2: ^others2, 3: ^exit]
^others2:
  "toy.rare"() : () -> ()
  return
^never:
  "toy.never"() : () -> ()
  return
^exit:
  return
}

// -----

// The first of two equal cases is the one that is taken.
// CHECK-LABEL: func.func @repeated_case(%arg0: i32) {
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @repeated_case(%flag: i32) {
  cf.switch %flag : i32, [default: ^exit, 1: ^exit, 1: ^never]
^never:
  "toy.never"() : () -> ()
  return
^exit:
  return
}
