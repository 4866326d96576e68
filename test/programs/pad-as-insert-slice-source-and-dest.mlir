// RUN: terrace run %s | diff - %S/pad-as-insert-slice-source-and-dest.out
// RUN: terrace run %s -O0 | diff - %S/pad-as-insert-slice-source-and-dest.out
// RUN: terrace run %s --backend cranelift | diff - %S/pad-as-insert-slice-source-and-dest.out

// One padded tensor is the source of one insert_slice and the destination of another, and is
// itself unchanged by both.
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

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c0_i32 = arith.constant 0 : i32
  %c20_i32 = arith.constant 20 : i32
  %c70_i32 = arith.constant 70 : i32
  %c80_i32 = arith.constant 80 : i32
  %t = func.call @pattern_2d_i32(%n, %c2, %n) : (index, index, index) -> tensor<?x?xi32>
  %hi = arith.subi %c3, %n : index
  %p = tensor.pad %t low[0, 0] high[%hi, 1] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %c20_i32 : i32
  } : tensor<?x?xi32> to tensor<3x3xi32>
  %e = tensor.empty() : tensor<4x5xi32>
  %big = linalg.fill ins(%c70_i32 : i32) outs(%e : tensor<4x5xi32>) -> tensor<4x5xi32>
  %small = tensor.splat %c80_i32 : tensor<2x2xi32>
  %a = tensor.insert_slice %p into %big[1, 2] [3, 3] [1, 1] : tensor<3x3xi32> into tensor<4x5xi32>
  %b = tensor.insert_slice %small into %p[1, 0] [2, 2] [1, 1] : tensor<2x2xi32> into tensor<3x3xi32>
  %shown1 = vector.transfer_read %a[%c0, %c0], %c0_i32 : tensor<4x5xi32>, vector<4x5xi32>
  vector.print %shown1 : vector<4x5xi32>
  %shown2 = vector.transfer_read %b[%c0, %c0], %c0_i32 : tensor<3x3xi32>, vector<3x3xi32>
  vector.print %shown2 : vector<3x3xi32>
  %shown3 = vector.transfer_read %p[%c0, %c0], %c0_i32 : tensor<3x3xi32>, vector<3x3xi32>
  vector.print %shown3 : vector<3x3xi32>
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
