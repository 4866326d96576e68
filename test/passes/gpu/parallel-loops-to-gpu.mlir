// RUN: terrace opt %s --gpu-map-parallel-loops --convert-parallel-loops-to-gpu --mlir-print-local-scope | FileCheck %s
// RUN: terrace opt %s --convert-parallel-loops-to-gpu | FileCheck %s --check-prefix=UNMAPPED

// UNMAPPED-NOT: gpu.launch

// CHECK-LABEL: func.func @tiles(
// CHECK: %[[BLOCKS:.*]] = affine.apply affine_map<(d0)[s0, s1] -> ((d0 - s0) ceildiv s1)>(%arg1)[%c0, %c64]
// CHECK: %[[MOST:.*]] = arith.constant 64
// CHECK: %[[THREADS:.*]] = affine.apply {{.*}}(%[[MOST]])[%c0, %c1]
// CHECK: gpu.launch blocks(%[[B:[a-z0-9]+]], {{.*}} = %[[BLOCKS]], {{.*}} threads(%[[T:[a-z0-9]+]], {{.*}} = %[[THREADS]],
// CHECK-NEXT: affine.apply affine_map<(d0)[s0, s1] -> (d0 * s0 + s1)>(%[[B]])[%c64, %c0]
// CHECK-NEXT: %[[SIZE:.*]] = affine.min
// CHECK-NEXT: %[[J:.*]] = affine.apply {{.*}}(%[[T]])
// CHECK-NEXT: %[[EXISTS:.*]] = arith.cmpi slt, %[[J]], %[[SIZE]]
// CHECK-NEXT: scf.if %[[EXISTS]]
// CHECK: scf.for
// CHECK-NEXT: memref.store
func.func @tiles(%m: memref<?x?xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c64) {
    %size = affine.min affine_map<(d0)[s0] -> (64, s0 - d0)>(%i)[%n]
    scf.parallel (%j) = (%c0) to (%size) step (%c1) {
      %row = arith.addi %i, %j : index
      scf.parallel (%k) = (%c0) to (%row) step (%c1) {
        memref.store %x, %m[%row, %k] : memref<?x?xf32>
      }
    }
  }
  return
}

// CHECK-LABEL: func.func @reduction_keeps_its_start(
// CHECK: %[[TOTAL:.*]] = gpu.all_reduce
// CHECK: gpu.yield
// CHECK: %[[SUM:.*]] = arith.addf %arg3, %[[TOTAL]]
// CHECK-NEXT: memref.store %[[SUM]]
func.func @reduction_keeps_its_start(%m: memref<?x8xf32>, %sums: memref<?xf32>, %n: index, %start: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %sum = scf.parallel (%j) = (%c0) to (%c8) step (%c1) init(%start) -> f32 {
      %x = memref.load %m[%i, %j] : memref<?x8xf32>
      scf.reduce(%x : f32) {
      ^bb0(%a: f32, %b: f32):
        %s = arith.addf %a, %b : f32
        scf.reduce.return %s : f32
      }
    }
    memref.store %sum, %sums[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: func.func @unrelated_load_before(
// CHECK: gpu.launch
func.func @unrelated_load_before(%v: memref<?xf32>, %m: memref<?x?xf32>, %lo: index, %n: index, %s: index) {
  scf.parallel (%i) = (%lo) to (%n) step (%s) {
    %x = memref.load %v[%i] : memref<?xf32>
    scf.parallel (%j) = (%lo) to (%n) step (%s) {
      memref.store %x, %m[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @races(
// CHECK-NOT: gpu.launch
func.func @races(%m: memref<?x?xf32>, %lo: index, %n: index, %s: index, %y: f32) {
  scf.parallel (%i) = (%lo) to (%n) step (%s) {
    %x = memref.load %m[%i, %lo] : memref<?x?xf32>
    scf.parallel (%j) = (%lo) to (%n) step (%s) {
      %z = arith.addf %x, %y : f32
      memref.store %z, %m[%i, %j] : memref<?x?xf32>
    }
  }
  scf.parallel (%i) = (%lo) to (%n) step (%s) {
    scf.parallel (%j) = (%lo) to (%n) step (%s) {
      memref.store %y, %m[%i, %j] : memref<?x?xf32>
    }
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %m[%i, %lo] : memref<?x?xf32>
  }
  return
}

// CHECK-LABEL: func.func @no_bound_on_the_threads(
// CHECK-NOT: gpu.launch
func.func @no_bound_on_the_threads(%m: memref<?x?xf32>, %lo: index, %n: index, %s: index, %x: f32) {
  scf.parallel (%i) = (%lo) to (%n) step (%s) {
    scf.parallel (%j) = (%lo) to (%i) step (%s) {
      memref.store %x, %m[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
