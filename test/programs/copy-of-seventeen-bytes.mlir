// RUN: terrace run %s | diff - %S/copy-of-seventeen-bytes.out
// RUN: terrace run %s -O0 | diff - %S/copy-of-seventeen-bytes.out
// RUN: terrace run %s --backend cranelift | diff - %S/copy-of-seventeen-bytes.out

// A byte loop of exactly 17 iterations copies the 17th byte and none after it.
memref.global "private" @inputs : memref<4xindex> = dense<[0, 1, 15, 47]>

func.func private @random_i8(%n: index, %key: i32) -> memref<?xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c24_i32 = arith.constant 24 : i32
  %c12345_i32 = arith.constant 12345 : i32
  %c1103515245_i32 = arith.constant 1103515245 : i32
  %m = memref.alloc(%n) : memref<?xi8>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%s = %key) -> (i32) {
    %p = arith.muli %s, %c1103515245_i32 : i32
    %x = arith.addi %p, %c12345_i32 : i32
    %v = arith.shrsi %x, %c24_i32 : i32
    %e = arith.trunci %v : i32 to i8
    memref.store %e, %m[%i] : memref<?xi8>
    scf.yield %x : i32
  }
  return %m : memref<?xi8>
}

func.func private @checksum_i8(%m: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c31_i32 = arith.constant 31 : i32
  %n0 = memref.dim %m, %c0 : memref<?xi8>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%h0 = %c0_i32) -> (i32) {
    %v = memref.load %m[%i0] : memref<?xi8>
    %w = arith.extsi %v : i8 to i32
    %p = arith.muli %h0, %c31_i32 : i32
    %r1 = arith.addi %p, %w : i32
    scf.yield %r1 : i32
  }
  vector.print %r0 : i32
  return
}

func.func private @copy(%src: memref<?xi8>, %dst: memref<?xi8>, %at: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c17 = arith.constant 17 : index
  scf.for %i = %c0 to %c17 step %c1 {
    %v = memref.load %src[%i] : memref<?xi8>
    %j = arith.addi %i, %at : index
    memref.store %v, %dst[%j] : memref<?xi8>
  }
  return
}

func.func private @test(%n: index) {
  %c64 = arith.constant 64 : index
  %c1_i32 = arith.constant 1 : i32
  %c2_i32 = arith.constant 2 : i32
  %a = func.call @random_i8(%c64, %c1_i32) : (index, i32) -> memref<?xi8>
  %b = func.call @random_i8(%c64, %c2_i32) : (index, i32) -> memref<?xi8>
  func.call @copy(%a, %b, %n) : (memref<?xi8>, memref<?xi8>, index) -> ()
  func.call @checksum_i8(%b) : (memref<?xi8>) -> ()
  memref.dealloc %a : memref<?xi8>
  memref.dealloc %b : memref<?xi8>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %inputs = memref.get_global @inputs : memref<4xindex>
  scf.for %k = %c0 to %c4 step %c1 {
    %n = memref.load %inputs[%k] : memref<4xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
