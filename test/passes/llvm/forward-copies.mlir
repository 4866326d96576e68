// RUN: terrace opt %s --llvm-forward-copies --llvm-dead-stores | FileCheck %s

!big = !llvm.array<64 x i64>
llvm.mlir.global internal constant @ones(dense<1> : tensor<64xi64>) {alignment = 8 : i64} : !big
llvm.func @make(!llvm.ptr {llvm.sret = !big, llvm.nocapture})
llvm.func @make_and_keep(!llvm.ptr {llvm.sret = !big})
llvm.func @take(!llvm.ptr {llvm.byval = !big, llvm.align = 1 : i64})
llvm.func @keep(!llvm.ptr)
llvm.func @unknown()

// CHECK-LABEL: @copy_of_copy(
// CHECK-NOT: llvm.alloca
// CHECK: "llvm.intr.memmove"(%arg1, %arg0,
llvm.func @copy_of_copy(%from: !llvm.ptr, %to: !llvm.ptr) {
  %size = llvm.mlir.constant(512 : i64) : i64
  %slot = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  "llvm.intr.memcpy"(%slot, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%to, %slot, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

// CHECK-LABEL: @source_changes(
// CHECK: %[[SLOT:.*]] = llvm.alloca
// CHECK: "llvm.intr.memcpy"(%arg1, %[[SLOT]],
llvm.func @source_changes(%from: !llvm.ptr, %to: !llvm.ptr) {
  %size = llvm.mlir.constant(512 : i64) : i64
  %slot = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  "llvm.intr.memcpy"(%slot, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.store %size, %from : i64, !llvm.ptr
  "llvm.intr.memcpy"(%to, %slot, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

// CHECK-LABEL: @temporary_is_captured(
// CHECK: %[[SLOT:.*]] = llvm.alloca
// CHECK: "llvm.intr.memcpy"(%arg1, %[[SLOT]],
llvm.func @temporary_is_captured(%from: !llvm.ptr {llvm.noalias}, %to: !llvm.ptr) {
  %size = llvm.mlir.constant(512 : i64) : i64
  %slot = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  llvm.call @keep(%slot) : (!llvm.ptr) -> ()
  "llvm.intr.memcpy"(%slot, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.call @unknown() : () -> ()
  "llvm.intr.memcpy"(%to, %slot, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

// CHECK-LABEL: @copy_of_fill(
// CHECK-NOT: llvm.alloca
// CHECK: "llvm.intr.memset"(%arg0, %arg1,
llvm.func @copy_of_fill(%to: !llvm.ptr, %byte: i8) {
  %size = llvm.mlir.constant(512 : i64) : i64
  %slot = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  "llvm.intr.memset"(%slot, %byte, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.memcpy"(%to, %slot, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

// CHECK-LABEL: @by_value(
// CHECK-NOT: llvm.alloca
// CHECK: llvm.call @take(%arg0)
llvm.func @by_value(%from: !llvm.ptr) {
  %size = llvm.mlir.constant(512 : i64) : i64
  %slot = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  "llvm.intr.memcpy"(%slot, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.call @take(%slot) : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @result_in_place(
// CHECK: %[[SLOT:.*]] = llvm.alloca
// CHECK-NEXT: llvm.call @make(%[[SLOT]])
// CHECK-NEXT: llvm.load %[[SLOT]]
llvm.func @result_in_place() -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(512 : i64) : i64
  %temporary = llvm.alloca %one x !big : (i64) -> !llvm.ptr
  %slot = llvm.alloca %one x !big : (i64) -> !llvm.ptr
  llvm.call @make(%temporary) : (!llvm.ptr) -> ()
  "llvm.intr.memcpy"(%slot, %temporary, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %0 = llvm.load %slot : !llvm.ptr -> i64
  llvm.return %0 : i64
}

// CHECK-LABEL: @result_is_captured(
// CHECK: "llvm.intr.memcpy"
llvm.func @result_is_captured() -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(512 : i64) : i64
  %temporary = llvm.alloca %one x !big : (i64) -> !llvm.ptr
  %slot = llvm.alloca %one x !big : (i64) -> !llvm.ptr
  llvm.call @make_and_keep(%temporary) : (!llvm.ptr) -> ()
  "llvm.intr.memcpy"(%slot, %temporary, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.call @unknown() : () -> ()
  %0 = llvm.load %slot : !llvm.ptr -> i64
  llvm.return %0 : i64
}

// CHECK-LABEL: @constant_in_place(
// CHECK: llvm.mlir.addressof @ones
// CHECK-NEXT: %[[WRITTEN:.*]] = llvm.alloca
// CHECK-NOT: llvm.alloca
// CHECK: "llvm.intr.memcpy"(%[[WRITTEN]],
// CHECK-NOT: "llvm.intr.memcpy"
llvm.func @constant_in_place(%i: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %size = llvm.mlir.constant(512 : i64) : i64
  %read = llvm.alloca %one x !big : (i64) -> !llvm.ptr
  %written = llvm.alloca %one x !big : (i64) -> !llvm.ptr
  %ones = llvm.mlir.addressof @ones : !llvm.ptr
  "llvm.intr.memcpy"(%read, %ones, %size) <{arg_attrs = [{}, {llvm.align = 8 : i64}, {}], isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%written, %ones, %size) <{arg_attrs = [{}, {llvm.align = 8 : i64}, {}], isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %p = llvm.getelementptr %read[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %q = llvm.getelementptr %written[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %0 = llvm.load %p : !llvm.ptr -> i64
  llvm.store %0, %q : i64, !llvm.ptr
  %1 = llvm.load %written : !llvm.ptr -> i64
  llvm.return %1 : i64
}
