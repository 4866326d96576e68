// RUN: terrace opt %s --llvm-vectorize-loops --remarks --verify-diagnostics | FileCheck %s

// A partial sum may overflow where the whole does not, so `nsw` goes.
// CHECK-LABEL: @sum(
// CHECK: llvm.add %{{[0-9]+}}, %{{[0-9]+}} : vector<32xi32>
// CHECK: vector.reduce.add
llvm.func @sum(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %new = llvm.add %old, %x overflow<nsw> : i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @running_sum(
// CHECK-NOT: vector<
llvm.func @running_sum(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %new = llvm.add %old, %x : i32
  %to5 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  // expected-note @below {{see this}}
  llvm.store %new, %to5 : i32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: it carries a value that is no counter and no reduction}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @subtract(
// CHECK: llvm.sub {{.*}} : vector<32xi32>
// CHECK: vector.reduce.add
llvm.func @subtract(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %new = llvm.sub %old, %x : i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @subtract_from(
// CHECK-NOT: vector<
llvm.func @subtract_from(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  // expected-note @below {{see this}}
  %new = llvm.sub %x, %old : i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: it carries a value that is no counter and no reduction}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @minimum(
// CHECK: vector.reduce.smin
llvm.func @minimum(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %new = llvm.intr.smin(%old, %x) : (i32, i32) -> i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @maximum(
// CHECK: vector.reduce.umax
llvm.func @maximum(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %new = llvm.intr.umax(%x, %old) : (i32, i32) -> i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @two_kinds(
// CHECK-NOT: vector<
llvm.func @two_kinds(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %more = llvm.add %old, %x : i32
  %new = llvm.intr.umax(%x, %more) : (i32, i32) -> i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: it carries a value that is no counter and no reduction}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @any_of(
// CHECK: llvm.or {{.*}} : vector<
// CHECK: vector.reduce.or
// CHECK: llvm.select
llvm.func @any_of(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c9_i32 = llvm.mlir.constant(9 : i32) : i32
  %c7_i32 = llvm.mlir.constant(7 : i32) : i32
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %set = llvm.icmp "sgt" %x, %c9_i32 : i32
  %new = llvm.select %set, %c7_i32, %old : i1, i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @last_index(
// CHECK: vector.reduce.smax
llvm.func @last_index(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i64) -> i64 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c9_i32 = llvm.mlir.constant(9 : i32) : i32
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i64)
^loop(%i: i64, %old: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %set = llvm.icmp "sgt" %x, %c9_i32 : i32
  %new = llvm.select %set, %i, %old : i1, i64
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i64), ^end
^end:
  llvm.return %new : i64
}

// CHECK-LABEL: @last_element(
// CHECK-NOT: vector<
llvm.func @last_element(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c9_i32 = llvm.mlir.constant(9 : i32) : i32
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %set = llvm.icmp "sgt" %x, %c9_i32 : i32
  // expected-note @below {{see this}}
  %new = llvm.select %set, %x, %old : i1, i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: it carries a value that is no counter and no reduction}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @fmuladd_under_blend(
// CHECK: llvm.intr.fmuladd({{.*}}vector<
// CHECK: llvm.select
// CHECK: vector.reduce.fadd
llvm.func @fmuladd_under_blend(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: f32) -> f32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, f32)
^loop(%i: i64, %old: f32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %x = llvm.load %x_at : !llvm.ptr -> f32
  %set = llvm.fcmp "ogt" %x, %start : f32
  %more = llvm.intr.fmuladd(%x, %x, %old) {fastmathFlags = #llvm.fastmath<reassoc>} : (f32, f32, f32) -> f32
  %new = llvm.select %set, %more, %old : i1, f32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, f32), ^end
^end:
  llvm.return %new : f32
}

// CHECK-LABEL: @strict_fmuladd(
// CHECK-NOT: vector<
llvm.func @strict_fmuladd(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: f32) -> f32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, f32)
^loop(%i: i64, %old: f32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %x = llvm.load %x_at : !llvm.ptr -> f32
  %set = llvm.fcmp "ogt" %x, %start : f32
  // expected-note @below {{see this}}
  %more = llvm.intr.fmuladd(%x, %x, %old) : (f32, f32, f32) -> f32
  %new = llvm.select %set, %more, %old : i1, f32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: reordering a sum or product of floats needs the flag `reassoc`}}
  llvm.cond_br %again, ^loop(%next, %new : i64, f32), ^end
^end:
  llvm.return %new : f32
}

// CHECK-LABEL: @float_minimum(
// CHECK: vector.reduce.fmin
llvm.func @float_minimum(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: f32) -> f32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, f32)
^loop(%i: i64, %old: f32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %x = llvm.load %x_at : !llvm.ptr -> f32
  %less = llvm.fcmp "olt" %x, %old {fastmathFlags = #llvm.fastmath<nnan, nsz>} : f32
  %new = llvm.select %less, %x, %old : i1, f32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, f32), ^end
^end:
  llvm.return %new : f32
}

// CHECK-LABEL: @strict_minimum(
// CHECK-NOT: vector<
llvm.func @strict_minimum(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: f32) -> f32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, f32)
^loop(%i: i64, %old: f32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %x = llvm.load %x_at : !llvm.ptr -> f32
  %less = llvm.fcmp "olt" %x, %old : f32
  // expected-note @below {{see this}}
  %new = llvm.select %less, %x, %old : i1, f32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: a minimum or maximum of floats needs the flags}}
  llvm.cond_br %again, ^loop(%next, %new : i64, f32), ^end
^end:
  llvm.return %new : f32
}

// CHECK-LABEL: @multiply_accumulate(
// CHECK: llvm.mul {{.*}} : vector<
// CHECK-NEXT: llvm.shufflevector {{.*}} [0, 2, 4,
// CHECK-NEXT: llvm.shufflevector {{.*}} [1, 3, 5,
llvm.func @multiply_accumulate(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %y_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %y = llvm.load %y_at : !llvm.ptr -> i8
  %v = llvm.sext %x : i8 to i32
  %w = llvm.sext %y : i8 to i32
  %p = llvm.mul %v, %w : i32
  %new = llvm.add %old, %p : i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @factors_of_17_bits(
// CHECK-NOT: llvm.shufflevector
// CHECK: vector.reduce.add
llvm.func @factors_of_17_bits(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i16
  %x = llvm.load %x_at : !llvm.ptr -> i16
  %y_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i16
  %y = llvm.load %y_at : !llvm.ptr -> i16
  %v = llvm.zext %x : i16 to i32
  %w = llvm.zext %y : i16 to i32
  %p = llvm.mul %v, %w : i32
  %new = llvm.add %old, %p : i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @widening_sum(
// CHECK: llvm.shufflevector {{.*}} [0, 2, 4,
llvm.func @widening_sum(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %w = llvm.zext %x : i8 to i32
  %new = llvm.add %old, %w : i32
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}

// CHECK-LABEL: @previous(
// CHECK: llvm.shufflevector {{.*}} [31, 32, 33,
llvm.func @previous(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64, %start: i32) -> i32 {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64, %start : i64, i32)
^loop(%i: i64, %old: i32):
  %new_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %new = llvm.load %new_at : !llvm.ptr -> i32
  %d = llvm.sub %new, %old : i32
  %to5 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %d, %to5 : i32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next, %new : i64, i32), ^end
^end:
  llvm.return %new : i32
}
