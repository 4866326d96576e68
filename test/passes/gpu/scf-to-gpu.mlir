// RUN: terrace opt %s --convert-scf-to-gpu --canonicalize | FileCheck %s

!shared = memref<64xf32, #gpu.address_space<workgroup>>

// CHECK-LABEL: func.func @one_thread_each(
// CHECK: gpu.launch blocks({{.*}} = %c3, {{.*}} = %c128,
// CHECK: arith.cmpi ult, {{.*}}, %c300
// CHECK-NOT: scf.forall
func.func @one_thread_each(%m: memref<?x?xf32>, %x: f32) {
  scf.forall (%i, %j) = (2, 0) to (12, 59) step (1, 2) {
    memref.store %x, %m[%i, %j] : memref<?x?xf32>
  }
  return
}

// CHECK-LABEL: func.func @reduction(
// CHECK: linalg.generic {{.*}} iterator_types = ["reduction"]
// CHECK: linalg.index 0
// CHECK: arith.addi
func.func @reduction(%m: memref<?xi32>, %lo: index, %n: index, %s: index, %start: i32) -> i32 {
  %sum = scf.parallel (%i) = (%lo) to (%n) step (%s) init(%start) -> i32 {
    %x = memref.load %m[%i] : memref<?xi32>
    scf.reduce(%x : i32) {
    ^bb0(%a: i32, %b: i32):
      %t = arith.addi %a, %b : i32
      scf.reduce.return %t : i32
    }
  }
  return %sum : i32
}

// CHECK-LABEL: func.func @blocks_and_threads(
// CHECK: gpu.launch blocks({{.*}} = %c5, {{.*}} threads(%[[T:[a-z0-9]+]], {{.*}} = %c64,
// CHECK: gpu.barrier
// CHECK-NEXT: scf.for %{{.*}} = %[[T]] to %c64 step %c64
// CHECK: gpu.barrier
// CHECK-NEXT: %[[FIRST:.*]] = arith.cmpi eq, %[[T]], %c0
// CHECK-NEXT: scf.if %[[FIRST]]
// CHECK-NEXT: linalg.reduce
// CHECK: gpu.barrier
func.func @blocks_and_threads(%m: memref<5x64xf32>, %sums: memref<5xf32>) {
  scf.forall (%i) in (5) {
    %sum = memref.subview %sums[%i] [1] [1] : memref<5xf32> to memref<f32, strided<[], offset: ?>>
    %row = memref.alloc() : !shared
    scf.forall (%j) in (64) {
      %x = memref.load %m[%i, %j] : memref<5x64xf32>
      memref.store %x, %row[%j] : !shared
    } {mapping = [#gpu.thread<x>]}
    linalg.reduce { arith.addf } ins(%row : !shared) outs(%sum : memref<f32, strided<[], offset: ?>>) dimensions = [0]
  } {mapping = [#gpu.block<x>]}
  return
}

// CHECK-LABEL: func.func @stays_on_the_host(
// CHECK-NOT: gpu.launch
func.func @stays_on_the_host(%m: memref<4x1000xf32>, %x: f32) {
  scf.forall (%i) in (4) {
    vector.print %i : index
  }
  scf.forall (%i) in (4) {
    %row = memref.subview %m[%i, 0] [1, 1000] [1, 1] : memref<4x1000xf32> to memref<1000xf32, strided<[1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%row : memref<1000xf32, strided<[1], offset: ?>>)
  }
  return
}
