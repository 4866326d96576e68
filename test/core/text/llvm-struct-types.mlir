// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// Named, packed, opaque and empty LLVM structs, variadic functions and a global with an
// initializer region.
!node = !llvm.struct<"list node", (i32, ptr, struct<packed (i8, array<2 x vector<4xf32>>)>)>
llvm.func @log(!llvm.ptr {llvm.noalias}, ...) -> i32
func.func private @types(!llvm.struct<"hidden", opaque>, !llvm.struct<()>, !llvm.array<0 x ptr<3>>)
llvm.mlir.global internal @head() {alignment = 16 : i64} : !node {
  %zero = llvm.mlir.zero : !node
  %self = llvm.mlir.addressof @head : !llvm.ptr
  %r = llvm.insertvalue %self, %zero[1] : !node
  llvm.return %r : !node
}
llvm.func @f(%p: !llvm.ptr, %i: i64) -> i32 {
  %q = llvm.getelementptr inbounds|nuw %p[%i, 2, 1, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !node
  %r = llvm.call @log(%q, %i) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return %r : i32
}

// CHECK: module {
// CHECK-NEXT:   llvm.func @log(!llvm.ptr {llvm.noalias}, ...) -> i32
// CHECK-NEXT:   func.func private @types(!llvm.struct<"hidden", opaque>, !llvm.struct<()>, !llvm.array<0 x ptr<3>>)
// CHECK-NEXT:   llvm.mlir.global internal @head() {addr_space = 0 : i32, alignment = 16 : i64} : !llvm.struct<"list node", (i32, ptr, struct<packed (i8, array<2 x vector<4xf32>>)>)> {
// CHECK-NEXT:     %0 = llvm.mlir.zero : !llvm.struct<"list node", (i32, ptr, struct<packed (i8, array<2 x vector<4xf32>>)>)>
// CHECK-NEXT:     %1 = llvm.mlir.addressof @head : !llvm.ptr
// CHECK-NEXT:     %2 = llvm.insertvalue %1, %0[1] : !llvm.struct<"list node", (i32, ptr, struct<packed (i8, array<2 x vector<4xf32>>)>)> 
// CHECK-NEXT:     llvm.return %2 : !llvm.struct<"list node", (i32, ptr, struct<packed (i8, array<2 x vector<4xf32>>)>)>
// CHECK-NEXT:   }
// CHECK-NEXT:   llvm.func @f(%arg0: !llvm.ptr, %arg1: i64) -> i32 {
// CHECK-NEXT:     %0 = llvm.getelementptr inbounds|nuw %arg0[%arg1, 2, 1, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<"list node", (i32, ptr, struct<packed (i8, array<2 x vector<4xf32>>)>)>
// CHECK-NEXT:     %1 = llvm.call @log(%0, %arg1) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
// CHECK-NEXT:     llvm.return %1 : i32
// CHECK-NEXT:   }
// CHECK-NEXT: }
