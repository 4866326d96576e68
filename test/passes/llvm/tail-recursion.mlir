// RUN: terrace opt %s --llvm-tail-recursion | FileCheck %s

// CHECK-LABEL: @gcd(
// CHECK: llvm.br ^[[LOOP:.*]](%arg0, %arg1 : i32, i32)
// CHECK-NOT: llvm.call
// CHECK: llvm.br ^[[LOOP]](
llvm.func @gcd(%a: i32, %b: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %done = llvm.icmp "eq" %b, %zero : i32
  llvm.cond_br %done, ^end(%a : i32), ^again
^again:
  %rest = llvm.urem %a, %b : i32
  %result = llvm.call @gcd(%b, %rest) : (i32, i32) -> i32
  llvm.br ^end(%result : i32)
^end(%r: i32):
  llvm.return %r : i32
}

// The products are regrouped, so they lose their flags.
// CHECK-LABEL: @factorial(
// CHECK-NEXT: %[[ONE:.*]] = llvm.mlir.constant(1 : i32)
// CHECK-NEXT: llvm.br ^[[LOOP:.*]](%arg0, %[[ONE]] : i32, i32)
// CHECK-NEXT: ^[[LOOP]](%[[N:.*]]: i32, %[[SO_FAR:.*]]: i32):
// CHECK: %[[MORE:.*]] = llvm.mul %[[SO_FAR]], %[[N]] : i32
// CHECK-NEXT: llvm.br ^[[LOOP]](%{{.*}}, %[[MORE]] : i32, i32)
// CHECK: %[[ALL:.*]] = llvm.mul %[[SO_FAR]], %{{.*}} : i32
// CHECK-NEXT: llvm.return %[[ALL]]
llvm.func @factorial(%n: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %done = llvm.icmp "sle" %n, %one : i32
  llvm.cond_br %done, ^end, ^again
^again:
  %less = llvm.sub %n, %one : i32
  %inner = llvm.call @factorial(%less) : (i32) -> i32
  %product = llvm.mul %n, %inner overflow<nsw> : i32
  llvm.return %product : i32
^end:
  llvm.return %one : i32
}

// CHECK-LABEL: @difference(
// CHECK: llvm.call
llvm.func @difference(%n: i32) -> i32 {
  %inner = llvm.call @difference(%n) : (i32) -> i32
  %result = llvm.sub %n, %inner : i32
  llvm.return %result : i32
}

// CHECK-LABEL: @work_remains(
// CHECK: llvm.call
llvm.func @work_remains(%p: !llvm.ptr) {
  llvm.call @work_remains(%p) : (!llvm.ptr) -> ()
  llvm.store %p, %p : !llvm.ptr, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @passes_its_slot(
// CHECK: llvm.call
llvm.func @passes_its_slot(%p: !llvm.ptr, %n: i32) {
  %slot = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  llvm.call @passes_its_slot(%slot, %n) : (!llvm.ptr, i32) -> ()
  llvm.return
}

// CHECK-LABEL: @replaceable(
// CHECK: llvm.call
llvm.func weak @replaceable() {
  llvm.call @replaceable() : () -> ()
  llvm.return
}
