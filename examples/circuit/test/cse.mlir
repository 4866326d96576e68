// RUN: circuit %s --cse | FileCheck %s

// CHECK-LABEL: @in_a_cycle(
// CHECK-NEXT: %[[Q:.*]] = ckt.reg %[[D:.*]] on
// CHECK-NEXT: %[[X:.*]] = ckt.xor %[[Q]], %arg1
// CHECK-NEXT: %[[D]] = ckt.and %[[X]], %[[X]]
// CHECK-NEXT: ckt.output
ckt.module @in_a_cycle(%clock: !ckt.clock, %x: i8) -> i8 {
  %q = ckt.reg %d on %clock : i8
  %a = ckt.xor %q, %x : i8
  %b = ckt.xor %x, %q : i8
  %d = ckt.and %a, %b : i8
  ckt.output %q : i8
}

// The registers are alike only once the gates below them are shared.
// CHECK-LABEL: @users_first(
// CHECK-NEXT: %[[Q:.*]] = ckt.reg %[[D:.*]] on
// CHECK-NEXT: %[[D]] = ckt.not %arg1
// CHECK-NEXT: ckt.output %[[Q]], %[[Q]]
ckt.module @users_first(%clock: !ckt.clock, %x: i8) -> (i8, i8) {
  %p = ckt.reg %a on %clock : i8
  %q = ckt.reg %b on %clock : i8
  %a = ckt.not %x : i8
  %b = ckt.not %x : i8
  ckt.output %p, %q : i8, i8
}

// Sharing the gates makes one pair of registers alike, and that the other.
// CHECK-LABEL: @two_stages(
// CHECK-COUNT-2: ckt.reg
// CHECK-NEXT: ckt.not
// CHECK-NEXT: ckt.xor %[[Q:.*]], %[[Q]]
// CHECK-NEXT: ckt.output
ckt.module @two_stages(%clock: !ckt.clock) -> i8 {
  %p2 = ckt.reg %p1 on %clock : i8
  %q2 = ckt.reg %q1 on %clock : i8
  %p1 = ckt.reg %a on %clock : i8
  %q1 = ckt.reg %b on %clock : i8
  %a = ckt.not %back : i8
  %b = ckt.not %back : i8
  %back = ckt.xor %p2, %q2 : i8
  ckt.output %back : i8
}

// CHECK-LABEL: @two_clocks(
// CHECK-COUNT-2: ckt.reg
ckt.module @two_clocks(%fast: !ckt.clock, %slow: !ckt.clock, %x: i8) -> (i8, i8) {
  %p = ckt.reg %x on %fast : i8
  %q = ckt.reg %x on %slow : i8
  ckt.output %p, %q : i8, i8
}
