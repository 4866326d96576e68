// RUN: terrace run %s | diff - %S/switch-as-lookup-table.out
// RUN: terrace run %s -O0 | diff - %S/switch-as-lookup-table.out
// RUN: terrace run %s --backend cranelift | diff - %S/switch-as-lookup-table.out

// A nearly dense switch of constants has negative cases, a hole and one far case; everything else
// takes the default.
memref.global "private" @inputs : memref<14xi32> = dense<[-2147483648, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 256, 2147483646, 2147483647]>

func.func private @lookup(%x: i32) -> i32 {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %cm7_i32 = arith.constant -7 : i32
  %c13_i32 = arith.constant 13 : i32
  %c40_i32 = arith.constant 40 : i32
  %c55_i32 = arith.constant 55 : i32
  %c900_i32 = arith.constant 900 : i32
  %cm2147483648_i32 = arith.constant -2147483648 : i32
  cf.switch %x : i32, [
  default: ^done(%c55_i32 : i32),
  -2: ^done(%c40_i32 : i32),
  -1: ^done(%cm7_i32 : i32),
  0: ^done(%c13_i32 : i32),
  1: ^done(%c13_i32 : i32),
  3: ^done(%c900_i32 : i32),
  4: ^done(%c0_i32 : i32),
  5: ^done(%cm2147483648_i32 : i32),
  2147483647: ^done(%c1_i32 : i32)
  ]
^done(%r: i32):
  return %r : i32
}

func.func private @test(%n: i32) {
  %r = func.call @lookup(%n) : (i32) -> i32
  vector.print %r : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c14 = arith.constant 14 : index
  %inputs = memref.get_global @inputs : memref<14xi32>
  scf.for %k = %c0 to %c14 step %c1 {
    %n = memref.load %inputs[%k] : memref<14xi32>
    func.call @test(%n) : (i32) -> ()
  }
  return
}
