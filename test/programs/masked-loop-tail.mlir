// RUN: terrace run %s | diff - %S/masked-loop-tail.out
// RUN: terrace run %s -O0 | diff - %S/masked-loop-tail.out
// RUN: terrace run %s --backend cranelift | diff - %S/masked-loop-tail.out

// Masked loads and stores handle the last partial vector of a loop and leave the elements after it
// alone.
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
  %c8 = arith.constant 8 : index
  %c1_i32 = arith.constant 1 : i32
  %size = arith.addi %n, %c8 : index
  %a = func.call @random_i32(%size, %c1_i32) : (index, i32) -> memref<?xi32>
  %pass = arith.constant dense<100> : vector<8xi32>
  %zero = arith.constant dense<0> : vector<8xi32>
  %sum = scf.for %i = %c0 to %n step %c8 iter_args(%acc = %zero) -> (vector<8xi32>) {
    %left = arith.subi %n, %i : index
    %m = vector.create_mask %left : vector<8xi1>
    %v = vector.maskedload %a[%i], %m, %pass : memref<?xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
    %d = arith.addi %v, %v : vector<8xi32>
    vector.maskedstore %a[%i], %m, %d : memref<?xi32>, vector<8xi1>, vector<8xi32>
    %s = arith.addi %acc, %v : vector<8xi32>
    scf.yield %s : vector<8xi32>
  }
  vector.print %sum : vector<8xi32>
  func.call @checksum_i32(%a) : (memref<?xi32>) -> ()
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
