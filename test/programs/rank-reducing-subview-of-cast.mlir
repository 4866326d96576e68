// RUN: terrace run %s | diff - %S/rank-reducing-subview-of-cast.out
// RUN: terrace run %s -O0 | diff - %S/rank-reducing-subview-of-cast.out
// RUN: terrace run %s --backend cranelift | diff - %S/rank-reducing-subview-of-cast.out

// A rank-reducing subview of a memref cast to dynamic shape addresses the same elements as one of
// the static memref.
memref.global "private" @inputs : memref<2xindex> = dense<[0, 2]>

func.func private @random_i32(%n: index, %key: i32) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16_i32 = arith.constant 16 : i32
  %c12345_i32 = arith.constant 12345 : i32
  %c1103515245_i32 = arith.constant 1103515245 : i32
  %m = memref.alloc(%n) : memref<?xi32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%s = %key) -> (i32) {
    %p = arith.muli %s, %c1103515245_i32 : i32
    %x = arith.addi %p, %c12345_i32 : i32
    %v = arith.shrsi %x, %c16_i32 : i32
    memref.store %v, %m[%i] : memref<?xi32>
    scf.yield %x : i32
  }
  return %m : memref<?xi32>
}

func.func private @checksum_i32(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c31_i32 = arith.constant 31 : i32
  %n0 = memref.dim %m, %c0 : memref<?xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%h0 = %c0_i32) -> (i32) {
    %v = memref.load %m[%i0] : memref<?xi32>
    %p = arith.muli %h0, %c31_i32 : i32
    %r1 = arith.addi %p, %v : i32
    scf.yield %r1 : i32
  }
  vector.print %r0 : i32
  return
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c60 = arith.constant 60 : index
  %c2_i32 = arith.constant 2 : i32
  %flat = func.call @random_i32(%c60, %c2_i32) : (index, i32) -> memref<?xi32>
  %fixed = memref.cast %flat : memref<?xi32> to memref<60xi32>
  %m = memref.expand_shape %fixed [[0, 1, 2]] output_shape [3, 4, 5] : memref<60xi32> into memref<3x4x5xi32>
  %d = memref.cast %m : memref<3x4x5xi32> to memref<?x?x?xi32>
  %s = memref.subview %d[%n, 1, 2] [1, %c3, 1] [1, 1, 1] : memref<?x?x?xi32> to memref<?xi32, strided<[?], offset: ?>>
  %len = memref.dim %s, %c0 : memref<?xi32, strided<[?], offset: ?>>
  scf.for %i = %c0 to %len step %c1 {
    %v = memref.load %s[%i] : memref<?xi32, strided<[?], offset: ?>>
    vector.print %v : i32
    %w = arith.index_cast %i : index to i32
    memref.store %w, %s[%i] : memref<?xi32, strided<[?], offset: ?>>
  }
  func.call @checksum_i32(%flat) : (memref<?xi32>) -> ()
  memref.dealloc %flat : memref<?xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %inputs = memref.get_global @inputs : memref<2xindex>
  scf.for %k = %c0 to %c2 step %c1 {
    %n = memref.load %inputs[%k] : memref<2xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
