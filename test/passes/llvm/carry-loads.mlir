// RUN: terrace opt %s --llvm-carry-loads | FileCheck %s

// CHECK-LABEL: @prefix_sums(
// CHECK: %[[FIRST:.*]] = llvm.load
// CHECK-NEXT: llvm.br ^bb1(%arg0, %[[FIRST]] :
// CHECK-NEXT: ^bb1(%{{.*}}: !llvm.ptr, %[[LAST:.*]]: i32):
// CHECK: %[[SUM:.*]] = llvm.add %[[LAST]],
// CHECK: llvm.cond_br %{{.*}}, ^bb1(%{{.*}}, %[[SUM]] :
llvm.func @prefix_sums(%p: !llvm.ptr, %x: i32, %c: i1) {
  llvm.br ^loop(%p : !llvm.ptr)
^loop(%at: !llvm.ptr):
  %last = llvm.load %at : !llvm.ptr -> i32
  %sum = llvm.add %last, %x : i32
  %next = llvm.getelementptr %at[4] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %sum, %next : i32, !llvm.ptr
  llvm.cond_br %c, ^loop(%next : !llvm.ptr), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @may_be_overwritten(
// CHECK-NEXT: llvm.br
llvm.func @may_be_overwritten(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32, %c: i1) {
  llvm.br ^loop(%p : !llvm.ptr)
^loop(%at: !llvm.ptr):
  %last = llvm.load %at : !llvm.ptr -> i32
  %next = llvm.getelementptr %at[4] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %last, %next : i32, !llvm.ptr
  llvm.store %x, %q : i32, !llvm.ptr
  llvm.cond_br %c, ^loop(%next : !llvm.ptr), ^end
^end:
  llvm.return
}
