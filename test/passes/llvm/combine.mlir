// RUN: terrace opt %s --llvm-combine | FileCheck %s

// CHECK-LABEL: @constants(
// CHECK-NEXT: %[[C:.*]] = llvm.mlir.constant(42 : i8)
// CHECK-NEXT: llvm.return %[[C]]
llvm.func @constants() -> i8 {
  %a = llvm.mlir.constant(-4 : i8) : i8
  %b = llvm.mlir.constant(6 : i8) : i8
  %q = llvm.udiv %a, %b : i8
  llvm.return %q : i8
}

// CHECK-LABEL: @division_by_zero_stays(
// CHECK: llvm.udiv
llvm.func @division_by_zero_stays() -> i8 {
  %a = llvm.mlir.constant(4 : i8) : i8
  %b = llvm.mlir.constant(0 : i8) : i8
  %q = llvm.udiv %a, %b : i8
  llvm.return %q : i8
}

// The second sum of constants wraps, so `nsw` goes.
// CHECK-LABEL: @sums(
// CHECK: llvm.add %arg0, %{{.*}} overflow<nsw> : i8
// CHECK: llvm.add %arg0, %{{[0-9]+}} : i8
llvm.func @sums(%x: i8, %p: !llvm.ptr) -> i8 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %many = llvm.mlir.constant(100 : i8) : i8
  %0 = llvm.add %x, %many overflow<nsw> : i8
  %1 = llvm.add %0, %one overflow<nsw> : i8
  llvm.store %1, %p : i8, !llvm.ptr
  %2 = llvm.add %0, %many overflow<nsw> : i8
  llvm.return %2 : i8
}

// CHECK-LABEL: @known_bits(
// CHECK-NOT: llvm.and
// CHECK: llvm.lshr
// CHECK-NOT: llvm.sdiv
llvm.func @known_bits(%x: i8) -> i32 {
  %mask = llvm.mlir.constant(255 : i32) : i32
  %four = llvm.mlir.constant(4 : i32) : i32
  %0 = llvm.zext %x : i8 to i32
  %1 = llvm.and %0, %mask : i32
  %2 = llvm.sdiv %1, %four : i32
  llvm.return %2 : i32
}

// CHECK-LABEL: @unknown_sign(
// CHECK: llvm.sdiv
llvm.func @unknown_sign(%x: i32) -> i32 {
  %four = llvm.mlir.constant(4 : i32) : i32
  %0 = llvm.sdiv %x, %four : i32
  llvm.return %0 : i32
}

// CHECK-LABEL: @narrow(
// CHECK-NEXT: %[[S:.*]] = llvm.add %arg0, %arg1 : i8
// CHECK-NEXT: llvm.return %[[S]]
llvm.func @narrow(%x: i8, %y: i8) -> i8 {
  %0 = llvm.zext %x : i8 to i32
  %1 = llvm.sext %y : i8 to i32
  %2 = llvm.add %0, %1 overflow<nsw> : i32
  %3 = llvm.trunc %2 : i32 to i8
  llvm.return %3 : i8
}

// CHECK-LABEL: @quotient_stays_wide(
// CHECK: llvm.sdiv %{{.*}} : i32
llvm.func @quotient_stays_wide(%x: i8, %y: i8) -> i8 {
  %0 = llvm.zext %x : i8 to i32
  %1 = llvm.sext %y : i8 to i32
  %2 = llvm.sdiv %0, %1 : i32
  %3 = llvm.trunc %2 : i32 to i8
  llvm.return %3 : i8
}

// CHECK-LABEL: @idioms(
// CHECK: llvm.intr.fshl
// CHECK: llvm.intr.smin
// CHECK: llvm.or
llvm.func @idioms(%x: i32, %y: i32) -> i32 {
  %five = llvm.mlir.constant(5 : i32) : i32
  %rest = llvm.mlir.constant(27 : i32) : i32
  %0 = llvm.shl %x, %five : i32
  %1 = llvm.lshr %x, %rest : i32
  %2 = llvm.or %0, %1 : i32
  %less = llvm.icmp "slt" %2, %y : i32
  %3 = llvm.select %less, %2, %y : i1, i32
  %4 = llvm.shl %3, %five : i32
  %5 = llvm.lshr %3, %five : i32
  %6 = llvm.or %4, %5 : i32
  llvm.return %6 : i32
}

// Adding +0 changes -0, and a third has no exact inverse.
// CHECK-LABEL: @floats(
// CHECK: %[[A:.*]] = llvm.fmul %arg0
// CHECK-NEXT: %[[B:.*]] = llvm.fadd %[[A]]
// CHECK-NEXT: llvm.fdiv %[[B]]
llvm.func @floats(%x: f32) -> f32 {
  %minus_zero = llvm.mlir.constant(-0.0 : f32) : f32
  %zero = llvm.mlir.constant(0.0 : f32) : f32
  %four = llvm.mlir.constant(4.0 : f32) : f32
  %three = llvm.mlir.constant(3.0 : f32) : f32
  %0 = llvm.fadd %x, %minus_zero : f32
  %1 = llvm.fdiv %0, %four : f32
  %2 = llvm.fadd %1, %zero : f32
  %3 = llvm.fdiv %2, %three : f32
  llvm.return %3 : f32
}

// CHECK-LABEL: @dead_path(
// CHECK-NEXT: %[[C:.*]] = llvm.mlir.constant(6 : i32)
// CHECK: llvm.return %[[C]]
llvm.func @dead_path(%x: i32) -> i32 {
  %true = llvm.mlir.constant(true) : i1
  %three = llvm.mlir.constant(3 : i32) : i32
  llvm.cond_br %true, ^join(%three : i32), ^other
^other:
  llvm.br ^join(%x : i32)
^join(%y: i32):
  %0 = llvm.add %y, %y : i32
  llvm.return %0 : i32
}

// CHECK-LABEL: @expectation(
// CHECK: llvm.cond_br %arg0 weights([1, 2000])
llvm.func @expectation(%c: i1) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %0 = llvm.zext %c : i1 to i64
  %1 = llvm.intr.expect %0, %zero : i64
  %2 = llvm.icmp "ne" %1, %zero : i64
  llvm.cond_br %2, ^rare, ^usual
^rare:
  llvm.return
^usual:
  llvm.return
}

llvm.mlir.global internal constant @primes(dense<[2, 3, 5]> : tensor<3xi32>) : !llvm.array<3 x i32>
llvm.mlir.global weak constant @replaceable(7 : i32) : i32

// CHECK-LABEL: @constant_memory(
// CHECK: llvm.mlir.constant(5 : i32)
// CHECK: llvm.load volatile
// CHECK-NEXT: llvm.load
// CHECK-NOT: llvm.load
llvm.func @constant_memory() -> i32 {
  %primes = llvm.mlir.addressof @primes : !llvm.ptr
  %weak = llvm.mlir.addressof @replaceable : !llvm.ptr
  %third = llvm.getelementptr %primes[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i32>
  %0 = llvm.load %third : !llvm.ptr -> i32
  %1 = llvm.load volatile %primes : !llvm.ptr -> i32
  %2 = llvm.load %weak : !llvm.ptr -> i32
  %3 = llvm.add %0, %2 : i32
  llvm.return %3 : i32
}

// CHECK-LABEL: @known_callee(
// CHECK: llvm.call @unknown_sign(%arg0)
// CHECK: llvm.call %{{.*}}(%arg1)
llvm.func @known_callee(%x: i32, %y: i64) {
  %f = llvm.mlir.addressof @unknown_sign : !llvm.ptr
  %0 = llvm.call %f(%x) : !llvm.ptr, (i32) -> i32
  %1 = llvm.call %f(%y) : !llvm.ptr, (i64) -> i32
  llvm.return
}

// CHECK-LABEL: @left_alone(
// CHECK: llvm.sub
llvm.func @left_alone(%x: i32) -> i32 attributes {no_inline, optimize_none} {
  %0 = llvm.sub %x, %x : i32
  llvm.return %0 : i32
}

// CHECK-LABEL: @truth_as_byte(
// CHECK-NOT: llvm.icmp
// CHECK: llvm.trunc
// CHECK: llvm.icmp "ne"
llvm.func @truth_as_byte(%x: i32, %p: !llvm.ptr) -> i8 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %top = llvm.mlir.constant(31 : i32) : i32
  %three = llvm.mlir.constant(3 : i32) : i32
  %bit = llvm.lshr %x, %top : i32
  llvm.store %bit, %p : i32, !llvm.ptr
  %bits = llvm.and %x, %three : i32
  %a = llvm.icmp "ne" %bit, %zero : i32
  %first = llvm.zext %a : i1 to i8
  %b = llvm.icmp "ne" %bits, %zero : i32
  %second = llvm.zext %b : i1 to i8
  %both = llvm.add %first, %second : i8
  llvm.return %both : i8
}
