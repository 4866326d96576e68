// RUN: terrace run %s | diff - %S/poison-that-is-never-chosen.out
// RUN: terrace run %s -O0 | diff - %S/poison-that-is-never-chosen.out
// RUN: terrace run %s --backend cranelift | diff - %S/poison-that-is-never-chosen.out

// A poison start value or lane does no harm when it is replaced or not selected before anything
// uses it.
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
  %cm1_i32 = arith.constant -1 : i32
  %c7_i32 = arith.constant 7 : i32
  %true = arith.constant true
  %false = arith.constant false
  %a = func.call @random_i32(%n, %c7_i32) : (index, i32) -> memref<?xi32>
  %none = ub.poison : i32
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%best = %none, %have = %false) -> (i32, i1) {
    %v = memref.load %a[%i] : memref<?xi32>
    %m = arith.maxsi %best, %v : i32
    %next = arith.select %have, %m, %v : i32
    scf.yield %next, %true : i32, i1
  }
  %x = arith.select %r#1, %r#0, %cm1_i32 : i32
  %blank = ub.poison : vector<4xi32>
  %one = vector.insert %x, %blank[2] : i32 into vector<4xi32>
  %all = vector.shuffle %one, %blank [2, 2, 2] : vector<4xi32>, vector<4xi32>
  vector.print %all : vector<3xi32>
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
