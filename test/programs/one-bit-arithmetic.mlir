// RUN: terrace run %s | diff - %S/one-bit-arithmetic.out
// RUN: terrace run %s -O0 | diff - %S/one-bit-arithmetic.out
// RUN: terrace run %s --backend cranelift | diff - %S/one-bit-arithmetic.out

// In i1, true is -1 when signed and 1 when unsigned: this decides comparisons, min, max,
// extensions and conversions.
memref.global "private" @test_lhs : memref<2xi1> = dense<[false, true]>
memref.global "private" @test_rhs : memref<2xi1> = dense<[false, true]>

func.func private @test(%x: i1, %y: i1) {
  %true = arith.constant true
  %false = arith.constant false
  %a = arith.addi %x, %y : i1
  %b = arith.muli %x, %y : i1
  %d = arith.cmpi slt, %x, %y : i1
  %e = arith.cmpi ult, %x, %y : i1
  %f = arith.maxsi %x, %y : i1
  %g = arith.maxui %x, %y : i1
  %h = arith.divui %x, %true : i1
  %i = arith.shrsi %y, %false : i1
  %j = arith.ceildivui %y, %true : i1
  %v = vector.from_elements %a, %b, %d, %e, %f, %g, %h, %i, %j : vector<9xi1>
  %s = arith.extsi %a : i1 to i32
  %u = arith.extui %a : i1 to i32
  %r = arith.sitofp %a : i1 to f32
  vector.print %v : vector<9xi1>
  vector.print %s : i32
  vector.print %u : i32
  vector.print %r : f32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %xs = memref.get_global @test_lhs : memref<2xi1>
  %ys = memref.get_global @test_rhs : memref<2xi1>
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %c0 to %c2 step %c1 {
      %x = memref.load %xs[%i] : memref<2xi1>
      %y = memref.load %ys[%j] : memref<2xi1>
      func.call @test(%x, %y) : (i1, i1) -> ()
    }
  }
  return
}
