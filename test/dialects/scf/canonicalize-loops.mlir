// RUN: terrace opt %s --split-input-file --canonicalize --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func @no_trip_and_one_trip(%arg0: index, %arg1: i32) -> i32 {
// CHECK-NEXT:   %0 = "toy.once"(%arg0, %arg1) : (index, i32) -> i32
// CHECK-NEXT:   return %0 : i32
// CHECK-NEXT: }
func.func @no_trip_and_one_trip(%n: index, %x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %0 = scf.for %i = %c4 to %c1 step %n iter_args(%y = %x) -> i32 {
    %1 = "toy.never"(%y) : (i32) -> i32
    scf.yield %1 : i32
  }
  %end = arith.addi %n, %c4 overflow<nsw> : index
  %1 = scf.for %i = %n to %end step %c4 iter_args(%y = %0) -> i32 {
    %2 = "toy.once"(%i, %y) : (index, i32) -> i32
    scf.yield %2 : i32
  }
  return %1 : i32
}

// -----

// The signed loop never runs, and the unsigned one runs 254 times.
// CHECK-LABEL: func.func @signedness_decides_the_trips() {
// CHECK-NEXT:   %c1_i8 = arith.constant 1 : i8
// CHECK-NEXT:   %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT:   scf.for unsigned %arg0 = %c1_i8 to %c-1_i8 step %c1_i8  : i8 {
// CHECK-NEXT:     "toy.often"() : () -> ()
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @signedness_decides_the_trips() {
  %one = arith.constant 1 : i8
  %top = arith.constant 255 : i8
  scf.for %i = %one to %top step %one : i8 {
    "toy.never"() : () -> ()
  }
  scf.for unsigned %i = %one to %top step %one : i8 {
    "toy.often"() : () -> ()
  }
  return
}

// -----

// CHECK-LABEL: func.func @invariant_repeated_and_unused_values(%arg0: index, %arg1: index, %arg2: i32) -> (i32, i32, i32) {
// CHECK-NEXT:   %0 = scf.for %arg3 = %arg0 to %arg1 step %arg0 iter_args(%arg4 = %arg2) -> (i32) {
// CHECK-NEXT:     %1:2 = "toy.next"(%arg2, %arg4, %arg4) : (i32, i32, i32) -> (i32, i32)
// CHECK-NEXT:     scf.yield %1#0 : i32
// CHECK-NEXT:   }
// CHECK-NEXT:   return %arg2, %0, %0 : i32, i32, i32
// CHECK-NEXT: }
func.func @invariant_repeated_and_unused_values(%n: index, %m: index, %x: i32) -> (i32, i32, i32) {
  %0:4 = scf.for %i = %n to %m step %n iter_args(%same = %x, %a = %x, %b = %x, %unused = %x) -> (i32, i32, i32, i32) {
    %1:2 = "toy.next"(%same, %a, %b) : (i32, i32, i32) -> (i32, i32)
    scf.yield %same, %1#0, %1#0, %1#1 : i32, i32, i32, i32
  }
  return %0#0, %0#1, %0#2 : i32, i32, i32
}

// -----

// CHECK-LABEL: func.func @swapped_values_stay(%arg0: index, %arg1: index, %arg2: i32, %arg3: i32) -> i32 {
// CHECK-NEXT:   %0:2 = scf.for %arg4 = %arg0 to %arg1 step %arg0 iter_args(%arg5 = %arg2, %arg6 = %arg3) -> (i32, i32) {
// CHECK-NEXT:     scf.yield %arg6, %arg5 : i32, i32
// CHECK-NEXT:   }
// CHECK-NEXT:   return %0#0 : i32
// CHECK-NEXT: }
func.func @swapped_values_stay(%n: index, %m: index, %x: i32, %y: i32) -> i32 {
  %0:2 = scf.for %i = %n to %m step %n iter_args(%a = %x, %b = %y) -> (i32, i32) {
    scf.yield %b, %a : i32, i32
  }
  return %0#0 : i32
}

// -----

// CHECK-LABEL: func.func @cast_init(%arg0: index, %arg1: index, %arg2: tensor<4xf32>, %arg3: f32) -> tensor<4xf32> {
// CHECK-NEXT:   %0 = scf.for %arg4 = %arg0 to %arg1 step %arg0 iter_args(%arg5 = %arg2) -> (tensor<4xf32>) {
// CHECK-NEXT:     %inserted = tensor.insert %arg3 into %arg5[%arg4] : tensor<4xf32>
// CHECK-NEXT:     scf.yield %inserted : tensor<4xf32>
// CHECK-NEXT:   }
// CHECK-NEXT:   return %0 : tensor<4xf32>
// CHECK-NEXT: }
func.func @cast_init(%n: index, %m: index, %t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %0 = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %1 = scf.for %i = %n to %m step %n iter_args(%u = %0) -> tensor<?xf32> {
    %2 = tensor.insert %x into %u[%i] : tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  }
  %2 = tensor.cast %1 : tensor<?xf32> to tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// An iteration may change the size. mlir-opt assumes that it does not.
// CHECK-LABEL: func.func @cast_init_that_grows_stays(%arg0: index, %arg1: index, %arg2: tensor<4xf32>) -> tensor<?xf32> {
// CHECK-NEXT:   %cast = tensor.cast %arg2 : tensor<4xf32> to tensor<?xf32>
// CHECK-NEXT:   %0 = scf.for %arg3 = %arg0 to %arg1 step %arg0 iter_args(%arg4 = %cast) -> (tensor<?xf32>) {
// CHECK-NEXT:     %1 = "toy.grow"(%arg4) : (tensor<?xf32>) -> tensor<?xf32>
// CHECK-NEXT:     scf.yield %1 : tensor<?xf32>
// CHECK-NEXT:   }
// CHECK-NEXT:   return %0 : tensor<?xf32>
// CHECK-NEXT: }
func.func @cast_init_that_grows_stays(%n: index, %m: index, %t: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %1 = scf.for %i = %n to %m step %n iter_args(%u = %0) -> tensor<?xf32> {
    %2 = "toy.grow"(%u) : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}

// -----

// CHECK-LABEL: func.func @while_knows_its_condition(%arg0: i32) {
// CHECK-NEXT:   %false = arith.constant false
// CHECK-NEXT:   %true = arith.constant true
// CHECK-NEXT:   %0 = scf.while : () -> i32 {
// CHECK-NEXT:     %1 = "toy.make"() : () -> i32
// CHECK-NEXT:     %2 = arith.cmpi slt, %1, %arg0 : i32
// CHECK-NEXT:     scf.condition(%2) %1 : i32
// CHECK-NEXT:   } do {
// CHECK-NEXT:   ^bb0(%arg1: i32):
// CHECK-NEXT:     %1 = arith.cmpi slt, %arg0, %arg1 : i32
// CHECK-NEXT:     "toy.use"(%true, %false, %1) : (i1, i1, i1) -> ()
// CHECK-NEXT:     scf.yield
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @while_knows_its_condition(%limit: i32) {
  %0:2 = scf.while : () -> (i32, i1) {
    %1 = "toy.make"() : () -> i32
    %less = arith.cmpi slt, %1, %limit : i32
    scf.condition(%less) %1, %less : i32, i1
  } do {
  ^body(%value: i32, %known: i1):
    %negated = arith.cmpi sge, %value, %limit : i32
    %swapped = arith.cmpi slt, %limit, %value : i32
    "toy.use"(%known, %negated, %swapped) : (i1, i1, i1) -> ()
    scf.yield
  }
  return
}

// -----

// CHECK-LABEL: func.func @while_passes_arguments_in_order(%arg0: i32, %arg1: f32) -> (f32, i32) {
// CHECK-NEXT:   %0:2 = scf.while (%arg2 = %arg0, %arg3 = %arg1) : (i32, f32) -> (i32, f32) {
// CHECK-NEXT:     %1 = "toy.decide"() : () -> i1
// CHECK-NEXT:     scf.condition(%1) %arg2, %arg3 : i32, f32
// CHECK-NEXT:   } do {
// CHECK-NEXT:   ^bb0(%arg2: i32, %arg3: f32):
// CHECK-NEXT:     %1:2 = "toy.next"(%arg2, %arg3) : (i32, f32) -> (i32, f32)
// CHECK-NEXT:     scf.yield %1#0, %1#1 : i32, f32
// CHECK-NEXT:   }
// CHECK-NEXT:   return %0#1, %0#0 : f32, i32
// CHECK-NEXT: }
func.func @while_passes_arguments_in_order(%x: i32, %y: f32) -> (f32, i32) {
  %0:2 = scf.while (%a = %x, %b = %y) : (i32, f32) -> (f32, i32) {
    %c = "toy.decide"() : () -> i1
    scf.condition(%c) %b, %a : f32, i32
  } do {
  ^body(%b: f32, %a: i32):
    %1:2 = "toy.next"(%a, %b) : (i32, f32) -> (i32, f32)
    scf.yield %1#0, %1#1 : i32, f32
  }
  return %0#0, %0#1 : f32, i32
}

// -----

// CHECK-LABEL: func.func @parallel_dimensions(%arg0: index, %arg1: i32) -> i32 {
// CHECK-NEXT:   %c0 = arith.constant 0 : index
// CHECK-NEXT:   %c1 = arith.constant 1 : index
// CHECK-NEXT:   scf.parallel (%arg2, %arg3) = (%c0, %c0) to (%arg0, %arg0) step (%c1, %c1) {
// CHECK-NEXT:     "toy.use"(%c0, %arg2, %arg3) : (index, index, index) -> ()
// CHECK-NEXT:     scf.reduce
// CHECK-NEXT:   }
// CHECK-NEXT:   %0 = "toy.once"(%c0) : (index) -> i32
// CHECK-NEXT:   %1 = arith.addi %arg1, %0 : i32
// CHECK-NEXT:   return %1 : i32
// CHECK-NEXT: }
func.func @parallel_dimensions(%n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%c1, %n) step (%c1, %c1) {
    scf.parallel (%k) = (%c0) to (%n) step (%c1) {
      "toy.use"(%i, %j, %k) : (index, index, index) -> ()
    }
  }
  %0 = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%x) -> i32 {
    %1 = "toy.once"(%i) : (index) -> i32
    scf.reduce(%1 : i32) {
    ^combine(%left: i32, %right: i32):
      %sum = arith.addi %left, %right : i32
      scf.reduce.return %sum : i32
    }
  }
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @forall_dimensions_and_outputs(%arg0: index, %arg1: tensor<8xf32>, %arg2: tensor<1xf32>) -> (tensor<?xf32>, tensor<8xf32>) {
// CHECK-NEXT:   %c0 = arith.constant 0 : index
// CHECK-NEXT:   %0 = scf.forall (%arg3) in (%arg0) shared_outs(%arg4 = %arg1) -> (tensor<8xf32>) {
// CHECK-NEXT:     "toy.use"(%c0, %arg1) : (index, tensor<8xf32>) -> ()
// CHECK-NEXT:     scf.forall.in_parallel {
// CHECK-NEXT:       tensor.parallel_insert_slice %arg2 into %arg4[%arg3] [1] [1] : tensor<1xf32> into tensor<8xf32>
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT:   %cast = tensor.cast %0 : tensor<8xf32> to tensor<?xf32>
// CHECK-NEXT:   return %cast, %arg1 : tensor<?xf32>, tensor<8xf32>
// CHECK-NEXT: }
func.func @forall_dimensions_and_outputs(%n: index, %t: tensor<8xf32>, %u: tensor<1xf32>) -> (tensor<?xf32>, tensor<8xf32>) {
  %c1 = arith.constant 1 : index
  %cast = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %0:2 = scf.forall (%i, %j) in (%c1, %n) shared_outs(%out = %cast, %idle = %t) -> (tensor<?xf32>, tensor<8xf32>) {
    "toy.use"(%i, %idle) : (index, tensor<8xf32>) -> ()
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %out[%j] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  return %0#0, %0#1 : tensor<?xf32>, tensor<8xf32>
}

// -----

// CHECK-LABEL: func.func @forall_of_one_thread(%arg0: tensor<8xf32>, %arg1: tensor<1xf32>) -> tensor<8xf32> {
// CHECK-NEXT:   %inserted_slice = tensor.insert_slice %arg1 into %arg0[3] [1] [1] : tensor<1xf32> into tensor<8xf32>
// CHECK-NEXT:   %inserted_slice_0 = tensor.insert_slice %arg1 into %inserted_slice[0] [1] [1] : tensor<1xf32> into tensor<8xf32>
// CHECK-NEXT:   return %inserted_slice_0 : tensor<8xf32>
// CHECK-NEXT: }
func.func @forall_of_one_thread(%t: tensor<8xf32>, %u: tensor<1xf32>) -> tensor<8xf32> {
  %0 = scf.forall (%i) = (3) to (4) step (1) shared_outs(%out = %t) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %out[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
      tensor.parallel_insert_slice %u into %out[0] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  }
  return %0 : tensor<8xf32>
}

// -----

// CHECK-LABEL: func.func @step_folds_to_zero(
// CHECK-NEXT: return
func.func @step_folds_to_zero(%n: index, %out: memref<?xindex>) {
  %zero = arith.subi %n, %n : index
  scf.parallel (%i) = (%zero) to (%n) step (%zero) {
    memref.store %i, %out[%i] : memref<?xindex>
  }
  return
}
