// RUN: terrace run %s | diff - %S/copy-from-nested-strided-subviews.out
// RUN: terrace run %s -O0 | diff - %S/copy-from-nested-strided-subviews.out
// RUN: terrace run %s --backend cranelift | diff - %S/copy-from-nested-strided-subviews.out

// Offsets and strides of nested subviews compose, and memref.copy honours them down to rank 0.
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
  %c72 = arith.constant 72 : index
  %c0_i32 = arith.constant 0 : i32
  %c2_i32 = arith.constant 2 : i32
  %flat = func.call @random_i32(%c72, %c2_i32) : (index, i32) -> memref<?xi32>
  %fixed = memref.cast %flat : memref<?xi32> to memref<72xi32>
  %m = memref.expand_shape %fixed [[0, 1]] output_shape [8, 9] : memref<72xi32> into memref<8x9xi32>
  %a = memref.subview %m[1, %n] [4, 3] [2, 3] : memref<8x9xi32> to memref<4x3xi32, strided<[18, 3], offset: ?>>
  %b = memref.subview %a[1, 1] [2, 2] [2, 1] : memref<4x3xi32, strided<[18, 3], offset: ?>> to memref<2x2xi32, strided<[36, 3], offset: ?>>
  %out = memref.alloca() : memref<2x2xi32>
  memref.copy %b, %out : memref<2x2xi32, strided<[36, 3], offset: ?>> to memref<2x2xi32>
  %shown1 = vector.transfer_read %out[%c0, %c0], %c0_i32 : memref<2x2xi32>, vector<2x2xi32>
  vector.print %shown1 : vector<2x2xi32>
  %one = memref.subview %b[1, 1] [1, 1] [1, 1] : memref<2x2xi32, strided<[36, 3], offset: ?>> to memref<i32, strided<[], offset: ?>>
  %corner = memref.subview %m[0, 0] [1, 1] [1, 1] : memref<8x9xi32> to memref<i32, strided<[]>>
  memref.copy %one, %corner : memref<i32, strided<[], offset: ?>> to memref<i32, strided<[]>>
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
