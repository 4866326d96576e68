// RUN: terrace run %s | diff - %S/pad-slice-pad-chain.out
// RUN: terrace run %s -O0 | diff - %S/pad-slice-pad-chain.out
// RUN: terrace run %s --backend cranelift | diff - %S/pad-slice-pad-chain.out

// Slicing and padding the columns, then slicing and padding the rows, gives one tile padded on
// both sides.
memref.global "private" @test_lhs : memref<3xindex> = dense<[0, 3, 6]>
memref.global "private" @test_rhs : memref<2xindex> = dense<[0, 4]>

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

func.func private @test(%r: index, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c0_i32 = arith.constant 0 : i32
  %c40_i32 = arith.constant 40 : i32
  %d = func.call @pattern_2d_i32(%c7, %c6, %c1) : (index, index, index) -> tensor<?x?xi32>
  %t = tensor.cast %d : tensor<?x?xi32> to tensor<7x6xi32>
  %w = affine.min affine_map<(d0) -> (4, 6 - d0)>(%k)
  %h = affine.min affine_map<(d0) -> (3, 7 - d0)>(%r)
  %pw = arith.subi %c4, %w : index
  %ph = arith.subi %c3, %h : index
  %a = tensor.extract_slice %t[0, %k] [7, %w] [1, 1] : tensor<7x6xi32> to tensor<7x?xi32>
  %b = tensor.pad %a low[0, 0] high[0, %pw] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %c40_i32 : i32
  } : tensor<7x?xi32> to tensor<7x4xi32>
  %e = tensor.extract_slice %b[%r, 0] [%h, 4] [1, 1] : tensor<7x4xi32> to tensor<?x4xi32>
  %g = tensor.pad %e low[0, 0] high[%ph, 0] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %c40_i32 : i32
  } : tensor<?x4xi32> to tensor<3x4xi32>
  %shown1 = vector.transfer_read %g[%c0, %c0], %c0_i32 : tensor<3x4xi32>, vector<3x4xi32>
  vector.print %shown1 : vector<3x4xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %xs = memref.get_global @test_lhs : memref<3xindex>
  %ys = memref.get_global @test_rhs : memref<2xindex>
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %j = %c0 to %c2 step %c1 {
      %x = memref.load %xs[%i] : memref<3xindex>
      %y = memref.load %ys[%j] : memref<2xindex>
      func.call @test(%x, %y) : (index, index) -> ()
    }
  }
  return
}
