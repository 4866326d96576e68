// RUN: terrace opt %s --llvm-combine --llvm-gvn | FileCheck %s

// CHECK-LABEL: @leading_zero(
// CHECK-NEXT: llvm.getelementptr inbounds %arg0[%arg1] : (!llvm.ptr, i64) -> !llvm.ptr, f32
llvm.func @leading_zero(%p: !llvm.ptr, %i: i64) -> !llvm.ptr {
  %0 = llvm.getelementptr inbounds %p[0, %i] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<8 x f32>
  llvm.return %0 : !llvm.ptr
}

// With a negative index, the address in between may be out of bounds.
// CHECK-LABEL: @leading_one(
// CHECK-NEXT: %[[P:.*]] = llvm.getelementptr %arg0[%arg1] : {{.*}}, f32
// CHECK-NEXT: llvm.getelementptr %[[P]][32] : {{.*}}, i8
llvm.func @leading_one(%p: !llvm.ptr, %i: i64) -> !llvm.ptr {
  %0 = llvm.getelementptr inbounds %p[1, %i] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<8 x f32>
  llvm.return %0 : !llvm.ptr
}

// CHECK-LABEL: @shared_row(
// CHECK-NEXT: %[[ROW:.*]] = llvm.getelementptr inbounds %arg0[%arg1] : {{.*}}, !llvm.array<8 x struct<(i32, i32)>>
// CHECK-NEXT: %[[A:.*]] = llvm.getelementptr inbounds %[[ROW]][%arg2]
// CHECK-NEXT: llvm.getelementptr inbounds|nuw %[[A]][4]
// CHECK-NEXT: llvm.getelementptr inbounds %[[ROW]][%arg3]
llvm.func @shared_row(%p: !llvm.ptr, %y: i64, %x: i64, %z: i64) {
  %0 = llvm.getelementptr inbounds %p[%y, %x, 1] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<8 x struct<(i32, i32)>>
  %1 = llvm.getelementptr inbounds %p[%y, %z, 0] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<8 x struct<(i32, i32)>>
  llvm.store %0, %1 : !llvm.ptr, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @unsigned_no_wrap(
// CHECK: llvm.getelementptr nusw|nuw %arg0[%
// CHECK: llvm.getelementptr nusw %{{.*}}[%arg2]
// CHECK: llvm.getelementptr %{{.*}}[%
// CHECK: llvm.getelementptr nusw %{{.*}}[-4]
llvm.func @unsigned_no_wrap(%p: !llvm.ptr, %small: i8, %any: i64) -> !llvm.ptr {
  %i = llvm.zext %small : i8 to i64
  %0 = llvm.getelementptr nusw %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %1 = llvm.getelementptr nusw %0[%any] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %2 = llvm.getelementptr %1[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %3 = llvm.getelementptr nusw %2[-1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.return %3 : !llvm.ptr
}

// CHECK-LABEL: @constant_in_index(
// CHECK: %[[I:.*]] = llvm.sext %arg1
// CHECK-NEXT: %[[P:.*]] = llvm.getelementptr %arg0[%[[I]]]
// CHECK-NEXT: llvm.getelementptr %[[P]][12]
// CHECK-NEXT: %[[WRAPS:.*]] = llvm.add %arg1
// CHECK-NEXT: llvm.sext %[[WRAPS]]
llvm.func @constant_in_index(%p: !llvm.ptr, %i: i32) {
  %three = llvm.mlir.constant(3 : i32) : i32
  %exact = llvm.add %i, %three overflow<nsw> : i32
  %0 = llvm.getelementptr %p[%exact] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %wraps = llvm.add %i, %three : i32
  %1 = llvm.getelementptr %p[%wraps] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  llvm.store %0, %1 : !llvm.ptr, !llvm.ptr
  llvm.return
}
