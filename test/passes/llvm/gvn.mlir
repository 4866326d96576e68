// RUN: terrace opt %s --llvm-gvn | FileCheck %s

llvm.func @unknown()
llvm.func @keep(!llvm.ptr)

// CHECK-LABEL: @shared_flags(
// CHECK-NEXT: %[[S:.*]] = llvm.add %arg0, %arg1 overflow<nsw> : i32
// CHECK-NEXT: llvm.sub %[[S]], %[[S]]
llvm.func @shared_flags(%x: i32, %y: i32) -> i32 {
  %0 = llvm.add %x, %y overflow<nsw, nuw> : i32
  %1 = llvm.add %y, %x overflow<nsw> : i32
  %2 = llvm.sub %0, %1 : i32
  llvm.return %2 : i32
}

// CHECK-LABEL: @siblings(
// CHECK-COUNT-2: llvm.mul
llvm.func @siblings(%x: i32, %c: i1) -> i32 {
  llvm.cond_br %c, ^a, ^b
^a:
  %0 = llvm.mul %x, %x : i32
  llvm.return %0 : i32
^b:
  %1 = llvm.mul %x, %x : i32
  llvm.return %1 : i32
}

// Past a branch, another field and a `noalias` pointer.
// CHECK-LABEL: @forwarded(
// CHECK-NOT: llvm.load
// CHECK: llvm.return %arg2
llvm.func @forwarded(%p: !llvm.ptr, %q: !llvm.ptr {llvm.noalias}, %x: i32, %y: i32, %c: i1) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^then, ^end
^then:
  %next = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %y, %next : i32, !llvm.ptr
  llvm.store %y, %q : i32, !llvm.ptr
  llvm.br ^end
^end:
  %0 = llvm.load %p : !llvm.ptr -> i32
  llvm.return %0 : i32
}

// CHECK-LABEL: @clobbered(
// CHECK-COUNT-6: llvm.load
llvm.func @clobbered(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32) {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.store %x, %q : i32, !llvm.ptr
  %may_alias = llvm.load %p : !llvm.ptr -> i32
  %partly = llvm.getelementptr %p[3] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %partly : i32, !llvm.ptr
  %overlapped = llvm.load %p : !llvm.ptr -> i32
  llvm.call @unknown() : () -> ()
  %after_call = llvm.load %p : !llvm.ptr -> i32
  %volatile = llvm.load volatile %p : !llvm.ptr -> i32
  %acquire = llvm.load %q atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %after_acquire = llvm.load %p : !llvm.ptr -> i32
  llvm.return
}

// CHECK-LABEL: @written_in_loop(
// CHECK: ^bb1:
// CHECK-NEXT: llvm.load
llvm.func @written_in_loop(%p: !llvm.ptr, %x: i32, %c: i1) {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.br ^loop
^loop:
  %0 = llvm.load %p : !llvm.ptr -> i32
  %1 = llvm.add %0, %x : i32
  llvm.store %1, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^loop, ^end
^end:
  llvm.return
}

// CHECK-LABEL: @slots(
// CHECK: llvm.call @unknown
// CHECK-NEXT: %[[L:.*]] = llvm.load
// CHECK-NEXT: llvm.add %arg0, %[[L]]
llvm.func @slots(%x: i32) -> i32 {
  %private = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  %captured = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  llvm.call @keep(%captured) : (!llvm.ptr) -> ()
  llvm.store %x, %private : i32, !llvm.ptr
  llvm.store %x, %captured : i32, !llvm.ptr
  llvm.call @unknown() : () -> ()
  %0 = llvm.load %private : !llvm.ptr -> i32
  %1 = llvm.load %captured : !llvm.ptr -> i32
  %2 = llvm.add %0, %1 : i32
  llvm.return %2 : i32
}

// CHECK-LABEL: @settled(
// CHECK: ^bb1:
// CHECK-NEXT: llvm.mlir.constant(true)
// CHECK-NEXT: llvm.icmp "ult"
llvm.func @settled(%x: i32) -> i1 {
  %five = llvm.mlir.constant(5 : i32) : i32
  %nine = llvm.mlir.constant(9 : i32) : i32
  %small = llvm.icmp "slt" %x, %five : i32
  llvm.cond_br %small, ^then, ^else
^then:
  %follows = llvm.icmp "slt" %x, %nine : i32
  %open = llvm.icmp "ult" %x, %nine : i32
  %both = llvm.and %follows, %open : i1
  llvm.return %both : i1
^else:
  llvm.return %small : i1
}
