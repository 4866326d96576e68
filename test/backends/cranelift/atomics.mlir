// REQUIRES: aarch64-linux-gnu-gcc, riscv64-linux-gnu-gcc, s390x-linux-gnu-gcc, qemu-aarch64, qemu-riscv64, qemu-s390x
// RUN: terrace run %s -O0 --backend cranelift | FileCheck %s --match-full-lines
// RUN: terrace build %s -O0 --target aarch64-linux-gnu -o %t && qemu-aarch64 %t | FileCheck %s --match-full-lines
// RUN: terrace build %s -O0 --target riscv64-linux-gnu -o %t && qemu-riscv64 %t | FileCheck %s --match-full-lines
// RUN: terrace build %s -O0 --target s390x-linux-gnu -o %t && qemu-s390x %t | FileCheck %s --match-full-lines

// RISC-V and s390x reach a narrow number through the word around it, and RISC-V loads with the sign.
func.func @on_i8(%buffer: !llvm.ptr) {
  %ones = arith.constant dense<-1> : vector<4xi8>
  %a = arith.constant -5 : i8
  %b = arith.constant -100 : i8
  llvm.store %ones, %buffer : vector<4xi8>, !llvm.ptr
  %at = llvm.getelementptr %buffer[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %a, %at atomic release {alignment = 1} : i8, !llvm.ptr
  %0 = llvm.atomicrmw add %at, %a seq_cst : !llvm.ptr, i8
  %1 = llvm.atomicrmw min %at, %b seq_cst : !llvm.ptr, i8
  %2 = llvm.cmpxchg %at, %a, %a seq_cst seq_cst : !llvm.ptr, i8
  %3 = llvm.cmpxchg %at, %b, %a seq_cst seq_cst : !llvm.ptr, i8
  %4 = llvm.atomicrmw xchg %at, %b seq_cst : !llvm.ptr, i8
  %5 = llvm.load %at atomic acquire {alignment = 1} : !llvm.ptr -> i8
  %found = llvm.extractvalue %2[0] : !llvm.struct<(i8, i1)>
  %won = llvm.extractvalue %3[1] : !llvm.struct<(i8, i1)>
  %flag = arith.extui %won : i1 to i8
  %results = vector.from_elements %0, %1, %found, %flag, %4, %5 : vector<6xi8>
  vector.print %results : vector<6xi8>
  %memory = llvm.load %buffer : !llvm.ptr -> vector<4xi8>
  vector.print %memory : vector<4xi8>
  return
}

func.func @on_i16(%buffer: !llvm.ptr) {
  %ones = arith.constant dense<-1> : vector<2xi16>
  %a = arith.constant -5 : i16
  %b = arith.constant -100 : i16
  llvm.store %ones, %buffer : vector<2xi16>, !llvm.ptr
  %at = llvm.getelementptr %buffer[1] : (!llvm.ptr) -> !llvm.ptr, i16
  llvm.store %a, %at atomic release {alignment = 2} : i16, !llvm.ptr
  %0 = llvm.atomicrmw add %at, %a seq_cst : !llvm.ptr, i16
  %1 = llvm.atomicrmw min %at, %b seq_cst : !llvm.ptr, i16
  %2 = llvm.cmpxchg %at, %a, %a seq_cst seq_cst : !llvm.ptr, i16
  %3 = llvm.cmpxchg %at, %b, %a seq_cst seq_cst : !llvm.ptr, i16
  %4 = llvm.atomicrmw xchg %at, %b seq_cst : !llvm.ptr, i16
  %5 = llvm.load %at atomic acquire {alignment = 2} : !llvm.ptr -> i16
  %found = llvm.extractvalue %2[0] : !llvm.struct<(i16, i1)>
  %won = llvm.extractvalue %3[1] : !llvm.struct<(i16, i1)>
  %flag = arith.extui %won : i1 to i16
  %results = vector.from_elements %0, %1, %found, %flag, %4, %5 : vector<6xi16>
  vector.print %results : vector<6xi16>
  %memory = llvm.load %buffer : !llvm.ptr -> vector<2xi16>
  vector.print %memory : vector<2xi16>
  return
}

func.func @on_i32(%buffer: !llvm.ptr) {
  %ones = arith.constant dense<-1> : vector<2xi32>
  %a = arith.constant -5 : i32
  %b = arith.constant -100 : i32
  llvm.store %ones, %buffer : vector<2xi32>, !llvm.ptr
  %at = llvm.getelementptr %buffer[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %a, %at atomic release {alignment = 4} : i32, !llvm.ptr
  %0 = llvm.atomicrmw add %at, %a seq_cst : !llvm.ptr, i32
  %1 = llvm.atomicrmw min %at, %b seq_cst : !llvm.ptr, i32
  %2 = llvm.cmpxchg %at, %a, %a seq_cst seq_cst : !llvm.ptr, i32
  %3 = llvm.cmpxchg %at, %b, %a seq_cst seq_cst : !llvm.ptr, i32
  %4 = llvm.atomicrmw xchg %at, %b seq_cst : !llvm.ptr, i32
  %5 = llvm.load %at atomic acquire {alignment = 4} : !llvm.ptr -> i32
  %found = llvm.extractvalue %2[0] : !llvm.struct<(i32, i1)>
  %won = llvm.extractvalue %3[1] : !llvm.struct<(i32, i1)>
  %flag = arith.extui %won : i1 to i32
  %results = vector.from_elements %0, %1, %found, %flag, %4, %5 : vector<6xi32>
  vector.print %results : vector<6xi32>
  %memory = llvm.load %buffer : !llvm.ptr -> vector<2xi32>
  vector.print %memory : vector<2xi32>
  return
}

func.func @main() {
  %one = arith.constant 1 : i64
  %buffer = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  // CHECK: ( -5, -10, -100, 1, -5, -100 )
  // CHECK-NEXT: ( -1, -100, -1, -1 )
  call @on_i8(%buffer) : (!llvm.ptr) -> ()
  // CHECK: ( -5, -10, -100, 1, -5, -100 )
  // CHECK-NEXT: ( -1, -100 )
  call @on_i16(%buffer) : (!llvm.ptr) -> ()
  // CHECK: ( -5, -10, -100, 1, -5, -100 )
  // CHECK-NEXT: ( -1, -100 )
  call @on_i32(%buffer) : (!llvm.ptr) -> ()
  // CHECK-NEXT: -3
  %half = arith.constant -1.5 : f64
  llvm.store %half, %buffer : f64, !llvm.ptr
  llvm.fence seq_cst
  %old = llvm.atomicrmw fadd %buffer, %half monotonic : !llvm.ptr, f64
  %new = llvm.load %buffer atomic monotonic {alignment = 8} : !llvm.ptr -> f64
  vector.print %new : f64
  return
}
