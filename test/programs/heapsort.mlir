// RUN: terrace run %s | diff - %S/heapsort.out
// RUN: terrace run %s -O0 | diff - %S/heapsort.out
// RUN: terrace run %s --backend cranelift | diff - %S/heapsort.out

// Heapsort written with branches: an inner loop with two exits nested in two outer loops.
memref.global "private" @inputs : memref<9xindex> = dense<[0, 1, 7, 8, 17, 33, 1000, 2, 20000]>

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

func.func private @sift(%a: memref<?xi32>, %start: index, %end: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v = memref.load %a[%start] : memref<?xi32>
  cf.br ^head(%start : index)
^head(%i: index):
  %d = arith.muli %i, %c2 : index
  %l = arith.addi %d, %c1 : index
  %has = arith.cmpi ult, %l, %end : index
  cf.cond_br %has, ^left, ^done
^left:
  %r = arith.addi %l, %c1 : index
  %lv = memref.load %a[%l] : memref<?xi32>
  %two = arith.cmpi ult, %r, %end : index
  cf.cond_br %two, ^right, ^pick(%l, %lv : index, i32)
^right:
  %rv = memref.load %a[%r] : memref<?xi32>
  %big = arith.cmpi sgt, %rv, %lv : i32
  cf.cond_br %big, ^pick(%r, %rv : index, i32), ^pick(%l, %lv : index, i32)
^pick(%k: index, %kv: i32):
  %up = arith.cmpi sgt, %kv, %v : i32
  cf.cond_br %up, ^move, ^done
^move:
  memref.store %kv, %a[%i] : memref<?xi32>
  cf.br ^head(%k : index)
^done:
  memref.store %v, %a[%i] : memref<?xi32>
  return
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c42_i32 = arith.constant 42 : i32
  %a = func.call @random_i32(%n, %c42_i32) : (index, i32) -> memref<?xi32>
  %half = arith.divui %n, %c2 : index
  scf.for %i = %c0 to %half step %c1 {
    %t = arith.subi %half, %i : index
    %root = arith.subi %t, %c1 : index
    func.call @sift(%a, %root, %n) : (memref<?xi32>, index, index) -> ()
  }
  scf.for %i = %c1 to %n step %c1 {
    %end = arith.subi %n, %i : index
    %top = memref.load %a[%c0] : memref<?xi32>
    %low = memref.load %a[%end] : memref<?xi32>
    memref.store %top, %a[%end] : memref<?xi32>
    memref.store %low, %a[%c0] : memref<?xi32>
    func.call @sift(%a, %c0, %end) : (memref<?xi32>, index, index) -> ()
  }
  func.call @checksum_i32(%a) : (memref<?xi32>) -> ()
  memref.dealloc %a : memref<?xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %inputs = memref.get_global @inputs : memref<9xindex>
  scf.for %k = %c0 to %c9 step %c1 {
    %n = memref.load %inputs[%k] : memref<9xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
