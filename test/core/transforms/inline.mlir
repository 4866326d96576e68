// RUN: terrace opt %s --allow-unregistered-dialect --split-input-file --inline | FileCheck %s
// RUN: terrace opt %s --allow-unregistered-dialect --split-input-file --inline=default-pipeline= \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=PLAIN

// CHECK-NOT: private
// CHECK-LABEL: func.func @chain
// CHECK-NEXT: arith.constant 12
// CHECK-NEXT: return
// PLAIN-LABEL: func.func @chain
// PLAIN: arith.addi {{.*}} loc(callsite("add" at callsite("inner" at "outer")))
func.func private @double(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32 loc("add")
  return %0 : i32
}
func.func private @middle(%x: i32) -> i32 {
  %0 = call @double(%x) : (i32) -> i32 loc("inner")
  return %0 : i32
}
func.func @chain() -> i32 {
  %0 = arith.constant 6 : i32
  %1 = call @middle(%0) : (i32) -> i32 loc("outer")
  return %1 : i32
}

// -----

func.func @branching(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^a, ^b
^a:
  return %x : i32
^b:
  %0 = "some.op"() : () -> i32
  return %0 : i32
}

// CHECK-LABEL: func.func @splits_the_block
// CHECK-NOT: call
// CHECK: cf.cond_br
// CHECK: return

func.func private @two_exits(%c: i1, %m: memref<i32>, %x: i32) -> i32 {
  cf.cond_br %c, ^a, ^b
^a:
  return %x : i32
^b:
  %0 = memref.load %m[] : memref<i32>
  return %0 : i32
}
func.func @splits_the_block(%c: i1, %m: memref<i32>, %x: i32) -> i32 {
  %0 = call @two_exits(%c, %m, %x) : (i1, memref<i32>, i32) -> i32
  %1 = arith.muli %0, %0 : i32
  return %1 : i32
}

// CHECK-LABEL: func.func @one_block_only
// CHECK: scf.if
// CHECK-NEXT: func.call @two_exits
func.func @one_block_only(%c: i1, %m: memref<i32>, %x: i32) {
  scf.if %c {
    %0 = func.call @two_exits(%c, %m, %x) : (i1, memref<i32>, i32) -> i32
  }
  return
}

// CHECK-LABEL: func.func @unknown_ops_forbid_it
// CHECK-NEXT: call @branching
func.func @unknown_ops_forbid_it(%c: i1, %x: i32) -> i32 {
  %0 = call @branching(%c, %x) : (i1, i32) -> i32
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func private @recursive
// CHECK-NEXT: call @recursive
func.func private @recursive() {
  call @recursive() : () -> ()
  return
}
func.func private @declared()
func.func private @known() {
  call @declared() : () -> ()
  return
}

// CHECK-NOT: @known
// CHECK-LABEL: func.func @caller
// CHECK-NEXT: call @recursive
// CHECK-NEXT: call @declared
// CHECK-NEXT: return
func.func @caller() {
  call @recursive() : () -> ()
  %f = constant @known : () -> ()
  call_indirect %f() : () -> ()
  return
}
