// RUN: terrace opt %s --llvm-combine-vectors | FileCheck %s

// CHECK-LABEL: @extract_of_shuffle(
// CHECK-NEXT: llvm.shufflevector %arg0, %arg1 [1, 5]
// CHECK-NEXT: llvm.return
llvm.func @extract_of_shuffle(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<2xi32> {
  %s = llvm.shufflevector %a, %b [0, 4, 1, 5, 2, 6, 3, 7] : vector<4xi32>
  %r = llvm.intr.vector.extract %s[2] : vector<2xi32> from vector<8xi32>
  llvm.return %r : vector<2xi32>
}

// CHECK-LABEL: @shared_shuffle(
// CHECK-NEXT: [0, 4, 1, 5, 2, 6, 3, 7]
// CHECK-NEXT: llvm.store
// CHECK-NEXT: llvm.intr.vector.extract
llvm.func @shared_shuffle(%a: vector<4xi32>, %b: vector<4xi32>, %p: !llvm.ptr) -> vector<2xi32> {
  %s = llvm.shufflevector %a, %b [0, 4, 1, 5, 2, 6, 3, 7] : vector<4xi32>
  llvm.store %s, %p : vector<8xi32>, !llvm.ptr
  %r = llvm.intr.vector.extract %s[2] : vector<2xi32> from vector<8xi32>
  llvm.return %r : vector<2xi32>
}

// CHECK-LABEL: @lane_of_shuffle(
// CHECK-NEXT: llvm.mlir.constant(2 : i64)
// CHECK-NEXT: llvm.extractelement %arg1
// CHECK-NEXT: llvm.return
llvm.func @lane_of_shuffle(%a: vector<4xi32>, %b: vector<4xi32>) -> i32 {
  %c5_i32 = llvm.mlir.constant(5 : i32) : i32
  %s = llvm.shufflevector %a, %b [0, 4, 1, 5, 2, 6, 3, 7] : vector<4xi32>
  %r = llvm.extractelement %s[%c5_i32 : i32] : vector<8xi32>
  llvm.return %r : i32
}

// CHECK-LABEL: @unknown_lane(
// CHECK-NEXT: [0, 4, 1, 5, 2, 6, 3, 7]
llvm.func @unknown_lane(%a: vector<4xi32>, %b: vector<4xi32>, %k: i32) -> i32 {
  %s = llvm.shufflevector %a, %b [0, 4, 1, 5, 2, 6, 3, 7] : vector<4xi32>
  %r = llvm.extractelement %s[%k : i32] : vector<8xi32>
  llvm.return %r : i32
}

// CHECK-LABEL: @unused_insertion(
// CHECK-NOT: llvm.insertelement
// CHECK: llvm.add %arg0, %arg1 overflow<nsw>
llvm.func @unused_insertion(%a: vector<4xi32>, %b: vector<4xi32>, %x: i32) -> i32 {
  %c3_i32 = llvm.mlir.constant(3 : i32) : i32
  %c0_i32 = llvm.mlir.constant(0 : i32) : i32
  %v = llvm.insertelement %x, %a[%c3_i32 : i32] : vector<4xi32>
  %s = llvm.add %v, %b overflow<nsw> : vector<4xi32>
  %r = llvm.extractelement %s[%c0_i32 : i32] : vector<4xi32>
  llvm.return %r : i32
}

// CHECK-LABEL: @used_insertion(
// CHECK: llvm.insertelement
llvm.func @used_insertion(%a: vector<4xi32>, %b: vector<4xi32>, %x: i32) -> i32 {
  %c3_i32 = llvm.mlir.constant(3 : i32) : i32
  %v = llvm.insertelement %x, %a[%c3_i32 : i32] : vector<4xi32>
  %s = llvm.add %v, %b overflow<nsw> : vector<4xi32>
  %r = llvm.extractelement %s[%c3_i32 : i32] : vector<4xi32>
  llvm.return %r : i32
}

// A lane of a divisor may trap even if its quotient is unused.
// CHECK-LABEL: @divisor(
// CHECK: llvm.insertelement
llvm.func @divisor(%a: vector<4xi32>, %b: vector<4xi32>, %x: i32) -> i32 {
  %c3_i32 = llvm.mlir.constant(3 : i32) : i32
  %c0_i32 = llvm.mlir.constant(0 : i32) : i32
  %v = llvm.insertelement %x, %a[%c3_i32 : i32] : vector<4xi32>
  %s = llvm.udiv %b, %v : vector<4xi32>
  %r = llvm.extractelement %s[%c0_i32 : i32] : vector<4xi32>
  llvm.return %r : i32
}

// CHECK-LABEL: @unused_picks(
// CHECK: llvm.mlir.poison
// CHECK-NEXT: llvm.shufflevector %arg0, %{{[0-9]+}} [-1, -1, 1, -1, -1, -1, -1, -1]
// CHECK-NEXT: llvm.mul {{.*}} overflow<nuw>
llvm.func @unused_picks(%a: vector<4xi32>, %b: vector<4xi32>) -> i32 {
  %c2_i32 = llvm.mlir.constant(2 : i32) : i32
  %s = llvm.shufflevector %a, %b [0, 4, 1, 5, 2, 6, 3, 7] : vector<4xi32>
  %m = llvm.mul %s, %s overflow<nuw> : vector<8xi32>
  %r = llvm.extractelement %m[%c2_i32 : i32] : vector<8xi32>
  llvm.return %r : i32
}
