// RUN: terrace opt %s --canonicalize | FileCheck %s

!pair = !llvm.struct<(i64, array<2 x i64>)>

// CHECK-LABEL: @extract_sees_through_insertions(
// CHECK-NEXT: llvm.return %arg1
llvm.func @extract_sees_through_insertions(%a: i64, %b: i64) -> i64 {
  %0 = llvm.mlir.poison : !pair
  %1 = llvm.insertvalue %b, %0[1, 0] : !pair
  %2 = llvm.insertvalue %a, %1[1, 1] : !pair
  %3 = llvm.insertvalue %a, %2[0] : !pair
  %4 = llvm.extractvalue %3[1] : !pair
  %5 = llvm.extractvalue %4[0] : !llvm.array<2 x i64>
  llvm.return %5 : i64
}

// CHECK-LABEL: @partly_overwritten_member_stays(
// CHECK-NEXT: %[[NEW:.*]] = llvm.insertvalue %arg1, %arg0[1, 0]
// CHECK-NEXT: llvm.extractvalue %[[NEW]][1]
llvm.func @partly_overwritten_member_stays(%pair: !pair, %a: i64) -> !llvm.array<2 x i64> {
  %0 = llvm.insertvalue %a, %pair[1, 0] : !pair
  %1 = llvm.extractvalue %0[1] : !pair
  llvm.return %1 : !llvm.array<2 x i64>
}

// CHECK-LABEL: @member_of_zero(
// CHECK-NEXT: llvm.mlir.zero : i64
llvm.func @member_of_zero() -> i64 {
  %0 = llvm.mlir.zero : !pair
  %1 = llvm.extractvalue %0[1, 1] : !pair
  llvm.return %1 : i64
}

// CHECK-LABEL: @constant_indices(
// CHECK-NEXT: %[[FAR:.*]] = llvm.mlir.constant(4294967296 : i64)
// CHECK-NEXT: %[[NEAR:.*]] = llvm.getelementptr %arg0[-3]
// CHECK-NEXT: llvm.getelementptr %[[NEAR]][%[[FAR]]]
llvm.func @constant_indices(%p: !llvm.ptr) -> !llvm.ptr {
  %zero = llvm.mlir.constant(0 : index) : i64
  %near = llvm.mlir.constant(-3 : i32) : i32
  %far = llvm.mlir.constant(4294967296) : i64
  %0 = llvm.getelementptr %p[%zero, 0] : (!llvm.ptr, i64) -> !llvm.ptr, !pair
  %1 = llvm.getelementptr %0[%near] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %2 = llvm.getelementptr %1[%far] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.return %2 : !llvm.ptr
}

// CHECK-LABEL: @casts_that_cancel(
// CHECK-NEXT: llvm.return %arg0
llvm.func @casts_that_cancel(%a: i32) -> i32 {
  %0 = llvm.bitcast %a : i32 to f32
  %1 = llvm.bitcast %0 : f32 to i32
  %2 = llvm.sext %1 : i32 to i64
  %3 = llvm.trunc %2 : i64 to i32
  llvm.return %3 : i32
}

// CHECK-LABEL: @integers_wrap_at_the_width_of_the_result(
// CHECK-NEXT: llvm.mlir.constant(44 : i8)
llvm.func @integers_wrap_at_the_width_of_the_result() -> i8 {
  %0 = llvm.mlir.constant(100 : index) : i8
  %1 = llvm.mlir.constant(3 : i8) : i8
  %2 = llvm.mul %0, %1 : i8
  llvm.return %2 : i8
}

// CHECK-LABEL: @only_a_plain_load_dies(
// CHECK-NEXT: llvm.load volatile
// CHECK-NEXT: llvm.return
llvm.func @only_a_plain_load_dies(%p: !llvm.ptr) {
  %0 = llvm.load %p : !llvm.ptr -> i32
  %1 = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.return
}
