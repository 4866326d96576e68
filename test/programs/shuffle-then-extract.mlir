// RUN: terrace run %s | diff - %S/shuffle-then-extract.out
// RUN: terrace run %s -O0 | diff - %S/shuffle-then-extract.out
// RUN: terrace run %s --backend cranelift | diff - %S/shuffle-then-extract.out

// Slices and elements taken from a two-input shuffle come from the right lanes of the right input.
memref.global "private" @inputs : memref<3xindex> = dense<[0, 7, 13]>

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
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %key = arith.index_cast %n : index to i32
  %m = func.call @random_i32(%c16, %key) : (index, i32) -> memref<?xi32>
  %a = vector.load %m[%c0] : memref<?xi32>, vector<8xi32>
  %b = vector.load %m[%c8] : memref<?xi32>, vector<8xi32>
  %s = vector.shuffle %a, %b [15, 0, 9, 3, 3, 12, 6, 8] : vector<8xi32>, vector<8xi32>
  %h = vector.extract_strided_slice %s {offsets = [4], sizes = [4], strides = [1]} : vector<8xi32> to vector<4xi32>
  %e = vector.extract %s[2] : i32 from vector<8xi32>
  %lane = arith.remui %n, %c8 : index
  %d = vector.extract %s[%lane] : i32 from vector<8xi32>
  %o = vector.extract_strided_slice %s {offsets = [1], sizes = [3], strides = [1]} : vector<8xi32> to vector<3xi32>
  %u = vector.shuffle %h, %s [11, 0, 5] : vector<4xi32>, vector<8xi32>
  vector.print %s : vector<8xi32>
  vector.print %h : vector<4xi32>
  vector.print %e : i32
  vector.print %d : i32
  vector.print %o : vector<3xi32>
  vector.print %u : vector<3xi32>
  memref.dealloc %m : memref<?xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %inputs = memref.get_global @inputs : memref<3xindex>
  scf.for %k = %c0 to %c3 step %c1 {
    %n = memref.load %inputs[%k] : memref<3xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
