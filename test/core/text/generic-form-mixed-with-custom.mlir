// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// Generic and custom syntax mix freely, with properties, operand segments, successors and
// discardable attributes.
"builtin.module"() ({
  "func.func"() <{function_type = (i1, i32) -> i32, sym_name = "f", arg_attrs = [{}, {demo.note}]}> ({
  ^entry(%c: i1, %x: i32):
    %a = "arith.addi"(%x, %x) <{overflowFlags = #arith.overflow<nsw, nuw>}> {demo.tag = "a"} : (i32, i32) -> i32
    %lt = "arith.cmpi"(%a, %x) {predicate = 2 : i64} : (i32, i32) -> i1
    "cf.cond_br"(%lt, %a, %x, %a)[^one, ^two] <{operandSegmentSizes = array<i32: 1, 1, 2>}> : (i1, i32, i32, i32) -> ()
  ^one(%p: i32):
    func.return %p : i32
  ^two(%q: i32, %r: i32):
    %s = arith.select %c, %q, %r {demo.unit} : i32
    "func.return"(%s) : (i32) -> ()
  }) : () -> ()
}) : () -> ()

// CHECK: module {
// CHECK-NEXT:   func.func @f(%arg0: i1, %arg1: i32 {demo.note}) -> i32 {
// CHECK-NEXT:     %0 = arith.addi %arg1, %arg1 overflow<nsw, nuw> {demo.tag = "a"} : i32
// CHECK-NEXT:     %1 = arith.cmpi slt, %0, %arg1 : i32
// CHECK-NEXT:     cf.cond_br %1, ^bb1(%0 : i32), ^bb2(%arg1, %0 : i32, i32)
// CHECK-NEXT:   ^bb1(%2: i32):  // pred: ^bb0
// CHECK-NEXT:     return %2 : i32
// CHECK-NEXT:   ^bb2(%3: i32, %4: i32):  // pred: ^bb0
// CHECK-NEXT:     %5 = arith.select %arg0, %3, %4 {demo.unit} : i32
// CHECK-NEXT:     return %5 : i32
// CHECK-NEXT:   }
// CHECK-NEXT: }
