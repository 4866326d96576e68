// RUN: terrace build %s -O0 --target x86_64-linux-gnu --target-cpu x86-64 --emit=asm | FileCheck %s --check-prefixes=CHECK,SSE2
// RUN: terrace build %s -O0 --target aarch64-linux-gnu --emit=asm | FileCheck %s --check-prefixes=CHECK,ARM
// RUN: terrace build %s -O0 --target s390x-linux-gnu --emit=asm | FileCheck %s --check-prefixes=CHECK,Z
// RUN: terrace build %s -O0 --target riscv64-linux-gnu --emit=asm | FileCheck %s --check-prefixes=CHECK,RISCV

// CHECK-LABEL: seven_lanes:
// SSE2-COUNT-2: mulps
// SSE2-NOT: mulp
// ARM-COUNT-2: fmul v{{[0-9]+}}.4s
// ARM-NOT: fmul
// Z-COUNT-2: vfmsb
// Z-NOT: vfmsb
// RISCV-COUNT-7: fmul.s
// RISCV-NOT: fmul
llvm.func @seven_lanes(%at: !llvm.ptr) {
  %x = llvm.load %at : !llvm.ptr -> vector<7xf32>
  %square = llvm.fmul %x, %x : vector<7xf32>
  llvm.store %square, %at : vector<7xf32>, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: floor_needs_no_library:
// SSE2-NOT: call
// ARM: frintm
llvm.func @floor_needs_no_library(%x: vector<4xf32>) -> vector<4xf32> {
  %whole = llvm.intr.floor(%x) : (vector<4xf32>) -> vector<4xf32>
  llvm.return %whole : vector<4xf32>
}

// CHECK-LABEL: fmuladd_is_fused_where_that_is_fast:
// SSE2: mulsd
// SSE2: addsd
// ARM: fmadd
// RISCV: fmadd.d
llvm.func @fmuladd_is_fused_where_that_is_fast(%x: f64, %y: f64, %z: f64) -> f64 {
  %sum = llvm.intr.fmuladd(%x, %y, %z) : (f64, f64, f64) -> f64
  llvm.return %sum : f64
}

// CHECK-LABEL: fma_is_always_fused:
// SSE2-NOT: mulsd
// SSE2: call
llvm.func @fma_is_always_fused(%x: f64, %y: f64, %z: f64) -> f64 {
  %sum = llvm.intr.fma(%x, %y, %z) : (f64, f64, f64) -> f64
  llvm.return %sum : f64
}

// CHECK-LABEL: volatile_accesses_stay:
// ARM-COUNT-2: str w1
// ARM-COUNT-2: ldr w
llvm.func @volatile_accesses_stay(%at: !llvm.ptr, %x: i32) -> i32 {
  llvm.store volatile %x, %at : i32, !llvm.ptr
  llvm.store volatile %x, %at : i32, !llvm.ptr
  %first = llvm.load volatile %at : !llvm.ptr -> i32
  %second = llvm.load volatile %at : !llvm.ptr -> i32
  llvm.return %second : i32
}

// CHECK-LABEL: plain_accesses_merge:
// ARM: str w1
// ARM-NOT: {{str|ldr}} w
llvm.func @plain_accesses_merge(%at: !llvm.ptr, %x: i32) -> i32 {
  llvm.store %x, %at : i32, !llvm.ptr
  llvm.store %x, %at : i32, !llvm.ptr
  %again = llvm.load %at : !llvm.ptr -> i32
  llvm.return %again : i32
}

// CHECK-LABEL: rare_way_comes_last:
// ARM: madd
// ARM: udiv
llvm.func @rare_way_comes_last(%is_rare: i1, %x: i32, %y: i32) -> i32 {
  llvm.cond_br %is_rare weights([1, 2000]), ^rare, ^usual
^rare:
  %quotient = llvm.udiv %x, %y : i32
  llvm.return %quotient : i32
^usual:
  %product = llvm.mul %x, %y : i32
  llvm.return %product : i32
}

// SSE2's comparison takes only an aligned operand from memory.
// CHECK-LABEL: unaligned_comparison:
// SSE2: movups (%rdi)
llvm.func @unaligned_comparison(%at: !llvm.ptr, %x: vector<4xf32>) -> vector<4xi32> {
  %y = llvm.load %at {alignment = 4} : !llvm.ptr -> vector<4xf32>
  %is_less = llvm.fcmp "olt" %x, %y : vector<4xf32>
  %lanes = llvm.sext %is_less : vector<4xi1> to vector<4xi32>
  llvm.return %lanes : vector<4xi32>
}

// CHECK-LABEL: dot_product_of_halfwords:
// SSE2: pmaddwd
llvm.func @dot_product_of_halfwords(%x: vector<8xi16>, %y: vector<8xi16>) -> i32 {
  %wide_x = llvm.sext %x : vector<8xi16> to vector<8xi32>
  %wide_y = llvm.sext %y : vector<8xi16> to vector<8xi32>
  %products = llvm.mul %wide_x, %wide_y : vector<8xi32>
  %sum = "llvm.intr.vector.reduce.add"(%products) : (vector<8xi32>) -> i32
  llvm.return %sum : i32
}
