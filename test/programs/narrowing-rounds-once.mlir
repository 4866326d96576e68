// RUN: terrace run %s | diff - %S/narrowing-rounds-once.out
// RUN: terrace run %s -O0 | diff - %S/narrowing-rounds-once.out
// RUN: terrace run %s --backend cranelift | diff - %S/narrowing-rounds-once.out

// Narrowing f64 to f16 or bf16 rounds once: going through f32 would turn values just above a tie
// into a tie.
memref.global "private" @inputs : memref<4xi64> = dense<[4607184617823272960, 4607184617823272961, 4607200010986061824, 4607200010986061825]>

func.func private @test(%bits: i64) {
  %x = arith.bitcast %bits : i64 to f64
  %h = arith.truncf %x : f64 to f16
  %hb = arith.bitcast %h : f16 to i16
  %b = arith.truncf %x : f64 to bf16
  %bb = arith.bitcast %b : bf16 to i16
  vector.print %hb : i16
  vector.print %bb : i16
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %inputs = memref.get_global @inputs : memref<4xi64>
  scf.for %k = %c0 to %c4 step %c1 {
    %n = memref.load %inputs[%k] : memref<4xi64>
    func.call @test(%n) : (i64) -> ()
  }
  return
}
