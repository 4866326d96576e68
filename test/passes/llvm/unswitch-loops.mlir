// RUN: terrace opt %s --llvm-unswitch-loops --llvm-simplify-cfg | FileCheck %s

// CHECK-LABEL: @invariant(
// CHECK-NEXT: %[[MODE:.*]] = llvm.freeze %arg1
// CHECK-NEXT: llvm.cond_br %[[MODE]], ^[[WITH:bb[0-9]+]], ^[[WITHOUT:bb[0-9]+]]
// CHECK: ^[[WITH]]:
// CHECK-NEXT: llvm.load
// CHECK-NEXT: llvm.store
// CHECK: ^[[WITHOUT]]:
// CHECK-NEXT: llvm.load
// CHECK-NEXT: llvm.cond_br
llvm.func @invariant(%p: !llvm.ptr, %mode: i1) -> i1 {
  llvm.br ^loop
^loop:
  %again = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.cond_br %mode, ^then, ^latch
^then:
  llvm.store volatile %again, %p : i1, !llvm.ptr
  llvm.br ^latch
^latch:
  llvm.cond_br %again, ^loop, ^end
^end:
  llvm.return %again : i1
}

// CHECK-LABEL: @varying(
// CHECK-NEXT: llvm.br
llvm.func @varying(%p: !llvm.ptr) {
  llvm.br ^loop
^loop:
  %again = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.cond_br %again, ^then, ^latch
^then:
  llvm.store volatile %again, %p : i1, !llvm.ptr
  llvm.br ^latch
^latch:
  llvm.cond_br %again, ^loop, ^end
^end:
  llvm.return
}
