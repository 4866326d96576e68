// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s | FileCheck %s
// RUN: not terrace run %s -O0 --backend cranelift 2>&1 | FileCheck %s --check-prefix=REFUSED
// REFUSED: tail-calls.mlir:{{.*}} needs `musttail` on this call

// With a frame for each call, these two would overflow the stack.
llvm.func @count_down(%n: i64, %sum: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %done = llvm.icmp "slt" %n, %one : i64
  llvm.cond_br %done, ^end, ^again
^again:
  %less = llvm.sub %n, %one : i64
  %result = llvm.call musttail @add_one(%less, %sum) : (i64, f64) -> f64
  llvm.return %result : f64
^end:
  llvm.return %sum : f64
}

llvm.func @add_one(%n: i64, %sum: f64) -> f64 {
  %one = llvm.mlir.constant(1.0 : f64) : f64
  %size = llvm.mlir.constant(4096 : i32) : i32
  %slot = llvm.alloca %size x f64 : (i32) -> !llvm.ptr
  llvm.store volatile %sum, %slot : f64, !llvm.ptr
  %more = llvm.fadd %sum, %one : f64
  %next = llvm.mlir.addressof @count_down : !llvm.ptr
  %result = llvm.call musttail %next(%n, %more) : !llvm.ptr, (i64, f64) -> f64
  llvm.return %result : f64
}

func.func @main() {
  %n = arith.constant 900000 : i64
  %zero = arith.constant 0.0 : f64
  %sum = llvm.call @count_down(%n, %zero) : (i64, f64) -> f64
  // CHECK: 900000
  vector.print %sum : f64
  return
}
