// RUN: terrace opt %s --split-input-file --verify-diagnostics --dispatch-parallel-calls=threads=8 | FileCheck %s

// The record has only the parameters that are used.
// CHECK-LABEL: llvm.func internal @tasks(%arg0: i64, %arg1: i64, %arg2: !llvm.ptr)
// CHECK-NEXT: llvm.getelementptr %arg2[0, 0] {{.*}} !llvm.struct<(ptr)>
llvm.func @tasks(%begin: i64, %end: i64, %unused: f32, %out: !llvm.ptr) attributes {terrace.parallel = 3} {
  llvm.store %begin, %out : i64, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: llvm.func @caller(
// CHECK: %[[RECORD:.+]] = llvm.alloca
// CHECK: llvm.store %arg3
// CHECK-NEXT: %[[TASKS:.+]] = llvm.mlir.addressof @tasks
// CHECK-NEXT: %[[GRAIN:.+]] = llvm.mlir.constant(3
// CHECK-NEXT: %[[THREADS:.+]] = llvm.mlir.constant(8
// CHECK-NEXT: llvm.call @terrace.run_tasks(%[[TASKS]], %[[RECORD]], %arg0, %arg1, %[[GRAIN]], %[[THREADS]])
llvm.func @caller(%begin: i64, %end: i64, %unused: f32, %out: !llvm.ptr) {
  llvm.call @tasks(%begin, %end, %unused, %out) : (i64, i64, f32, !llvm.ptr) -> ()
  llvm.return
}

// -----

// expected-error @+1 {{two `i64` as first parameters}}
llvm.func @no_range(%begin: i64) attributes {terrace.parallel = 3} {
  llvm.return
}
