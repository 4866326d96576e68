// RUN: terrace run %s | diff - %S/negated-fma-keeps-zero-sign.out
// RUN: terrace run %s -O0 | diff - %S/negated-fma-keeps-zero-sign.out
// RUN: terrace run %s --backend cranelift | diff - %S/negated-fma-keeps-zero-sign.out

// Negating an fma is not the same as an fma of negated operands when the result is zero, and
// adding zero is not a no-op.
memref.global "private" @test_lhs : memref<4xf32> = dense<[0.0, -0.0, 2.0, -2.0]>
memref.global "private" @test_rhs : memref<4xf32> = dense<[0.0, -0.0, 2.0, -2.0]>

func.func private @test(%x: f32, %z: f32) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %f = math.fma %x, %c1_f32, %z : f32
  %a = arith.negf %f : f32
  %nx = arith.negf %x : f32
  %nz = arith.negf %z : f32
  %b = math.fma %nx, %c1_f32, %nz : f32
  %p = arith.addf %x, %c0_f32 : f32
  %q = arith.subf %c0_f32, %z : f32
  %v = vector.from_elements %a, %b, %p, %q : vector<4xf32>
  vector.print %v : vector<4xf32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %xs = memref.get_global @test_lhs : memref<4xf32>
  %ys = memref.get_global @test_rhs : memref<4xf32>
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %x = memref.load %xs[%i] : memref<4xf32>
      %y = memref.load %ys[%j] : memref<4xf32>
      func.call @test(%x, %y) : (f32, f32) -> ()
    }
  }
  return
}
