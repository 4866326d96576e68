// RUN: terrace opt %s --split-input-file --verify-diagnostics

// The product of two dimensions is not affine.
#ok = affine_map<(i, j)[n] -> (i * n + j)>
// expected-error @below {{non-affine expression: at least one of the multiply operands has to be either a}}
#bad = affine_map<(i, j) -> (i * j)>

// -----

// An alloc needs one operand for each dynamic dimension.
func.func @f(%n: index) {
  // expected-error @below {{has 1 dynamic sizes, but `memref<?x?xf32>` needs 2}}
  %m = memref.alloc(%n) : memref<?x?xf32>
  return
}

// -----

// A branch must pass as many values as its target block takes.
func.func @f(%x: i32) {
  // expected-error @below {{branch has 1 operands for successor #0, but target block has 2}}
  cf.br ^next(%x : i32)
^next(%a: i32, %b: i32):
  return
}

// -----

// A call must name a function that exists.
func.func @f(%x: i32) {
  // expected-error @below {{'missing' does not reference a valid function}}
  %r = func.call @missing(%x) : (i32) -> i32
  return
}

// -----

// A constant_mask bound cannot exceed the size of its dimension.
func.func @f() {
  %ok = vector.constant_mask [4, 3] : vector<4x3xi1>
  // expected-error @below {{size 4 is out of bounds for a dimension of 3}}
  %m = vector.constant_mask [3, 4] : vector<4x3xi1>
  return
}

// -----

// A value defined in one arm of a branch does not dominate the join block.
func.func @f(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^then, ^join
^then:
  // expected-note @below {{operand defined here (op in the same region)}}
  %v = arith.addi %x, %x : i32
  cf.br ^join
^join:
  // expected-error @below {{operand #0 does not dominate this use}}
  return %v : i32
}

// -----

// A dense literal must have the shape of its type.
func.func @f() {
  // expected-error @below {{inferred shape of elements literal ([2, 2]) does not match type ([2, 3])}}
  %a = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x3xi32>
  return
}

// -----

// Two functions in one module cannot share a name.
// expected-note @below {{see existing symbol definition here}}
func.func private @g(i32)
func.func private @h()
// expected-error @below {{redefinition of symbol named 'g'}}
func.func private @g(f32)

// -----

// A GEP cannot select a field that its struct does not have.
llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{index 1 selects no member of `!llvm.struct<(i32, f32)>`}}
  %q = llvm.getelementptr %p[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, f32)>
  llvm.return
}

// -----

// An scf.if that has results needs an else region.
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{must have an else block if defining values}}
  %r = scf.if %c -> (i32) {
    scf.yield %x : i32
  }
  return
}

// -----

// Both arms of an scf.if must yield the types of its results.
func.func @f(%c: i1, %x: i32, %y: i64) {
  // expected-error @below {{along control flow edge from Operation scf.yield to parent: successor operand type}}
  %r = scf.if %c -> (i32) {
    scf.yield %x : i32
  } else {
    // expected-note @below {{region branch point}}
    scf.yield %y : i64
  }
  return
}

// -----

// An indexing map must have one result for each dimension of its operand.
func.func @f(%a: tensor<4x5xf32>, %b: tensor<4x5xf32>) {
  // expected-error @below {{indexes operand #0, which has rank 2, with 1 indices}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%a : tensor<4x5xf32>) outs(%b : tensor<4x5xf32>) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  } -> tensor<4x5xf32>
  return
}

// -----

// An integer literal must fit its type: 255 fits i8 and 256 does not.
func.func @f() {
  %a = arith.constant 255 : i8
  // expected-error @below {{integer constant out of range for attribute}}
  %b = arith.constant 256 : i8
  return
}

// -----

// The columns of the left operand of a matmul must equal the rows of the right one.
func.func @f(%a: tensor<3x4xf32>, %b: tensor<5x6xf32>, %c: tensor<3x6xf32>) {
  // expected-error @below {{runs one loop over dimension 1 of operand #0, which has size 4, and over dimension 0}}
  %r = linalg.matmul ins(%a, %b : tensor<3x4xf32>, tensor<5x6xf32>) outs(%c : tensor<3x6xf32>) -> tensor<3x6xf32>
  return
}

// -----

// The last operation of a function block must be a terminator.
func.func @f(%x: i32) {
  %a = arith.addi %x, %x : i32
  // expected-error @below {{block with no terminator, has 'arith.muli'}}
  %b = arith.muli %a, %a : i32
}

// -----

// A function is isolated from above and cannot use a value of the module around it.
%k = arith.constant 3 : i32
// expected-note @below {{required by region isolation constraints}}
func.func @f(%x: i32) -> i32 {
  // expected-error @below {{using value defined outside the region}}
  %r = arith.addi %x, %k : i32
  return %r : i32
}

// -----

// A value must be used with the type it was defined with.
// expected-note @below {{prior use here}}
func.func @f(%x: i32, %i: index) {
  %a = arith.addi %x, %x : i32
  // expected-error @below {{use of value '%i' expects different type than prior uses: 'i32' vs 'index'}}
  %b = arith.addi %a, %i : i32
  return
}

// -----

// The result of a static pad must be the source size plus both paddings.
func.func @f(%t: tensor<4xf32>, %v: f32) {
  // expected-error @below {{gives `tensor<6xf32>`, expected `tensor<7xf32>`}}
  %p = tensor.pad %t low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<6xf32>
  return
}

// -----

// A column taken by a rank-reducing subview has the stride of the rows, not stride one.
func.func @f(%m: memref<6x8xf32>) {
  // expected-error @below {{gives `memref<6xf32, strided<[1], offset: 3>>`, which does not have the layout of}}
  %s = memref.subview %m[0, 3] [6, 1] [1, 1] : memref<6x8xf32> to memref<6xf32, strided<[1], offset: 3>>
  return
}

// -----

// A return must match the result types of its function.
func.func @f(%x: f32) -> f32 {
  %y = arith.extf %x : f32 to f64
  // expected-error @below {{type of return operand 0 ('f64') doesn't match function result type ('f32') in}}
  return %y : f64
}

// -----

// A shuffle index must select a lane of one of the two inputs.
func.func @f(%a: vector<4xf32>, %b: vector<2xf32>) {
  // expected-error @below {{mask index #3 out of range}}
  %s = vector.shuffle %a, %b [0, 5, 6] : vector<4xf32>, vector<2xf32>
  return
}

// -----

// A subview at an offset cannot have the identity layout.
func.func @f(%m: memref<8x8xf32>) {
  // expected-error @below {{gives `memref<4x4xf32>`, which does not have the layout of the slice}}
  %s = memref.subview %m[2, 2] [4, 4] [1, 1] : memref<8x8xf32> to memref<4x4xf32>
  return
}

// -----

// A transfer_read needs one index for each dimension of its source.
func.func @f(%m: memref<8x8xf32>, %i: index, %pad: f32) {
  // expected-error @below {{requires 2 indices, found 1}}
  %v = vector.transfer_read %m[%i], %pad : memref<8x8xf32>, vector<4xf32>
  return
}

// -----

// A misspelled value name is reported where it is used.
func.func @f(%count: i32) -> i32 {
  %a = arith.addi %count, %count : i32
  // expected-error @below {{use of undeclared SSA value name '%cuont'}}
  %b = arith.addi %a, %cuont : i32
  return %b : i32
}

// -----

// A misspelled operation of a known dialect is rejected.
func.func @f(%x: i32) {
  // expected-error @below {{custom op 'arith.add' is unknown}}
  %a = arith.add %x, %x : i32
  return
}

// -----

// A string literal must end on the line where it starts.
func.func @f() {
  // expected-error @below {{expected '"' in string literal}}
  vector.print str "done
  return
}

// -----

// A value cannot be used earlier in the block that defines it.
func.func @f(%x: i32) -> i32 {
  // expected-error @below {{operand #1 does not dominate this use}}
  %a = arith.addi %x, %b : i32
  // expected-note @below {{operand defined here (op in the same block)}}
  %b = arith.muli %x, %x : i32
  return %a : i32
}

// -----

// A value defined inside an scf.if is not visible after it.
func.func @f(%c: i1, %x: i32) -> i32 {
  scf.if %c {
    %inner = arith.addi %x, %x : i32
  }
  // expected-error @below {{use of undeclared SSA value name '%inner'}}
  %r = arith.muli %inner, %x : i32
  return %r : i32
}

// -----

// A 0-D create_mask needs exactly one operand; none is an error.
func.func @f() {
  // expected-error @below {{must specify exactly one operand for 0-D create_mask}}
  %m = vector.create_mask : vector<i1>
  return
}
