// RUN: terrace opt %s --cse --canonicalize -mlir-print-ir-before cse -mlir-print-ir-after=canonicalize -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NAMED --implicit-check-not="IR Dump"
// NAMED: // -----// IR Dump Before Cse (cse) //----- //
// NAMED: arith.addi
// NAMED: // -----// IR Dump After Canonicalizer (canonicalize) //----- //
// NAMED-NOT: arith.addi

// RUN: terrace opt %s -p 'builtin.module(func.func(canonicalize))' --mlir-print-ir-after-change -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CHANGE --implicit-check-not=@unchanged
// CHANGE: IR Dump After
// CHANGE-NEXT: func.func @changed

// RUN: terrace opt %s -p 'builtin.module(func.func(cse))' --mlir-print-ir-before-all --mlir-print-ir-module-scope \
// RUN:   --mlir-disable-threading -o %t 2>&1 | FileCheck %s --check-prefix=SCOPE
// SCOPE: IR Dump Before Cse (cse) ('func.func' operation: @changed)
// SCOPE-NEXT: module {

// RUN: terrace opt %s --cse --dump-pass-pipeline --mlir-timing -o %t 2>&1 | FileCheck %s --check-prefix=TIME
// TIME: builtin.module(cse)
// TIME: Parser
// TIME-NEXT: cse
// TIME-NEXT: Output
// TIME-NEXT: 100.0% Total

func.func @changed(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}

func.func @unchanged() {
  return
}
