// RUN: terrace run %s | diff - %S/row-argmax-with-linalg-index.out
// RUN: terrace run %s -O0 | diff - %S/row-argmax-with-linalg-index.out
// RUN: terrace run %s --backend cranelift | diff - %S/row-argmax-with-linalg-index.out

// A two-result reduction finds the maximum of each row and, through linalg.index, its first
// position.
memref.global "private" @inputs : memref<7xindex> = dense<[0, 1, 7, 8, 17, 33, 1000]>

func.func private @pattern_2d_i32(%n0: index, %n1: index, %s0: index) -> tensor<?x?xi32> {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %c19 = arith.constant 19 : index
  %t = tensor.generate %n0, %n1 {
  ^bb0(%i0: index, %i1: index):
    %a0 = arith.muli %s0, %c7 : index
    %b0 = arith.addi %i0, %c3 : index
    %q0 = arith.muli %b0, %i0 : index
    %s1 = arith.addi %a0, %q0 : index
    %a1 = arith.muli %s1, %c7 : index
    %b1 = arith.addi %i1, %c3 : index
    %q1 = arith.muli %b1, %i1 : index
    %s2 = arith.addi %a1, %q1 : index
    %r = arith.remui %s2, %c19 : index
    %d = arith.subi %r, %c9 : index
    %e = arith.index_cast %d : index to i32
    tensor.yield %e : i32
  } : tensor<?x?xi32>
  return %t : tensor<?x?xi32>
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %c0_i32 = arith.constant 0 : i32
  %t = func.call @pattern_2d_i32(%c5, %n, %n) : (index, index, index) -> tensor<?x?xi32>
  %m0 = arith.constant dense<-100> : tensor<5xi32>
  %i0 = arith.constant dense<-1> : tensor<5xi32>
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} ins(%t : tensor<?x?xi32>) outs(%m0, %i0 : tensor<5xi32>, tensor<5xi32>) {
  ^bb0(%x: i32, %m: i32, %at: i32):
    %j = linalg.index 1 : index
    %w = arith.index_cast %j : index to i32
    %gt = arith.cmpi sgt, %x, %m : i32
    %eq = arith.cmpi eq, %x, %m : i32
    %before = arith.cmpi slt, %w, %at : i32
    %tie = arith.andi %eq, %before : i1
    %take = arith.ori %gt, %tie : i1
    %nm = arith.select %take, %x, %m : i32
    %na = arith.select %take, %w, %at : i32
    linalg.yield %nm, %na : i32, i32
  } -> (tensor<5xi32>, tensor<5xi32>)
  %shown1 = vector.transfer_read %r#0[%c0], %c0_i32 : tensor<5xi32>, vector<5xi32>
  vector.print %shown1 : vector<5xi32>
  %shown2 = vector.transfer_read %r#1[%c0], %c0_i32 : tensor<5xi32>, vector<5xi32>
  vector.print %shown2 : vector<5xi32>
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
