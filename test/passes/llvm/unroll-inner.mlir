// RUN: terrace opt %s '--llvm-unroll=max-trips=8 partial-size=0' | FileCheck %s

// CHECK-LABEL: @only_reads(
// CHECK-COUNT-12: llvm.load
llvm.func @only_reads(%p: !llvm.ptr, %c: i1) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  %n = llvm.mlir.constant(12 : i32) : i32
  llvm.br ^outer
^outer:
  llvm.br ^inner(%first : i32)
^inner(%i: i32):
  %x = llvm.load %p : !llvm.ptr -> i32
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^inner(%next : i32), ^latch
^latch:
  llvm.cond_br %c, ^outer, ^end
^end:
  llvm.return
}

// CHECK-LABEL: @writes(
// CHECK: llvm.store
// CHECK-NOT: llvm.store
llvm.func @writes(%p: !llvm.ptr, %c: i1) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  %n = llvm.mlir.constant(12 : i32) : i32
  llvm.br ^outer
^outer:
  llvm.br ^inner(%first : i32)
^inner(%i: i32):
  llvm.store %i, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^inner(%next : i32), ^latch
^latch:
  llvm.cond_br %c, ^outer, ^end
^end:
  llvm.return
}
