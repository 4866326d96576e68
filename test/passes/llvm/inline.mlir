// RUN: terrace opt %s --llvm-inline=threshold=1 --llvm-optimize-globals | FileCheck %s

llvm.func @sink(i32)

llvm.func @small(%x: i32) -> i32 {
  %0 = llvm.mul %x, %x : i32
  llvm.return %0 : i32
}

llvm.func @medium(%x: i32) {
  %0 = llvm.mul %x, %x : i32
  %1 = llvm.mul %0, %x : i32
  llvm.call @sink(%1) : (i32) -> ()
  llvm.return
}

// CHECK-NOT: @only_once
llvm.func internal @only_once(%x: i32) {
  llvm.call @sink(%x) : (i32) -> ()
  llvm.call @sink(%x) : (i32) -> ()
  llvm.call @sink(%x) : (i32) -> ()
  llvm.return
}

// CHECK-LABEL: @by_cost(
// CHECK-NEXT: llvm.mul
// CHECK-COUNT-3: llvm.call @sink
// CHECK-NEXT: llvm.call @medium
// CHECK: ^bb1:
// CHECK-NEXT: llvm.mul
llvm.func @by_cost(%x: i32, %c: i1) {
  %0 = llvm.call @small(%x) : (i32) -> i32
  llvm.call @only_once(%0) : (i32) -> ()
  llvm.call @medium(%x) : (i32) -> ()
  llvm.br ^loop
^loop:
  llvm.call @medium(%x) : (i32) -> ()
  llvm.cond_br %c, ^loop, ^end
^end:
  llvm.return
}

llvm.func @changes_its_copy(%p: !llvm.ptr {llvm.byval = i64}, %x: i32) {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @by_value(
// CHECK: %[[COPY:.*]] = llvm.alloca
// CHECK: ^bb1:
// CHECK: "llvm.intr.memcpy"(%[[COPY]], %arg0,
// CHECK-NEXT: llvm.store %arg1, %[[COPY]]
llvm.func @by_value(%p: !llvm.ptr, %x: i32) {
  llvm.br ^loop
^loop:
  llvm.call @changes_its_copy(%p, %x) : (!llvm.ptr, i32) -> ()
  llvm.br ^loop
}

llvm.func @forbidden(%x: i32) attributes {no_inline} {
  llvm.return
}

llvm.func weak @replaceable(%x: i32) {
  llvm.return
}

llvm.func @grows_the_stack(%x: i32) {
  %0 = llvm.alloca %x x i8 : (i32) -> !llvm.ptr
  llvm.return
}

llvm.func @recursive(%x: i32) attributes {always_inline} {
  llvm.call @recursive(%x) : (i32) -> ()
  llvm.return
}

// CHECK-LABEL: @never(
// CHECK-COUNT-4: llvm.call
llvm.func @never(%x: i32) {
  llvm.call @forbidden(%x) : (i32) -> ()
  llvm.call @replaceable(%x) : (i32) -> ()
  llvm.call @grows_the_stack(%x) : (i32) -> ()
  llvm.call @recursive(%x) : (i32) -> ()
  llvm.return
}

#scope = #llvm.alias_scope<id = "a", domain = <id = "call">>

llvm.func @scoped(%p: !llvm.ptr, %x: i32) {
  llvm.store %x, %p {alias_scopes = [#scope]} : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @scopes_hold_within_one_call(
// CHECK-NEXT: llvm.store %arg1, %arg0 : i32
// CHECK-NEXT: llvm.store %arg1, %arg0 {noalias_scopes
llvm.func @scopes_hold_within_one_call(%p: !llvm.ptr, %x: i32) {
  llvm.call @scoped(%p, %x) : (!llvm.ptr, i32) -> ()
  llvm.store %x, %p {noalias_scopes = [#scope]} : i32, !llvm.ptr
  llvm.return
}
