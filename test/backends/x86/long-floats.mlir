// What C does not ask of `f80` and `f128`.
// RUN: terrace run %s -O0 | FileCheck %s
// RUN: not terrace run %s -O0 --backend cranelift 2>&1 | FileCheck %s --check-prefix=REFUSED
// REFUSED: long-floats.mlir:{{.*}} error: {{.*}} needs the type `f80`

llvm.func @next(%count: i32, ...) -> f80 {
  %list = llvm.alloca %count x !llvm.array<24 x i8> {alignment = 8} : (i32) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  %first = llvm.va_arg %list : (!llvm.ptr) -> f128
  %second = llvm.va_arg %list : (!llvm.ptr) -> f80
  %narrow = llvm.fptrunc %first : f128 to f80
  %sum = llvm.fadd %narrow, %second : f80
  llvm.return %sum : f80
}

func.func @main() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %tie = llvm.mlir.constant(1.00048828125 : f128) : f128
  %little = llvm.mlir.constant(1.0e-18 : f80) : f80
  %above = llvm.call @next(%one, %tie, %little) vararg(!llvm.func<f80 (i32, ...)>) : (i32, f128, f80) -> f80
  // Each is rounded once.
  // CHECK: 1{{$}}
  // CHECK-NEXT: 1.00098
  %even = llvm.fptrunc %tie : f128 to f16
  %up = llvm.fptrunc %above : f80 to f16
  vector.print %even : f16
  vector.print %up : f16
  return
}
