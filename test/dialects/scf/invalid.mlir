// RUN: terrace opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expected induction variable to be same type as bounds and step}}
  "scf.for"(%n, %n, %n) ({
  ^body(%i: i32):
    scf.yield
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{mismatch in number of basic block args and defined values}}
  "scf.for"(%n, %n, %n) ({
  ^body(%i: index, %extra: f32):
    scf.yield
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{types mismatch between 0th iter region arg and defined value}}
  %0 = "scf.for"(%n, %n, %n, %x) ({
  ^body(%i: index, %y: i32):
    scf.yield %x : f32
  }) : (index, index, index, f32) -> f32
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{mismatch in number of loop-carried values and defined values}}
  scf.for %i = %n to %n step %n iter_args(%y = %x) -> (f32, f32) {}
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{must have an else block if defining values}}
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{region needs to have at least one block}}
  scf.execute_region {}
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{region cannot have any arguments}}
  scf.execute_region {
  ^body(%y: f32):
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{has duplicate case value: 1}}
  scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default {}
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{has 0 case regions but 1 case values}}
  "scf.index_switch"(%n) <{cases = array<i64: 1>}> ({ scf.yield }) : (index) -> ()
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expected each region to return 0 values, but default region returns 1}}
  scf.index_switch %n default {
    // expected-note @below {{see yield operation here}}
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expects the 'before' region to terminate with 'scf.condition'}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expects the 'after' region to terminate with 'scf.yield'}}
  scf.while : () -> () { scf.condition(%c) } do { scf.condition(%c) }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expected as many input types as operands (expected 1 got 0)}}
  scf.while (%y = %x) : () -> () { scf.condition(%c) } do { scf.yield }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{needs at least one tuple element}}
  scf.parallel () = () to () step () {}
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expected 1 operands}}
  scf.parallel (%i) = (%n, %n) to (%n) step (%n) {}
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  %zero = arith.constant 0 : index
  // expected-error @below {{constant step operand must be positive}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {}
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expects as many lower bounds and upper bounds as steps}}
  "scf.parallel"(%n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 0>}> ({
  ^body(%i: index):
    scf.reduce
  }) : (index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expects the same number of induction variables: 2}}
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
  ^body(%i: index, %j: index):
    scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{induction variable to be of index type}}
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
  ^body(%i: i32):
    scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expects number of results: 1 to be the same as number of reductions: 0}}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {}
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below {{expects type of reduce: 'i1' to be the same as result type: 'f32'}}
    scf.reduce(%c : i1) { ^combine(%l: i1, %r: i1): scf.reduce.return %l : i1 }
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below {{expects number of reduction regions: 0}}
    scf.reduce(%x : f32)
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below {{expected two block arguments with type 'f32' in the 0-th reduction region}}
    scf.reduce(%x : f32) { ^combine(%l: f32): scf.reduce.return %l : f32 }
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below {{must be terminated with an 'scf.reduce.return' op}}
    scf.reduce(%x : f32) { ^combine(%l: f32, %r: f32): "toy.end"() : () -> () }
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below {{must have type 'f32' (the type of the reduction inputs)}}
    scf.reduce(%x : f32) { ^combine(%l: f32, %r: f32): scf.reduce.return %c : i1 }
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{has 2 upper bounds, expected 1}}
  "scf.forall"() <{
    staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: 4, 4>, staticStep = array<i64: 1>,
    operandSegmentSizes = array<i32: 0, 0, 0, 0>
  }> ({
  ^body(%i: index):
    scf.forall.in_parallel {}
  }) : () -> ()
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{region expects 1 arguments}}
  "scf.forall"() <{
    staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: 4>, staticStep = array<i64: 1>,
    operandSegmentSizes = array<i32: 0, 0, 0, 0>
  }> ({
  ^body(%i: index, %j: index):
    scf.forall.in_parallel {}
  }) : () -> ()
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expects 0-th block argument to be an index}}
  "scf.forall"() <{
    staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: 4>, staticStep = array<i64: 1>,
    operandSegmentSizes = array<i32: 0, 0, 0, 0>
  }> ({
  ^body(%i: i32):
    scf.forall.in_parallel {}
  }) : () -> ()
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{type mismatch between 0-th output and corresponding block argument}}
  %0 = "scf.forall"(%t) <{
    staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: 4>, staticStep = array<i64: 1>,
    operandSegmentSizes = array<i32: 0, 0, 0, 1>
  }> ({
  ^body(%i: index, %out: tensor<?xf32>):
    scf.forall.in_parallel {}
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{expects 'mapping' to hold device mapping attributes}}
  scf.forall (%i) in (4) {} {mapping = [1]}
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{mapping attribute size must match op rank}}
  scf.forall (%i, %j) in (4, 4) {} {mapping = [#toy.x]}
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  scf.forall (%i) in (4) {
    // expected-error @below {{expected only ops that insert into a shared tensor}}
    scf.forall.in_parallel { "toy.other"() : () -> () }
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  scf.forall (%i) in (4) {
    scf.forall.in_parallel {
      // expected-error @below {{may only insert into an output block argument}}
      tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @below {{case region #0 returns 1}}
  scf.index_switch %i
  case 0 {
    // expected-note @below {{see yield operation here}}
    scf.yield %i : index
  }
  default {
    scf.yield
  }
  return
}
