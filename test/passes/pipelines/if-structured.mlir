// RUN: terrace opt %s --if-structured=pipeline=cse | FileCheck %s

// CHECK-LABEL: @structured(
// CHECK: llvm.mul
// CHECK-NOT: llvm.mul
llvm.func @structured(%x: i32, %c: i1) -> i32 {
  %0 = llvm.mul %x, %x : i32
  %1 = scf.if %c -> i32 {
    %2 = llvm.mul %x, %x : i32
    scf.yield %2 : i32
  } else {
    scf.yield %0 : i32
  }
  llvm.return %1 : i32
}

// CHECK-LABEL: @flat(
// CHECK-COUNT-2: llvm.mul
llvm.func @flat(%x: i32) -> i32 {
  %0 = llvm.mul %x, %x : i32
  %1 = llvm.mul %x, %x : i32
  %2 = llvm.add %0, %1 : i32
  llvm.return %2 : i32
}
