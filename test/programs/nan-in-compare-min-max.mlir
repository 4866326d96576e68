// RUN: terrace run %s | diff - %S/nan-in-compare-min-max.out
// RUN: terrace run %s -O0 | diff - %S/nan-in-compare-min-max.out
// RUN: terrace run %s --backend cranelift | diff - %S/nan-in-compare-min-max.out

// Every cmpf predicate and every kind of min and max, with NaN on either side. A NaN result is
// printed as 999.
memref.global "private" @test_lhs : memref<4xf32> = dense<[0x7FC00000, 0xFF800000, -1.5, 2.0]>
memref.global "private" @test_rhs : memref<4xf32> = dense<[0x7FC00000, 0xFF800000, -1.5, 2.0]>

func.func private @test(%x: f32, %y: f32) {
  %oeq = arith.cmpf oeq, %x, %y : f32
  %ogt = arith.cmpf ogt, %x, %y : f32
  %oge = arith.cmpf oge, %x, %y : f32
  %olt = arith.cmpf olt, %x, %y : f32
  %ole = arith.cmpf ole, %x, %y : f32
  %one = arith.cmpf one, %x, %y : f32
  %ord = arith.cmpf ord, %x, %y : f32
  %ueq = arith.cmpf ueq, %x, %y : f32
  %ugt = arith.cmpf ugt, %x, %y : f32
  %uge = arith.cmpf uge, %x, %y : f32
  %ult = arith.cmpf ult, %x, %y : f32
  %ule = arith.cmpf ule, %x, %y : f32
  %une = arith.cmpf une, %x, %y : f32
  %uno = arith.cmpf uno, %x, %y : f32
  %all = vector.from_elements %oeq, %ogt, %oge, %olt, %ole, %one, %ord, %ueq, %ugt, %uge, %ult, %ule, %une, %uno : vector<14xi1>
  vector.print %all : vector<14xi1>
  %a = arith.maximumf %x, %y : f32
  %b = arith.minimumf %x, %y : f32
  %d = arith.maxnumf %x, %y : f32
  %e = arith.minnumf %x, %y : f32
  %s = arith.select %ogt, %x, %y : f32
  %v = vector.from_elements %a, %b, %d, %e, %s : vector<5xf32>
  %mark = arith.constant dense<999.0> : vector<5xf32>
  %nan = arith.cmpf uno, %v, %v : vector<5xf32>
  %w = arith.select %nan, %mark, %v : vector<5xi1>, vector<5xf32>
  vector.print %w : vector<5xf32>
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
