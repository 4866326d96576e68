// RUN: terrace run %s --backend vulkan --validate | FileCheck %s
// RUN: terrace opt %s --scf-parallel-loop-tiling=parallel-loop-tile-sizes=2,16 --gpu-map-parallel-loops \
// RUN:   --convert-parallel-loops-to-gpu --gpu-kernel-outlining | terrace run --backend vulkan | FileCheck %s

!rows = memref<5x300xi32>
!shared = memref<300xi32, #gpu.address_space<workgroup>>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %c299 = arith.constant 299 : index
  %c300 = arith.constant 300 : index
  %m = memref.alloc() : !rows
  scf.parallel (%i, %j) = (%c0, %c0) to (%c5, %c300) step (%c1, %c1) {
    %product = arith.muli %i, %j : index
    %x = arith.index_cast %product : index to i32
    memref.store %x, %m[%i, %j] : !rows
  }

  // Reverses each row in place.
  scf.forall (%i) in (5) {
    %row = memref.alloc() : !shared
    scf.forall (%j) in (300) {
      %x = memref.load %m[%i, %j] : !rows
      memref.store %x, %row[%j] : !shared
    } {mapping = [#gpu.thread<x>]}
    %last = memref.load %row[%c299] : !shared
    %doubled = arith.addi %last, %last : i32
    memref.store %doubled, %row[%c299] : !shared
    scf.forall (%j) in (300) {
      %k = arith.subi %c299, %j : index
      %x = memref.load %row[%k] : !shared
      memref.store %x, %m[%i, %j] : !rows
    } {mapping = [#gpu.thread<x>]}
  } {mapping = [#gpu.block<x>]}
  // CHECK: 2392
  %first = memref.load %m[%c4, %c0] : !rows
  vector.print %first : i32

  // CHECK-NEXT: 453882
  %sum = scf.parallel (%i, %j) = (%c1, %c0) to (%c5, %c300) step (%c1, %c1) init(%first) -> i32 {
    %x = memref.load %m[%i, %j] : !rows
    scf.reduce(%x : i32) {
    ^bb0(%a: i32, %b: i32):
      %s = arith.addi %a, %b : i32
      scf.reduce.return %s : i32
    }
  }
  vector.print %sum : i32

  // The 35 threads add up their own elements, and then that sum.
  // CHECK-NEXT: 722750
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c7, %sy = %c5, %sz = %c1) {
    %j = arith.addi %tx, %c1 : index
    %x = memref.load %m[%ty, %j] : !rows
    %once = gpu.all_reduce add %x uniform {} : (i32) -> i32
    %twice = gpu.all_reduce add %once uniform {} : (i32) -> i32
    memref.store %twice, %m[%ty, %j] : !rows
    gpu.terminator
  }
  %total = memref.load %m[%c4, %c7] : !rows
  vector.print %total : i32
  memref.dealloc %m : !rows
  return
}
