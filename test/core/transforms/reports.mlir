// RUN: terrace opt %s --print-op-stats -o %t 2>&1 | FileCheck %s --strict-whitespace
// RUN: terrace opt %s --print-op-stats=json -o %t 2>&1 | FileCheck %s --check-prefix=JSON
// RUN: terrace opt %s --view-op-graph=print-control-flow-edges -o %t 2>&1 | FileCheck %s --check-prefix=GRAPH
// RUN: terrace opt %s --pass-pipeline='builtin.module(func.func(strip-debuginfo))' --mlir-print-debuginfo \
// RUN:   --mlir-print-local-scope | FileCheck %s --check-prefix=STRIP

// CHECK:Operations encountered:
// CHECK:{{^}}    arith.addi   , 2
// CHECK-NEXT:{{^}}  builtin.module , 1

// JSON: "arith.addi" : 2,
// JSON: "func.return" : 1{{$}}

// GRAPH: digraph G {
// GRAPH: [[ARG:v[0-9]+]] [label = "arg0: i32"
// GRAPH-NEXT: [[FIRST:v[0-9]+]] [label = "arith.addi\l
// GRAPH-NEXT: [[SECOND:v[0-9]+]] [label = "arith.addi\l
// GRAPH: [[ARG]] -> [[FIRST]] [style = solid];
// GRAPH: [[FIRST]] -> [[SECOND]] [style = dashed];

// STRIP: func.func @f(%arg0: i32 loc(unknown))
// STRIP-COUNT-3: loc(unknown)
// STRIP-NEXT: } loc(unknown)
func.func @f(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  %1 = arith.addi %0, %x : i32
  return %1 : i32
}
