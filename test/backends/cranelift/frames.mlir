// The C library unwinds through each kind of frame, and the line table names the calls.
// REQUIRES: cc, addr2line, aarch64-linux-gnu-gcc, riscv64-linux-gnu-gcc, s390x-linux-gnu-gcc
// REQUIRES: qemu-aarch64, qemu-riscv64, qemu-s390x

// RUN: terrace build %s -O0 --backend cranelift -o %t.o && cc -static %S/Inputs/trace.c %t.o -o %t
// RUN: %t | addr2line -f -e %t | FileCheck %s
// RUN: terrace build %s -O0 --target aarch64-linux-gnu -o %t.o
// RUN: aarch64-linux-gnu-gcc -static -funwind-tables %S/Inputs/trace.c %t.o -o %t
// RUN: qemu-aarch64 %t | aarch64-linux-gnu-addr2line -f -e %t | FileCheck %s
// RUN: terrace build %s -O0 --target riscv64-linux-gnu -o %t.o
// RUN: riscv64-linux-gnu-gcc -static -funwind-tables %S/Inputs/trace.c %t.o -o %t
// RUN: qemu-riscv64 %t | riscv64-linux-gnu-addr2line -f -e %t | FileCheck %s
// RUN: terrace build %s -O0 --target s390x-linux-gnu -o %t.o
// RUN: s390x-linux-gnu-gcc -static -funwind-tables %S/Inputs/trace.c %t.o -o %t
// RUN: qemu-s390x %t | s390x-linux-gnu-addr2line -f -e %t | FileCheck %s

llvm.func @trace(!llvm.ptr)

llvm.func @variadic(%count: i32, ...) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %list = llvm.alloca %one x !llvm.array<4 x i64> : (i32) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  // CHECK: {{^}}variadic
  // CHECK-NEXT: frames.mlir:[[@LINE+1]]
  llvm.call @trace(%list) : (!llvm.ptr) -> ()
  llvm.return
}

// Its frame is many pages, and it saves registers of both kinds.
llvm.func @outer(%count: i32, %x: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %room = llvm.alloca %one x !llvm.array<100000 x i8> : (i32) -> !llvm.ptr
  // CHECK: {{^}}outer
  // CHECK-NEXT: frames.mlir:[[@LINE+1]]
  llvm.call @variadic(%count, %room) vararg(!llvm.func<void (i32, ...)>) : (i32, !llvm.ptr) -> ()
  %float = llvm.sitofp %count : i32 to f64
  %sum = llvm.fadd %x, %float : f64
  llvm.return %sum : f64
}

// CHECK-NEXT: {{^}}main
