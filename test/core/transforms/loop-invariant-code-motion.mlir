// RUN: terrace opt %s --allow-unregistered-dialect --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: @leaves_as_many_loops_as_it_can
// CHECK-NEXT: arith.muli
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.subi
func.func @leaves_as_many_loops_as_it_can(%n: index) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      %0 = arith.muli %n, %n : index
      %1 = arith.addi %0, %i : index
      %2 = arith.subi %1, %j : index
      "some.use"(%2) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @only_pure_ops_move
// CHECK: arith.divui %arg0, %c2
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.divui %arg0, %arg0
// CHECK-NEXT: memref.load
func.func @only_pure_ops_move(%n: index, %m: memref<index>) {
  %two = arith.constant 2 : index
  scf.for %i = %n to %n step %n {
    %0 = arith.divui %n, %two : index
    %1 = arith.divui %n, %n : index
    %2 = memref.load %m[] : memref<index>
    "some.use"(%0, %1, %2) : (index, index, index) -> ()
  }
  return
}

// CHECK-LABEL: @looks_into_regions
// CHECK-NEXT: scf.if
// CHECK: scf.for
// CHECK-NEXT: scf.if
func.func @looks_into_regions(%n: index, %c: i1) {
  scf.for %i = %n to %n step %n {
    %0 = scf.if %c -> index { scf.yield %n : index } else { scf.yield %n : index }
    %1 = scf.if %c -> index { scf.yield %n : index } else { scf.yield %i : index }
    "some.use"(%0, %1) : (index, index) -> ()
  }
  return
}
