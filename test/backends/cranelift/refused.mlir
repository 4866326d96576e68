// RUN: not terrace build %s --target aarch64-linux-gnu -O0 -o %t.o 2>&1 | FileCheck %s

llvm.func @huge_frame() -> !llvm.ptr {
  %size = llvm.mlir.constant(5000000000 : i64) : i64
  // CHECK: refused.mlir:[[@LINE+1]]:{{.*}} needs a frame of more than 1024 MiB, which the Cranelift back end does not support
  %bytes = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  llvm.return %bytes : !llvm.ptr
}
