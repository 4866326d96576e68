// RUN: terrace run %s | diff - %S/two-entry-loop-rotates-arguments.out
// RUN: terrace run %s -O0 | diff - %S/two-entry-loop-rotates-arguments.out
// RUN: terrace run %s --backend cranelift | diff - %S/two-entry-loop-rotates-arguments.out

// A loop with two entry blocks swaps and rotates its block arguments, which are all assigned at
// once.
memref.global "private" @inputs : memref<7xi32> = dense<[0, 1, 7, 8, 17, 33, 1000]>

func.func private @test(%n: i32) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c20_i32 = arith.constant 20 : i32
  %c300_i32 = arith.constant 300 : i32
  %odd = arith.trunci %n : i32 to i1
  cf.cond_br %odd, ^rotate(%c1_i32, %c20_i32, %c300_i32, %c0_i32 : i32, i32, i32, i32), ^swap(%c1_i32, %c20_i32, %c300_i32, %c0_i32 : i32, i32, i32, i32)
^rotate(%a: i32, %b: i32, %d: i32, %i: i32):
  %i1 = arith.addi %i, %c1_i32 : i32
  %s = arith.addi %a, %i1 : i32
  %go = arith.cmpi slt, %i1, %n : i32
  cf.cond_br %go, ^swap(%b, %d, %s, %i1 : i32, i32, i32, i32), ^done(%b, %d, %s : i32, i32, i32)
^swap(%x: i32, %y: i32, %z: i32, %j: i32):
  %j1 = arith.addi %j, %c1_i32 : i32
  %again = arith.cmpi slt, %j1, %n : i32
  cf.cond_br %again, ^rotate(%y, %x, %z, %j1 : i32, i32, i32, i32), ^done(%y, %x, %z : i32, i32, i32)
^done(%p: i32, %q: i32, %r: i32):
  vector.print %p : i32
  vector.print %q : i32
  vector.print %r : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %inputs = memref.get_global @inputs : memref<7xi32>
  scf.for %k = %c0 to %c7 step %c1 {
    %n = memref.load %inputs[%k] : memref<7xi32>
    func.call @test(%n) : (i32) -> ()
  }
  return
}
