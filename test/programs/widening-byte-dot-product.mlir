// RUN: terrace run %s | diff - %S/widening-byte-dot-product.out
// RUN: terrace run %s -O0 | diff - %S/widening-byte-dot-product.out
// RUN: terrace run %s --backend cranelift | diff - %S/widening-byte-dot-product.out

// Bytes are widened to i32 before a multiply-accumulate, as signed, as unsigned and as one of
// each.
memref.global "private" @inputs : memref<7xindex> = dense<[0, 1, 7, 8, 17, 33, 1000]>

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

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c99_i32 = arith.constant 99 : i32
  %a = func.call @random_i8(%n, %c1_i32) : (index, i32) -> memref<?xi8>
  %b = func.call @random_i8(%n, %c99_i32) : (index, i32) -> memref<?xi8>
  %r:3 = scf.for %i = %c0 to %n step %c1 iter_args(%ss = %c0_i32, %uu = %c0_i32, %us = %c0_i32) -> (i32, i32, i32) {
    %x = memref.load %a[%i] : memref<?xi8>
    %y = memref.load %b[%i] : memref<?xi8>
    %xs = arith.extsi %x : i8 to i32
    %ys = arith.extsi %y : i8 to i32
    %xu = arith.extui %x : i8 to i32
    %yu = arith.extui %y : i8 to i32
    %p = arith.muli %xs, %ys : i32
    %q = arith.muli %xu, %yu : i32
    %m = arith.muli %xu, %ys : i32
    %t = arith.addi %ss, %p : i32
    %u = arith.addi %uu, %q : i32
    %v = arith.addi %us, %m : i32
    scf.yield %t, %u, %v : i32, i32, i32
  }
  vector.print %r#0 : i32
  vector.print %r#1 : i32
  vector.print %r#2 : i32
  memref.dealloc %a : memref<?xi8>
  memref.dealloc %b : memref<?xi8>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %inputs = memref.get_global @inputs : memref<7xindex>
  scf.for %k = %c0 to %c7 step %c1 {
    %n = memref.load %inputs[%k] : memref<7xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
