// RUN: terrace run %s | diff - %S/subtracting-reductions.out
// RUN: terrace run %s -O0 | diff - %S/subtracting-reductions.out
// RUN: terrace run %s --backend cranelift | diff - %S/subtracting-reductions.out

// acc - x is a reduction, x - acc alternates in sign, and a chain may mix adding and subtracting.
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

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c5_i32 = arith.constant 5 : i32
  %c7_i32 = arith.constant 7 : i32
  %c1000_i32 = arith.constant 1000 : i32
  %a = func.call @random_i32(%n, %c5_i32) : (index, i32) -> memref<?xi32>
  %x = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c1000_i32) -> (i32) {
    %v = memref.load %a[%i] : memref<?xi32>
    %t = arith.subi %s, %v : i32
    scf.yield %t : i32
  }
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c7_i32) -> (i32) {
    %v = memref.load %a[%i] : memref<?xi32>
    %t = arith.subi %v, %s : i32
    scf.yield %t : i32
  }
  %z = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0_i32) -> (i32) {
    %v = memref.load %a[%i] : memref<?xi32>
    %p = arith.muli %v, %v : i32
    %t = arith.addi %s, %v : i32
    %u = arith.subi %t, %p : i32
    scf.yield %u : i32
  }
  vector.print %x : i32
  vector.print %y : i32
  vector.print %z : i32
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
