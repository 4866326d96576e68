// RUN: terrace run %s | diff - %S/depthwise-conv-and-sum-pool.out
// RUN: terrace run %s -O0 | diff - %S/depthwise-conv-and-sum-pool.out
// RUN: terrace run %s --backend cranelift | diff - %S/depthwise-conv-and-sum-pool.out

// A strided, dilated depthwise convolution and a sum pooling share one input and one initial
// output.
memref.global "private" @inputs : memref<4xindex> = dense<[1, 7, 8, 33]>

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

func.func private @checksum_3d_i32(%m: tensor<?x?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c0_i32 = arith.constant 0 : i32
  %c31_i32 = arith.constant 31 : i32
  %n0 = tensor.dim %m, %c0 : tensor<?x?x?xi32>
  %n1 = tensor.dim %m, %c1 : tensor<?x?x?xi32>
  %n2 = tensor.dim %m, %c2 : tensor<?x?x?xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%h0 = %c0_i32) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %n1 step %c1 iter_args(%h1 = %h0) -> (i32) {
      %r2 = scf.for %i2 = %c0 to %n2 step %c1 iter_args(%h2 = %h1) -> (i32) {
        %v = tensor.extract %m[%i0, %i1, %i2] : tensor<?x?x?xi32>
        %p = arith.muli %h2, %c31_i32 : i32
        %r3 = arith.addi %p, %v : i32
        scf.yield %r3 : i32
      }
      scf.yield %r2 : i32
    }
    scf.yield %r1 : i32
  }
  vector.print %r0 : i32
  return
}

func.func private @test(%n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %w = affine.apply affine_map<(d0) -> (d0 * 3 + 2)>(%n)
  %x = func.call @pattern_3d_i32(%c1, %w, %c7, %c1) : (index, index, index, index) -> tensor<?x?x?xi32>
  %k = func.call @pattern_2d_i32(%c3, %c7, %c2) : (index, index, index) -> tensor<?x?xi32>
  %o = func.call @pattern_3d_i32(%c1, %n, %c7, %c3) : (index, index, index, index) -> tensor<?x?x?xi32>
  %win = tensor.empty() : tensor<3xi32>
  %r = linalg.depthwise_conv_1d_nwc_wc {strides = dense<3> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>} ins(%x, %k : tensor<?x?x?xi32>, tensor<?x?xi32>) outs(%o : tensor<?x?x?xi32>) -> tensor<?x?x?xi32>
  %s = linalg.pooling_nwc_sum {strides = dense<3> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>} ins(%x, %win : tensor<?x?x?xi32>, tensor<3xi32>) outs(%o : tensor<?x?x?xi32>) -> tensor<?x?x?xi32>
  func.call @checksum_3d_i32(%r) : (tensor<?x?x?xi32>) -> ()
  func.call @checksum_3d_i32(%s) : (tensor<?x?x?xi32>) -> ()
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
