// RUN: terrace run %s | diff - %S/masked-read-then-full-write.out
// RUN: terrace run %s -O0 | diff - %S/masked-read-then-full-write.out
// RUN: terrace run %s --backend cranelift | diff - %S/masked-read-then-full-write.out

// Reading a tensor under a mask and writing the vector over another tensor is not a plain copy:
// lanes that are off hold the padding.
memref.global "private" @inputs : memref<4xindex> = dense<[0, 1, 4, 6]>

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

func.func private @copy(%src: tensor<6xi32>, %dst: tensor<6xi32>, %n: index) -> tensor<6xi32> {
  %c0 = arith.constant 0 : index
  %cm1_i32 = arith.constant -1 : i32
  %m = vector.create_mask %n : vector<6xi1>
  %v = vector.transfer_read %src[%c0], %cm1_i32, %m {in_bounds = [true]} : tensor<6xi32>, vector<6xi32>
  %w = vector.transfer_write %v, %dst[%c0] {in_bounds = [true]} : vector<6xi32>, tensor<6xi32>
  return %w : tensor<6xi32>
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %c0_i32 = arith.constant 0 : i32
  %c50_i32 = arith.constant 50 : i32
  %d = func.call @pattern_1d_i32(%c6, %n) : (index, index) -> tensor<?xi32>
  %src = tensor.cast %d : tensor<?xi32> to tensor<6xi32>
  %dst = tensor.splat %c50_i32 : tensor<6xi32>
  %r = func.call @copy(%src, %dst, %n) : (tensor<6xi32>, tensor<6xi32>, index) -> tensor<6xi32>
  %shown1 = vector.transfer_read %r[%c0], %c0_i32 : tensor<6xi32>, vector<6xi32>
  vector.print %shown1 : vector<6xi32>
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
