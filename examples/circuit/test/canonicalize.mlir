// RUN: circuit %s --canonicalize | FileCheck %s

// Each op here is used before it is defined.
// CHECK-LABEL: @constants(
// CHECK-NEXT: %[[C:.*]] = ckt.constant 4 : i8
// CHECK-NEXT: ckt.output %[[C]]
ckt.module @constants() -> i8 {
  %and = ckt.and %not, %six : i8
  %not = ckt.not %three : i8
  %three = ckt.constant 3 : i8
  %six = ckt.constant 6 : i8
  ckt.output %and : i8
}

// CHECK-LABEL: @toggle(
// CHECK-NEXT: %[[Q:.*]] = ckt.reg %[[D:.*]] on %arg0
// CHECK-NEXT: %[[D]] = ckt.not %[[Q]]
// CHECK-NEXT: ckt.output %[[Q]]
ckt.module @toggle(%clock: !ckt.clock) -> i1 {
  %q = ckt.reg %d on %clock : i1
  %d = ckt.xor %one, %q : i1
  %one = ckt.constant true
  ckt.output %q : i1
}

// The gates go, which leaves a register that takes its own value.
// CHECK-LABEL: @stuck(
// CHECK-NEXT: %[[ZERO:.*]] = ckt.constant 0 : i4
// CHECK-NEXT: ckt.output %[[ZERO]], %[[ZERO]]
ckt.module @stuck(%clock: !ckt.clock, %x: i4) -> (i4, i4) {
  %q = ckt.reg %twice on %clock : i4
  %twice = ckt.not %once : i4
  %once = ckt.not %q : i4
  %r = ckt.reg %never on %clock : i4
  %never = ckt.and %other, %x : i4
  %other = ckt.not %x : i4
  ckt.output %q, %r : i4, i4
}

// CHECK-LABEL: @dead_cycle(
// CHECK-NEXT: ckt.output %arg1
ckt.module @dead_cycle(%clock: !ckt.clock, %x: i8) -> i8 {
  %q = ckt.reg %d on %clock : i8
  %d = ckt.xor %q, %x : i8
  ckt.output %x : i8
}

// CHECK-LABEL: @unpack_packed(
// CHECK-NEXT: ckt.output %arg1, %arg0
ckt.module @unpack_packed(%x: i1, %y: i8) -> (i8, i1) {
  %a, %b = ckt.unpack %both : <i1, i8>
  %both = ckt.pack(%x, %y : i1, i8)
  ckt.output %b, %a : i8, i1
}
