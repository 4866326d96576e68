// RUN: terrace opt %s --llvm-strip-debug-intrinsics --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: terrace run %s | FileCheck %s --check-prefix=RUNS

#x = #llvm.di_local_variable<scope = #llvm.di_subprogram<name = "main">, name = "x">

// CHECK-NOT: llvm.intr.dbg
// CHECK: llvm.return {{.*}} loc("a.c":3:1)
// RUNS: 7
llvm.func @main() -> i32 {
  %seven = llvm.mlir.constant(7 : i32) : i32
  llvm.intr.dbg.value #x = %seven : i32
  llvm.return %seven : i32 loc("a.c":3:1)
}
