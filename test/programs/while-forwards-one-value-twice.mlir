// RUN: terrace run %s | diff - %S/while-forwards-one-value-twice.out
// RUN: terrace run %s -O0 | diff - %S/while-forwards-one-value-twice.out
// RUN: terrace run %s --backend cranelift | diff - %S/while-forwards-one-value-twice.out

// When scf.condition forwards one scf.if result twice, both arguments of the body get the value of
// the taken branch.
memref.global "private" @inputs : memref<5xindex> = dense<[0, 1, 7, 8, 33]>

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c900 = arith.constant 900 : index
  %r:3 = scf.while (%i = %c0, %s = %c0) : (index, index) -> (index, index, index) {
    %go = arith.cmpi slt, %i, %n : index
    %v = scf.if %go -> (index) {
      %t = arith.addi %i, %c3 : index
      scf.yield %t : index
    } else {
      scf.yield %c900 : index
    }
    scf.condition(%go) %s, %v, %v : index, index, index
  } do {
  ^bb0(%sum: index, %a: index, %b: index):
    %u = arith.addi %sum, %b : index
    scf.yield %a, %u : index, index
  }
  vector.print %r#0 : index
  vector.print %r#2 : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %inputs = memref.get_global @inputs : memref<5xindex>
  scf.for %k = %c0 to %c5 step %c1 {
    %n = memref.load %inputs[%k] : memref<5xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
