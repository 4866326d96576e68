// RUN: terrace opt %s --split-input-file --llvm-sroa --llvm-combine | FileCheck %s

llvm.func @keep(!llvm.ptr)

// CHECK-LABEL: @copied_struct(
// CHECK-NOT: llvm.alloca
// CHECK: llvm.load %arg0 {alignment = 8 : i64} : !llvm.ptr -> f64
// CHECK-NOT: llvm.intr.memcpy
// CHECK: llvm.store %arg2
llvm.func @copied_struct(%from: !llvm.ptr, %to: !llvm.ptr, %y: f64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %size = llvm.mlir.constant(16 : i64) : i64
  %slot = llvm.alloca %one x !llvm.struct<(f64, f64)> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%slot, %from, %size) <{arg_attrs = [{}, {llvm.align = 8 : i64}, {}], isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %second = llvm.getelementptr %slot[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(f64, f64)>
  llvm.store %y, %second : f64, !llvm.ptr
  "llvm.intr.memcpy"(%to, %slot, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

// CHECK-LABEL: @union(
// CHECK-NOT: llvm.alloca
// CHECK: llvm.bitcast %arg0 : f64 to i64
// CHECK-NEXT: llvm.lshr
llvm.func @union(%x: f64) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x f64 : (i32) -> !llvm.ptr
  llvm.store %x, %slot : f64, !llvm.ptr
  %high = llvm.getelementptr %slot[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %0 = llvm.load %high : !llvm.ptr -> i32
  llvm.return %0 : i32
}

// CHECK-LABEL: @filled(
// CHECK-NEXT: llvm.mlir.constant(257 : i16)
// CHECK-NEXT: llvm.return
llvm.func @filled() -> i16 {
  %one = llvm.mlir.constant(1 : i8) : i8
  %size = llvm.mlir.constant(6 : i64) : i64
  %slot = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  "llvm.intr.memset"(%slot, %one, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %0 = llvm.load %slot : !llvm.ptr -> i16
  llvm.return %0 : i16
}

// CHECK-LABEL: @members(
// CHECK-NEXT: %[[M:.*]] = llvm.extractvalue %arg0[1]
// CHECK-NEXT: llvm.return %[[M]]
llvm.func @members(%pair: !llvm.struct<(i8, i32)>) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i32) -> !llvm.ptr
  llvm.store %pair, %slot : !llvm.struct<(i8, i32)>, !llvm.ptr
  %second = llvm.getelementptr %slot[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %0 = llvm.load %second : !llvm.ptr -> i32
  llvm.return %0 : i32
}

// CHECK-LABEL: @must_stay(
// CHECK-COUNT-4: llvm.alloca
llvm.func @must_stay(%i: i64) -> i32 {
  %two = llvm.mlir.constant(2 : i32) : i32
  %escapes = llvm.alloca %two x i32 : (i32) -> !llvm.ptr
  %volatile = llvm.alloca %two x i32 : (i32) -> !llvm.ptr
  %indexed = llvm.alloca %two x i32 : (i32) -> !llvm.ptr
  %overrun = llvm.alloca %two x i8 : (i32) -> !llvm.ptr
  llvm.call @keep(%escapes) : (!llvm.ptr) -> ()
  llvm.store volatile %two, %volatile : i32, !llvm.ptr
  %at = llvm.getelementptr %indexed[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  llvm.store %two, %at : i32, !llvm.ptr
  %0 = llvm.load %overrun : !llvm.ptr -> i32
  llvm.return %0 : i32
}

// -----

// The first bytes are the high half.
// CHECK-LABEL: @big_endian(
// CHECK-NOT: llvm.alloca
// CHECK: %[[COUNT:.*]] = llvm.mlir.constant(32 : i64)
// CHECK: %[[HIGH:.*]] = llvm.lshr %arg0, %[[COUNT]]
// CHECK: %[[HALF:.*]] = llvm.trunc %[[HIGH]]
// CHECK: llvm.return %[[HALF]]
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  llvm.func @big_endian(%x: i64) -> i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
    llvm.store %x, %slot : i64, !llvm.ptr
    %0 = llvm.load %slot : !llvm.ptr -> i32
    llvm.return %0 : i32
  }
}

// -----

// CHECK-LABEL: @unusual_layout(
// CHECK: llvm.alloca
module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<32> : vector<2xi64>>} {
  llvm.func @unusual_layout(%x: i64) -> i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
    llvm.store %x, %slot : i64, !llvm.ptr
    %0 = llvm.load %slot : !llvm.ptr -> i32
    llvm.return %0 : i32
  }
}
