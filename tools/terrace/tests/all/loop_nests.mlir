!array = memref<64x64xi64>
!case = (!array, !array, !array, index) -> ()

// Element `i` is `i * i + shift`.
func.func @filled(%shift: i64) -> !array {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 4096 : index
  %array = memref.alloc() : !array
  %flat = memref.collapse_shape %array [[0, 1]] : !array into memref<4096xi64>
  scf.for %i = %c0 to %size step %c1 {
    %number = arith.index_cast %i : index to i64
    %square = arith.muli %number, %number : i64
    %element = arith.addi %square, %shift : i64
    memref.store %element, %flat[%i] : memref<4096xi64>
  }
  return %array : !array
}

func.func @print_hash(%array: !array) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 4096 : index
  %zero = arith.constant 0 : i64
  %prime = arith.constant 1021 : i64
  %flat = memref.collapse_shape %array [[0, 1]] : !array into memref<4096xi64>
  %hash = scf.for %i = %c0 to %size step %c1 iter_args(%so_far = %zero) -> i64 {
    %element = memref.load %flat[%i] : memref<4096xi64>
    %scaled = arith.muli %so_far, %prime : i64
    %next = arith.addi %scaled, %element : i64
    scf.yield %next : i64
  }
  vector.print %hash : i64
  memref.dealloc %array : !array
  return
}

func.func @try(%case: !case, %n: index) {
  %0 = arith.constant 0 : i64
  %1 = arith.constant 1 : i64
  %2 = arith.constant 2 : i64
  %a0 = call @filled(%0) : (i64) -> !array
  %a1 = call @filled(%1) : (i64) -> !array
  %a2 = call @filled(%2) : (i64) -> !array
  call_indirect %case(%a0, %a1, %a2, %n) : !case
  call @print_hash(%a0) : (!array) -> ()
  call @print_hash(%a1) : (!array) -> ()
  call @print_hash(%a2) : (!array) -> ()
  return
}
