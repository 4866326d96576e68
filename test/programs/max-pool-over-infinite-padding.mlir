// RUN: terrace run %s | diff - %S/max-pool-over-infinite-padding.out
// RUN: terrace run %s -O0 | diff - %S/max-pool-over-infinite-padding.out
// RUN: terrace run %s --backend cranelift | diff - %S/max-pool-over-infinite-padding.out

// Max pooling over an input padded with minus infinity never lets the padding reach the output.
memref.global "private" @inputs : memref<4xindex> = dense<[1, 3, 7, 17]>

func.func private @pattern_4d_f32(%n0: index, %n1: index, %n2: index, %n3: index, %s0: index) -> tensor<?x?x?x?xf32> {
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
    %w = arith.index_cast %d : index to i32
    %e = arith.sitofp %w : i32 to f32
    tensor.yield %e : f32
  } : tensor<?x?x?x?xf32>
  return %t : tensor<?x?x?x?xf32>
}

func.func private @checksum_4d_f32(%m: tensor<?x?x?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c0_i32 = arith.constant 0 : i32
  %c31_i32 = arith.constant 31 : i32
  %n0 = tensor.dim %m, %c0 : tensor<?x?x?x?xf32>
  %n1 = tensor.dim %m, %c1 : tensor<?x?x?x?xf32>
  %n2 = tensor.dim %m, %c2 : tensor<?x?x?x?xf32>
  %n3 = tensor.dim %m, %c3 : tensor<?x?x?x?xf32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%h0 = %c0_i32) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %n1 step %c1 iter_args(%h1 = %h0) -> (i32) {
      %r2 = scf.for %i2 = %c0 to %n2 step %c1 iter_args(%h2 = %h1) -> (i32) {
        %r3 = scf.for %i3 = %c0 to %n3 step %c1 iter_args(%h3 = %h2) -> (i32) {
          %v = tensor.extract %m[%i0, %i1, %i2, %i3] : tensor<?x?x?x?xf32>
          %w = arith.fptosi %v : f32 to i32
          %p = arith.muli %h3, %c31_i32 : i32
          %r4 = arith.addi %p, %w : i32
          scf.yield %r4 : i32
        }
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
  %ninf = arith.constant 0xFF800000 : f32
  %w = arith.muli %n, %c2 : index
  %x = func.call @pattern_4d_f32(%c1, %w, %w, %c3, %n) : (index, index, index, index, index) -> tensor<?x?x?x?xf32>
  %p = tensor.pad %x low[0, 0, 0, 0] high[0, 1, 1, 0] {
  ^bb0(%p0: index, %p1: index, %p2: index, %p3: index):
    tensor.yield %ninf : f32
  } : tensor<?x?x?x?xf32> to tensor<?x?x?x?xf32>
  %e = tensor.empty(%c1, %n, %n, %c3) : tensor<?x?x?x?xf32>
  %o = linalg.fill ins(%ninf : f32) outs(%e : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %win = tensor.empty() : tensor<3x3xf32>
  %r = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>} ins(%p, %win : tensor<?x?x?x?xf32>, tensor<3x3xf32>) outs(%o : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  func.call @checksum_4d_f32(%r) : (tensor<?x?x?x?xf32>) -> ()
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
