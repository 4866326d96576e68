// Which back end serves which machine.
// RUN: terrace build %s --emit=asm --target aarch64-unknown-linux-gnu | FileCheck %s --check-prefix=ARM
// RUN: terrace build %s --emit=asm --target riscv64gc-linux-musl | FileCheck %s --check-prefix=RISCV
// RUN: terrace build %s --emit=asm --target s390x-ibm-linux --target-cpu z15 | FileCheck %s --check-prefix=Z
// RUN: terrace build %s --emit=asm --target x86_64-linux-gnu --target-cpu x86-64-v2 | FileCheck %s --check-prefix=SSE
// RUN: terrace build %s --emit=asm --target x86_64-linux-gnu --target-cpu x86-64-v3 | FileCheck %s --check-prefix=AVX
// ARM: twice:
// ARM: fadd s0, s0, s0
// ARM-NEXT: bl sink
// RISCV: fadd.s fa0,fa0,fa0
// RISCV-NEXT: call sink
// Z: {{aebr|wfasb}}
// Z-NEXT: brasl %r14, sink
// SSE: {{ }}addss %xmm0, %xmm0
// SSE-NEXT: call sink
// AVX: vaddss xmm0, xmm0, xmm0

// RUN: not terrace build %s --emit=asm --target s390x --backend x86 2>&1 | FileCheck %s --check-prefix=BACKEND
// RUN: not terrace build %s --emit=asm --target s390x --target-cpu x86-64 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not terrace build %s --emit=asm --target aarch64-apple-darwin 2>&1 | FileCheck %s --check-prefix=SYSTEM
// RUN: not terrace build %s --emit=asm --target riscv64imac-unknown-none-elf 2>&1 | FileCheck %s --check-prefix=SYSTEM
// BACKEND: error: the x86 back end cannot compile for `s390x-linux-gnu`
// CPU: error: unknown processor `x86-64`; those of `s390x-linux-gnu` are {{.*}}z14, z15
// SYSTEM: error: there is no back end for

// A module for one machine is not compiled for another.
// RUN: echo 'module attributes {llvm.target_triple = "aarch64-unknown-linux-gnu"} {}' > %t.mlir
// RUN: terrace build %t.mlir --target aarch64-linux-gnu -o %t.o
// RUN: not terrace build %t.mlir --target riscv64-linux-gnu -o %t.o 2>&1 | FileCheck %s --check-prefix=TRIPLE
// RUN: echo 'module attributes {llvm.data_layout = "e-i64:64"} {}' > %t.mlir
// RUN: not terrace build %t.mlir --target s390x-linux-gnu -o %t.o 2>&1 | FileCheck %s --check-prefix=LAYOUT
// TRIPLE: .mlir:1:1: error: {{.*}} is written for `aarch64-unknown-linux-gnu`, but the target is riscv64
// LAYOUT: .mlir:1:1: error: {{.*}} another byte order than the target's

func.func private @sink(f32)

func.func @twice(%x: f32) {
  %y = arith.addf %x, %x : f32
  call @sink(%y) : (f32) -> ()
  return
}
