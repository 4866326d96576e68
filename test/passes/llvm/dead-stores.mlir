// RUN: terrace opt %s --llvm-dead-stores | FileCheck %s

llvm.func @unknown()
llvm.func @keep(!llvm.ptr)

// CHECK-LABEL: @overwritten(
// CHECK-NEXT: llvm.cond_br
llvm.func @overwritten(%p: !llvm.ptr, %x: i32, %y: i64, %c: i1) {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^a, ^b
^a:
  llvm.store %y, %p : i64, !llvm.ptr
  llvm.return
^b:
  llvm.store %y, %p : i64, !llvm.ptr
  llvm.return
}

// In turn: partly overwritten, read, seen by a call, volatile, and overwritten on one path.
// CHECK-LABEL: @needed(
// CHECK-COUNT-6: llvm.store
llvm.func @needed(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32, %y: i64, %c: i1) {
  llvm.store %y, %p : i64, !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  %0 = llvm.load %q : !llvm.ptr -> i32
  llvm.store %0, %p : i32, !llvm.ptr
  llvm.call @unknown() : () -> ()
  llvm.store volatile %x, %p : i32, !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^a, ^b
^a:
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.br ^b
^b:
  llvm.return
}

// CHECK-LABEL: @slots(
// CHECK-NEXT: llvm.alloca
// CHECK-NEXT: llvm.store
// CHECK-NEXT: llvm.call
// CHECK-NEXT: llvm.return
llvm.func @slots(%x: i32) {
  %unread = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  %slot = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %unread : i32, !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.call @keep(%slot) : (!llvm.ptr) -> ()
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.return
}
