// RUN: terrace opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @too_few_operands(%x: i32) {
  // expected-error @below {{expected 2 operands, but found 1}}
  %0 = "arith.addi"(%x) : (i32) -> i32
  return
}

// -----

func.func @too_many_results(%x: i32) {
  // expected-error @below {{requires one result}}
  %0:2 = "arith.addi"(%x, %x) : (i32, i32) -> (i32, i32)
  return
}

// -----

func.func @too_few_for_a_list() {
  // expected-error @below {{expected 1 or more operands, but found 0}}
  %0 = "memref.load"() : () -> i32
  return
}

// -----

func.func @stray_region(%x: i32) {
  // expected-error @below {{requires zero regions}}
  %0 = "arith.addi"(%x, %x) ({}) : (i32, i32) -> i32
  return
}

// -----

func.func @missing_successor() {
  // expected-error @below {{requires one successor}}
  "cf.br"() : () -> ()
  return
}

// -----

func.func @operand_constraint(%x: f32) {
  // expected-error @below {{operand #0 must be}}
  %0 = "arith.addi"(%x, %x) : (f32, f32) -> f32
  return
}

// -----

func.func @list_constraint(%m: memref<4xi32>, %x: i32) {
  // expected-error @below {{operand #1 must be variadic of index, but got 'i32'}}
  %0 = "memref.load"(%m, %x) : (memref<4xi32>, i32) -> i32
  return
}

// -----

func.func @missing_attribute(%x: i32) {
  // expected-error @below {{requires attribute 'predicate'}}
  %0 = "arith.cmpi"(%x, %x) : (i32, i32) -> i1
  return
}

// -----

func.func @attribute_constraint(%x: i32) {
  // expected-error @below {{attribute 'predicate' failed to satisfy constraint}}
  %0 = "arith.cmpi"(%x, %x) <{predicate = 99}> : (i32, i32) -> i1
  return
}

// -----

func.func @segment_count() {
  // expected-error @below {{must have 2 elements, but got 1}}
  %0 = "memref.alloc"() <{operandSegmentSizes = array<i32: 0>}> : () -> memref<i32>
  return
}

// -----

func.func @segment_sum() {
  // expected-error @below {{operand count (0) does not match with the total size (1)}}
  %0 = "memref.alloc"() <{operandSegmentSizes = array<i32: 1, 0>}> : () -> memref<i32>
  return
}

// -----

func.func @negative_segment() {
  // expected-error @below {{cannot have negative elements}}
  %0 = "memref.alloc"() <{operandSegmentSizes = array<i32: 1, -1>}> : () -> memref<i32>
  return
}

// -----

func.func @two_for_an_option(%m: memref<?xi32>, %n: index) {
  // expected-error @below {{operand group starting at #1 requires 0 or 1 element, but found 2}}
  %0 = "memref.realloc"(%m, %n, %n) : (memref<?xi32>, index, index) -> memref<?xi32>
  return
}

// -----

func.func @type_rule(%m: memref<i32>) {
  // expected-error @below {{expected ('i32'), but got ('f32')}}
  %0 = "memref.load"(%m) : (memref<i32>) -> f32
  return
}

// -----

func.func @same_type(%x: i32, %y: i64) {
  // expected-error @below {{requires the same type for all operands and results}}
  %0 = "arith.addi"(%x, %y) : (i32, i64) -> i32
  return
}

// -----

func.func @same_shape(%a: memref<2xi32>, %b: memref<3xi32>) {
  // expected-error @below {{requires the same shape for all operands}}
  memref.copy %a, %b : memref<2xi32> to memref<3xi32>
  return
}

// -----

func.func @same_element(%a: memref<2xi32>, %b: memref<2xf32>) {
  // expected-error @below {{requires the same element type for all operands}}
  memref.copy %a, %b : memref<2xi32> to memref<2xf32>
  return
}

// -----

func.func @block_count(%n: index) {
  // expected-error @below {{failed to verify constraint: region with 1 blocks}}
  "scf.for"(%n, %n, %n) ({}) : (index, index, index) -> ()
  return
}

// -----

func.func @wrong_terminator(%c: i1) {
  // expected-error @below {{expects regions to end with 'scf.yield', found 'some.end'}}
  // expected-note @below {{the absence of terminator implies}}
  "scf.if"(%c) ({ "some.end"() : () -> () }, {}) : (i1) -> ()
  return
}

// -----

func.func @region_arguments() {
  // expected-error @below {{region should have no arguments}}
  "builtin.module"() ({ ^b(%x: i32): }) : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{requires a single operand}}
  %0 = "arith.negf"() : () -> f32
  return
}

// -----

func.func @f() {
  // expected-error @below {{to have 0 or 1 blocks}}
  "builtin.module"() ({
^first:
^second:
  }) : () -> ()
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{expects a non-empty block}}
  "scf.if"(%c) ({
^empty:
  }, {
  }) : (i1) -> ()
  return
}

// -----

func.func @f(%m: memref<f32>) {
  // expected-error @below {{to be equally long}}
  "linalg.reduce"(%m) <{dimensions = array<i64>}> ({
    linalg.yield
  }) : (memref<f32>) -> ()
  return
}

// -----

func.func @f(%c: i1, %i: i32, %f: f32) {
  // expected-error @below {{have same type}}
  %0 = "arith.select"(%c, %i, %f) : (i1, i32, f32) -> f32
  return
}

// -----

func.func @f(%i: i32, %j: i64) {
  // expected-error @below {{all operands to have the same type}}
  %0 = "arith.cmpi"(%i, %j) <{predicate = 0}> : (i32, i64) -> i1
  return
}

// -----

func.func @f(%v: vector<2xf32>, %w: vector<3xi32>) {
  // expected-error @below {{the same shape for all operands and results}}
  %0 = math.fpowi %v, %w : vector<2xf32>, vector<3xi32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{the same element type for all operands and results}}
  %0 = vector.shape_cast %v : vector<2xf32> to vector<2xi32>
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @below {{at least one operand must be non-scalar}}
  %0 = "arith.extsi"(%i) : (i32) -> vector<2xi64>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{are incompatible with return type(s)}}
  %0 = "llvm.shufflevector"(%v, %v) <{mask = array<i32: 0>}> : (vector<2xf32>, vector<2xf32>) -> vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @below {{does not suit}}
  %0:2 = "vector.deinterleave"(%v) : (vector<3xf32>) -> (vector<1xf32>, vector<1xf32>)
  return
}
