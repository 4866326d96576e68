// RUN: terrace run %s | diff - %S/generic-with-floordiv-and-mod-maps.out
// RUN: terrace run %s -O0 | diff - %S/generic-with-floordiv-and-mod-maps.out
// RUN: terrace run %s --backend cranelift | diff - %S/generic-with-floordiv-and-mod-maps.out

// Input maps with floordiv and mod repeat elements correctly at every length, also across any tile
// boundary.
memref.global "private" @inputs : memref<7xindex> = dense<[0, 1, 7, 8, 17, 33, 1000]>

func.func private @pattern_1d_i32(%n0: index, %s0: index) -> tensor<?xi32> {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %c19 = arith.constant 19 : index
  %t = tensor.generate %n0 {
  ^bb0(%i0: index):
    %a0 = arith.muli %s0, %c7 : index
    %b0 = arith.addi %i0, %c3 : index
    %q0 = arith.muli %b0, %i0 : index
    %s1 = arith.addi %a0, %q0 : index
    %r = arith.remui %s1, %c19 : index
    %d = arith.subi %r, %c9 : index
    %e = arith.index_cast %d : index to i32
    tensor.yield %e : i32
  } : tensor<?xi32>
  return %t : tensor<?xi32>
}

func.func private @checksum_1d_i32(%m: tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c31_i32 = arith.constant 31 : i32
  %n0 = tensor.dim %m, %c0 : tensor<?xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%h0 = %c0_i32) -> (i32) {
    %v = tensor.extract %m[%i0] : tensor<?xi32>
    %p = arith.muli %h0, %c31_i32 : i32
    %r1 = arith.addi %p, %v : i32
    scf.yield %r1 : i32
  }
  vector.print %r0 : i32
  return
}

func.func private @test(%n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c20_i32 = arith.constant 20 : i32
  %third = arith.ceildivui %n, %c3 : index
  %a = func.call @pattern_1d_i32(%third, %c1) : (index, index) -> tensor<?xi32>
  %b = func.call @pattern_1d_i32(%c5, %c2) : (index, index) -> tensor<?xi32>
  %e = tensor.empty(%n) : tensor<?xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 3)>, affine_map<(i) -> (i mod 5)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a, %b : tensor<?xi32>, tensor<?xi32>) outs(%e : tensor<?xi32>) {
  ^bb0(%x: i32, %y: i32, %o: i32):
    %p = arith.muli %x, %c20_i32 : i32
    %s = arith.addi %p, %y : i32
    linalg.yield %s : i32
  } -> tensor<?xi32>
  func.call @checksum_1d_i32(%r) : (tensor<?xi32>) -> ()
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
