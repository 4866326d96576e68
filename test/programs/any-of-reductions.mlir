// RUN: terrace run %s | diff - %S/any-of-reductions.out
// RUN: terrace run %s -O0 | diff - %S/any-of-reductions.out
// RUN: terrace run %s --backend cranelift | diff - %S/any-of-reductions.out

// Any-of reductions by or and by select, and a last-match index, keep their start value when
// nothing matches.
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

func.func private @scan(%a: memref<?xi32>, %n: index, %limit: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cm1_i32 = arith.constant -1 : i32
  %cm3_i32 = arith.constant -3 : i32
  %c12_i32 = arith.constant 12 : i32
  %false = arith.constant false
  %r:3 = scf.for %i = %c0 to %n step %c1 iter_args(%any = %false, %flag = %c12_i32, %last = %cm1_i32) -> (i1, i32, i32) {
    %v = memref.load %a[%i] : memref<?xi32>
    %hit = arith.cmpi sgt, %v, %limit : i32
    %w = arith.index_cast %i : index to i32
    %x = arith.ori %any, %hit : i1
    %y = arith.select %hit, %cm3_i32, %flag : i32
    %z = arith.select %hit, %w, %last : i32
    scf.yield %x, %y, %z : i1, i32, i32
  }
  vector.print %r#0 : i1
  vector.print %r#1 : i32
  vector.print %r#2 : i32
  return
}

func.func private @test(%n: index) {
  %c6_i32 = arith.constant 6 : i32
  %c20000_i32 = arith.constant 20000 : i32
  %c32000_i32 = arith.constant 32000 : i32
  %cm40000_i32 = arith.constant -40000 : i32
  %c40000_i32 = arith.constant 40000 : i32
  %a = func.call @random_i32(%n, %c6_i32) : (index, i32) -> memref<?xi32>
  func.call @scan(%a, %n, %cm40000_i32) : (memref<?xi32>, index, i32) -> ()
  func.call @scan(%a, %n, %c20000_i32) : (memref<?xi32>, index, i32) -> ()
  func.call @scan(%a, %n, %c32000_i32) : (memref<?xi32>, index, i32) -> ()
  func.call @scan(%a, %n, %c40000_i32) : (memref<?xi32>, index, i32) -> ()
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
