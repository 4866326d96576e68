// RUN: terrace build %s --target x86_64-linux-gnu --target-cpu x86-64 --emit=asm | FileCheck %s --check-prefix=SSE2
// RUN: terrace build %s --target aarch64-linux-gnu --emit=asm | FileCheck %s --check-prefix=ARM
// RUN: terrace build %s --target riscv64-linux-gnu --emit=asm | FileCheck %s --check-prefix=RISCV

// Without the instruction, a fused product would be computed in doubles.
// SSE2-LABEL: dot:
// SSE2-NOT: mulpd
// SSE2: mulps
// SSE2-NOT: mulpd
// ARM-LABEL: dot:
// ARM: fmla v{{[0-9]+}}.4s
func.func @dot(%x: memref<64xf32>, %y: memref<64xf32>, %sum: memref<f32>) {
  linalg.dot ins(%x, %y : memref<64xf32>, memref<64xf32>) outs(%sum : memref<f32>)
  return
}

// SSE2-LABEL: exponential:
// SSE2: expf
// ARM-LABEL: exponential:
// ARM-NOT: expf
func.func @exponential(%x: vector<4xf32>) -> vector<4xf32> {
  %y = math.exp %x : vector<4xf32>
  return %y : vector<4xf32>
}

// ARM-LABEL: increment:
// ARM: add v{{[0-9]+}}.16b
// RISCV-LABEL: increment:
// RISCV-NOT: sb {{.*}},15(
func.func @increment(%bytes: memref<?xi8>, %count: index) {
  %one = arith.constant 1 : i8
  affine.for %i = 0 to %count {
    %old = affine.load %bytes[%i] : memref<?xi8>
    %new = arith.addi %old, %one : i8
    affine.store %new, %bytes[%i] : memref<?xi8>
  }
  return
}
