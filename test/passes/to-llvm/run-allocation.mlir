// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s | FileCheck %s

func.func private @printMemrefI64(memref<*xi64>)
func.func private @rtclock() -> f64

func.func @counting(%n: index) -> memref<?xi64> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %m = memref.alloc(%n) {alignment = 4096} : memref<?xi64>
  scf.for %i = %zero to %n step %one {
    %number = arith.index_cast %i : index to i64
    memref.store %number, %m[%i] : memref<?xi64>
  }
  return %m : memref<?xi64>
}

func.func @show(%m: memref<*xi64>) {
  call @printMemrefI64(%m) : (memref<*xi64>) -> ()
  return
}

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %six = arith.constant 6 : index

  // CHECK: base@ = 0x{{[0-9a-f]*}}000 rank = 2 offset = 0 sizes = [2, 3] strides = [3, 1] data =
  // CHECK-NEXT{LITERAL}: [[0, 1, 2],
  %m = call @counting(%six) : (index) -> memref<?xi64>
  %shape = memref.alloca() : memref<2xi32>
  %rows = arith.constant 2 : i32
  %columns = arith.constant 3 : i32
  memref.store %rows, %shape[%zero] : memref<2xi32>
  memref.store %columns, %shape[%one] : memref<2xi32>
  %matrix = memref.reshape %m(%shape) : (memref<?xi64>, memref<2xi32>) -> memref<?x?xi64>
  %0 = memref.cast %matrix : memref<?x?xi64> to memref<*xi64>
  call @show(%0) : (memref<*xi64>) -> ()

  // CHECK: offset = 1 sizes = [2] strides = [4] data =
  // CHECK-NEXT: [1, 5]
  %odd = memref.reinterpret_cast %0 to offset: [%one], sizes: [2], strides: [%four]
    : memref<*xi64> to memref<2xi64, strided<[?], offset: ?>>
  %1 = memref.cast %odd : memref<2xi64, strided<[?], offset: ?>> to memref<*xi64>
  call @show(%1) : (memref<*xi64>) -> ()

  // CHECK-NEXT: {{^}}1
  // CHECK-NEXT: {{^}}4
  %base, %offset, %size, %stride = memref.extract_strided_metadata %odd
    : memref<2xi64, strided<[?], offset: ?>> -> memref<i64>, index, index, index
  vector.print %offset : index
  vector.print %stride : index

  // CHECK: sizes = [4] strides = [1] data =
  // CHECK-NEXT: [0, 1, 2, 3]
  %shorter = memref.realloc %m(%four) : memref<?xi64> to memref<?xi64>
  %2 = memref.cast %shorter : memref<?xi64> to memref<*xi64>
  call @show(%2) : (memref<*xi64>) -> ()
  memref.dealloc %2 : memref<*xi64>

  // CHECK: sizes = [0] strides = [1] data =
  // CHECK-NEXT: []
  %empty = call @counting(%zero) : (index) -> memref<?xi64>
  %3 = memref.cast %empty : memref<?xi64> to memref<*xi64>
  call @show(%3) : (memref<*xi64>) -> ()
  memref.dealloc %empty : memref<?xi64>

  // Without the scope, this would take 8 GB of stack.
  // CHECK-NEXT: {{^}}499999500000
  %many = arith.constant 1000000 : index
  %start = call @rtclock() : () -> f64
  %sum = scf.for %i = %zero to %many step %one iter_args(%sum = %zero) -> index {
    %in_range = arith.cmpi ult, %i, %many : index
    cf.assert %in_range, "never fails"
    %next = memref.alloca_scope -> index {
      %slot = memref.alloca() : memref<1024xindex>
      %at = arith.remui %i, %six : index
      memref.store %i, %slot[%at] : memref<1024xindex>
      %value = memref.load %slot[%at] : memref<1024xindex>
      %next = arith.addi %sum, %value : index
      memref.alloca_scope.return %next : index
    }
    scf.yield %next : index
  }
  vector.print %sum : index

  // CHECK-NEXT: {{^}}1
  %end = call @rtclock() : () -> f64
  %is_later = arith.cmpf oge, %end, %start : f64
  vector.print %is_later : i1
  return
}
