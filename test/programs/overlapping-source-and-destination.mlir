// RUN: terrace run %s | diff - %S/overlapping-source-and-destination.out
// RUN: terrace run %s -O0 | diff - %S/overlapping-source-and-destination.out
// RUN: terrace run %s --backend cranelift | diff - %S/overlapping-source-and-destination.out

// A simple elementwise loop keeps its sequential meaning when its two arguments are overlapping
// views of one buffer.
memref.global "private" @test_lhs : memref<5xindex> = dense<[0, 1, 3, 8, 40]>
memref.global "private" @test_rhs : memref<4xindex> = dense<[0, 1, 4, 9]>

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

func.func private @scale(%src: memref<?xi32, strided<[1], offset: ?>>, %dst: memref<?xi32, strided<[1], offset: ?>>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %c3_i32 = arith.constant 3 : i32
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %src[%i] : memref<?xi32, strided<[1], offset: ?>>
    %p = arith.muli %v, %c3_i32 : i32
    %q = arith.addi %p, %c1_i32 : i32
    memref.store %q, %dst[%i] : memref<?xi32, strided<[1], offset: ?>>
  }
  return
}

func.func private @test(%from: index, %to: index) {
  %c100 = arith.constant 100 : index
  %c200 = arith.constant 200 : index
  %c3_i32 = arith.constant 3 : i32
  %a = func.call @random_i32(%c200, %c3_i32) : (index, i32) -> memref<?xi32>
  %s = memref.subview %a[%from] [%c100] [1] : memref<?xi32> to memref<?xi32, strided<[1], offset: ?>>
  %d = memref.subview %a[%to] [%c100] [1] : memref<?xi32> to memref<?xi32, strided<[1], offset: ?>>
  func.call @scale(%s, %d, %c100) : (memref<?xi32, strided<[1], offset: ?>>, memref<?xi32, strided<[1], offset: ?>>, index) -> ()
  func.call @checksum_i32(%a) : (memref<?xi32>) -> ()
  memref.dealloc %a : memref<?xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %xs = memref.get_global @test_lhs : memref<5xindex>
  %ys = memref.get_global @test_rhs : memref<4xindex>
  scf.for %i = %c0 to %c5 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %x = memref.load %xs[%i] : memref<5xindex>
      %y = memref.load %ys[%j] : memref<4xindex>
      func.call @test(%x, %y) : (index, index) -> ()
    }
  }
  return
}
