// RUN: terrace opt %s --pass-pipeline='builtin.module(func.func(cse))' | FileCheck %s --check-prefixes=OUTER,BOTH
// RUN: terrace opt %s --pass-pipeline='builtin.module( builtin.module( any(cse) ) )' | FileCheck %s --check-prefixes=INNER,BOTH

// BOTH-LABEL: @outer
// OUTER: return %0, %0
// INNER: return %0, %1
func.func @outer(%x: i32) -> (i32, i32) {
  %0 = arith.addi %x, %x : i32
  %1 = arith.addi %x, %x : i32
  return %0, %1 : i32, i32
}

module {
  // BOTH-LABEL: @inner
  // OUTER: return %0, %1
  // INNER: return %0, %0
  func.func @inner(%x: i32) -> (i32, i32) {
    %0 = arith.addi %x, %x : i32
    %1 = arith.addi %x, %x : i32
    return %0, %1 : i32, i32
  }
}

// RUN: not terrace opt %s --pass-pipeline='cse' 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: expected pass pipeline to be wrapped with the anchor operation type

// RUN: not terrace opt %s --pass-pipeline='builtin.module(canonicalise)' 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: 'canonicalise' does not refer to a registered pass or pass pipeline; did you mean 'canonicalize'?

// RUN: not terrace opt %s --pass-pipeline='builtin.module(canonicalize{topdown})' 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: has no such option 'topdown'; did you mean 'top-down'?

// RUN: not terrace opt %s --canonicalize=region-simplify=all 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: must be one of disabled, normal, aggressive, but is 'all'

// RUN: not terrace opt %s --pass-pipeline='builtin.module(cse' 2>&1 | FileCheck %s --check-prefix=OPEN
// OPEN: a bracket is not closed

// RUN: not terrace opt %s --pass-pipeline='func.func(cse)' 2>&1 | FileCheck %s --check-prefix=ROOT
// ROOT: can't run 'func.func' pass manager on 'builtin.module' op

// RUN: not terrace opt %s --pass-pipeline='builtin.module(func.func(arith.addi(cse)))' 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: pipelines.mlir:8:8: error: 'arith.addi' op trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'

// RUN: not terrace opt %s --pass-pipeline='builtin.module(func.func(symbol-dce))' 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: pipelines.mlir:7:1: error: 'func.func' op was scheduled to run under symbol-dce, but does not define a symbol table
