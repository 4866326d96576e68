// RUN: terrace run %s | diff - %S/f16-rounding-and-subnormals.out
// RUN: terrace run %s -O0 | diff - %S/f16-rounding-and-subnormals.out
// RUN: terrace run %s --backend cranelift | diff - %S/f16-rounding-and-subnormals.out

// Narrowing f32 to f16 rounds ties to even, overflows to infinity and keeps subnormals; widening
// is exact. Bits are printed.
memref.global "private" @inputs : memref<13xi32> = dense<[0, -2147483648, 1065357312, 1065365504, 1065357313, 1199562752, 1199566847, 1199566848, 855638016, 855638017, 868220928, 947896320, -8388608]>

func.func private @test(%bits: i32) {
  %c1_f16 = arith.constant 1.0 : f16
  %x = arith.bitcast %bits : i32 to f32
  %h = arith.truncf %x : f32 to f16
  %hb = arith.bitcast %h : f16 to i16
  %back = arith.extf %h : f16 to f32
  %bb = arith.bitcast %back : f32 to i32
  %t = arith.addf %h, %c1_f16 : f16
  %u = arith.subf %t, %c1_f16 : f16
  %ub = arith.bitcast %u : f16 to i16
  vector.print %hb : i16
  vector.print %bb : i32
  vector.print %ub : i16
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c13 = arith.constant 13 : index
  %inputs = memref.get_global @inputs : memref<13xi32>
  scf.for %k = %c0 to %c13 step %c1 {
    %n = memref.load %inputs[%k] : memref<13xi32>
    func.call @test(%n) : (i32) -> ()
  }
  return
}
