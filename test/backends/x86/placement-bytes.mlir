// REQUIRES: llvm-objdump-22
// RUN: terrace build %s -O0 --target-cpu x86-64-v3 -o %t.o && llvm-objdump-22 -d %t.o | FileCheck %s

llvm.func @f() -> i1

// Both loops start at a multiple of 16, and the target of the forward jump follows without padding.
// CHECK-LABEL: <backward_targets_are_aligned>:
// CHECK:      74 {{..}} {{ *}}je
// CHECK:      75 {{..}} {{ *}}jne 0x{{[0-9a-f]*}}0 <
// CHECK:      75 {{..}} {{ *}}jne 0x{{[0-9a-f]*}}0 <
// CHECK-NEXT: popq %rbp
llvm.func @backward_targets_are_aligned(%x: i1) {
  llvm.cond_br %x, ^outer, ^done
^outer:
  llvm.intr.debugtrap
  llvm.br ^inner
^inner:
  %0 = llvm.call @f() : () -> i1
  llvm.cond_br %0, ^inner, ^next
^next:
  %1 = llvm.call @f() : () -> i1
  llvm.cond_br %1, ^outer, ^done
^done:
  llvm.return
}

// CHECK-LABEL: <only_a_far_jump_is_long>:
// CHECK: 74 {{..}} {{ *}}je
// CHECK: 0f 84 {{.. .. .. .. *}}je
llvm.func @only_a_far_jump_is_long(%x: i1, %y: i1, %p: !llvm.ptr) {
  llvm.cond_br %x, ^near, ^second
^near:
  llvm.intr.debugtrap
  llvm.br ^second
^second:
  llvm.cond_br %y, ^far, ^done
^far:
  %ones = llvm.mlir.constant(dense<1> : tensor<24xi64>) : !llvm.array<24 x i64>
  llvm.store %ones, %p : !llvm.array<24 x i64>, !llvm.ptr
  llvm.br ^done
^done:
  llvm.return
}
