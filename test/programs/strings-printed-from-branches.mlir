// RUN: terrace run %s | diff - %S/strings-printed-from-branches.out
// RUN: terrace run %s -O0 | diff - %S/strings-printed-from-branches.out
// RUN: terrace run %s --backend cranelift | diff - %S/strings-printed-from-branches.out

// Strings are printed byte for byte, without an added newline, in program order with the numbers
// around them.
memref.global "private" @inputs : memref<4xindex> = dense<[0, 1, 8, 17]>

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %r = arith.remui %n, %c2 : index
  %even = arith.cmpi eq, %r, %c0 : index
  scf.if %even {
    vector.print str "even: "
  } else {
    vector.print str "100%d \"odd\"\t\\\n"
  }
  vector.print %n : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %inputs = memref.get_global @inputs : memref<4xindex>
  scf.for %k = %c0 to %c4 step %c1 {
    %n = memref.load %inputs[%k] : memref<4xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
