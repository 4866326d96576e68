// RUN: terrace run %s | diff - %S/strided-copy-of-odd-width-integers.out
// RUN: terrace run %s -O0 | diff - %S/strided-copy-of-odd-width-integers.out
// RUN: terrace run %s --backend cranelift | diff - %S/strided-copy-of-odd-width-integers.out

// A strided memref.copy of 24-bit integers uses the same element size as loads and stores do.
memref.global "private" @inputs : memref<4xindex> = dense<[0, 1, 7, 33]>

func.func private @checksum_i24(%m: memref<?xi24>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c31_i32 = arith.constant 31 : i32
  %n0 = memref.dim %m, %c0 : memref<?xi24>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%h0 = %c0_i32) -> (i32) {
    %v = memref.load %m[%i0] : memref<?xi24>
    %w = arith.extsi %v : i24 to i32
    %p = arith.muli %h0, %c31_i32 : i32
    %r1 = arith.addi %p, %w : i32
    scf.yield %r1 : i32
  }
  vector.print %r0 : i32
  return
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %cm1_i24 = arith.constant -1 : i24
  %c3000001_i24 = arith.constant 3000001 : i24
  %twice = arith.muli %n, %c2 : index
  %a = memref.alloc(%n) : memref<?xi24>
  %b = memref.alloc(%twice) : memref<?xi24>
  linalg.fill ins(%cm1_i24 : i24) outs(%b : memref<?xi24>)
  scf.for %i = %c0 to %n step %c1 {
    %w = arith.index_cast %i : index to i24
    %v = arith.muli %w, %c3000001_i24 : i24
    memref.store %v, %a[%i] : memref<?xi24>
  }
  %s = memref.subview %b[0] [%n] [2] : memref<?xi24> to memref<?xi24, strided<[2]>>
  memref.copy %a, %s : memref<?xi24> to memref<?xi24, strided<[2]>>
  func.call @checksum_i24(%b) : (memref<?xi24>) -> ()
  memref.dealloc %a : memref<?xi24>
  memref.dealloc %b : memref<?xi24>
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
