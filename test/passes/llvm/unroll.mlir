// RUN: terrace opt %s --llvm-unroll --llvm-combine --llvm-simplify-cfg | FileCheck %s

// CHECK-LABEL: @short(
// CHECK-NOT: llvm.br
// CHECK-COUNT-3: llvm.store
// CHECK-NEXT: llvm.return
llvm.func @short(%p: !llvm.ptr) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(4 : i32) : i32
  %n = llvm.mlir.constant(9 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  llvm.store volatile %i, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @by_four(
// CHECK: llvm.lshr
// CHECK-COUNT-4: llvm.store
// CHECK: llvm.cond_br
// CHECK: llvm.store
// CHECK-NOT: llvm.store
llvm.func @by_four(%p: !llvm.ptr, %n: i32) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  llvm.store volatile %i, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// The counter may step over the bound.
// CHECK-LABEL: @uncounted(
// CHECK: llvm.store
// CHECK-NOT: llvm.store
llvm.func @uncounted(%p: !llvm.ptr, %n: i32) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(2 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  llvm.store volatile %i, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @forbidden(
// CHECK: llvm.store
// CHECK-NOT: llvm.store
llvm.func @forbidden(%p: !llvm.ptr) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  %n = llvm.mlir.constant(3 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  llvm.store volatile %i, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
^end:
  llvm.return
}
