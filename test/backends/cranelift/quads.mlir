// `f128`, which is C's `long double` on all but x86-64, and is passed in another way on each.
// REQUIRES: aarch64-linux-gnu-gcc, riscv64-linux-gnu-gcc, s390x-linux-gnu-gcc, qemu-aarch64, qemu-riscv64, qemu-s390x
// RUN: terrace run %s -O0 --backend cranelift | FileCheck %s --match-full-lines
// RUN: terrace build %s -O0 --target aarch64-linux-gnu -o %t && qemu-aarch64 %t | FileCheck %s --match-full-lines
// RUN: terrace build %s -O0 --target riscv64-linux-gnu -o %t && qemu-riscv64 %t | FileCheck %s --match-full-lines
// RUN: terrace build %s -O0 --target s390x-linux-gnu -o %t && qemu-s390x %t | FileCheck %s --match-full-lines

llvm.func @puts(!llvm.ptr) -> i32
llvm.func @strfromf128(!llvm.ptr, i64, !llvm.ptr, f128) -> i32
llvm.mlir.global private constant @format("%.30g\00")

func.func @show(%x: f128) {
  %size = arith.constant 64 : i64
  %text = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %length = llvm.call @strfromf128(%text, %size, %format, %x) : (!llvm.ptr, i64, !llvm.ptr, f128) -> i32
  %status = llvm.call @puts(%text) : (!llvm.ptr) -> i32
  return
}

func.func @ratio(%x: f32, %n: i32) -> f128 {
  %dividend = llvm.fpext %x : f32 to f128
  %divisor = llvm.sitofp %n : i32 to f128
  %quotient = llvm.fdiv %dividend, %divisor : f128
  return %quotient : f128
}

func.func @main() {
  %two = arith.constant 2.0 : f32
  %minus_three = arith.constant -3 : i32
  %x = call @ratio(%two, %minus_three) : (f32, i32) -> f128
  // CHECK: -0.666666666666666666666666666667
  call @show(%x) : (f128) -> ()
  // CHECK-NEXT: 0.816496580927726032732428024902
  %magnitude = llvm.intr.fabs(%x) : (f128) -> f128
  %root = llvm.intr.sqrt(%magnitude) : (f128) -> f128
  call @show(%root) : (f128) -> ()
  // CHECK-NEXT: 1.11111111111111111111111111111
  %square = llvm.fmul %x, %x : f128
  %sum = llvm.fsub %square, %x : f128
  call @show(%sum) : (f128) -> ()
  // CHECK-NEXT: -1
  %floor = llvm.intr.floor(%x) : (f128) -> f128
  call @show(%floor) : (f128) -> ()
  // CHECK-NEXT: ( 1, 0 )
  %less = llvm.fcmp "olt" %x, %sum : f128
  %same = llvm.fcmp "ueq" %x, %sum : f128
  %both = vector.from_elements %less, %same : vector<2xi1>
  vector.print %both : vector<2xi1>
  // CHECK-NEXT: -0.666667
  // CHECK-NEXT: -0.666504
  %double = llvm.fptrunc %x : f128 to f64
  %half = llvm.fptrunc %x : f128 to f16
  vector.print %double : f64
  vector.print %half : f16
  // CHECK-NEXT: -6
  %ten = arith.constant 10.0 : f128
  %product = llvm.fmul %x, %ten : f128
  %whole = llvm.fptosi %product : f128 to i32
  vector.print %whole : i32
  return
}
