// RUN: terrace build %s -O0 --target-cpu x86-64-v3 --emit=asm | FileCheck %s

// CHECK-LABEL: update_in_place:
// CHECK-NEXT: add dword ptr [rdi], 0x5
// CHECK-NEXT: ret
llvm.func @update_in_place(%p: !llvm.ptr) {
  %five = llvm.mlir.constant(5 : i32) : i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %y = llvm.add %x, %five : i32
  llvm.store %y, %p : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: volatile_update_stays_apart:
// CHECK-NEXT: mov {{.*}}, [rdi]
// CHECK-NEXT: lea
// CHECK-NEXT: mov [rdi]
llvm.func @volatile_update_stays_apart(%p: !llvm.ptr) {
  %five = llvm.mlir.constant(5 : i32) : i32
  %x = llvm.load volatile %p : !llvm.ptr -> i32
  %y = llvm.add %x, %five : i32
  llvm.store volatile %y, %p : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: compare_memory_and_choose:
// CHECK: cmp [rdi], rsi
// CHECK-NOT: {{set|test}}
// CHECK: cmovl
llvm.func @compare_memory_and_choose(%p: !llvm.ptr, %a: i64, %b: i64) -> i64 {
  %x = llvm.load %p : !llvm.ptr -> i64
  %c = llvm.icmp "slt" %x, %a : i64
  %r = llvm.select %c, %a, %b : i1, i64
  llvm.return %r : i64
}

// CHECK-LABEL: comparison_stays_before_store:
// CHECK-NEXT: mov [[OLD:r[a-z0-9]+]], [rdi]
// CHECK-NEXT: mov [rdi], rsi
// CHECK: cmp [[OLD]], rsi
llvm.func @comparison_stays_before_store(%p: !llvm.ptr, %a: i64, %b: i64) -> i64 {
  %x = llvm.load %p : !llvm.ptr -> i64
  %c = llvm.icmp "slt" %x, %a : i64
  llvm.store %a, %p : i64, !llvm.ptr
  %r = llvm.select %c, %a, %b : i1, i64
  llvm.return %r : i64
}

// CHECK-LABEL: test_bits:
// CHECK-NEXT: test edi, 0x18
// CHECK-NEXT: setne
llvm.func @test_bits(%x: i32) -> i1 {
  %m = llvm.mlir.constant(24 : i32) : i32
  %z = llvm.mlir.constant(0 : i32) : i32
  %y = llvm.and %x, %m : i32
  %r = llvm.icmp "ne" %y, %z : i32
  llvm.return %r : i1
}

// CHECK-LABEL: times_five_plus_seven:
// CHECK-NEXT: lea {{.*}}, [rdi+rdi*4]
// CHECK-NEXT: lea
// CHECK-NEXT: ret
llvm.func @times_five_plus_seven(%x: i32) -> i32 {
  %five = llvm.mlir.constant(5 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %y = llvm.mul %x, %five : i32
  %r = llvm.add %y, %seven : i32
  llvm.return %r : i32
}

// CHECK-LABEL: loads_are_extended_already:
// CHECK-NEXT: movzx eax, byte ptr [rdi]
// CHECK-NEXT: ret
llvm.func @loads_are_extended_already(%p: !llvm.ptr) -> i64 {
  %x = llvm.load %p : !llvm.ptr -> i8
  %y = llvm.zext %x : i8 to i32
  %r = llvm.sext %y : i32 to i64
  llvm.return %r : i64
}

// CHECK-LABEL: rotate:
// CHECK-NEXT: rorx rax, rdi, 0x3b
// CHECK-NEXT: ret
llvm.func @rotate(%x: i64) -> i64 {
  %n = llvm.mlir.constant(5 : i64) : i64
  %r = llvm.intr.fshl(%x, %x, %n) : (i64, i64, i64) -> i64
  llvm.return %r : i64
}

// CHECK-LABEL: fetch_and_add:
// CHECK: lock xadd [rdi], 
// CHECK-NOT: cmpxchg
llvm.func @fetch_and_add(%p: !llvm.ptr, %x: i64) -> i64 {
  %r = llvm.atomicrmw add %p, %x seq_cst : !llvm.ptr, i64
  llvm.return %r : i64
}

// CHECK-LABEL: dense_switch:
// CHECK: cmp {{.*}}, 0x5
// CHECK-NEXT: ja
// CHECK: movsxd
// CHECK-NEXT: add
// CHECK-NEXT: jmp r
llvm.func @dense_switch(%x: i32) {
  llvm.switch %x : i32, ^done [10: ^a, 11: ^b, 12: ^a, 14: ^b, 15: ^a]
^a:
  llvm.intr.debugtrap
  llvm.br ^b
^b:
  llvm.intr.debugtrap
  llvm.br ^done
^done:
  llvm.return
}

// CHECK-LABEL: sparse_switch:
// CHECK-NOT: jmp r
// CHECK: ret
llvm.func @sparse_switch(%x: i32) {
  llvm.switch %x : i32, ^done [10: ^a, 110: ^b, 1200: ^a, 14000: ^b, 150000: ^a]
^a:
  llvm.intr.debugtrap
  llvm.br ^b
^b:
  llvm.intr.debugtrap
  llvm.br ^done
^done:
  llvm.return
}

// CHECK-LABEL: negated_factor:
// CHECK: vfnmadd
// CHECK-NOT: xor
llvm.func @negated_factor(%x: vector<8xf32>, %y: vector<8xf32>, %z: vector<8xf32>) -> vector<8xf32> {
  %n = llvm.fneg %x : vector<8xf32>
  %r = llvm.intr.fma(%n, %y, %z) : (vector<8xf32>, vector<8xf32>, vector<8xf32>) -> vector<8xf32>
  llvm.return %r : vector<8xf32>
}

// CHECK-LABEL: negated_result_without_signed_zeros:
// CHECK: vfnmsub
// CHECK-NOT: xor
llvm.func @negated_result_without_signed_zeros(%x: vector<8xf32>, %y: vector<8xf32>, %z: vector<8xf32>) -> vector<8xf32> {
  %s = llvm.intr.fma(%x, %y, %z) : (vector<8xf32>, vector<8xf32>, vector<8xf32>) -> vector<8xf32>
  %r = llvm.fneg %s {fastmathFlags = #llvm.fastmath<nsz>} : vector<8xf32>
  llvm.return %r : vector<8xf32>
}

// Where the terms cancel this is -0, and one instruction would give +0.
// CHECK-LABEL: negated_result:
// CHECK-NEXT: vfmadd
// CHECK-NEXT: vpxor
llvm.func @negated_result(%x: vector<8xf32>, %y: vector<8xf32>, %z: vector<8xf32>) -> vector<8xf32> {
  %s = llvm.intr.fma(%x, %y, %z) : (vector<8xf32>, vector<8xf32>, vector<8xf32>) -> vector<8xf32>
  %r = llvm.fneg %s : vector<8xf32>
  llvm.return %r : vector<8xf32>
}

// CHECK-LABEL: contracted:
// CHECK: vfmsub
llvm.func @contracted(%x: vector<8xf32>, %y: vector<8xf32>, %z: vector<8xf32>) -> vector<8xf32> {
  %p = llvm.fmul %x, %y {fastmathFlags = #llvm.fastmath<contract>} : vector<8xf32>
  %r = llvm.fsub %p, %z {fastmathFlags = #llvm.fastmath<contract>} : vector<8xf32>
  llvm.return %r : vector<8xf32>
}

// CHECK-LABEL: half_contracted:
// CHECK-NEXT: vmulps
// CHECK-NEXT: vsubps
llvm.func @half_contracted(%x: vector<8xf32>, %y: vector<8xf32>, %z: vector<8xf32>) -> vector<8xf32> {
  %p = llvm.fmul %x, %y : vector<8xf32>
  %r = llvm.fsub %p, %z {fastmathFlags = #llvm.fastmath<contract>} : vector<8xf32>
  llvm.return %r : vector<8xf32>
}

// CHECK-LABEL: choice_of_the_lesser:
// CHECK-NEXT: vminps ymm0, ymm0, ymm1
llvm.func @choice_of_the_lesser(%x: vector<8xf32>, %y: vector<8xf32>, %z: vector<8xf32>) -> vector<8xf32> {
  %c = llvm.fcmp "olt" %x, %y : vector<8xf32>
  %r = llvm.select %c, %x, %y : vector<8xi1>, vector<8xf32>
  llvm.return %r : vector<8xf32>
}

// This one differs from `vminps` on two zeros.
// CHECK-LABEL: choice_of_the_lesser_or_equal:
// CHECK-NEXT: vcmpleps
// CHECK-NEXT: vblendvps
llvm.func @choice_of_the_lesser_or_equal(%x: vector<8xf32>, %y: vector<8xf32>, %z: vector<8xf32>) -> vector<8xf32> {
  %c = llvm.fcmp "ole" %x, %y : vector<8xf32>
  %r = llvm.select %c, %x, %y : vector<8xi1>, vector<8xf32>
  llvm.return %r : vector<8xf32>
}

// CHECK-LABEL: any_lane_differs:
// CHECK-NEXT: vpcmpeqb
// CHECK-NEXT: vpcmpeqb
// CHECK-NEXT: vpand
// CHECK-NEXT: vpmovmskb
// CHECK-NEXT: cmp
llvm.func @any_lane_differs(%x: vector<64xi8>, %y: vector<64xi8>) -> i1 {
  %c = llvm.icmp "ne" %x, %y : vector<64xi8>
  %r = "llvm.intr.vector.reduce.or"(%c) : (vector<64xi1>) -> i1
  llvm.return %r : i1
}

// CHECK-LABEL: first_lane:
// CHECK-NEXT: vcmpltps
// CHECK-NEXT: vmovmskps
// CHECK: tzcnt
llvm.func @first_lane(%x: vector<8xf32>, %y: vector<8xf32>, %z: vector<8xf32>) -> i8 {
  %c = llvm.fcmp "olt" %x, %y : vector<8xf32>
  %b = llvm.bitcast %c : vector<8xi1> to i8
  %r = "llvm.intr.cttz"(%b) <{is_zero_poison = false}> : (i8) -> i8
  llvm.return %r : i8
}

// CHECK-LABEL: sums_of_pairs:
// CHECK-NEXT: vpmaddwd ymm0, ymm0, ymm1
// CHECK-NEXT: ret
llvm.func @sums_of_pairs(%x: vector<16xi16>, %y: vector<16xi16>) -> vector<8xi32> {
  %a = llvm.sext %x : vector<16xi16> to vector<16xi32>
  %b = llvm.sext %y : vector<16xi16> to vector<16xi32>
  %p = llvm.mul %a, %b : vector<16xi32>
  %even = llvm.shufflevector %p, %p [0, 2, 4, 6, 8, 10, 12, 14] : vector<16xi32>
  %odd = llvm.shufflevector %p, %p [1, 3, 5, 7, 9, 11, 13, 15] : vector<16xi32>
  %r = llvm.add %even, %odd : vector<8xi32>
  llvm.return %r : vector<8xi32>
}

// CHECK-LABEL: sums_of_unsigned_pairs:
// CHECK-NOT: vpmaddwd
// CHECK: ret
llvm.func @sums_of_unsigned_pairs(%x: vector<16xi16>, %y: vector<16xi16>) -> vector<8xi32> {
  %a = llvm.zext %x : vector<16xi16> to vector<16xi32>
  %b = llvm.zext %y : vector<16xi16> to vector<16xi32>
  %p = llvm.mul %a, %b : vector<16xi32>
  %even = llvm.shufflevector %p, %p [0, 2, 4, 6, 8, 10, 12, 14] : vector<16xi32>
  %odd = llvm.shufflevector %p, %p [1, 3, 5, 7, 9, 11, 13, 15] : vector<16xi32>
  %r = llvm.add %even, %odd : vector<8xi32>
  llvm.return %r : vector<8xi32>
}

// CHECK-LABEL: partial_reduction:
// CHECK-NEXT: vpmaddwd
// CHECK-NEXT: vpaddd
// CHECK-NEXT: ret
llvm.func @partial_reduction(%t: vector<8xi32>, %x: vector<16xi16>, %y: vector<16xi16>) -> vector<8xi32> {
  %a = llvm.sext %x : vector<16xi16> to vector<16xi32>
  %b = llvm.sext %y : vector<16xi16> to vector<16xi32>
  %p = llvm.mul %a, %b : vector<16xi32>
  %r = llvm.call_intrinsic "llvm.vector.partial.reduce.add"(%t, %p) : (vector<8xi32>, vector<16xi32>) -> vector<8xi32>
  llvm.return %r : vector<8xi32>
}

// CHECK-LABEL: constants_leave_a_loop:
// CHECK: vmovups [[K:ymm[0-9]+]], [.rodata
// CHECK: [[LOOP:.L[0-9]+]]:
// CHECK-NEXT: vpmulld {{.*}}[[K]]
// CHECK-NEXT: lea [[I:r[a-z0-9]+]], [[[I]]-0x1]
// CHECK-NEXT: test
// CHECK-NEXT: jne [[LOOP]]
llvm.func @constants_leave_a_loop(%x: vector<8xi32>, %n: i64) -> vector<8xi32> {
  %k = llvm.mlir.constant(dense<77> : vector<8xi32>) : vector<8xi32>
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop(%x, %n : vector<8xi32>, i64)
^loop(%v: vector<8xi32>, %i: i64):
  %next = llvm.sub %i, %one : i64
  %r = llvm.mul %v, %k : vector<8xi32>
  %again = llvm.icmp "ne" %next, %zero : i64
  llvm.cond_br %again, ^loop(%r, %next : vector<8xi32>, i64), ^done
^done:
  llvm.return %r : vector<8xi32>
}

// CHECK-LABEL: extended_product:
// CHECK: vpmuldq
// CHECK-NOT: vpmul
llvm.func @extended_product(%x: vector<4xi32>, %y: vector<4xi32>) -> vector<4xi64> {
  %a = llvm.sext %x : vector<4xi32> to vector<4xi64>
  %b = llvm.sext %y : vector<4xi32> to vector<4xi64>
  %r = llvm.mul %a, %b : vector<4xi64>
  llvm.return %r : vector<4xi64>
}

// CHECK-LABEL: extended_in_two_ways:
// CHECK-COUNT-3: vpmuludq
llvm.func @extended_in_two_ways(%x: vector<4xi32>, %y: vector<4xi32>) -> vector<4xi64> {
  %a = llvm.sext %x : vector<4xi32> to vector<4xi64>
  %b = llvm.zext %y : vector<4xi32> to vector<4xi64>
  %r = llvm.mul %a, %b : vector<4xi64>
  llvm.return %r : vector<4xi64>
}

// CHECK-LABEL: even_lanes:
// CHECK-NEXT: vshufps
// CHECK-NEXT: vpermq
llvm.func @even_lanes(%x: vector<8xf32>, %y: vector<8xf32>) -> vector<8xf32> {
  %r = llvm.shufflevector %x, %y [0, 2, 4, 6, 8, 10, 12, 14] : vector<8xf32>
  llvm.return %r : vector<8xf32>
}
