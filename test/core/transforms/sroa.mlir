// RUN: terrace opt %s --sroa | FileCheck %s
// RUN: terrace opt %s --sroa --mem2reg | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: @nested_members
// CHECK-DAG: llvm.alloca %{{.*}} x i32 {alignment = 8 : i64}
// CHECK-DAG: llvm.alloca %{{.*}} x f64 :
// CHECK-NOT: getelementptr
// VALUES-LABEL: @nested_members
// VALUES-NOT: llvm.alloca
// VALUES: llvm.return %arg1
llvm.func @nested_members(%x: i32, %y: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(i32, array<4 x f64>)> : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  %typed = llvm.getelementptr %slot[0, 1, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, array<4 x f64>)>
  llvm.store %y, %typed : f64, !llvm.ptr
  %bytes = llvm.getelementptr %slot[24] : (!llvm.ptr) -> !llvm.ptr, i8
  %0 = llvm.load %bytes : !llvm.ptr -> f64
  llvm.return %0 : f64
}

// CHECK-LABEL: @spans_two_members
// CHECK: x !llvm.array<2 x i32>
// VALUES-LABEL: @spans_two_members
llvm.func @spans_two_members() -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  %0 = llvm.load %slot : !llvm.ptr -> i64
  llvm.return %0 : i64
}

// CHECK-LABEL: @address_escapes
// CHECK: x !llvm.array<2 x i32>
llvm.func @address_escapes() -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  %0 = llvm.getelementptr %slot[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i32>
  llvm.return %0 : !llvm.ptr
}

// VALUES-LABEL: @volatile_stays
// VALUES: llvm.load volatile
llvm.func @volatile_stays() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %0 = llvm.load volatile %slot : !llvm.ptr -> i32
  llvm.return %0 : i32
}
