// RUN: terrace run %s | diff - %S/tiled-matmul-with-remainders.out
// RUN: terrace run %s -O0 | diff - %S/tiled-matmul-with-remainders.out
// RUN: terrace run %s --backend cranelift | diff - %S/tiled-matmul-with-remainders.out

// A matmul tiled by 4 rows and 3 reduction steps handles the smaller last tiles.
memref.global "private" @inputs : memref<7xindex> = dense<[0, 1, 7, 8, 12, 17, 33]>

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

func.func private @checksum_2d_i32(%m: tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c31_i32 = arith.constant 31 : i32
  %n0 = tensor.dim %m, %c0 : tensor<?x?xi32>
  %n1 = tensor.dim %m, %c1 : tensor<?x?xi32>
  %r0 = scf.for %i0 = %c0 to %n0 step %c1 iter_args(%h0 = %c0_i32) -> (i32) {
    %r1 = scf.for %i1 = %c0 to %n1 step %c1 iter_args(%h1 = %h0) -> (i32) {
      %v = tensor.extract %m[%i0, %i1] : tensor<?x?xi32>
      %p = arith.muli %h1, %c31_i32 : i32
      %r2 = arith.addi %p, %v : i32
      scf.yield %r2 : i32
    }
    scf.yield %r1 : i32
  }
  vector.print %r0 : i32
  return
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %a = func.call @pattern_2d_i32(%n, %n, %c1) : (index, index, index) -> tensor<?x?xi32>
  %b = func.call @pattern_2d_i32(%n, %c5, %c2) : (index, index, index) -> tensor<?x?xi32>
  %o = func.call @pattern_2d_i32(%n, %c5, %c3) : (index, index, index) -> tensor<?x?xi32>
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%x = %o) -> (tensor<?x?xi32>) {
    %h = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%i)[%n]
    %q = scf.for %k = %c0 to %n step %c3 iter_args(%y = %x) -> (tensor<?x?xi32>) {
      %d = affine.min affine_map<(d0)[s0] -> (3, s0 - d0)>(%k)[%n]
      %ta = tensor.extract_slice %a[%i, %k] [%h, %d] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
      %tb = tensor.extract_slice %b[%k, 0] [%d, 5] [1, 1] : tensor<?x?xi32> to tensor<?x5xi32>
      %to = tensor.extract_slice %y[%i, 0] [%h, 5] [1, 1] : tensor<?x?xi32> to tensor<?x5xi32>
      %p = linalg.matmul ins(%ta, %tb : tensor<?x?xi32>, tensor<?x5xi32>) outs(%to : tensor<?x5xi32>) -> tensor<?x5xi32>
      %z = tensor.insert_slice %p into %y[%i, 0] [%h, 5] [1, 1] : tensor<?x5xi32> into tensor<?x?xi32>
      scf.yield %z : tensor<?x?xi32>
    }
    scf.yield %q : tensor<?x?xi32>
  }
  func.call @checksum_2d_i32(%r) : (tensor<?x?xi32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %inputs = memref.get_global @inputs : memref<7xindex>
  scf.for %k = %c0 to %c7 step %c1 {
    %n = memref.load %inputs[%k] : memref<7xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
