// RUN: terrace opt %s --llvm-widen-inductions --llvm-combine | FileCheck %s

// CHECK-LABEL: @signed(
// CHECK: %[[N:.*]] = llvm.sext %arg1
// CHECK: ^bb1(%[[I:[0-9]+]]: i64):
// CHECK: llvm.getelementptr %arg0[%[[I]]]
// CHECK: llvm.icmp "slt" %{{.*}}, %[[N]] : i64
llvm.func @signed(%p: !llvm.ptr, %n: i32) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  %wide = llvm.sext %i : i32 to i64
  %at = llvm.getelementptr %p[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %i, %at : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// The test keeps the counter from wrapping.
// CHECK-LABEL: @unsigned(
// CHECK: ^bb1(%{{[0-9]+}}: i64):
llvm.func @unsigned(%p: !llvm.ptr, %n: i32) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  %wide = llvm.zext %i : i32 to i64
  %at = llvm.getelementptr %p[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %i, %at : i32, !llvm.ptr
  %next = llvm.add %i, %step : i32
  %again = llvm.icmp "ult" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @may_wrap(
// CHECK: ^bb1(%{{[0-9]+}}: i32):
llvm.func @may_wrap(%p: !llvm.ptr, %n: i32) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  %wide = llvm.zext %i : i32 to i64
  %at = llvm.getelementptr %p[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %i, %at : i32, !llvm.ptr
  %next = llvm.add %i, %step : i32
  %again = llvm.icmp "ule" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @never_extended(
// CHECK: ^bb1(%{{[0-9]+}}: i32):
llvm.func @never_extended(%p: !llvm.ptr, %n: i32) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  llvm.store %i, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}
