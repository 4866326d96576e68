// RUN: terrace run %s | diff - %S/loop-with-three-exits.out
// RUN: terrace run %s -O0 | diff - %S/loop-with-three-exits.out
// RUN: terrace run %s --backend cranelift | diff - %S/loop-with-three-exits.out

// A branch loop leaves at its header, its middle or its latch, and each exit carries its own live
// values.
memref.global "private" @inputs : memref<7xindex> = dense<[0, 1, 7, 8, 17, 33, 1000]>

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

func.func private @scan(%a: memref<?xi32>, %n: index, %floor: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c0_i32 = arith.constant 0 : i32
  %c60000_i32 = arith.constant 60000 : i32
  cf.br ^head(%c0, %c0_i32 : index, i32)
^head(%i: index, %s: i32):
  %more = arith.cmpi ult, %i, %n : index
  cf.cond_br %more, ^body, ^done(%c0, %i, %s : index, index, i32)
^body:
  %v = memref.load %a[%i] : memref<?xi32>
  %low = arith.cmpi slt, %v, %floor : i32
  cf.cond_br %low, ^done(%c1, %i, %s : index, index, i32), ^latch
^latch:
  %t = arith.addi %s, %v : i32
  %next = arith.addi %i, %c1 : index
  %full = arith.cmpi sgt, %t, %c60000_i32 : i32
  cf.cond_br %full, ^done(%c2, %i, %t : index, index, i32), ^head(%next, %t : index, i32)
^done(%why: index, %at: index, %sum: i32):
  vector.print %why : index
  vector.print %at : index
  vector.print %sum : i32
  return
}

func.func private @test(%n: index) {
  %c0_i32 = arith.constant 0 : i32
  %c11_i32 = arith.constant 11 : i32
  %cm31000_i32 = arith.constant -31000 : i32
  %cm40000_i32 = arith.constant -40000 : i32
  %a = func.call @random_i32(%n, %c11_i32) : (index, i32) -> memref<?xi32>
  func.call @scan(%a, %n, %cm40000_i32) : (memref<?xi32>, index, i32) -> ()
  func.call @scan(%a, %n, %cm31000_i32) : (memref<?xi32>, index, i32) -> ()
  func.call @scan(%a, %n, %c0_i32) : (memref<?xi32>, index, i32) -> ()
  memref.dealloc %a : memref<?xi32>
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
