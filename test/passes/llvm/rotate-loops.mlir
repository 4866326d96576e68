// RUN: terrace opt %s --llvm-rotate-loops --llvm-simplify-cfg | FileCheck %s
// RUN: terrace opt %s --llvm-rotate-loops=max-header=1 | FileCheck %s --check-prefix=LARGE

// CHECK-LABEL: @while(
// CHECK: %[[GUARD:.*]] = llvm.icmp "slt" %arg0, %arg1
// CHECK-NEXT: llvm.cond_br %[[GUARD]], ^bb1(%arg0 : i32), ^bb2(%arg0 : i32)
// CHECK-NEXT: ^bb1(
// CHECK-NEXT: %[[NEXT:.*]] = llvm.add
// CHECK-NEXT: %[[AGAIN:.*]] = llvm.icmp "slt" %[[NEXT]], %arg1
// CHECK-NEXT: llvm.cond_br %[[AGAIN]], ^bb1(%[[NEXT]] : i32), ^bb2(%[[NEXT]] : i32)
// LARGE-LABEL: @while(
// LARGE-NEXT: llvm.br
llvm.func @while(%first: i32, %n: i32) -> i32 {
  llvm.br ^head(%first : i32)
^head(%i: i32):
  %go = llvm.icmp "slt" %i, %n : i32
  llvm.cond_br %go, ^body, ^end
^body:
  %next = llvm.add %i, %first : i32
  llvm.br ^head(%next : i32)
^end:
  llvm.return %i : i32
}

// CHECK-LABEL: @already_rotated(
// CHECK-NEXT: llvm.br
llvm.func @already_rotated(%p: !llvm.ptr) {
  llvm.br ^head
^head:
  %go = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.cond_br %go, ^body, ^end
^body:
  %again = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.cond_br %again, ^head, ^end
^end:
  llvm.return
}

// CHECK-LABEL: @two_entries(
// CHECK-COUNT-2: llvm.load
// CHECK-NOT: llvm.load
llvm.func @two_entries(%p: !llvm.ptr, %c: i1) {
  llvm.cond_br %c, ^a, ^b
^a:
  %go = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.cond_br %go, ^b, ^end
^b:
  %unused = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.br ^a
^end:
  llvm.return
}
