// RUN: terrace run %s -O0 --target-cpu x86-64-v3 --print-asm | FileCheck %s --check-prefixes=CHECK,V3
// RUN: terrace run %s -O0 --target-cpu x86-64-v4 --print-asm | FileCheck %s --check-prefixes=CHECK,V4

// CHECK-LABEL: address_and_load_fold:
// CHECK-NEXT: vaddss xmm0, xmm0, [rdi+rsi*4+0x1c]
// CHECK-NEXT: ret
llvm.func @address_and_load_fold(%base: !llvm.ptr, %i: i64, %x: f32) -> f32 {
  %two = llvm.mlir.constant(2 : i64) : i64
  %row = llvm.getelementptr %base[5] : (!llvm.ptr) -> !llvm.ptr, f32
  %j = llvm.add %i, %two : i64
  %address = llvm.getelementptr %row[%j] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %y = llvm.load %address : !llvm.ptr -> f32
  %sum = llvm.fadd %y, %x : f32
  llvm.return %sum : f32
}

// CHECK-LABEL: load_stays_before_store:
// CHECK:      vmovss [[OLD:xmm[0-9]+]], [rdi]
// CHECK-NEXT: vmovss [rsi], xmm0
// CHECK-NEXT: vaddss xmm0, [[OLD]], xmm0
llvm.func @load_stays_before_store(%p: !llvm.ptr, %q: !llvm.ptr, %x: f32) -> f32 {
  %y = llvm.load %p : !llvm.ptr -> f32
  llvm.store %x, %q : f32, !llvm.ptr
  %sum = llvm.fadd %y, %x : f32
  llvm.return %sum : f32
}

// CHECK-LABEL: dead_fields_cost_nothing:
// CHECK-NEXT: mov rax, [rdi+0x18]
// CHECK-NEXT: ret
llvm.func @dead_fields_cost_nothing(%p: !llvm.ptr) -> i64 {
  %all = llvm.load %p : !llvm.ptr -> !llvm.struct<(ptr, ptr, array<4 x i64>)>
  llvm.br ^next(%all : !llvm.struct<(ptr, ptr, array<4 x i64>)>)
^next(%passed: !llvm.struct<(ptr, ptr, array<4 x i64>)>):
  %size = llvm.extractvalue %passed[2, 1] : !llvm.struct<(ptr, ptr, array<4 x i64>)>
  llvm.return %size : i64
}

// CHECK-LABEL: division_by_constant:
// CHECK-NOT: idiv
// CHECK:     ret
llvm.func @division_by_constant(%x: i64) -> i64 {
  %seven = llvm.mlir.constant(7 : i64) : i64
  %quotient = llvm.sdiv %x, %seven : i64
  llvm.return %quotient : i64
}

// The 64-bit comparison is done in 32-bit lanes, and no step of making the mask is left in the loop.
// CHECK-LABEL: tail_mask:
// V3:         vpcmpgtd ymm
// V4:         vpcmp{{[a-z]*}}d k
// CHECK:      nop
// CHECK-NEXT: [[LOOP:.L[0-9]+]]:
// V3-NEXT:    vmaskmovps [[X:ymm[0-9]+]], [[MASK:ymm[0-9]+]], [r
// V3-NEXT:    vmaskmovps [{{.*}}], [[MASK]], [[X]]
// V4-NEXT:    vmovups [[X:ymm[0-9]+]]{[[MASK:k[1-7]]]}{z}, [r
// V4-NEXT:    vmovups [{{.*}}]{[[MASK]]}, [[X]]
// CHECK-NEXT: lea [[I:r[a-z0-9]+]], [[[I]]+0x1]
// CHECK-NEXT: cmp [[I]], 0x64
// CHECK-NEXT: jl [[LOOP]]
// CHECK-NEXT: vzeroupper
llvm.func @tail_mask(%from: !llvm.ptr, %to: !llvm.ptr, %n: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %turns = llvm.mlir.constant(100 : i64) : i64
  %steps = llvm.intr.stepvector : vector<8xi64>
  %poison = llvm.mlir.poison : vector<8xi64>
  %first = llvm.insertelement %n, %poison[%zero : i64] : vector<8xi64>
  %bounds = llvm.shufflevector %first, %poison [0, 0, 0, 0, 0, 0, 0, 0] : vector<8xi64>
  %mask = llvm.icmp "slt" %steps, %bounds : vector<8xi64>
  llvm.br ^loop(%zero : i64)
^loop(%i: i64):
  %x = llvm.intr.masked.load %from, %mask {alignment = 4 : i32} : (!llvm.ptr, vector<8xi1>) -> vector<8xf32>
  llvm.intr.masked.store %x, %to, %mask {alignment = 4 : i32} : vector<8xf32>, vector<8xi1> into !llvm.ptr
  %next = llvm.add %i, %one : i64
  %again = llvm.icmp "slt" %next, %turns : i64
  llvm.cond_br %again, ^loop(%next : i64), ^done
^done:
  llvm.return
}

// CHECK-LABEL: constant_mask:
// CHECK-NOT: {{vmaskmov|\{k}}
// CHECK:     ret
llvm.func @constant_mask(%to: !llvm.ptr, %x: vector<8xf32>) {
  %mask = llvm.mlir.constant(dense<[true, true, true, true, true, false, false, false]> : vector<8xi1>) : vector<8xi1>
  llvm.intr.masked.store %x, %to, %mask {alignment = 4 : i32} : vector<8xf32>, vector<8xi1> into !llvm.ptr
  llvm.return
}

// CHECK-LABEL: prefetch:
// CHECK:     prefetcht0 {{.*}}[rdi+0x100]
// CHECK-NOT: vzeroupper
// CHECK:     ret
llvm.func @prefetch(%p: !llvm.ptr) {
  %ahead = llvm.getelementptr %p[64] : (!llvm.ptr) -> !llvm.ptr, f32
  "llvm.intr.prefetch"(%ahead) <{rw = 0 : i32, hint = 3 : i32, cache = 1 : i32}> : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: endless:
// CHECK:      [[SELF:.L[0-9]+]]:
// CHECK-NEXT: jmp [[SELF]]
llvm.func @endless() {
  llvm.br ^first
^first:
  llvm.br ^second
^second:
  llvm.br ^first
}

func.func @main() {
  return
}
