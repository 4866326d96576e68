// RUN: terrace run %s | diff - %S/zero-d-compare-select-bitcast.out
// RUN: terrace run %s -O0 | diff - %S/zero-d-compare-select-bitcast.out
// RUN: terrace run %s --backend cranelift | diff - %S/zero-d-compare-select-bitcast.out

// Broadcast, cmpi, select, bitcast and extract work on 0-D vectors as on one scalar.
memref.global "private" @test_lhs : memref<3xi32> = dense<[-5, 0, 1078530011]>
memref.global "private" @test_rhs : memref<2xi32> = dense<[1065353216, -1069547520]>

func.func private @test(%x: i32, %y: i32) {
  %a = vector.broadcast %x : i32 to vector<i32>
  %b = vector.broadcast %y : i32 to vector<i32>
  %s = arith.cmpi slt, %a, %b : vector<i32>
  %u = arith.cmpi ult, %a, %b : vector<i32>
  vector.print %s : vector<i1>
  vector.print %u : vector<i1>
  %m = arith.select %s, %b, %a : vector<i1>, vector<i32>
  %e = vector.extract %m[] : i32 from vector<i32>
  vector.print %e : i32
  %f = vector.bitcast %b : vector<i32> to vector<f32>
  vector.print %f : vector<f32>
  %w = vector.broadcast %m : vector<i32> to vector<2x3xi32>
  vector.print %w : vector<2x3xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %xs = memref.get_global @test_lhs : memref<3xi32>
  %ys = memref.get_global @test_rhs : memref<2xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %j = %c0 to %c2 step %c1 {
      %x = memref.load %xs[%i] : memref<3xi32>
      %y = memref.load %ys[%j] : memref<2xi32>
      func.call @test(%x, %y) : (i32, i32) -> ()
    }
  }
  return
}
