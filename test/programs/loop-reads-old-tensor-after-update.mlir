// RUN: terrace run %s | diff - %S/loop-reads-old-tensor-after-update.out
// RUN: terrace run %s -O0 | diff - %S/loop-reads-old-tensor-after-update.out
// RUN: terrace run %s --backend cranelift | diff - %S/loop-reads-old-tensor-after-update.out

// A loop body computes the next value of a carried tensor and then still reads the old one.
#id = affine_map<(d0) -> (d0)>
memref.global "private" @inputs : memref<4xindex> = dense<[0, 1, 2, 17]>

func.func private @pattern_1d_i32(%n0: index, %s0: index) -> tensor<?xi32> {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %c19 = arith.constant 19 : index
  %t = tensor.generate %n0 {
  ^bb0(%i0: index):
    %a0 = arith.muli %s0, %c7 : index
    %b0 = arith.addi %i0, %c3 : index
    %q0 = arith.muli %b0, %i0 : index
    %s1 = arith.addi %a0, %q0 : index
    %r = arith.remui %s1, %c19 : index
    %d = arith.subi %r, %c9 : index
    %e = arith.index_cast %d : index to i32
    tensor.yield %e : i32
  } : tensor<?xi32>
  return %t : tensor<?xi32>
}

func.func private @test(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c2_i32 = arith.constant 2 : i32
  %c3_i32 = arith.constant 3 : i32
  %d = func.call @pattern_1d_i32(%c5, %c1) : (index, index) -> tensor<?xi32>
  %x0 = tensor.cast %d : tensor<?xi32> to tensor<5xi32>
  %s0 = arith.constant dense<0> : tensor<5xi32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %x0, %s = %s0) -> (tensor<5xi32>, tensor<5xi32>) {
    %y = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%x : tensor<5xi32>) {
    ^bb0(%e: i32):
      %p = arith.muli %e, %c3_i32 : i32
      %q = arith.addi %p, %c1_i32 : i32
      linalg.yield %q : i32
    } -> tensor<5xi32>
    %t = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel"]} ins(%x, %y : tensor<5xi32>, tensor<5xi32>) outs(%s : tensor<5xi32>) {
    ^bb0(%old: i32, %new: i32, %acc: i32):
      %p = arith.muli %old, %c2_i32 : i32
      %q = arith.subi %new, %p : i32
      %u = arith.addi %acc, %q : i32
      linalg.yield %u : i32
    } -> tensor<5xi32>
    scf.yield %y, %t : tensor<5xi32>, tensor<5xi32>
  }
  %shown1 = vector.transfer_read %r#0[%c0], %c0_i32 : tensor<5xi32>, vector<5xi32>
  vector.print %shown1 : vector<5xi32>
  %shown2 = vector.transfer_read %r#1[%c0], %c0_i32 : tensor<5xi32>, vector<5xi32>
  vector.print %shown2 : vector<5xi32>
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
