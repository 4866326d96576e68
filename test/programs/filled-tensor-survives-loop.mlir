// RUN: terrace run %s | diff - %S/filled-tensor-survives-loop.out
// RUN: terrace run %s -O0 | diff - %S/filled-tensor-survives-loop.out
// RUN: terrace run %s --backend cranelift | diff - %S/filled-tensor-survives-loop.out

// A tensor filled before a loop keeps its value although the loop writes into the same
// tensor.empty.
memref.global "private" @inputs : memref<3xindex> = dense<[0, 1, 3]>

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

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c0_i32 = arith.constant 0 : i32
  %c100_i32 = arith.constant 100 : i32
  %d = func.call @pattern_1d_i32(%c4, %n) : (index, index) -> tensor<?xi32>
  %x = tensor.cast %d : tensor<?xi32> to tensor<4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %base = linalg.fill ins(%c100_i32 : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  scf.for %i = %c0 to %n step %c1 {
    %y = linalg.map { arith.subi } ins(%base, %x : tensor<4xi32>, tensor<4xi32>) outs(%e : tensor<4xi32>)
    %shown1 = vector.transfer_read %y[%c0], %c0_i32 : tensor<4xi32>, vector<4xi32>
    vector.print %shown1 : vector<4xi32>
  }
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
