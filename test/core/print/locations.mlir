// RUN: terrace opt %s --allow-unregistered-dialect --mlir-print-debuginfo | FileCheck %s

// The locations of arguments are defined before the ops, and the others after them.
// CHECK: #loc1 = loc("a.c":1:2)
// CHECK-NEXT: #loc5 = loc("a.c":7:7)
// CHECK-NEXT: #loc7 = loc("arg"(#loc1))
// CHECK-NEXT: module {
// CHECK-NEXT:   func.func @f(%arg0: index loc("arg"(#loc1))) {
// CHECK-NEXT:     "toy.range"() : () -> () loc(#loc8)
// CHECK-NEXT:     affine.for %arg1 loc("a.c":7:7) = 0 to 4 {
// CHECK-NEXT:     } loc(#loc4)
// CHECK-NEXT:     return loc(#loc9)
// CHECK-NEXT:   } loc(#loc)
// CHECK-NEXT: } loc(#loc)
// CHECK-NEXT: #loc = loc(unknown)
// CHECK-NEXT: #loc2 = loc("a.c":1:2 to :5)
// CHECK-NEXT: #loc3 = loc("b.c":1:2 to 3:4)
// CHECK-NEXT: #loc4 = loc("a.c":7:1)
// CHECK-NEXT: #loc6 = loc("callee")
// CHECK-NEXT: #loc8 = loc(fused<"why">[#loc2, #loc3])
// CHECK-NEXT: #loc9 = loc(callsite(#loc6 at #loc1))
module {
  func.func @f(%x: index loc("arg"("a.c":1:2))) {
    "toy.range"() : () -> () loc(fused<"why">["a.c":1:2 to :5, "b.c":1:2 to 3:4])
    affine.for %i loc("a.c":7:7) = 0 to 4 {
    } loc("a.c":7:1)
    return loc(callsite("callee" at "a.c":1:2))
  } loc(unknown)
} loc(unknown)
