// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s | FileCheck %s

!four = tensor<4xi32>

func.func private @show(%t: !four) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %pad : !four, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

func.func private @doubled(%t: !four) -> !four {
  %0 = linalg.add ins(%t, %t : !four, !four) outs(%t : !four) -> !four
  return %0 : !four
}

func.func private @doubled_repeatedly(%t: !four, %n: index) -> !four {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %done, ^end(%t : !four), ^again
^again:
  %twice = call @doubled(%t) : (!four) -> !four
  %rest = arith.subi %n, %c1 : index
  %deep = call @doubled_repeatedly(%twice, %rest) : (!four, index) -> !four
  cf.br ^end(%deep : !four)
^end(%result: !four):
  return %result : !four
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %counting = arith.constant dense<[1, 2, 3, 4]> : !four
  %t = arith.addi %counting, %counting : !four

  // A callee that works in place does not change what its caller still needs.
  // CHECK: ( 4, 8, 12, 16 )
  // CHECK-NEXT: ( 2, 4, 6, 8 )
  %twice = call @doubled(%t) : (!four) -> !four
  call @show(%twice) : (!four) -> ()
  call @show(%t) : (!four) -> ()

  // CHECK-NEXT: ( 16, 32, 48, 64 )
  %deep = call @doubled_repeatedly(%t, %c3) : (!four, index) -> !four
  call @show(%deep) : (!four) -> ()

  // Two carried tensors change places in each iteration.
  // CHECK-NEXT: ( 5, 10, 15, 20 )
  // CHECK-NEXT: ( 8, 16, 24, 32 )
  %fib:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %counting, %b = %t) -> (!four, !four) {
    %sum = linalg.add ins(%a, %b : !four, !four) outs(%a : !four) -> !four
    scf.yield %b, %sum : !four, !four
  }
  call @show(%fib#0) : (!four) -> ()
  call @show(%fib#1) : (!four) -> ()

  // A carried tensor grows.
  // CHECK-NEXT: 16
  %start = tensor.cast %t : !four to tensor<?xi32>
  %grown = scf.while (%old = %start) : (tensor<?xi32>) -> tensor<?xi32> {
    %n = tensor.dim %old, %c0 : tensor<?xi32>
    %limit = arith.constant 10 : index
    %short = arith.cmpi ult, %n, %limit : index
    scf.condition(%short) %old : tensor<?xi32>
  } do {
  ^bb0(%half: tensor<?xi32>):
    %both = tensor.concat dim(0) %half, %half : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
    scf.yield %both : tensor<?xi32>
  }
  %length = tensor.dim %grown, %c0 : tensor<?xi32>
  vector.print %length : index

  // A strided slice goes to a callee that takes dense buffers, and its update comes back.
  // CHECK-NEXT: ( 4, 4, 12, 8 )
  %evens = tensor.extract_slice %grown[0] [4] [2] : tensor<?xi32> to !four
  %larger = call @doubled(%evens) : (!four) -> !four
  %merged = tensor.insert_slice %larger into %grown[0] [4] [2] : !four into tensor<?xi32>
  %head = tensor.extract_slice %merged[0] [4] [1] : tensor<?xi32> to !four
  call @show(%head) : (!four) -> ()

  // A tensor is shifted within itself.
  // CHECK-NEXT: ( 2, 2, 4, 6 )
  %front = tensor.extract_slice %t[0] [3] [1] : !four to tensor<3xi32>
  %shifted = tensor.insert_slice %front into %t[1] [3] [1] : tensor<3xi32> into !four
  call @show(%shifted) : (!four) -> ()
  return
}
