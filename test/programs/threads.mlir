// RUN: terrace run %s --threads 4 | FileCheck %s
// RUN: terrace run %s --threads 1 | FileCheck %s
// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s --backend cranelift | FileCheck %s
// RUN: terrace run %s -e rounding --threads 1 > %t.1 && terrace run %s -e rounding --threads 3 | diff %t.1 -
// RUN: terrace run %s -e many_loops --threads 5 | FileCheck %s --check-prefix=MANY

func.func private @sum(%values: memref<?xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i64
  %size = memref.dim %values, %c0 : memref<?xi64>
  %sum = scf.parallel (%i) = (%c0) to (%size) step (%c1) init (%seven) -> i64 {
    %value = memref.load %values[%i] : memref<?xi64>
    scf.reduce(%value : i64) {
    ^bb0(%a: i64, %b: i64):
      %both = arith.addi %a, %b : i64
      scf.reduce.return %both : i64
    }
  }
  return %sum : i64
}

// Each row is computed in a buffer of the iteration's own, and then reversed.
func.func private @rows(%count: index) -> tensor<?xi64> {
  %empty = tensor.empty(%count) : tensor<?x256xi64>
  %all = scf.forall (%row) in (%count) shared_outs(%out = %empty) -> tensor<?x256xi64> {
    %scratch = tensor.generate {
    ^bb0(%i: index):
      %product = arith.muli %row, %i : index
      %value = arith.index_cast %product : index to i64
      tensor.yield %value : i64
    } : tensor<256xi64>
    %slice = tensor.extract_slice %out[%row, 0] [1, 256] [1, 1] : tensor<?x256xi64> to tensor<256xi64>
    %reversed = linalg.generic {indexing_maps = [affine_map<(i) -> (255 - i)>, affine_map<(i) -> (i)>],
                                iterator_types = ["parallel"]} ins(%scratch : tensor<256xi64>) outs(%slice : tensor<256xi64>) {
    ^bb0(%value: i64, %old: i64):
      linalg.yield %value : i64
    } -> tensor<256xi64>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %reversed into %out[%row, 0] [1, 256] [1, 1] : tensor<256xi64> into tensor<?x256xi64>
    }
  }
  %flat = tensor.collapse_shape %all [[0, 1]] : tensor<?x256xi64> into tensor<?xi64>
  return %flat : tensor<?xi64>
}

// The reductions take the last and the first value, so they are associative but not commutative.
func.func private @ends(%upper: index, %inner: index) {
  %low = arith.constant -5 : index
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %ends:2 = scf.parallel (%i, %j) = (%low, %c0) to (%upper, %inner) step (%c3, %c3) init (%c3, %c3) -> (index, index) {
    %value = arith.addi %i, %j : index
    scf.reduce(%value, %value : index, index) {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %b : index
    }, {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %a : index
    }
  }
  vector.print %ends#0 : index
  vector.print %ends#1 : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %count = arith.constant 2000 : index
  %rows = func.call @rows(%count) : (index) -> tensor<?xi64>
  %values = bufferization.to_buffer %rows read_only : tensor<?xi64> to memref<?xi64>
  %sum = func.call @sum(%values) : (memref<?xi64>) -> i64
  // CHECK: 65247360007
  vector.print %sum : i64

  // A loop inside another runs on the thread that reaches it.
  %sums = memref.alloc(%count) : memref<?xi64>
  %part = memref.subview %values[0] [20480] [1] : memref<?xi64> to memref<20480xi64, strided<[1]>>
  %first = memref.cast %part : memref<20480xi64, strided<[1]>> to memref<?xi64>
  scf.forall (%i) in (%count) {
    %again = func.call @sum(%first) : (memref<?xi64>) -> i64
    memref.store %again, %sums[%i] : memref<?xi64>
  }
  %total = func.call @sum(%sums) : (memref<?xi64>) -> i64
  memref.dealloc %sums : memref<?xi64>
  // CHECK-NEXT: 206284814007
  vector.print %total : i64

  // CHECK-NEXT: 2005
  // CHECK-NEXT: 3
  func.call @ends(%count, %c8) : (index, index) -> ()
  // CHECK-NEXT: 3
  // CHECK-NEXT: 3
  func.call @ends(%count, %c0) : (index, index) -> ()

  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  // CHECK-NEXT: 2
  // CHECK-NEXT: 3
  scf.forall (%i) in (4) {
    %ignored = func.call @sum(%values) : (memref<?xi64>) -> i64
    vector.print %i : index
  }
  return
}

func.func @rounding() -> f32 {
  %c1 = arith.constant 1 : index
  %count = arith.constant 1000000 : index
  %one = arith.constant 1.0 : f32
  %sum = scf.parallel (%i) = (%c1) to (%count) step (%c1) init (%one) -> f32 {
    %integer = arith.index_cast %i : index to i32
    %float = arith.sitofp %integer : i32 to f32
    %term = arith.divf %one, %float : f32
    scf.reduce(%term : f32) {
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      scf.reduce.return %both : f32
    }
  }
  return %sum : f32
}

// Each iteration of each loop runs once, whatever the number of shares, also after the threads have gone to sleep.
// MANY: 4498507
func.func private @usleep(i32) -> i32
func.func @many_loops() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 3000 : index
  %period = arith.constant 500 : index
  %pause = arith.constant 5000 : i32
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %hits = memref.alloc(%count) : memref<?xi64>
  linalg.fill ins(%zero : i64) outs(%hits : memref<?xi64>)
  scf.for %size = %c0 to %count step %c1 {
    %phase = arith.remui %size, %period : index
    %rests = arith.cmpi eq, %phase, %c0 : index
    scf.if %rests {
      %status = func.call @usleep(%pause) : (i32) -> i32
    }
    %single = arith.minui %size, %c1 : index
    scf.forall (%i, %once) in (%size, %single) {
      %old = memref.atomic_rmw addi %one, %hits[%i] : (i64, memref<?xi64>) -> i64
    }
  }
  %sum = func.call @sum(%hits) : (memref<?xi64>) -> i64
  memref.dealloc %hits : memref<?xi64>
  return %sum : i64
}

// Values of every kind reach the threads.
// RUN: terrace run %s -e captures --threads 2 | FileCheck %s --check-prefix=CAPTURES
// CAPTURES: ( 7, 1.5, 7 )
func.func private @spread(%out: memref<*xf32>, %mask: vector<3xi1>, %rows: vector<2x3xf16>, %wide: i128, %flag: i1)
    attributes {no_inline} {
  scf.forall (%i) in (30000) {
    %ranked = memref.cast %out : memref<*xf32> to memref<30000x3xf32>
    %row = vector.extract %rows[1] : vector<3xf16> from vector<2x3xf16>
    %floats = arith.extf %row : vector<3xf16> to vector<3xf32>
    %narrow = arith.trunci %wide : i128 to i32
    %number = arith.sitofp %narrow : i32 to f32
    %numbers = vector.broadcast %number : f32 to vector<3xf32>
    %mixed = arith.select %mask, %numbers, %floats : vector<3xi1>, vector<3xf32>
    %chosen = arith.select %flag, %mixed, %floats : vector<3xf32>
    %c0 = arith.constant 0 : index
    vector.store %chosen, %ranked[%i, %c0] : memref<30000x3xf32>, vector<3xf32>
  }
  return
}

func.func @captures() {
  %c0 = arith.constant 0 : index
  %last = arith.constant 29999 : index
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  %rows = arith.constant dense<1.5> : vector<2x3xf16>
  %wide = arith.constant 7 : i128
  %true = arith.constant true
  %out = memref.alloc() : memref<30000x3xf32>
  %unranked = memref.cast %out : memref<30000x3xf32> to memref<*xf32>
  call @spread(%unranked, %mask, %rows, %wide, %true) : (memref<*xf32>, vector<3xi1>, vector<2x3xf16>, i128, i1) -> ()
  %row = vector.load %out[%last, %c0] : memref<30000x3xf32>, vector<3xf32>
  vector.print %row : vector<3xf32>
  memref.dealloc %out : memref<30000x3xf32>
  return
}
