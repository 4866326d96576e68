// RUN: terrace opt %s --llvm-delete-loops --llvm-combine | FileCheck %s

// CHECK-LABEL: @constant(
// CHECK-NEXT: llvm.mlir.constant(1002 : i32)
// CHECK-NOT: llvm.cond_br
llvm.func @constant(%p: !llvm.ptr) -> i32 {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(3 : i32) : i32
  %n = llvm.mlir.constant(1000 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return %next : i32
}

// CHECK-LABEL: @closed_form(
// CHECK-NOT: llvm.cond_br
llvm.func @closed_form(%p: !llvm.ptr, %n: i32) -> i32 {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return %next : i32
}

// CHECK-LABEL: @may_not_end(
// CHECK: llvm.cond_br
llvm.func @may_not_end(%p: !llvm.ptr, %n: i32) {
  %first = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(2 : i32) : i32
  llvm.br ^loop(%first : i32)
^loop(%i: i32):
  %next = llvm.add %i, %step : i32
  %again = llvm.icmp "ne" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @has_effect(
// CHECK: llvm.cond_br
llvm.func @has_effect(%p: !llvm.ptr, %n: i32) {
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
