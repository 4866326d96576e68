// RUN: terrace opt %s --remove-dead-values | FileCheck %s

// CHECK-LABEL: func.func private @helper(%arg0: i32 {some.kept}) -> i32 {
// CHECK-NEXT: arith.addi
// CHECK-NEXT: return
func.func private @helper(%dead: i32 {some.dropped}, %live: i32 {some.kept}) -> (i32, i32) {
  %0 = arith.muli %dead, %dead : i32
  %1 = arith.addi %live, %live : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: func.func @public(%arg0: i32, %arg1: i32) -> i32
// CHECK-NEXT: %[[R:.*]] = call @helper(%arg1) : (i32) -> i32
// CHECK-NEXT: return %[[R]]
func.func @public(%a: i32, %b: i32) -> i32 {
  %0 = arith.subi %a, %b : i32
  %1:2 = call @helper(%0, %b) : (i32, i32) -> (i32, i32)
  return %1#1 : i32
}

// CHECK-LABEL: @loop_carried
// CHECK-NEXT: scf.for {{.*}} -> (i32)
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.yield
func.func @loop_carried(%n: index, %m: index, %x: i32) -> i32 {
  %0:2 = scf.for %i = %n to %m step %n iter_args(%dead = %x, %live = %x) -> (i32, i32) {
    %1 = arith.muli %dead, %live : i32
    %2 = arith.addi %live, %live : i32
    scf.yield %1, %2 : i32, i32
  }
  return %0#1 : i32
}

// CHECK-LABEL: @block_arguments
// CHECK-NEXT: cf.br ^bb1{{$}}
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
func.func @block_arguments(%c: i1, %x: i32) {
  cf.br ^loop(%x : i32)
^loop(%v: i32):
  %0 = arith.addi %v, %v : i32
  cf.cond_br %c, ^loop(%0 : i32), ^done
^done:
  return
}
