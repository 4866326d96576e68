// RUN: terrace opt %s --llvm-licm | FileCheck %s

llvm.mlir.global internal @total(0 : i32) : i32
llvm.func @unknown()

// CHECK-LABEL: @hoisted(
// CHECK-NEXT: llvm.mul
// CHECK-NEXT: llvm.load
// CHECK-NEXT: llvm.sdiv
// CHECK-NEXT: llvm.br
llvm.func @hoisted(%p: !llvm.ptr {llvm.noalias}, %q: !llvm.ptr, %x: i32) {
  llvm.br ^loop(%q : !llvm.ptr)
^loop(%at: !llvm.ptr):
  %0 = llvm.mul %x, %x : i32
  %1 = llvm.load %p : !llvm.ptr -> i32
  %2 = llvm.sdiv %0, %1 : i32
  llvm.store %2, %at : i32, !llvm.ptr
  %next = llvm.getelementptr %at[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %again = llvm.icmp "ne" %next, %q : !llvm.ptr
  llvm.cond_br %again, ^loop(%next : !llvm.ptr), ^end
^end:
  llvm.return
}

// In turn: may be written, volatile, and might trap on a path that is never taken.
// CHECK-LABEL: @kept(
// CHECK-NEXT: llvm.br
llvm.func @kept(%p: !llvm.ptr, %q: !llvm.ptr, %r: !llvm.ptr {llvm.noalias}, %x: i32, %c: i1) {
  llvm.br ^loop(%q : !llvm.ptr)
^loop(%at: !llvm.ptr):
  %0 = llvm.load %p : !llvm.ptr -> i32
  llvm.store %0, %at : i32, !llvm.ptr
  %1 = llvm.load volatile %r : !llvm.ptr -> i32
  llvm.cond_br %c, ^then, ^latch
^then:
  %2 = llvm.load %r : !llvm.ptr -> i32
  %3 = llvm.sdiv %x, %x : i32
  llvm.br ^latch
^latch:
  %next = llvm.getelementptr %at[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.cond_br %c, ^loop(%next : !llvm.ptr), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @after_a_call(
// CHECK-NEXT: llvm.br
llvm.func @after_a_call(%p: !llvm.ptr {llvm.noalias}, %c: i1) {
  llvm.br ^loop
^loop:
  llvm.call @unknown() : () -> ()
  %0 = llvm.load %p : !llvm.ptr -> i32
  llvm.cond_br %c, ^loop, ^end
^end:
  llvm.return
}

// CHECK-LABEL: @promoted(
// CHECK-NEXT: %[[FIRST:.*]] = llvm.load %arg0
// CHECK-NEXT: llvm.br ^bb1(%[[FIRST]] : i32)
// CHECK-NEXT: ^bb1(
// CHECK-NEXT: %[[SUM:.*]] = llvm.add
// CHECK-NEXT: llvm.cond_br
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: llvm.store %[[SUM]], %arg0
llvm.func @promoted(%p: !llvm.ptr, %x: i32, %c: i1) {
  llvm.br ^loop
^loop:
  %0 = llvm.load %p : !llvm.ptr -> i32
  %1 = llvm.add %0, %x : i32
  llvm.store %1, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^loop, ^end
^end:
  llvm.return
}

// Another thread could see a store that the program never made, so only the load goes.
// CHECK-LABEL: @conditional_store(
// CHECK: llvm.load
// CHECK-NEXT: llvm.br
// CHECK: llvm.add
// CHECK-NEXT: llvm.store
// CHECK-NOT: llvm.store
llvm.func @conditional_store(%x: i32, %c: i1, %d: i1) {
  %p = llvm.mlir.addressof @total : !llvm.ptr
  llvm.br ^loop
^loop:
  llvm.cond_br %d, ^then, ^latch
^then:
  %0 = llvm.load %p : !llvm.ptr -> i32
  %1 = llvm.add %0, %x : i32
  llvm.store %1, %p : i32, !llvm.ptr
  llvm.br ^latch
^latch:
  llvm.cond_br %c, ^loop, ^end
^end:
  llvm.return
}
