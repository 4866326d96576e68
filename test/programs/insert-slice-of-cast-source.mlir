// RUN: terrace run %s | diff - %S/insert-slice-of-cast-source.out
// RUN: terrace run %s -O0 | diff - %S/insert-slice-of-cast-source.out
// RUN: terrace run %s --backend cranelift | diff - %S/insert-slice-of-cast-source.out

// A source cast to a less static type can be inserted with dynamic sizes and a stride.
memref.global "private" @inputs : memref<3xindex> = dense<[0, 1, 3]>

func.func private @pattern_2d_i32(%n0: index, %n1: index, %s0: index) -> tensor<?x?xi32> {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %c19 = arith.constant 19 : index
  %t = tensor.generate %n0, %n1 {
  ^bb0(%i0: index, %i1: index):
    %a0 = arith.muli %s0, %c7 : index
    %b0 = arith.addi %i0, %c3 : index
    %q0 = arith.muli %b0, %i0 : index
    %s1 = arith.addi %a0, %q0 : index
    %a1 = arith.muli %s1, %c7 : index
    %b1 = arith.addi %i1, %c3 : index
    %q1 = arith.muli %b1, %i1 : index
    %s2 = arith.addi %a1, %q1 : index
    %r = arith.remui %s2, %c19 : index
    %d = arith.subi %r, %c9 : index
    %e = arith.index_cast %d : index to i32
    tensor.yield %e : i32
  } : tensor<?x?xi32>
  return %t : tensor<?x?xi32>
}

func.func private @put(%row: tensor<1x?xi32>, %dst: tensor<3x7xi32>, %h: index, %w: index) -> tensor<3x7xi32> {
  %s = tensor.cast %row : tensor<1x?xi32> to tensor<?x?xi32>
  %r = tensor.insert_slice %s into %dst[2, 1] [%h, %w] [1, 2] : tensor<?x?xi32> into tensor<3x7xi32>
  return %r : tensor<3x7xi32>
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c0_i32 = arith.constant 0 : i32
  %d = func.call @pattern_2d_i32(%c3, %c7, %c2) : (index, index, index) -> tensor<?x?xi32>
  %dst = tensor.cast %d : tensor<?x?xi32> to tensor<3x7xi32>
  %s = func.call @pattern_2d_i32(%c1, %n, %n) : (index, index, index) -> tensor<?x?xi32>
  %row = tensor.cast %s : tensor<?x?xi32> to tensor<1x?xi32>
  %r = func.call @put(%row, %dst, %c1, %n) : (tensor<1x?xi32>, tensor<3x7xi32>, index, index) -> tensor<3x7xi32>
  %shown1 = vector.transfer_read %r[%c0, %c0], %c0_i32 : tensor<3x7xi32>, vector<3x7xi32>
  vector.print %shown1 : vector<3x7xi32>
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
