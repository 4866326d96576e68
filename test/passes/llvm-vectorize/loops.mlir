// RUN: terrace opt %s --llvm-vectorize-loops --remarks --verify-diagnostics | FileCheck %s

// Rounds of four registers, then of one, and then the scalar loop.
// CHECK-LABEL: @interleaved_rounds(
// CHECK: llvm.add {{.*}} : vector<32xi32>
// CHECK: llvm.add {{.*}} : vector<8xi32>
// CHECK: llvm.add {{.*}} : i32
// CHECK: loop_annotation
llvm.func @interleaved_rounds(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %y = llvm.add %x, %x : i32
  %to5 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %y, %to5 : i32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{lanes 8, interleave 4, overlap checks 0}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @may_overlap(
// CHECK: llvm.ptrtoint
// CHECK: llvm.icmp "ule"
// CHECK: vector<32xi32>
llvm.func @may_overlap(%a: !llvm.ptr, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %y = llvm.add %x, %x : i32
  %to5 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %y, %to5 : i32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{overlap checks 1}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// Accesses with different steps are checked over their whole extent.
// CHECK-LABEL: @other_steps(
// CHECK-COUNT-2: llvm.ptrtoint
// CHECK-COUNT-2: llvm.icmp "ult"
// CHECK: llvm.zext {{.*}} to vector<
llvm.func @other_steps(%a: !llvm.ptr, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %y = llvm.zext %x : i8 to i32
  %to5 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %y, %to5 : i32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{overlap checks 1}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @four_ahead(
// CHECK: vector<4xi32>
// CHECK-NOT: vector<8x
llvm.func @four_ahead(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c4_i64 = llvm.mlir.constant(4 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %y = llvm.add %x, %x : i32
  %j = llvm.add %i, %c4_i64 : i64
  %to6 = llvm.getelementptr %a[%j] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %y, %to6 : i32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{lanes 4, interleave 1}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @one_ahead(
// CHECK-NOT: vector<
llvm.func @one_ahead(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %y = llvm.add %x, %x : i32
  %j = llvm.add %i, %c1_i64 : i64
  %to6 = llvm.getelementptr %a[%j] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  // expected-note @below {{see this}}
  llvm.store %y, %to6 : i32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: an iteration depends on the memory of the one before}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @histogram(
// CHECK-NOT: vector<
llvm.func @histogram(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i32 = llvm.mlir.constant(1 : i32) : i32
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %k_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %k = llvm.load %k_at : !llvm.ptr -> i64
  %x_at = llvm.getelementptr %a[%k] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %y = llvm.add %x, %c1_i32 : i32
  %to7 = llvm.getelementptr %a[%k] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  // expected-note @below {{see this}}
  llvm.store %y, %to7 : i32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: a store may meet another access}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @seventeen(
// CHECK-NOT: llvm.cond_br
// CHECK: llvm.store {{.*}} : vector<16xi8>
// CHECK-NOT: llvm.cond_br
// CHECK: llvm.store {{.*}} : i8
llvm.func @seventeen(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  %c17_i64 = llvm.mlir.constant(17 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %y = llvm.add %x, %x : i8
  %to5 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %y, %to5 : i8, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %c17_i64 : i64
  // expected-remark @below {{lanes 16, interleave 1}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @no_remainder(
// CHECK: llvm.store {{.*}} : vector<128xi8>
// CHECK: llvm.cond_br
// CHECK-NOT: llvm.cond_br
// CHECK-NOT: llvm.store
// CHECK: llvm.return
llvm.func @no_remainder(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  %c1024_i64 = llvm.mlir.constant(1024 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %y = llvm.add %x, %x : i8
  %to5 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %y, %to5 : i8, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %c1024_i64 : i64
  // expected-remark @below {{lanes 32}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @once(
// CHECK-NOT: vector<
llvm.func @once(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %y = llvm.add %x, %x : i8
  %to5 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %y, %to5 : i8, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %c1_i64 : i64
  // expected-remark @below {{not vectorized: it runs too few times}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @blend(
// CHECK: llvm.mul {{.*}} : vector<
// CHECK: llvm.select {{.*}} : vector<
// CHECK-NOT: masked
llvm.func @blend(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c0_i32 = llvm.mlir.constant(0 : i32) : i32
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %set = llvm.icmp "sgt" %x, %c0_i32 : i32
  llvm.cond_br %set, ^then, ^join(%x : i32)
^then:
  %y = llvm.mul %x, %x : i32
  llvm.br ^join(%y : i32)
^join(%z: i32):
  %to10 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %z, %to10 : i32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @conditional_store(
// CHECK: llvm.intr.masked.store
llvm.func @conditional_store(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c0_i32 = llvm.mlir.constant(0 : i32) : i32
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %set = llvm.icmp "sgt" %x, %c0_i32 : i32
  llvm.cond_br %set, ^then, ^join
^then:
  %to7 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %x, %to7 : i32, !llvm.ptr
  llvm.br ^join
^join:
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @store_on_both_ways(
// CHECK-NOT: masked
// CHECK: llvm.select
// CHECK-NOT: masked
// CHECK: llvm.return
llvm.func @store_on_both_ways(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c0_i32 = llvm.mlir.constant(0 : i32) : i32
  %c7_i32 = llvm.mlir.constant(7 : i32) : i32
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %set = llvm.icmp "sgt" %x, %c0_i32 : i32
  llvm.cond_br %set, ^then, ^else
^then:
  %to7 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %x, %to7 : i32, !llvm.ptr
  llvm.br ^join
^else:
  %to11 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %c7_i32, %to11 : i32, !llvm.ptr
  llvm.br ^join
^join:
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @group(
// CHECK: llvm.shufflevector {{.*}} [0, 2, 4,
// CHECK: llvm.shufflevector {{.*}} [1, 3, 5,
llvm.func @group(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %even = llvm.shl %i, %c1_i64 : i64
  %odd = llvm.add %even, %c1_i64 : i64
  %x_at = llvm.getelementptr %b[%even] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %x = llvm.load %x_at : !llvm.ptr -> f32
  %y_at = llvm.getelementptr %b[%odd] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %y = llvm.load %y_at : !llvm.ptr -> f32
  %p = llvm.fdiv %x, %y : f32
  %to9 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %p, %to9 : f32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// The last round would read the element after the last that is used, so the scalar loop stays.
// CHECK-LABEL: @gap(
// CHECK: llvm.cond_br
// CHECK: llvm.store {{.*}} : f32
llvm.func @gap(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  %c1024_i64 = llvm.mlir.constant(1024 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %even = llvm.shl %i, %c1_i64 : i64
  %odd = llvm.add %even, %c1_i64 : i64
  %x_at = llvm.getelementptr %b[%even] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %x = llvm.load %x_at : !llvm.ptr -> f32
  %p = llvm.fdiv %x, %x : f32
  %to7 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %p, %to7 : f32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %c1024_i64 : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @narrow_lanes(
// CHECK-NOT: xi32>
// CHECK: llvm.lshr {{.*}}xi16>
llvm.func @narrow_lanes(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c77_i32 = llvm.mlir.constant(77 : i32) : i32
  %c8_i32 = llvm.mlir.constant(8 : i32) : i32
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %w = llvm.zext %x : i8 to i32
  %p = llvm.mul %w, %c77_i32 : i32
  %s = llvm.lshr %p, %c8_i32 : i32
  %y = llvm.trunc %s : i32 to i8
  %to8 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %y, %to8 : i8, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @wide_lanes(
// CHECK: llvm.lshr {{.*}}xi32>
llvm.func @wide_lanes(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c7777_i32 = llvm.mlir.constant(7777 : i32) : i32
  %c12_i32 = llvm.mlir.constant(12 : i32) : i32
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %x_at : !llvm.ptr -> i8
  %w = llvm.zext %x : i8 to i32
  %p = llvm.mul %w, %c7777_i32 : i32
  %s = llvm.lshr %p, %c12_i32 : i32
  %y = llvm.trunc %s : i32 to i8
  %to8 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %y, %to8 : i8, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @division(
// CHECK-NOT: vector<
llvm.func @division(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %x = llvm.load %x_at : !llvm.ptr -> i64
  %y = llvm.sdiv %n, %x : i64
  %to5 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %y, %to5 : i64, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: vectors would not be faster}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @volatile(
// CHECK-NOT: vector<
llvm.func @volatile(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  // expected-note @below {{see this}}
  llvm.store volatile %i, %a : i64, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: an access is volatile or atomic}}
  llvm.cond_br %again, ^loop(%next : i64), ^end
^end:
  llvm.return
}

// CHECK-LABEL: @forbidden(
// CHECK-NOT: vector<
llvm.func @forbidden(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %n: i64) {
  %c0_i64 = llvm.mlir.constant(0 : i64) : i64
  %c1_i64 = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%c0_i64 : i64)
^loop(%i: i64):
  %x_at = llvm.getelementptr %b[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %x_at : !llvm.ptr -> i32
  %y = llvm.add %x, %x : i32
  %to5 = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %y, %to5 : i32, !llvm.ptr
  %next = llvm.add %i, %c1_i64 overflow<nsw> : i64
  %again = llvm.icmp "ne" %next, %n : i64
  // expected-remark @below {{not vectorized: its annotation forbids that}}
  llvm.cond_br %again, ^loop(%next : i64), ^end {loop_annotation = #llvm.loop_annotation<vectorize = <disable = true>>}
^end:
  llvm.return
}

// As in `while (n--)`, the index is passed the counter, and starts one step behind it.
// The reversals of the load and of the store cancel.
// CHECK-LABEL: @trailing_counter(
// CHECK-NOT: llvm.shufflevector
// CHECK: llvm.store {{.*}} : vector<
llvm.func @trailing_counter(%a: !llvm.ptr, %n: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %down = llvm.mlir.constant(-1 : i64) : i64
  %first = llvm.add %n, %down : i64
  llvm.br ^loop(%n, %first : i64, i64)
^loop(%index: i64, %counter: i64):
  %at = llvm.getelementptr %a[%index] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %x = llvm.load %at : !llvm.ptr -> f32
  %y = llvm.fdiv %x, %x : f32
  llvm.store %y, %at : f32, !llvm.ptr
  %next = llvm.add %counter, %down : i64
  %again = llvm.icmp "ne" %counter, %zero : i64
  // expected-remark @below {{loop vectorized}}
  llvm.cond_br %again, ^loop(%counter, %next : i64, i64), ^end
^end:
  llvm.return
}
