// RUN: terrace run %s | diff - %S/zero-d-create-mask.out
// RUN: terrace run %s -O0 | diff - %S/zero-d-create-mask.out
// RUN: terrace run %s --backend cranelift | diff - %S/zero-d-create-mask.out

// A 0-D create_mask is set exactly when its one operand is positive; a 0-D constant_mask is fixed.
memref.global "private" @inputs : memref<6xindex> = dense<[0, 1, 2, -1, -7, 1000]>

func.func private @test(%n: index) {
  %m = vector.create_mask %n : vector<i1>
  vector.print %m : vector<i1>
  %on = vector.constant_mask [1] : vector<i1>
  %off = vector.constant_mask [0] : vector<i1>
  %a = arith.andi %m, %on : vector<i1>
  %o = arith.ori %m, %off : vector<i1>
  %x = arith.xori %m, %on : vector<i1>
  vector.print %a : vector<i1>
  vector.print %o : vector<i1>
  vector.print %x : vector<i1>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %inputs = memref.get_global @inputs : memref<6xindex>
  scf.for %k = %c0 to %c6 step %c1 {
    %n = memref.load %inputs[%k] : memref<6xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
