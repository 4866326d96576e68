// RUN: terrace run %s | diff - %S/transfer-out-of-bounds-in-unit-dim.out
// RUN: terrace run %s -O0 | diff - %S/transfer-out-of-bounds-in-unit-dim.out
// RUN: terrace run %s --backend cranelift | diff - %S/transfer-out-of-bounds-in-unit-dim.out

// A transfer that is out of bounds in a trailing dimension of size one writes nothing and reads
// padding.
memref.global "private" @inputs : memref<2xindex> = dense<[0, 1]>

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %cm2_i32 = arith.constant -2 : i32
  %m = memref.alloc() : memref<4x1xi32>
  linalg.fill ins(%c1_i32 : i32) outs(%m : memref<4x1xi32>)
  %v = arith.constant dense<[[5], [6], [7]]> : vector<3x1xi32>
  vector.transfer_write %v, %m[%c2, %n] : vector<3x1xi32>, memref<4x1xi32>
  %shown1 = vector.transfer_read %m[%c0, %c0], %c0_i32 : memref<4x1xi32>, vector<4x1xi32>
  vector.print %shown1 : vector<4x1xi32>
  %r = vector.transfer_read %m[%c1, %n], %cm2_i32 {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<4x1xi32>, vector<2x3xi32>
  vector.print %r : vector<2x3xi32>
  memref.dealloc %m : memref<4x1xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %inputs = memref.get_global @inputs : memref<2xindex>
  scf.for %k = %c0 to %c2 step %c1 {
    %n = memref.load %inputs[%k] : memref<2xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
