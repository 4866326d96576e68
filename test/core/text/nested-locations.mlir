// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// A name location may hold another name location, and name, call site and fused locations nest
// freely.
func.func @f(%x: i32 loc("x"("model.py":1:9))) -> i32 {
  %a = arith.addi %x, %x : i32 loc("outer"("middle"("inner"("model.py":2:3))))
  %b = arith.muli %a, %x : i32 loc(callsite("leaf"("lib.py":10:1) at callsite("mid" at "main.py":5:7)))
  %c = arith.subi %b, %a : i32 loc(fused["a.py":1:1, "named"(fused<"cse">["b.py":2:2, "c.py":3:3])])
  %d = arith.xori %c, %b : i32 loc(fused<{pass = "inline", depth = 2 : i32}>[callsite("p" at "q"), "r"])
  return %d : i32 loc(unknown)
} loc("f")

// CHECK: module {
// CHECK-NEXT:   func.func @f(%arg0: i32) -> i32 {
// CHECK-NEXT:     %0 = arith.addi %arg0, %arg0 : i32
// CHECK-NEXT:     %1 = arith.muli %0, %arg0 : i32
// CHECK-NEXT:     %2 = arith.subi %1, %0 : i32
// CHECK-NEXT:     %3 = arith.xori %2, %1 : i32
// CHECK-NEXT:     return %3 : i32
// CHECK-NEXT:   }
// CHECK-NEXT: }
