// RUN: terrace opt %s --convert-to-llvm --canonicalize --cse --loop-invariant-code-motion | FileCheck %s

// Neighbours share all of their address but a constant, and the row is found outside the inner loop.
// CHECK-LABEL: llvm.func @neighbours(
// CHECK-SAME: %{{[^:]*}}: !llvm.ptr, %[[BASE:[^:]*]]: !llvm.ptr,
// CHECK: %[[START:.*]] = llvm.mul %arg7, %{{.*}} : i64
// CHECK-NEXT: %[[ROW:.*]] = llvm.getelementptr %[[BASE]][%[[START]]]
// CHECK-NEXT: scf.for
// CHECK-NEXT: %[[J:.*]] = builtin.unrealized_conversion_cast
// CHECK-NEXT: %[[HERE:.*]] = llvm.getelementptr %[[ROW]][%[[J]]]
// CHECK-NEXT: %[[NEXT:.*]] = llvm.getelementptr %[[HERE]][67]
// CHECK-NEXT: %[[VALUE:.*]] = llvm.load %[[NEXT]]
// CHECK-NEXT: llvm.store %[[VALUE]], %[[HERE]]
func.func @neighbours(%m: memref<8x64xf32>, %i: index, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  scf.for %j = %zero to %n step %one {
    %below = arith.addi %i, %one : index
    %right = arith.addi %j, %three : index
    %value = memref.load %m[%below, %right] : memref<8x64xf32>
    memref.store %value, %m[%i, %j] : memref<8x64xf32>
  }
  return
}

// CHECK-LABEL: llvm.func @views_leave_no_descriptor(
// CHECK-NEXT: %[[START:.*]] = llvm.mul %arg7, %arg5
// CHECK-NEXT: %[[ROW:.*]] = llvm.getelementptr %arg1[%[[START]]]
// CHECK-NEXT: %[[AT:.*]] = llvm.getelementptr %[[ROW]][8]
// CHECK-NEXT: llvm.load %[[AT]]
func.func @views_leave_no_descriptor(%m: memref<?x?xf32>, %i: index) -> f32 {
  %two = arith.constant 2 : index
  %row = memref.subview %m[%i, 4] [1, 8] [1, 2] : memref<?x?xf32> to memref<8xf32, strided<[2], offset: ?>>
  %value = memref.load %row[%two] : memref<8xf32, strided<[2], offset: ?>>
  return %value : f32
}
