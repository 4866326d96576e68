// RUN: circuit %s --symbol-dce | FileCheck %s --check-prefix=USED --implicit-check-not=ckt.module
// RUN: circuit %s --ckt-flatten --symbol-dce | FileCheck %s --implicit-check-not=ckt.module
// RUN: circuit %s --inline --symbol-dce | FileCheck %s --implicit-check-not=ckt.module

// USED: ckt.module @top(
// CHECK: ckt.module @top(
// CHECK-NEXT: %[[Q:.*]] = ckt.reg %[[D:.*]] on %arg0
// CHECK-NEXT: %[[D]] = ckt.xor %[[Q]], %[[BACK:.*]] :
// CHECK-NEXT: %[[BACK]] = ckt.instance @pad(%[[Q]])
// CHECK-NEXT: ckt.output %[[Q]]
ckt.module @top(%clock: !ckt.clock) -> i8 {
  %sum = ckt.instance @parity(%clock, %back) : (!ckt.clock, i8) -> i8
  %back = ckt.instance @pad(%sum) : (i8) -> i8
  ckt.output %sum : i8
}

// One output is fed back, and comes out at the other.
// USED: ckt.module @through(
// CHECK: ckt.module @through(
// CHECK-NEXT: ckt.output %arg0, %arg1
ckt.module @through(%x: i1, %y: i1) -> (i1, i1) {
  %a, %b = ckt.instance @wires(%b, %x) : (i1, i1) -> (i1, i1)
  %c, %d = ckt.instance @wires(%y, %c) : (i1, i1) -> (i1, i1)
  ckt.output %a, %d : i1, i1
}

// USED: ckt.module private @wires(
ckt.module private @wires(%x: i1, %y: i1) -> (i1, i1) {
  ckt.output %x, %y : i1, i1
}

// USED: ckt.module private @parity(
ckt.module private @parity(%clock: !ckt.clock, %x: i8) -> i8 {
  %q = ckt.instance @delay(%clock, %d) : (!ckt.clock, i8) -> i8
  %d = ckt.xor %q, %x : i8
  ckt.output %q : i8
}

// USED: ckt.module private @delay(
ckt.module private @delay(%clock: !ckt.clock, %x: i8) -> i8 {
  %q = ckt.reg %x on %clock : i8
  ckt.output %q : i8
}

// USED: ckt.module private @pad(
// CHECK: ckt.module private @pad(
ckt.module private @pad(i8) -> i8

ckt.module private @unused(%clock: !ckt.clock) -> i8 {
  %q = ckt.reg %q on %clock : i8
  ckt.output %q : i8
}
