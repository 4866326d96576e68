// RUN: terrace run %s | diff - %S/bf16-rounding-and-nan.out
// RUN: terrace run %s -O0 | diff - %S/bf16-rounding-and-nan.out
// RUN: terrace run %s --backend cranelift | diff - %S/bf16-rounding-and-nan.out

// Narrowing f32 to bf16 rounds ties to even, and a NaN whose payload is only in the low bits stays
// a NaN (printed as -1).
memref.global "private" @inputs : memref<11xi32> = dense<[-2147483648, 1065385984, 1065451520, 1065385985, -1082097665, 2139062271, 2139062272, 2139095040, 2143289345, 2147483647, 2139095041]>

func.func private @test(%bits: i32) {
  %cm1_i32 = arith.constant -1 : i32
  %x = arith.bitcast %bits : i32 to f32
  %h = arith.truncf %x : f32 to bf16
  %back = arith.extf %h : bf16 to f32
  %nan = arith.cmpf uno, %back, %back : f32
  %b = arith.bitcast %back : f32 to i32
  %r = arith.select %nan, %cm1_i32, %b : i32
  vector.print %nan : i1
  vector.print %r : i32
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
