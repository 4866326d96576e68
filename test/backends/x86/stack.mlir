// RUN: terrace run %s -O0 --target-cpu x86-64-v3 | FileCheck %s
// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s -O0 --print-asm | FileCheck %s --check-prefix=ASM

func.func @print_misalignment(%pointer: !llvm.ptr, %alignment: i64) {
  %address = llvm.ptrtoint %pointer : !llvm.ptr to i64
  %rest = arith.remui %address, %alignment : i64
  vector.print %rest : i64
  return
}

// ASM-LABEL: large_frame:
// ASM:      [[PROBE:.L[0-9]+]]:
// ASM-NEXT: sub rsp, 0x1000
// ASM:      jmp [[PROBE]]
func.func @large_frame(%byte: i8) {
  %size = arith.constant 300000 : i64
  %alignment = arith.constant 256 : i64
  %bytes = llvm.alloca %size x i8 {alignment = 256} : (i64) -> !llvm.ptr
  "llvm.intr.memset"(%bytes, %byte, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  call @print_misalignment(%bytes, %alignment) : (!llvm.ptr, i64) -> ()
  %end = llvm.getelementptr %bytes[299999] : (!llvm.ptr) -> !llvm.ptr, i8
  %last = llvm.load %end : !llvm.ptr -> i8
  vector.print %last : i8
  return
}

func.func @eighth(%a: i64, %b: i64, %c: i64, %d: i64, %e: i64, %f: i64, %g: i64, %h: i64) -> i64 {
  return %h : i64
}

// Without the restore this would take 8 GB. Arguments on the stack must not overwrite the new space.
func.func @dynamic_in_loop(%count: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %turns = arith.constant 100000 : i64
  %fixed = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %zero, %fixed : i64, !llvm.ptr
  scf.for %i = %zero to %turns step %one : i64 {
    %saved = llvm.intr.stacksave : !llvm.ptr
    %words = llvm.alloca %count x i64 {alignment = 64} : (i64) -> !llvm.ptr
    llvm.store %one, %words : i64, !llvm.ptr
    %before = llvm.load %fixed : !llvm.ptr -> i64
    %same = func.call @eighth(%i, %i, %i, %i, %i, %i, %i, %before) : (i64, i64, i64, i64, i64, i64, i64, i64) -> i64
    %step = llvm.load %words : !llvm.ptr -> i64
    %after = arith.addi %same, %step : i64
    llvm.store %after, %fixed : i64, !llvm.ptr
    llvm.intr.stackrestore %saved : !llvm.ptr
  }
  %total = llvm.load %fixed : !llvm.ptr -> i64
  return %total : i64
}

func.func @main() {
  // CHECK:      0
  // CHECK-NEXT: 42
  %byte = arith.constant 42 : i8
  call @large_frame(%byte) : (i8) -> ()
  // CHECK-NEXT: 100000
  %count = arith.constant 10001 : i64
  %total = call @dynamic_in_loop(%count) : (i64) -> i64
  vector.print %total : i64
  return
}
