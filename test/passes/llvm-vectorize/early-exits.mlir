// RUN: terrace opt %s --llvm-vectorize-loops --remarks --verify-diagnostics | FileCheck %s

llvm.mlir.global @text() : !llvm.array<4096 x i8>
llvm.mlir.global @short_text() : !llvm.array<20 x i8>

// The vector code stops at the end of the array, whatever the count says.
// CHECK-LABEL: @search(
// CHECK: llvm.intr.umin
// CHECK: llvm.intr.vector.reduce.or
// CHECK: llvm.intr.cttz
llvm.func @search(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) -> i64 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c0_i8 = llvm.mlir.constant(0 : i8) : i8
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  %text = llvm.mlir.addressof @text : !llvm.ptr
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %text[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %hit = llvm.icmp "eq" %x, %c0_i8 : i8
  llvm.cond_br %hit, ^found, ^stay
^stay:
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return %n : i64
^found:
  llvm.return %i : i64
}

// CHECK-LABEL: @small_object(
// CHECK: vector<16xi8>
// CHECK-NOT: vector<32x
llvm.func @small_object(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) -> i64 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c0_i8 = llvm.mlir.constant(0 : i8) : i8
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  %short_text = llvm.mlir.addressof @short_text : !llvm.ptr
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %short_text[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %hit = llvm.icmp "eq" %x, %c0_i8 : i8
  llvm.cond_br %hit, ^found, ^stay
^stay:
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{lanes 16, interleave 1}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return %n : i64
^found:
  llvm.return %i : i64
}

// CHECK-LABEL: @promised_bytes(
// CHECK: llvm.intr.vector.reduce.or
llvm.func @promised_bytes(%b: !llvm.ptr {llvm.dereferenceable = 256 : i64}, %n: i64) -> i64 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c0_i8 = llvm.mlir.constant(0 : i8) : i8
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %hit = llvm.icmp "eq" %x, %c0_i8 : i8
  llvm.cond_br %hit, ^found, ^stay
^stay:
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return %n : i64
^found:
  llvm.return %i : i64
}

// CHECK-LABEL: @unknown_object(
// CHECK-NOT: vector<
llvm.func @unknown_object(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) -> i64 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c0_i8 = llvm.mlir.constant(0 : i8) : i8
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  // expected-note @below {{see this}}
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %hit = llvm.icmp "eq" %x, %c0_i8 : i8
  llvm.cond_br %hit, ^found, ^stay
^stay:
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: an early exit depends on memory that may end before the loop does}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return %n : i64
^found:
  llvm.return %i : i64
}

// A round stores only once no lane leaves. Otherwise the scalar loop does it again from its start.
// CHECK-LABEL: @copy_until(
// CHECK: llvm.intr.vector.reduce.or
// CHECK-NEXT: llvm.cond_br
// CHECK: llvm.store {{.*}} : vector<
// CHECK-NOT: cttz
llvm.func @copy_until(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) -> i64 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c0_i8 = llvm.mlir.constant(0 : i8) : i8
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  %text = llvm.mlir.addressof @text : !llvm.ptr
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %text[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %hit = llvm.icmp "eq" %x, %c0_i8 : i8
  llvm.cond_br %hit, ^found, ^stay
^stay:
  %to7 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %x, %to7 : i8, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return %n : i64
^found:
  llvm.return %i : i64
}

// CHECK-LABEL: @may_trap(
// CHECK-NOT: vector<
llvm.func @may_trap(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) -> i64 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c9_i8 = llvm.mlir.constant(9 : i8) : i8
  %c1_i8 = llvm.mlir.constant(1 : i8) : i8
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  %text = llvm.mlir.addressof @text : !llvm.ptr
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %y_at = llvm.getelementptr %text[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %y = llvm.load %y_at : !llvm.ptr -> i8
  // expected-note @below {{see this}}
  %x = llvm.udiv %c9_i8, %y : i8
  %hit = llvm.icmp "eq" %x, %c1_i8 : i8
  llvm.cond_br %hit, ^found, ^stay
^stay:
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: an early exit depends on an op that may trap}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return %n : i64
^found:
  llvm.return %i : i64
}
