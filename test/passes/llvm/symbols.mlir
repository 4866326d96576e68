// RUN: terrace opt %s --llvm-optimize-globals --llvm-infer-attributes | FileCheck %s --implicit-check-not=unused

// CHECK: internal constant @only_read
// CHECK: internal @written
// CHECK: internal @passed_on
// CHECK: external @visible
llvm.mlir.global internal @only_read(1 : i32) : i32
llvm.mlir.global internal @written(1 : i32) : i32
llvm.mlir.global internal @passed_on(1 : i32) : i32
llvm.mlir.global external @visible(1 : i32) : i32
llvm.mlir.global internal @unused(1 : i32) : i32

llvm.func internal @unused_cycle() {
  llvm.call @unused_cycle() : () -> ()
  llvm.return
}

// CHECK: @reader(%arg0: !llvm.ptr {llvm.nocapture})
// CHECK-SAME: other = none, argMem = read,
// CHECK-SAME: will_return
llvm.func @reader(%p: !llvm.ptr) -> i32 {
  %0 = llvm.load %p : !llvm.ptr -> i32
  llvm.return %0 : i32
}

// CHECK: @keeper(%arg0: !llvm.ptr)
// CHECK-SAME: other = write, argMem = none,
// CHECK-NOT: will_return
llvm.func @keeper(%p: !llvm.ptr) {
  %written = llvm.mlir.addressof @written : !llvm.ptr
  llvm.br ^loop
^loop:
  llvm.store %p, %written : !llvm.ptr, !llvm.ptr
  llvm.br ^loop
}

// CHECK: weak @replaceable(%arg0: !llvm.ptr) {
llvm.func weak @replaceable(%p: !llvm.ptr) {
  llvm.return
}

llvm.func @main() -> i32 {
  %read = llvm.mlir.addressof @only_read : !llvm.ptr
  %passed = llvm.mlir.addressof @passed_on : !llvm.ptr
  %0 = llvm.load %read : !llvm.ptr -> i32
  %1 = llvm.call @reader(%passed) : (!llvm.ptr) -> i32
  llvm.call @replaceable(%passed) : (!llvm.ptr) -> ()
  llvm.call @keeper(%passed) : (!llvm.ptr) -> ()
  llvm.return %0 : i32
}
