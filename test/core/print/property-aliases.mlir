// An alias in the properties of an unknown op is defined before them, although a location uses it too.
// RUN: terrace opt %s --allow-unregistered-dialect --mlir-print-debuginfo \
// RUN:   | terrace opt --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s

// CHECK: "t.a"() <{p = loc("x")}>
"t.a"() <{p = loc("x")}> : () -> () loc("x")
