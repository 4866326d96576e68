// RUN: terrace run %s | diff - %S/pad-of-pad.out
// RUN: terrace run %s -O0 | diff - %S/pad-of-pad.out
// RUN: terrace run %s --backend cranelift | diff - %S/pad-of-pad.out

// Two pads in a row add up; when their padding values differ both borders stay visible.
memref.global "private" @inputs : memref<3xindex> = dense<[0, 1, 2]>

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

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c0_i32 = arith.constant 0 : i32
  %c50_i32 = arith.constant 50 : i32
  %c60_i32 = arith.constant 60 : i32
  %d = func.call @pattern_2d_i32(%c2, %c2, %n) : (index, index, index) -> tensor<?x?xi32>
  %t = tensor.cast %d : tensor<?x?xi32> to tensor<2x2xi32>
  %rest = arith.subi %c2, %n : index
  %a = tensor.pad %t low[%n, 0] high[%rest, 1] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %c50_i32 : i32
  } : tensor<2x2xi32> to tensor<?x3xi32>
  %b = tensor.pad %a low[0, 1] high[1, 0] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %c50_i32 : i32
  } : tensor<?x3xi32> to tensor<?x4xi32>
  %b2 = tensor.cast %b : tensor<?x4xi32> to tensor<5x4xi32>
  %e = tensor.pad %t low[1, 0] high[0, 1] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %c50_i32 : i32
  } : tensor<2x2xi32> to tensor<3x3xi32>
  %g = tensor.pad %e low[0, 1] high[1, 1] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %c60_i32 : i32
  } : tensor<3x3xi32> to tensor<4x5xi32>
  %shown1 = vector.transfer_read %b2[%c0, %c0], %c0_i32 : tensor<5x4xi32>, vector<5x4xi32>
  vector.print %shown1 : vector<5x4xi32>
  %shown2 = vector.transfer_read %g[%c0, %c0], %c0_i32 : tensor<4x5xi32>, vector<4x5xi32>
  vector.print %shown2 : vector<4x5xi32>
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
