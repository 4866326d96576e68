// RUN: terrace run %s | diff - %S/create-mask-bound-above-32-bits.out
// RUN: terrace run %s -O0 | diff - %S/create-mask-bound-above-32-bits.out
// RUN: terrace run %s --backend cranelift | diff - %S/create-mask-bound-above-32-bits.out

// The bound of create_mask is a full index: values that do not fit in 32 bits are clamped to the
// vector size, not truncated.
memref.global "private" @inputs : memref<7xindex> = dense<[3, 2147483647, 2147483648, 4294967296, 4294967298, -4294967294, -2147483649]>

func.func private @test(%n: index) {
  %m = vector.create_mask %n : vector<5xi1>
  vector.print %m : vector<5xi1>
  %z = vector.create_mask %n : vector<i1>
  vector.print %z : vector<i1>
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
