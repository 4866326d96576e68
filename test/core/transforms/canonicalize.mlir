// RUN: terrace opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s
// RUN: terrace opt %s --allow-unregistered-dialect --canonicalize=top-down=false | FileCheck %s --check-prefix=UP
// RUN: terrace opt %s --allow-unregistered-dialect --canonicalize=region-simplify=disabled | FileCheck %s --check-prefix=KEEP
// RUN: terrace opt %s --allow-unregistered-dialect --canonicalize=region-simplify=aggressive | FileCheck %s --check-prefix=MERGE

// CHECK-LABEL: @folds_a_chain
// CHECK-NEXT: %[[C:.*]] = arith.constant 8 : i32
// CHECK-NEXT: return %[[C]]
// UP-LABEL: @folds_a_chain
// UP-NEXT: arith.constant 8 : i32
func.func @folds_a_chain() -> i32 {
  %0 = arith.constant 2 : i32
  %1 = arith.addi %0, %0 : i32
  %2 = arith.addi %1, %1 : i32
  return %2 : i32
}

// CHECK-LABEL: @constant_goes_right
// CHECK: arith.muli %arg0, %c3_i32
func.func @constant_goes_right(%x: i32) -> i32 {
  %0 = arith.constant 3 : i32
  %1 = arith.muli %0, %x : i32
  return %1 : i32
}

// CHECK-LABEL: @gathers_constants
// CHECK-NEXT: %[[C:.*]] = arith.constant 7
// CHECK-NEXT: scf.if
// CHECK-NEXT: "some.use"(%[[C]])
// CHECK-NEXT: }
// CHECK-NEXT: "some.use"(%[[C]])
// CHECK-NEXT: "some.region"
// CHECK-NEXT: arith.constant 7
func.func @gathers_constants(%c: i1) {
  scf.if %c {
    %0 = arith.constant 7 : i32
    "some.use"(%0) : (i32) -> ()
  }
  %1 = arith.constant 7 : i32
  "some.use"(%1) : (i32) -> ()
  "some.region"() ({
    %2 = arith.constant 7 : i32
    "some.use"(%2) : (i32) -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @erases_only_what_has_no_effect
// CHECK-NEXT: memref.store
// CHECK-NEXT: "some.op"
// CHECK-NEXT: return
func.func @erases_only_what_has_no_effect(%m: memref<i32>, %x: i32, %n: index) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.alloc() : memref<4xi32>
  scf.for %i = %n to %n step %n {
    %2 = memref.load %m[] : memref<i32>
  }
  memref.store %x, %m[] : memref<i32>
  %3 = "some.op"() : () -> i32
  return
}

// CHECK-LABEL: @unreachable_cycle
// CHECK-NEXT: return
// CHECK-NEXT: }
// KEEP-LABEL: @unreachable_cycle
// KEEP: "some.use"
func.func @unreachable_cycle() {
  return
^dead:
  %zero = arith.constant 0 : i32
  %0 = arith.addi %0, %zero : i32
  "some.use"(%0) : (i32) -> ()
  cf.br ^dead
}

// CHECK-LABEL: @dead_loop_carried_value
// CHECK-NEXT: cf.br ^bb1(%arg0 : i32)
// CHECK-NEXT: ^bb1(%{{[0-9]+}}: i32):
// CHECK-NOT: arith.muli
// CHECK: return
func.func @dead_loop_carried_value(%x: i32) -> i32 {
  cf.br ^loop(%x, %x : i32, i32)
^loop(%dead: i32, %live: i32):
  %0 = arith.muli %dead, %live : i32
  %1, %again = "some.step"(%live) : (i32) -> (i32, i1)
  cf.cond_br %again, ^loop(%0, %1 : i32, i32), ^done
^done:
  return %1 : i32
}

// CHECK-LABEL: @alike_blocks
// CHECK-COUNT-2: "some.use"
// MERGE-LABEL: @alike_blocks
// MERGE-NEXT: %[[X:.*]] = arith.select %arg0, %arg1, %arg2
// MERGE-NEXT: "some.use"(%[[X]])
// MERGE-NEXT: return
func.func @alike_blocks(%c: i1, %x: i32, %y: i32) {
  cf.cond_br %c, ^a, ^b
^a:
  "some.use"(%x) : (i32) -> ()
  return
^b:
  "some.use"(%y) : (i32) -> ()
  return
}
