// A matrix kernel's loop holds its accumulators in registers, with nothing but loads, broadcasts and FMAs around them.
// RUN: terrace run %s --target-cpu x86-64-v3 --print-asm | FileCheck %s --check-prefixes=CHECK,V3
// RUN: terrace run %s --target-cpu x86-64-v4 --print-asm | FileCheck %s --check-prefixes=CHECK,V4

// CHECK-LABEL: kernel:
// CHECK:      jmp [[TEST:.L[0-9]+]]
// CHECK-NEXT: nop
// CHECK-NEXT: [[BODY:.L[0-9]+]]:
// CHECK-NOT:  vmov
// CHECK:      vbroadcastss {{[yz]mm[0-9]+}}, [[[A:r[a-z0-9]+]]+[[K:r[a-z0-9]+]]*4]
// CHECK-NEXT: vmovups
// CHECK-NEXT: vfmadd231ps
// V3-NEXT:    vmovups
// V3-NEXT:    vfmadd231ps
// CHECK-NEXT: vbroadcastss {{.*}}+0x800]
// V4-NEXT:    vfmadd231ps zmm
// V3-COUNT-2: vfmadd231ps ymm
// CHECK-NOT:  vmov
// CHECK:      lea [[K]], [[[K]]+0x1]
// CHECK-NEXT: [[TEST]]:
// CHECK-NEXT: cmp [[K]], r
// CHECK-NEXT: jl [[BODY]]

func.func @kernel(%a: memref<6x512xf32>, %b: memref<512x16xf32>, %c: memref<6x16xf32>, %n: index) {
  %zero = arith.constant dense<0.0> : vector<16xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %sum:6 = scf.for %k = %c0 to %n step %c1
      iter_args(%s0 = %zero, %s1 = %zero, %s2 = %zero, %s3 = %zero, %s4 = %zero, %s5 = %zero)
      -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>) {
    %row = vector.load %b[%k, %c0] : memref<512x16xf32>, vector<16xf32>
    %a0 = memref.load %a[%c0, %k] : memref<6x512xf32>
    %a1 = memref.load %a[%c1, %k] : memref<6x512xf32>
    %a2 = memref.load %a[%c2, %k] : memref<6x512xf32>
    %a3 = memref.load %a[%c3, %k] : memref<6x512xf32>
    %a4 = memref.load %a[%c4, %k] : memref<6x512xf32>
    %a5 = memref.load %a[%c5, %k] : memref<6x512xf32>
    %v0 = vector.broadcast %a0 : f32 to vector<16xf32>
    %v1 = vector.broadcast %a1 : f32 to vector<16xf32>
    %v2 = vector.broadcast %a2 : f32 to vector<16xf32>
    %v3 = vector.broadcast %a3 : f32 to vector<16xf32>
    %v4 = vector.broadcast %a4 : f32 to vector<16xf32>
    %v5 = vector.broadcast %a5 : f32 to vector<16xf32>
    %t0 = vector.fma %v0, %row, %s0 : vector<16xf32>
    %t1 = vector.fma %v1, %row, %s1 : vector<16xf32>
    %t2 = vector.fma %v2, %row, %s2 : vector<16xf32>
    %t3 = vector.fma %v3, %row, %s3 : vector<16xf32>
    %t4 = vector.fma %v4, %row, %s4 : vector<16xf32>
    %t5 = vector.fma %v5, %row, %s5 : vector<16xf32>
    scf.yield %t0, %t1, %t2, %t3, %t4, %t5
      : vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>
  }
  vector.store %sum#0, %c[%c0, %c0] : memref<6x16xf32>, vector<16xf32>
  vector.store %sum#1, %c[%c1, %c0] : memref<6x16xf32>, vector<16xf32>
  vector.store %sum#2, %c[%c2, %c0] : memref<6x16xf32>, vector<16xf32>
  vector.store %sum#3, %c[%c3, %c0] : memref<6x16xf32>, vector<16xf32>
  vector.store %sum#4, %c[%c4, %c0] : memref<6x16xf32>, vector<16xf32>
  vector.store %sum#5, %c[%c5, %c0] : memref<6x16xf32>, vector<16xf32>
  return
}

func.func @main() {
  return
}
