// RUN: terrace run %s | diff - %S/division-by-constants.out
// RUN: terrace run %s -O0 | diff - %S/division-by-constants.out
// RUN: terrace run %s --backend cranelift | diff - %S/division-by-constants.out

// Division by powers of two, by odd constants and by the extreme constants is exact for negative
// and extreme dividends.
memref.global "private" @inputs : memref<11xi32> = dense<[-2147483648, -2147483647, -17, -8, -6, -5, -1, 0, 6, 7, 2147483647]>

func.func private @test(%n: i32) {
  %cm3_i32 = arith.constant -3 : i32
  %cm5_i32 = arith.constant -5 : i32
  %c7_i32 = arith.constant 7 : i32
  %c8_i32 = arith.constant 8 : i32
  %c10_i32 = arith.constant 10 : i32
  %c16_i32 = arith.constant 16 : i32
  %cm2147483648_i32 = arith.constant -2147483648 : i32
  %a = arith.divsi %n, %c8_i32 : i32
  %b = arith.remsi %n, %c8_i32 : i32
  %d = arith.divsi %n, %c7_i32 : i32
  %e = arith.divsi %n, %cm3_i32 : i32
  %f = arith.divsi %n, %cm2147483648_i32 : i32
  %g = arith.divui %n, %c7_i32 : i32
  %h = arith.remui %n, %c10_i32 : i32
  %i = arith.divui %n, %cm5_i32 : i32
  %j = arith.floordivsi %n, %c16_i32 : i32
  %v = vector.from_elements %a, %b, %d, %e, %f, %g, %h, %i, %j : vector<9xi32>
  vector.print %v : vector<9xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c11 = arith.constant 11 : index
  %inputs = memref.get_global @inputs : memref<11xi32>
  scf.for %k = %c0 to %c11 step %c1 {
    %n = memref.load %inputs[%k] : memref<11xi32>
    func.call @test(%n) : (i32) -> ()
  }
  return
}
