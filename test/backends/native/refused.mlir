// RUN: not terrace build %s -O0 -o %t.o 2>&1 | FileCheck %s

llvm.mlir.global internal @first(1 : i32) : i32
llvm.mlir.global internal @second(2 : i32) : i32

// CHECK: refused.mlir:[[@LINE+1]]:1: error: {{.*}} has an initial value that no relocation can express
llvm.mlir.global internal @distance() : i64 {
  %0 = llvm.mlir.addressof @first : !llvm.ptr
  %1 = llvm.mlir.addressof @second : !llvm.ptr
  %2 = llvm.ptrtoint %0 : !llvm.ptr to i64
  %3 = llvm.ptrtoint %1 : !llvm.ptr to i64
  %4 = llvm.sub %2, %3 : i64
  llvm.return %4 : i64
}
