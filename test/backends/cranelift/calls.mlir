// What clang's import does not produce or GCC cannot answer: `va_arg`, half floats, and the thread pool.
// REQUIRES: clang-22, cc, aarch64-linux-gnu-gcc, riscv64-linux-gnu-gcc, s390x-linux-gnu-gcc
// REQUIRES: qemu-aarch64, qemu-riscv64, qemu-s390x

// RUN: terrace build %s --threads 3 --backend cranelift -o %t.o && clang-22 %S/Inputs/halves.c %t.o -o %t
// RUN: %t | FileCheck %s
// RUN: terrace build %s --threads 3 --target aarch64-linux-gnu -o %t.o
// RUN: clang-22 --target=aarch64-linux-gnu -static %S/Inputs/halves.c %t.o -o %t && qemu-aarch64 %t | FileCheck %s
// RUN: terrace build %s --threads 3 --target riscv64-linux-gnu -o %t.o
// RUN: clang-22 --target=riscv64-linux-gnu -static %S/Inputs/halves.c %t.o -o %t && qemu-riscv64 %t | FileCheck %s
// RUN: terrace build %s --threads 3 --target s390x-linux-gnu -o %t.o
// RUN: clang-22 --target=s390x-linux-gnu -static %S/Inputs/halves.c %t.o -o %t && qemu-s390x %t | FileCheck %s

// Adds up `count` pairs of an `i32` and an `f64`.
llvm.func @sum_pairs(%count: i64, ...) -> f64 {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %nothing = llvm.mlir.constant(0.0) : f64
  %list = llvm.alloca %one x !llvm.array<4 x i64> : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.br ^next(%count, %nothing : i64, f64)
^next(%left: i64, %sum: f64):
  %int = llvm.va_arg %list : (!llvm.ptr) -> i32
  %float = llvm.va_arg %list : (!llvm.ptr) -> f64
  %converted = llvm.sitofp %int : i32 to f64
  %both = llvm.fadd %converted, %float : f64
  %more = llvm.fadd %sum, %both : f64
  %fewer = llvm.sub %left, %one : i64
  %is_done = llvm.icmp "eq" %fewer, %zero : i64
  llvm.cond_br %is_done, ^done, ^next(%fewer, %more : i64, f64)
^done:
  llvm.return %more : f64
}

// Gives its first argument in `first`, and returns its last.
func.func private @ends(f16, f16, f16, f16, f16, f16, f16, f16, f16, !llvm.ptr) -> f16

func.func @main() {
  %n = arith.constant 9 : i64
  %i = arith.constant -1 : i32
  %j = arith.constant 100 : i32
  %x = arith.constant 0.5 : f64
  %y = arith.constant 0.25 : f64
  %sum = llvm.call @sum_pairs(%n, %i, %x, %i, %x, %i, %x, %i, %x, %i, %x, %i, %x, %i, %x, %i, %x, %j, %y)
    vararg(!llvm.func<f64 (i64, ...)>)
    : (i64, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64, i32, f64) -> f64
  // CHECK: 96.25
  vector.print %sum : f64

  %a = arith.constant 1.5 : f16
  %b = arith.constant 0.0 : f16
  %c = arith.constant -3.25 : f16
  %slot = llvm.alloca %n x f16 : (i64) -> !llvm.ptr
  %last = call @ends(%a, %b, %b, %b, %b, %b, %b, %b, %c, %slot) : (f16, f16, f16, f16, f16, f16, f16, f16, f16, !llvm.ptr) -> f16
  %first = llvm.load %slot : !llvm.ptr -> f16
  // CHECK-NEXT: 1.5
  // CHECK-NEXT: -3.25
  vector.print %first : f16
  vector.print %last : f16

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 1000000 : index
  %total = scf.parallel (%k) = (%c0) to (%end) step (%c1) init (%c0) -> index {
    scf.reduce(%k : index) {
    ^add(%lhs: index, %rhs: index):
      %both = arith.addi %lhs, %rhs : index
      scf.reduce.return %both : index
    }
  }
  // CHECK-NEXT: 499999500000
  vector.print %total : index
  return
}
