// RUN: circuit %s --allow-unregistered-dialect --inline | FileCheck %s --check-prefix=INLINE
// RUN: circuit %s --allow-unregistered-dialect --sccp --remove-dead-values | FileCheck %s

ckt.module private @wire(%x: i1) -> i1 {
  ckt.output %x : i1
}

// INLINE-LABEL: @undriven(
// INLINE-NEXT: ckt.instance @wire
ckt.module @undriven() -> i1 {
  %a = ckt.instance @wire(%a) : (i1) -> i1
  ckt.output %a : i1
}

// The cycle drives a port that nobody reads.
// CHECK-LABEL: @masked(%arg0: i8) -> i8
// CHECK-NEXT: %[[SIX:.*]] = ckt.constant 6
// CHECK-NEXT: %[[AND:.*]] = ckt.and %arg0, %[[SIX]]
// CHECK-NEXT: ckt.output %[[AND]]
ckt.module private @masked(%clock: !ckt.clock, %x: i8) -> (i8, i8) {
  %and = ckt.and %x, %six : i8
  %six = ckt.not %other : i8
  %other = ckt.constant -7 : i8
  %q = ckt.reg %d on %clock : i8
  %d = ckt.xor %q, %x : i8
  ckt.output %and, %q : i8, i8
}

// CHECK-LABEL: @top(
// CHECK-NEXT: ckt.instance @masked(%arg1) : (i8) -> i8
ckt.module @top(%clock: !ckt.clock, %x: i8) -> i8 {
  %and, %unused = ckt.instance @masked(%clock, %x) : (!ckt.clock, i8) -> (i8, i8)
  ckt.output %and : i8
}

// A graph does not fit where definitions must come first.
// INLINE-LABEL: @ordered(
// INLINE: ckt.instance @wire
ckt.module @ordered(%x: i1) {
  "other.blocks"() ({
    %a = ckt.instance @wire(%x) : (i1) -> i1
    "other.branch"(%a)[^next] : (i1) -> ()
  ^next:
    "other.end"() : () -> ()
  }) : () -> ()
  ckt.output
}
