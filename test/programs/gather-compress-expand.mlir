// RUN: terrace run %s | diff - %S/gather-compress-expand.out
// RUN: terrace run %s -O0 | diff - %S/gather-compress-expand.out
// RUN: terrace run %s --backend cranelift | diff - %S/gather-compress-expand.out

// Gather, compressing store and expanding load follow a mask computed from the data.
memref.global "private" @inputs : memref<4xindex> = dense<[1, 2, 3, 50]>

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
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c12 = arith.constant 12 : index
  %key = arith.index_cast %n : index to i32
  %m = func.call @random_i32(%c12, %key) : (index, i32) -> memref<?xi32>
  %v = vector.load %m[%c0] : memref<?xi32>, vector<6xi32>
  %zero = arith.constant dense<0> : vector<6xi32>
  %pass = arith.constant dense<-1> : vector<6xi32>
  %idx = arith.constant dense<[11, 0, 4, 4, 9, 2]> : vector<6xi32>
  %on = arith.cmpi sgt, %v, %zero : vector<6xi32>
  %g = vector.gather %m[%c0] [%idx], %on, %pass : memref<?xi32>, vector<6xi32>, vector<6xi1>, vector<6xi32> into vector<6xi32>
  vector.compressstore %m[%c3], %on, %g : memref<?xi32>, vector<6xi1>, vector<6xi32>
  %e = vector.expandload %m[%c1], %on, %pass : memref<?xi32>, vector<6xi1>, vector<6xi32> into vector<6xi32>
  vector.print %g : vector<6xi32>
  vector.print %e : vector<6xi32>
  func.call @checksum_i32(%m) : (memref<?xi32>) -> ()
  memref.dealloc %m : memref<?xi32>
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
