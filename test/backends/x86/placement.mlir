// RUN: terrace build %s -O0 --target-cpu x86-64-v3 --emit=asm | FileCheck %s

llvm.func @a() -> i1
llvm.func @b() -> i1
llvm.func @c() -> i1
llvm.func @d() -> i1
llvm.func @e() -> i1

// CHECK-LABEL: without_weights_the_first_target_follows:
// CHECK:     call qword ptr [b@got]
// CHECK:     call qword ptr [c@got]
llvm.func @without_weights_the_first_target_follows(%x: i1) {
  llvm.cond_br %x, ^yes, ^no
^no:
  %0 = llvm.call @c() : () -> i1
  llvm.return
^yes:
  %1 = llvm.call @b() : () -> i1
  llvm.return
}

// The light side comes after the join, and jumps back to it.
// CHECK-LABEL: the_heavier_target_follows:
// CHECK:     call qword ptr [c@got]
// CHECK-NOT: jmp
// CHECK:     call qword ptr [d@got]
// CHECK:     ret
// CHECK:     call qword ptr [b@got]
// CHECK-NEXT: jmp
llvm.func @the_heavier_target_follows(%x: i1) {
  llvm.cond_br %x weights([1, 9]), ^yes, ^no
^yes:
  %0 = llvm.call @b() : () -> i1
  llvm.br ^join
^no:
  %1 = llvm.call @c() : () -> i1
  llvm.br ^join
^join:
  %2 = llvm.call @d() : () -> i1
  llvm.return
}

// CHECK-LABEL: near_weights_keep_both_sides_before_the_join:
// CHECK: call qword ptr [c@got]
// CHECK: call qword ptr [b@got]
// CHECK: call qword ptr [d@got]
llvm.func @near_weights_keep_both_sides_before_the_join(%x: i1) {
  llvm.cond_br %x weights([4, 6]), ^yes, ^no
^yes:
  %0 = llvm.call @b() : () -> i1
  llvm.br ^join
^no:
  %1 = llvm.call @c() : () -> i1
  llvm.br ^join
^join:
  %2 = llvm.call @d() : () -> i1
  llvm.return
}

// CHECK-LABEL: an_expectation_is_a_weight:
// CHECK: call qword ptr [c@got]
// CHECK: call qword ptr [b@got]
llvm.func @an_expectation_is_a_weight(%x: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %expected = llvm.intr.expect %x, %zero : i64
  %is_set = llvm.icmp "ne" %expected, %zero : i64
  llvm.cond_br %is_set, ^yes, ^no
^yes:
  %0 = llvm.call @b() : () -> i1
  llvm.return
^no:
  %1 = llvm.call @c() : () -> i1
  llvm.return
}

// CHECK-LABEL: cold_blocks_leave_their_loop:
// CHECK:     call qword ptr [a@got]
// CHECK-NOT: call
// CHECK:     call qword ptr [c@got]
// CHECK-NOT: call
// CHECK:     call qword ptr [e@got]
// CHECK:     ret
// CHECK-DAG: call qword ptr [b@got]
// CHECK-DAG: call qword ptr [d@got]
llvm.func @cold_blocks_leave_their_loop() {
  llvm.br ^head
^head:
  %0 = llvm.call @a() : () -> i1
  llvm.cond_br %0 weights([1, 5000]), ^rare, ^check
^rare:
  %1 = llvm.call @b() : () -> i1
  llvm.br ^check
^check:
  %2 = llvm.call @c() : () -> i1
  llvm.cond_br %2, ^fail, ^latch
^fail:
  %3 = llvm.call @d() : () -> i1
  llvm.unreachable
^latch:
  %4 = llvm.call @e() : () -> i1
  llvm.cond_br %4, ^head, ^done
^done:
  llvm.return
}

// CHECK-LABEL: a_test_at_the_top_moves_to_the_bottom:
// CHECK:      jmp [[HEAD:.L[0-9]+]]
// CHECK-NEXT: nop
// CHECK-NEXT: [[BODY:.L[0-9]+]]:
// CHECK-NEXT: call qword ptr [b@got]
// CHECK-NEXT: [[HEAD]]:
// CHECK-NEXT: call qword ptr [a@got]
// CHECK-NEXT: test
// CHECK-NEXT: jne [[BODY]]
// CHECK-NEXT: pop rbp
llvm.func @a_test_at_the_top_moves_to_the_bottom() {
  llvm.br ^head
^head:
  %0 = llvm.call @a() : () -> i1
  llvm.cond_br %0, ^body, ^done
^body:
  %1 = llvm.call @b() : () -> i1
  llvm.br ^head
^done:
  llvm.return
}

// CHECK-LABEL: a_test_at_the_bottom_stays:
// CHECK-NOT: jmp
// CHECK:     call qword ptr [a@got]
// CHECK:     call qword ptr [b@got]
// CHECK-NOT: jmp
// CHECK:     ret
llvm.func @a_test_at_the_bottom_stays() {
  llvm.br ^head
^head:
  %0 = llvm.call @a() : () -> i1
  llvm.cond_br %0, ^latch, ^done
^latch:
  %1 = llvm.call @b() : () -> i1
  llvm.cond_br %1, ^head, ^done
^done:
  llvm.return
}

// The inner loop has three exits. Only the middle one stays in the outer loop, so that one falls through.
// CHECK-LABEL: the_exit_into_the_nearest_loop_falls_through:
// CHECK:      int3
// CHECK:      [[TOP:.L[0-9]+]]:
// CHECK-NEXT: call qword ptr [d@got]
// CHECK-NOT:  jmp
// CHECK:      call qword ptr [b@got]
// CHECK-NOT:  jmp
// CHECK:      call qword ptr [c@got]
// CHECK-NEXT: test
// CHECK-NEXT: jne [[TOP]]
// CHECK-NEXT: call qword ptr [e@got]
llvm.func @the_exit_into_the_nearest_loop_falls_through(%x: i1) {
  llvm.br ^outer
^outer:
  llvm.intr.debugtrap
  llvm.br ^first
^first:
  %1 = llvm.call @b() : () -> i1
  llvm.cond_br %1, ^second, ^done
^second:
  %2 = llvm.call @c() : () -> i1
  llvm.cond_br %2, ^third, ^next
^third:
  %3 = llvm.call @d() : () -> i1
  llvm.cond_br %3, ^first, ^done
^next:
  %4 = llvm.call @e() : () -> i1
  llvm.cond_br %4, ^outer, ^done
^done:
  llvm.return
}

// The outer loop's only exit is in the middle of the inner one, where a rotation would have to cut.
// CHECK-LABEL: inner_loops_stay_whole:
// CHECK:      call qword ptr [a@got]
// CHECK:      [[INNER:.L[0-9]+]]:
// CHECK-NEXT: call qword ptr [b@got]
// CHECK-NEXT: test
// CHECK-NEXT: je
// CHECK-NEXT: call qword ptr [c@got]
// CHECK-NEXT: test
// CHECK-NEXT: jne [[INNER]]
// CHECK-NEXT: call qword ptr [d@got]
// CHECK-NEXT: jmp
llvm.func @inner_loops_stay_whole() {
  llvm.br ^outer
^outer:
  %0 = llvm.call @a() : () -> i1
  llvm.br ^inner
^inner:
  %1 = llvm.call @b() : () -> i1
  llvm.cond_br %1, ^latch, ^done
^latch:
  %2 = llvm.call @c() : () -> i1
  llvm.cond_br %2, ^inner, ^next
^next:
  %3 = llvm.call @d() : () -> i1
  llvm.br ^outer
^done:
  llvm.return
}

// The entry block has no code, so the header starts the function.
// CHECK-LABEL: the_entry_is_never_rotated:
// CHECK-NEXT: [[HEAD:.L[0-9]+]]:
// CHECK-NEXT: mov
// CHECK-NEXT: test
// CHECK-NEXT: je
// CHECK-NEXT: int3
// CHECK-NEXT: jmp [[HEAD]]
llvm.mlir.global internal @flag(0 : i32) : i32
llvm.func @the_entry_is_never_rotated() {
  llvm.br ^head
^head:
  %zero = llvm.mlir.constant(0 : i32) : i32
  %at = llvm.mlir.addressof @flag : !llvm.ptr
  %flag = llvm.load volatile %at : !llvm.ptr -> i32
  %is_set = llvm.icmp "ne" %flag, %zero : i32
  llvm.cond_br %is_set, ^body, ^done
^body:
  llvm.intr.debugtrap
  llvm.br ^head
^done:
  llvm.return
}
