// RUN: terrace opt %s --allow-unregistered-dialect --sccp | FileCheck %s

// CHECK-LABEL: @ignores_the_side_not_taken
// CHECK: return %c1_i32
func.func @ignores_the_side_not_taken(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^loop(%one : i32)
^loop(%v: i32):
  %same = arith.cmpi eq, %v, %one : i32
  cf.cond_br %same, ^latch(%one : i32), ^latch(%x : i32)
^latch(%w: i32):
  %again = "some.test"() : () -> i1
  cf.cond_br %again, ^loop(%w : i32), ^done
^done:
  return %w : i32
}

// CHECK-LABEL: @through_regions
// CHECK: %[[LOOP:.*]]:2 = scf.for
// CHECK: return %c1_i32, %[[LOOP]]#1
func.func @through_regions(%n: index) -> (i32, i32) {
  %one = arith.constant 1 : i32
  %0:2 = scf.for %i = %n to %n step %n iter_args(%a = %one, %b = %one) -> (i32, i32) {
    %1 = arith.muli %a, %a : i32
    %2 = arith.addi %b, %b : i32
    scf.yield %1, %2 : i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// CHECK-LABEL: @closed
// CHECK: return %c4_i32
func.func private @closed(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}

// CHECK-LABEL: @address_taken
// CHECK-NEXT: return %arg0
func.func private @address_taken(%x: i32) -> i32 {
  return %x : i32
}

// CHECK-LABEL: @calls
// CHECK: %[[R:.*]] = call @address_taken
// CHECK: return %c4_i32, %[[R]]
func.func @calls() -> (i32, i32, (i32) -> i32) {
  %two = arith.constant 2 : i32
  %0 = call @closed(%two) : (i32) -> i32
  %1 = call @address_taken(%two) : (i32) -> i32
  %f = constant @address_taken : (i32) -> i32
  return %0, %1, %f : i32, i32, (i32) -> i32
}

// CHECK-LABEL: @unknown_branch
// CHECK: ^bb1(%[[V:.*]]: i32):
// CHECK-NEXT: return %[[V]]
func.func @unknown_branch() -> i32 {
  %one = arith.constant 1 : i32
  "some.branch"(%one)[^next] : (i32) -> ()
^next(%v: i32):
  return %v : i32
}
