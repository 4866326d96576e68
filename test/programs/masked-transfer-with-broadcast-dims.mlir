// RUN: terrace run %s | diff - %S/masked-transfer-with-broadcast-dims.out
// RUN: terrace run %s -O0 | diff - %S/masked-transfer-with-broadcast-dims.out
// RUN: terrace run %s --backend cranelift | diff - %S/masked-transfer-with-broadcast-dims.out

// A masked transfer_read whose map broadcasts middle dimensions takes a mask of lower rank than
// its result.
memref.global "private" @inputs : memref<3xindex> = dense<[0, 2, 3]>

func.func private @pattern_3d_i32(%n0: index, %n1: index, %n2: index, %s0: index) -> tensor<?x?x?xi32> {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %c19 = arith.constant 19 : index
  %t = tensor.generate %n0, %n1, %n2 {
  ^bb0(%i0: index, %i1: index, %i2: index):
    %a0 = arith.muli %s0, %c7 : index
    %b0 = arith.addi %i0, %c3 : index
    %q0 = arith.muli %b0, %i0 : index
    %s1 = arith.addi %a0, %q0 : index
    %a1 = arith.muli %s1, %c7 : index
    %b1 = arith.addi %i1, %c3 : index
    %q1 = arith.muli %b1, %i1 : index
    %s2 = arith.addi %a1, %q1 : index
    %a2 = arith.muli %s2, %c7 : index
    %b2 = arith.addi %i2, %c3 : index
    %q2 = arith.muli %b2, %i2 : index
    %s3 = arith.addi %a2, %q2 : index
    %r = arith.remui %s3, %c19 : index
    %d = arith.subi %r, %c9 : index
    %e = arith.index_cast %d : index to i32
    tensor.yield %e : i32
  } : tensor<?x?x?xi32>
  return %t : tensor<?x?x?xi32>
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c99_i32 = arith.constant 99 : i32
  %t = func.call @pattern_3d_i32(%c2, %c2, %c3, %n) : (index, index, index, index) -> tensor<?x?x?xi32>
  %m = vector.create_mask %c2, %n : vector<2x3xi1>
  %v = vector.transfer_read %t[%c0, %c1, %c0], %c99_i32, %m {in_bounds = [true, true, true], permutation_map = affine_map<(i, j, k) -> (i, 0, k)>} : tensor<?x?x?xi32>, vector<2x2x3xi32>
  vector.print %v : vector<2x2x3xi32>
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
