// RUN: terrace run %s | diff - %S/insert-slice-adds-inner-unit-dim.out
// RUN: terrace run %s -O0 | diff - %S/insert-slice-adds-inner-unit-dim.out
// RUN: terrace run %s --backend cranelift | diff - %S/insert-slice-adds-inner-unit-dim.out

// An insert_slice that adds a unit dimension in the middle keeps its meaning when its dynamic
// sizes turn out to be constants.
memref.global "private" @inputs : memref<2xindex> = dense<[0, 3]>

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

func.func private @pattern_4d_i32(%n0: index, %n1: index, %n2: index, %n3: index, %s0: index) -> tensor<?x?x?x?xi32> {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %c19 = arith.constant 19 : index
  %t = tensor.generate %n0, %n1, %n2, %n3 {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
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
    %a3 = arith.muli %s3, %c7 : index
    %b3 = arith.addi %i3, %c3 : index
    %q3 = arith.muli %b3, %i3 : index
    %s4 = arith.addi %a3, %q3 : index
    %r = arith.remui %s4, %c19 : index
    %d = arith.subi %r, %c9 : index
    %e = arith.index_cast %d : index to i32
    tensor.yield %e : i32
  } : tensor<?x?x?x?xi32>
  return %t : tensor<?x?x?x?xi32>
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c0_i32 = arith.constant 0 : i32
  %d = func.call @pattern_4d_i32(%c2, %c3, %c2, %c3, %n) : (index, index, index, index, index) -> tensor<?x?x?x?xi32>
  %dst = tensor.cast %d : tensor<?x?x?x?xi32> to tensor<2x3x2x3xi32>
  %s = func.call @pattern_3d_i32(%c1, %c2, %c2, %c5) : (index, index, index, index) -> tensor<?x?x?xi32>
  %src = tensor.cast %s : tensor<?x?x?xi32> to tensor<1x?x?xi32>
  %r = tensor.insert_slice %src into %dst[1, 1, 0, 0] [1, %c2, 1, %c2] [1, 1, 1, 1] : tensor<1x?x?xi32> into tensor<2x3x2x3xi32>
  %shown1 = vector.transfer_read %r[%c0, %c0, %c0, %c0], %c0_i32 : tensor<2x3x2x3xi32>, vector<2x3x2x3xi32>
  vector.print %shown1 : vector<2x3x2x3xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %inputs = memref.get_global @inputs : memref<2xindex>
  scf.for %k = %c0 to %c2 step %c1 {
    %n = memref.load %inputs[%k] : memref<2xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
