// RUN: terrace run %s | diff - %S/second-loop-overwrites-first-loops-input.out
// RUN: terrace run %s -O0 | diff - %S/second-loop-overwrites-first-loops-input.out
// RUN: terrace run %s --backend cranelift | diff - %S/second-loop-overwrites-first-loops-input.out

// Two affine loops cannot be fused when the second writes an element that every iteration of the
// first reads.
memref.global "private" @inputs : memref<2xi32> = dense<[1, 2]>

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

func.func private @step(%a: memref<9xi32>, %tmp: memref<9xi32>) {
  affine.for %i = 0 to 9 {
    %pivot = affine.load %a[2] : memref<9xi32>
    %v = affine.load %a[%i] : memref<9xi32>
    %d = arith.subi %v, %pivot : i32
    affine.store %d, %tmp[%i] : memref<9xi32>
  }
  affine.for %i = 0 to 9 {
    %v = affine.load %tmp[%i] : memref<9xi32>
    affine.store %v, %a[%i] : memref<9xi32>
  }
  return
}

func.func private @test(%n: i32) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %c0_i32 = arith.constant 0 : i32
  %d = func.call @random_i32(%c9, %n) : (index, i32) -> memref<?xi32>
  %a = memref.cast %d : memref<?xi32> to memref<9xi32>
  %tmp = memref.alloc() : memref<9xi32>
  func.call @step(%a, %tmp) : (memref<9xi32>, memref<9xi32>) -> ()
  %shown1 = vector.transfer_read %a[%c0], %c0_i32 : memref<9xi32>, vector<9xi32>
  vector.print %shown1 : vector<9xi32>
  memref.dealloc %d : memref<?xi32>
  memref.dealloc %tmp : memref<9xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %inputs = memref.get_global @inputs : memref<2xi32>
  scf.for %k = %c0 to %c2 step %c1 {
    %n = memref.load %inputs[%k] : memref<2xi32>
    func.call @test(%n) : (i32) -> ()
  }
  return
}
