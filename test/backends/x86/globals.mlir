// RUN: terrace run %s -O0 --target-cpu x86-64-v3 | FileCheck %s
// RUN: terrace run %s -O0 | FileCheck %s

llvm.mlir.global private constant @table(dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>) : !llvm.array<2 x array<3 x i16>>
llvm.mlir.global private @odd_width(dense<[1, -2, 3]> : tensor<3xi24>) : !llvm.array<3 x i24>
llvm.mlir.global private @splat(dense<1.5> : tensor<100000xf32>) : !llvm.array<100000 x f32>
llvm.mlir.global private @padded(dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>) : !llvm.array<2 x vector<3xi32>>
llvm.mlir.global private @counter(10 : i64) : i64

llvm.mlir.global private @large() : !llvm.array<100000000 x i8> {
  %zeros = llvm.mlir.zero : !llvm.array<100000000 x i8>
  llvm.return %zeros : !llvm.array<100000000 x i8>
}

llvm.func @labs(i64) -> i64

llvm.mlir.global private constant @record() : !llvm.struct<(i8, ptr, f64, ptr)> {
  %tag = llvm.mlir.constant(7 : i8) : i8
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %inner = llvm.getelementptr %table[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x array<3 x i16>>
  %weight = llvm.mlir.constant(0.25 : f64) : f64
  %function = llvm.mlir.addressof @labs : !llvm.ptr
  %0 = llvm.mlir.poison : !llvm.struct<(i8, ptr, f64, ptr)>
  %1 = llvm.insertvalue %tag, %0[0] : !llvm.struct<(i8, ptr, f64, ptr)>
  %2 = llvm.insertvalue %inner, %1[1] : !llvm.struct<(i8, ptr, f64, ptr)>
  %3 = llvm.insertvalue %weight, %2[2] : !llvm.struct<(i8, ptr, f64, ptr)>
  %4 = llvm.insertvalue %function, %3[3] : !llvm.struct<(i8, ptr, f64, ptr)>
  llvm.return %4 : !llvm.struct<(i8, ptr, f64, ptr)>
}

func.func @arrays() {
  // CHECK: -2
  %odd_width = llvm.mlir.addressof @odd_width : !llvm.ptr
  %all = llvm.load %odd_width : !llvm.ptr -> !llvm.array<3 x i24>
  %second = llvm.extractvalue %all[1] : !llvm.array<3 x i24>
  %wide = arith.extsi %second : i24 to i32
  vector.print %wide : i32
  // CHECK-NEXT: 1.5
  %splat = llvm.mlir.addressof @splat : !llvm.ptr
  %end = llvm.getelementptr %splat[99999] : (!llvm.ptr) -> !llvm.ptr, f32
  %last = llvm.load %end : !llvm.ptr -> f32
  vector.print %last : f32
  // CHECK-NEXT: ( 4, 5, 6 )
  %padded = llvm.mlir.addressof @padded : !llvm.ptr
  %next = llvm.getelementptr %padded[1] : (!llvm.ptr) -> !llvm.ptr, vector<3xi32>
  %row = llvm.load %next : !llvm.ptr -> vector<3xi32>
  vector.print %row : vector<3xi32>
  // CHECK-NEXT: 0
  %large = llvm.mlir.addressof @large : !llvm.ptr
  %far = llvm.getelementptr %large[99999999] : (!llvm.ptr) -> !llvm.ptr, i8
  %zero = llvm.load %far : !llvm.ptr -> i8
  vector.print %zero : i8
  return
}

func.func @pointers() {
  %record = llvm.mlir.addressof @record : !llvm.ptr
  %fields = llvm.load %record : !llvm.ptr -> !llvm.struct<(i8, ptr, f64, ptr)>
  // CHECK-NEXT: 5
  %inner = llvm.extractvalue %fields[1] : !llvm.struct<(i8, ptr, f64, ptr)>
  %element = llvm.load %inner : !llvm.ptr -> i16
  vector.print %element : i16
  // CHECK-NEXT: 0.25
  %weight = llvm.extractvalue %fields[2] : !llvm.struct<(i8, ptr, f64, ptr)>
  vector.print %weight : f64
  // CHECK-NEXT: 9
  %function = llvm.extractvalue %fields[3] : !llvm.struct<(i8, ptr, f64, ptr)>
  %negative = arith.constant -9 : i64
  %magnitude = llvm.call %function(%negative) : !llvm.ptr, (i64) -> i64
  vector.print %magnitude : i64
  return
}

func.func @atomics() {
  %counter = llvm.mlir.addressof @counter : !llvm.ptr
  %five = arith.constant 5 : i64
  // CHECK-NEXT: 10
  %old = llvm.atomicrmw sub %counter, %five seq_cst : !llvm.ptr, i64
  vector.print %old : i64
  // CHECK-NEXT: 5
  %failed = llvm.cmpxchg %counter, %old, %old seq_cst seq_cst : !llvm.ptr, i64
  %found = llvm.extractvalue %failed[0] : !llvm.struct<(i64, i1)>
  vector.print %found : i64
  // CHECK-NEXT: 1
  %done = llvm.cmpxchg %counter, %five, %old seq_cst seq_cst : !llvm.ptr, i64
  %succeeded = llvm.extractvalue %done[1] : !llvm.struct<(i64, i1)>
  vector.print %succeeded : i1
  return
}

func.func @main() {
  call @arrays() : () -> ()
  call @pointers() : () -> ()
  call @atomics() : () -> ()
  return
}
