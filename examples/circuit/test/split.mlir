// RUN: circuit %s --ckt-split-bundles | FileCheck %s --implicit-check-not=cast

!pair = !ckt.bundle<i1, i8>

// CHECK-LABEL: @step(%arg0: i1, %arg1: i8, %arg2: i4) -> (i1, i8)
// CHECK-NEXT: %[[NOT:.*]] = ckt.not %arg0
// CHECK-NEXT: ckt.output %[[NOT]], %arg1
ckt.module @step(%in: !ckt.bundle<!pair, !ckt.bundle<>, i4>) -> !pair {
  %out = ckt.pack(%not, %data : i1, i8)
  %not = ckt.not %flag : i1
  %flag, %data = ckt.unpack %pair : !pair
  %pair, %none, %rest = ckt.unpack %in : <!pair, !ckt.bundle<>, i4>
  ckt.output %out : !pair
}

// CHECK-LABEL: @cycle(%arg0: !ckt.clock, %arg1: i4) -> (i1, i8)
// CHECK-NEXT: %[[FLAG:.*]] = ckt.reg %[[NEXT:.*]]#0 on %arg0 : i1
// CHECK-NEXT: %[[DATA:.*]] = ckt.reg %[[NEXT]]#1 on %arg0 : i8
// CHECK-NEXT: %[[NEXT]]:2 = ckt.instance @step(%[[FLAG]], %[[DATA]], %arg1)
// CHECK-NEXT: ckt.output %[[FLAG]], %[[DATA]]
ckt.module @cycle(%clock: !ckt.clock, %x: i4) -> !pair {
  %state = ckt.reg %next on %clock : !pair
  %next = ckt.instance @step(%in) : (!ckt.bundle<!pair, !ckt.bundle<>, i4>) -> !pair
  %in = ckt.pack(%state, %none, %x : !pair, !ckt.bundle<>, i4)
  %none = ckt.pack()
  ckt.output %state : !pair
}

// CHECK-LABEL: @own_input(
// CHECK-NEXT: %[[FLAG:.*]] = ckt.reg %[[FLAG]] on
// CHECK-NEXT: %[[DATA:.*]] = ckt.reg %[[DATA]] on
// CHECK-NEXT: %[[OUT:.*]]:2 = ckt.instance @elsewhere(%[[OUT]]#0, %[[OUT]]#1)
ckt.module @own_input(%clock: !ckt.clock) -> (!pair, !pair) {
  %state = ckt.reg %state on %clock : !pair
  %out = ckt.instance @elsewhere(%out) : (!pair) -> !pair
  ckt.output %state, %out : !pair, !pair
}

// CHECK-LABEL: @elsewhere(i1, i8) -> (i1, i8)
ckt.module private @elsewhere(!pair) -> !pair
