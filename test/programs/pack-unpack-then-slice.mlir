// RUN: terrace run %s | diff - %S/pack-unpack-then-slice.out
// RUN: terrace run %s -O0 | diff - %S/pack-unpack-then-slice.out
// RUN: terrace run %s --backend cranelift | diff - %S/pack-unpack-then-slice.out

// Packing pads the last partial tile; a slice of the unpacked result may also cut a dimension that
// was not tiled.
memref.global "private" @inputs : memref<2xindex> = dense<[0, 5]>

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
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c0_i32 = arith.constant 0 : i32
  %c44_i32 = arith.constant 44 : i32
  %d = func.call @pattern_2d_i32(%c3, %c7, %n) : (index, index, index) -> tensor<?x?xi32>
  %t = tensor.cast %d : tensor<?x?xi32> to tensor<3x7xi32>
  %e = tensor.empty() : tensor<3x2x4xi32>
  %p = linalg.pack %t padding_value(%c44_i32 : i32) inner_dims_pos = [1] inner_tiles = [4] into %e : tensor<3x7xi32> -> tensor<3x2x4xi32>
  %shown1 = vector.transfer_read %p[%c0, %c0, %c0], %c0_i32 : tensor<3x2x4xi32>, vector<3x2x4xi32>
  vector.print %shown1 : vector<3x2x4xi32>
  %o = tensor.empty() : tensor<3x8xi32>
  %u = linalg.unpack %p inner_dims_pos = [1] inner_tiles = [4] into %o : tensor<3x2x4xi32> -> tensor<3x8xi32>
  %s = tensor.extract_slice %u[0, 0] [2, 6] [1, 1] : tensor<3x8xi32> to tensor<2x6xi32>
  %shown2 = vector.transfer_read %s[%c0, %c0], %c0_i32 : tensor<2x6xi32>, vector<2x6xi32>
  vector.print %shown2 : vector<2x6xi32>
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
