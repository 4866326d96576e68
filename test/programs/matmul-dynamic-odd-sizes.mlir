// RUN: terrace run %s | diff - %S/matmul-dynamic-odd-sizes.out
// RUN: terrace run %s -O0 | diff - %S/matmul-dynamic-odd-sizes.out
// RUN: terrace run %s --backend cranelift | diff - %S/matmul-dynamic-odd-sizes.out

// Matmul with dynamic, odd and empty sizes adds its product to the initial output.
memref.global "private" @test_lhs : memref<5xindex> = dense<[0, 1, 7, 17, 65]>
memref.global "private" @test_rhs : memref<4xindex> = dense<[0, 1, 8, 33]>

func.func private @pattern_2d_f32(%n0: index, %n1: index, %s0: index) -> tensor<?x?xf32> {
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
    %w = arith.index_cast %d : index to i32
    %e = arith.sitofp %w : i32 to f32
    tensor.yield %e : f32
  } : tensor<?x?xf32>
  return %t : tensor<?x?xf32>
}

func.func private @checksum_2d_f32(%m: tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c31_i32 = arith.constant 31 : i32
  %n0 = tensor.dim %m, %c0 : tensor<?x?xf32>
  %n1 = tensor.dim %m, %c1 : tensor<?x?xf32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%h0 = %c0_i32) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %n1 step %c1 iter_args(%h1 = %h0) -> (i32) {
      %v = tensor.extract %m[%i0, %i1] : tensor<?x?xf32>
      %w = arith.fptosi %v : f32 to i32
      %p = arith.muli %h1, %c31_i32 : i32
      %r2 = arith.addi %p, %w : i32
      scf.yield %r2 : i32
    }
    scf.yield %r1 : i32
  }
  vector.print %r0 : i32
  return
}

func.func private @test(%m: index, %k: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n = arith.addi %m, %c2 : index
  %a = func.call @pattern_2d_f32(%m, %k, %c1) : (index, index, index) -> tensor<?x?xf32>
  %b = func.call @pattern_2d_f32(%k, %n, %c2) : (index, index, index) -> tensor<?x?xf32>
  %o = func.call @pattern_2d_f32(%m, %n, %c3) : (index, index, index) -> tensor<?x?xf32>
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%o : tensor<?x?xf32>) -> tensor<?x?xf32>
  func.call @checksum_2d_f32(%r) : (tensor<?x?xf32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %xs = memref.get_global @test_lhs : memref<5xindex>
  %ys = memref.get_global @test_rhs : memref<4xindex>
  scf.for %i = %c0 to %c5 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %x = memref.load %xs[%i] : memref<5xindex>
      %y = memref.load %ys[%j] : memref<4xindex>
      func.call @test(%x, %y) : (index, index) -> ()
    }
  }
  return
}
