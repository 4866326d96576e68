// RUN: terrace run %s -O0 --target-cpu x86-64-v3 | FileCheck %s

// Seven integers and two floats, so that the integers run over their registers.
llvm.func @last_of(%count: i32, ...) -> f64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %list = llvm.alloca %one x !llvm.struct<(i32, i32, ptr, ptr)> : (i32) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.br ^next(%count : i32)
^next(%left: i32):
  %number = llvm.va_arg %list : (!llvm.ptr) -> i32
  %rest = llvm.sub %left, %one : i32
  %more = llvm.icmp "sge" %rest, %one : i32
  llvm.cond_br %more, ^next(%rest : i32), ^done
^done:
  %first = llvm.va_arg %list : (!llvm.ptr) -> f64
  %second = llvm.va_arg %list : (!llvm.ptr) -> f64
  llvm.intr.vaend %list : !llvm.ptr
  %last = llvm.sitofp %number : i32 to f64
  %sum = llvm.fadd %last, %second : f64
  llvm.return %sum : f64
}

func.func @lanes(%v: vector<8xi32>, %bytes: vector<32xi8>) {
  // CHECK: ( 5, 6, 7, -8 )
  %high = llvm.intr.vector.extract %v[4] : vector<4xi32> from vector<8xi32>
  vector.print %high : vector<4xi32>
  // CHECK-NEXT: ( 5, 6, 7, -8, 5, 6, 7, -8 )
  %twice = llvm.intr.vector.insert %high, %v[0] : vector<4xi32> into vector<8xi32>
  vector.print %twice : vector<8xi32>
  // CHECK-NEXT: ( -8, 7, 6, 5 )
  %reversed = llvm.call_intrinsic "llvm.vector.reverse.v4i32"(%high) : (vector<4xi32>) -> vector<4xi32>
  vector.print %reversed : vector<4xi32>

  // CHECK-NEXT: ( 1342177280, 1610612736, 2147483647, -2147483648 )
  // CHECK-NEXT: ( 1342177280, 1610612736, -536870912, -1 )
  %counts = arith.constant dense<[28, 28, 29, 29]> : vector<4xi32>
  %signed = llvm.intr.sshl.sat(%high, %counts) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
  %unsigned = llvm.intr.ushl.sat(%high, %counts) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
  vector.print %signed : vector<4xi32>
  vector.print %unsigned : vector<4xi32>

  // CHECK-NEXT: 4
  %false = arith.constant false
  %same = arith.cmpi eq, %v, %twice : vector<8xi32>
  %first = llvm.call_intrinsic "llvm.experimental.cttz.elts"(%same, %false) : (vector<8xi1>, i1) -> i64
  vector.print %first : i64

  // CHECK-NEXT: ( -40, 42, 42, -40 )
  %left = arith.extsi %high : vector<4xi32> to vector<4xi64>
  %right = arith.extsi %reversed : vector<4xi32> to vector<4xi64>
  %wide = arith.muli %left, %right : vector<4xi64>
  vector.print %wide : vector<4xi64>

  // 32 times -100 times 156, and the sum of `%v`.
  // CHECK-NEXT: -499180
  %a = arith.extsi %bytes : vector<32xi8> to vector<32xi32>
  %b = arith.extui %bytes : vector<32xi8> to vector<32xi32>
  %products = arith.muli %a, %b : vector<32xi32>
  %partial = llvm.call_intrinsic "llvm.vector.partial.reduce.add"(%v, %products)
    : (vector<8xi32>, vector<32xi32>) -> vector<8xi32>
  %sum = vector.reduction <add>, %partial : vector<8xi32> into i32
  vector.print %sum : i32
  return
}

func.func @main() {
  %v = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, -8]> : vector<8xi32>
  %bytes = arith.constant dense<-100> : vector<32xi8>
  call @lanes(%v, %bytes) : (vector<8xi32>, vector<32xi8>) -> ()

  // CHECK-NEXT: 7.5
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %nine = arith.constant 9.0 : f64
  %half = arith.constant 0.5 : f64
  %last = llvm.call @last_of(%seven, %zero, %zero, %zero, %zero, %zero, %zero, %seven, %nine, %half)
    vararg(!llvm.func<f64 (i32, ...)>) : (i32, i32, i32, i32, i32, i32, i32, i32, f64, f64) -> f64
  vector.print %last : f64
  return
}
