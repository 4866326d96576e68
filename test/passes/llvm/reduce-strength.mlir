// RUN: terrace opt %s --llvm-reduce-strength --llvm-combine | FileCheck %s

// CHECK-LABEL: @column(
// CHECK: ^bb1(%{{.*}}: i64, %[[AT:.*]]: !llvm.ptr):
// CHECK-NOT: llvm.mul
// CHECK: llvm.store %{{.*}}, %[[AT]]
llvm.func @column(%p: !llvm.ptr, %n: i64) {
  %first = llvm.mlir.constant(0 : i64) : i64
  %step = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%first : i64)
^loop(%i: i64):
  %row = llvm.mul %i, %n : i64
  %at = llvm.getelementptr %p[%row] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %i, %at : i64, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i64
  %again = llvm.icmp "slt" %next, %n : i64
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @shifted(
// CHECK: %[[BASE:.*]] = llvm.getelementptr %arg0
// CHECK: ^bb1(%[[I:[0-9]+]]: i64):
// CHECK-NEXT: llvm.getelementptr %[[BASE]][%[[I]]]
llvm.func @shifted(%p: !llvm.ptr, %n: i64) {
  %first = llvm.mlir.constant(0 : i64) : i64
  %step = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%first : i64)
^loop(%i: i64):
  %sum = llvm.add %i, %n : i64
  %at = llvm.getelementptr %p[%sum] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %i, %at : i64, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i64
  %again = llvm.icmp "slt" %next, %n : i64
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @addressing_mode(
// CHECK: ^bb1(%[[I:[0-9]+]]: i64):
// CHECK-NEXT: llvm.getelementptr %arg0[%[[I]]]
llvm.func @addressing_mode(%p: !llvm.ptr, %n: i64) {
  %first = llvm.mlir.constant(0 : i64) : i64
  %step = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%first : i64)
^loop(%i: i64):
  %at = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %i, %at : i64, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i64
  %again = llvm.icmp "slt" %next, %n : i64
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @square(
// CHECK: ^bb1(%[[I:[0-9]+]]: i64):
// CHECK-NEXT: llvm.mul %[[I]], %[[I]]
llvm.func @square(%p: !llvm.ptr, %n: i64) {
  %first = llvm.mlir.constant(0 : i64) : i64
  %step = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%first : i64)
^loop(%i: i64):
  %square = llvm.mul %i, %i : i64
  %at = llvm.getelementptr %p[%square] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %i, %at : i64, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i64
  %again = llvm.icmp "slt" %next, %n : i64
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}
