// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// Values, result groups, blocks and functions can be used on a line before the one that defines
// them.
func.func @f(%x: i32) -> i32 {
  cf.br ^define
^use:
  %sum = arith.addi %pair#1, %later : i32
  %r = scf.execute_region -> i32 {
    %inner = arith.muli %sum, %pair#0 : i32
    scf.yield %inner : i32
  }
  return %r : i32
^dead:
  cf.br ^dead
^define:
  %pair:2 = func.call @split(%x) : (i32) -> (i32, i32)
  %later, %high = arith.mulsi_extended %x, %pair#0 : i32
  cf.br ^use
}
func.func private @split(i32) -> (i32, i32)

// CHECK: module {
// CHECK-NEXT:   func.func @f(%arg0: i32) -> i32 {
// CHECK-NEXT:     cf.br ^bb3
// CHECK-NEXT:   ^bb1:  // pred: ^bb3
// CHECK-NEXT:     %0 = arith.addi %2#1, %low : i32
// CHECK-NEXT:     %1 = scf.execute_region -> i32 {
// CHECK-NEXT:       %3 = arith.muli %0, %2#0 : i32
// CHECK-NEXT:       scf.yield %3 : i32
// CHECK-NEXT:     }
// CHECK-NEXT:     return %1 : i32
// CHECK-NEXT:   ^bb2:  // pred: ^bb2
// CHECK-NEXT:     cf.br ^bb2
// CHECK-NEXT:   ^bb3:  // pred: ^bb0
// CHECK-NEXT:     %2:2 = call @split(%arg0) : (i32) -> (i32, i32)
// CHECK-NEXT:     %low, %high = arith.mulsi_extended %arg0, %2#0 : i32
// CHECK-NEXT:     cf.br ^bb1
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func private @split(i32) -> (i32, i32)
// CHECK-NEXT: }
