// RUN: terrace run %s | diff - %S/counter-values-after-loop.out
// RUN: terrace run %s -O0 | diff - %S/counter-values-after-loop.out
// RUN: terrace run %s --backend cranelift | diff - %S/counter-values-after-loop.out

// A while loop returns the first counter value that fails its test; a for loop with a nonzero
// start can scale its counter by a negative number.
memref.global "private" @inputs : memref<8xi32> = dense<[-4, 0, 1, 7, 8, 17, 33, 1000]>

func.func private @test(%n: i32) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %cm1_i32 = arith.constant -1 : i32
  %c2_i32 = arith.constant 2 : i32
  %c3_i32 = arith.constant 3 : i32
  %cm3_i32 = arith.constant -3 : i32
  %c5_i32 = arith.constant 5 : i32
  %r:2 = scf.while (%i = %c2_i32, %k = %c0_i32) : (i32, i32) -> (i32, i32) {
    %go = arith.cmpi slt, %i, %n : i32
    scf.condition(%go) %i, %k : i32, i32
  } do {
  ^bb0(%j: i32, %l: i32):
    %a = arith.addi %j, %c5_i32 : i32
    %b = arith.addi %l, %c1_i32 : i32
    scf.yield %a, %b : i32, i32
  }
  %s = scf.for %i = %c2_i32 to %n step %c3_i32 iter_args(%acc = %c0_i32) -> (i32) : i32 {
    %p = arith.muli %i, %cm3_i32 : i32
    %t = arith.addi %acc, %p : i32
    scf.yield %t : i32
  }
  %last = scf.for %i = %c2_i32 to %n step %c3_i32 iter_args(%seen = %cm1_i32) -> (i32) : i32 {
    scf.yield %i : i32
  }
  vector.print %r#0 : i32
  vector.print %r#1 : i32
  vector.print %s : i32
  vector.print %last : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %inputs = memref.get_global @inputs : memref<8xi32>
  scf.for %k = %c0 to %c8 step %c1 {
    %n = memref.load %inputs[%k] : memref<8xi32>
    func.call @test(%n) : (i32) -> ()
  }
  return
}
