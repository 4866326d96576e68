// RUN: terrace run %s -O0 --target-cpu x86-64-v3 | FileCheck %s
// RUN: terrace run %s -O0 | FileCheck %s

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @abs(i8 {llvm.signext}) -> i32
llvm.func @qsort(!llvm.ptr, i64, i64, !llvm.ptr)
llvm.func @ldiv(i64, i64) -> !llvm.struct<(i64, i64)>
llvm.mlir.global private constant @many("%d %d %d %d %d %d %d | %g %g %g %g %g %g %g %g %g %g\0A\00")

// Both kinds of argument overflow their registers.
func.func @variadic(%a: i32, %b: i32, %x: f64, %y: f64) {
  %format = llvm.mlir.addressof @many : !llvm.ptr
  %0 = llvm.call @printf(%format, %a, %a, %a, %a, %a, %b, %a, %x, %x, %x, %x, %x, %x, %x, %x, %y, %x)
    vararg(!llvm.func<i32 (ptr, ...)>)
    : (!llvm.ptr, i32, i32, i32, i32, i32, i32, i32, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64) -> i32
  return
}

func.func @more_results_than_registers(%a: i64, %v: vector<19xf32>) -> (i64, vector<19xf32>, i64, i64, i1, i64) {
  %b = arith.addi %a, %a : i64
  %w = arith.addf %v, %v : vector<19xf32>
  %true = arith.constant true
  return %a, %w, %b, %a, %true, %b : i64, vector<19xf32>, i64, i64, i1, i64
}

llvm.func @by_value(%a: !llvm.ptr, %b: !llvm.ptr) -> i32 {
  %x = llvm.load %a : !llvm.ptr -> i32
  %y = llvm.load %b : !llvm.ptr -> i32
  %order = llvm.intr.scmp(%x, %y) : (i32, i32) -> i32
  llvm.return %order : i32
}

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %half = arith.constant 0.5 : f64
  %large = arith.constant 2.5e10 : f64
  // CHECK: 1 1 1 1 1 2 1 | 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 2.5e+10 0.5
  call @variadic(%one, %two, %half, %large) : (i32, i32, f64, f64) -> ()

  %four = arith.constant 4 : i64
  %threes = arith.constant dense<3.0> : vector<19xf32>
  %r:6 = call @more_results_than_registers(%four, %threes)
    : (i64, vector<19xf32>) -> (i64, vector<19xf32>, i64, i64, i1, i64)
  %last = vector.extract %r#1[18] : f32 from vector<19xf32>
  // CHECK-NEXT: 6
  vector.print %last : f32
  // CHECK-NEXT: 8
  vector.print %r#5 : i64

  // CHECK-NEXT: 7
  %negative = arith.constant -7 : i8
  %magnitude = llvm.call @abs(%negative) : (i8) -> i32
  vector.print %magnitude : i32

  // C returns this struct in two registers.
  // CHECK-NEXT: 3
  %dividend = arith.constant 47 : i64
  %divided = llvm.call @ldiv(%dividend, %four) : (i64, i64) -> !llvm.struct<(i64, i64)>
  %remainder = llvm.extractvalue %divided[1] : !llvm.struct<(i64, i64)>
  vector.print %remainder : i64

  // C calls back.
  // CHECK-NEXT: ( -5, 2, 7, 9 )
  %numbers = arith.constant dense<[9, -5, 7, 2]> : vector<4xi32>
  %buffer = llvm.alloca %one x vector<4xi32> : (i32) -> !llvm.ptr
  llvm.store %numbers, %buffer : vector<4xi32>, !llvm.ptr
  %compare = llvm.mlir.addressof @by_value : !llvm.ptr
  llvm.call @qsort(%buffer, %four, %four, %compare) : (!llvm.ptr, i64, i64, !llvm.ptr) -> ()
  %sorted = llvm.load %buffer : !llvm.ptr -> vector<4xi32>
  vector.print %sorted : vector<4xi32>

  // CHECK-NEXT: 0
  %same = llvm.call %compare(%buffer, %buffer) : !llvm.ptr, (!llvm.ptr, !llvm.ptr) -> i32
  vector.print %same : i32
  return
}
