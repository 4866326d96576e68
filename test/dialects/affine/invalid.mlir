// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @too_few_operands() {
  // expected-error @below {{expected 1 dimensions and 0 symbols}}
  %0 = affine.apply affine_map<(d0) -> (d0)>()
  return
}

// -----

func.func @too_many_operands(%i: index) {
  // expected-error @below {{has 1 operands for the 0}}
  %0 = "affine.min"(%i) <{map = affine_map<() -> (0)>}> : (index) -> index
  return
}

// -----

func.func @two_results(%i: index) {
  // expected-error @below {{one result, found 2}}
  %0 = affine.apply affine_map<(d0) -> (d0, d0)>(%i)
  return
}

// -----

func.func @no_result() {
  // expected-error @below {{at least one result}}
  %0 = affine.max affine_map<() -> ()>()
  return
}

// -----

func.func @counter_as_symbol() {
  affine.for %i = 0 to 4 {
    // expected-error @below {{uses a dimension as a symbol}}
    %0 = affine.apply affine_map<()[s0] -> (s0)>()[%i]
  }
  return
}

// -----

func.func @counter_as_bound() {
  // expected-note @below {{defined here}}
  affine.for %i = 0 to 4 {
    // expected-error @below {{cannot be used as a symbol}}
    affine.for %j = 0 to %i {
    }
  }
  return
}

// -----

func.func @loaded_index(%m: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    // expected-note @below {{defined here}}
    %0 = affine.load %m[%i] : memref<4xindex>
    // expected-error @below {{cannot be used as a dimension}}
    %1 = affine.load %m[%0] : memref<4xindex>
  }
  return
}

// -----

func.func @zero_step() {
  // expected-error @below {{positive step}}
  affine.for %i = 0 to 4 step 0 {
  }
  return
}

// -----

func.func @bound_without_min() {
  // expected-error @below {{needs `min`}}
  affine.for %i = 0 to affine_map<() -> (1, 2)>() {
  }
  return
}

// -----

func.func @empty_bound() {
  // expected-error @below {{at least one result}}
  affine.for %i = 0 to affine_map<() -> ()>() {
  }
  return
}

// -----

func.func @results_without_else(%f: f32) {
  // expected-error @below {{else region}}
  %0 = affine.if affine_set<() : (0 == 0)>() -> f32 {
    affine.yield %f : f32
  }
  return
}

// -----

func.func @too_few_subscripts(%m: memref<4x4xf32>) {
  // expected-error @below {{has 1 subscripts}}
  %0 = affine.load %m[0] : memref<4x4xf32>
  return
}

// -----

func.func @vector_of_other_elements(%m: memref<4xf32>) {
  // expected-error @below {{expects a vector of `f32`}}
  %0 = affine.vector_load %m[0] : memref<4xf32>, vector<2xi32>
  return
}

// -----

func.func @too_few_bounds() {
  // expected-error @below {{has 1 lower bounds for 2 loops}}
  affine.parallel (%i, %j) = (0) to (4, 4) {
  }
  return
}

// -----

func.func @empty_group() {
  // expected-error @below {{with none empty}}
  affine.parallel (%i) = (0) to (min()) {
  }
  return
}

// -----

func.func @too_few_steps() {
  // expected-error @below {{for each of its 1 steps}}
  affine.parallel (%i, %j) = (0, 0) to (4, 4) step (1) {
  }
  return
}

// -----

func.func @negative_parallel_step() {
  // expected-error @below {{positive steps}}
  affine.parallel (%i) = (0) to (4) step (-1) {
  }
  return
}

// -----

func.func @missing_reduction(%f: f32) {
  // expected-error @below {{a reduction for each result}}
  %0 = affine.parallel (%i) = (0) to (4) -> f32 {
    affine.yield %f : f32
  }
  return
}

// -----

func.func @unsuited_reduction(%f: f32) {
  // expected-error @below {{cannot reduce `f32` by `addi`}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("addi") -> f32 {
    affine.yield %f : f32
  }
  return
}

// -----

func.func @yield_of_other_type(%i: i32) {
  // expected-note @below {{declared here}}
  %0 = affine.parallel (%j) = (0) to (4) reduce ("addf") -> f32 {
    // expected-error @below {{yields `(i32)`}}
    affine.yield %i : i32
  }
  return
}

// -----

func.func @basis_too_short(%i: index) {
  // expected-error @below {{3 indices for a basis of 1}}
  %0:3 = affine.delinearize_index %i into (4) : index, index, index
  return
}

// -----

func.func @basis_of_zero(%i: index) {
  // expected-error @below {{positive basis}}
  %0 = affine.linearize_index [%i, %i] by (0) : index
  return
}

// -----

func.func @half_a_stride(%m: memref<f32>, %n: index) {
  // expected-error @below {{operands that fit them}}
  affine.dma_start %m[], %m[], %m[], %n, %n : memref<f32>, memref<f32>, memref<f32>
  return
}

// -----

func.func @f(%t: f32, %n: index) {
  // expected-error @below {{expects a memref}}
  "affine.dma_wait"(%t, %n) {tag_map = affine_map<() -> ()>} : (f32, index) -> ()
  return
}

// -----

func.func @f(%t: memref<f32>, %n: i32) {
  // expected-error @below {{counts to be of type `index`}}
  "affine.dma_wait"(%t, %n) {tag_map = affine_map<() -> ()>} : (memref<f32>, i32) -> ()
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @below {{1 values for 0 dynamic entries}}
  %0 = "affine.delinearize_index"(%i, %i) <{static_basis = array<i64: 2>}> : (index, index) -> index
  return
}

// -----

func.func @f() {
  // expected-error @below {{first argument of its body}}
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 0, 0>, step = 1 : index, upperBoundMap = affine_map<() -> (4)>}> ({
^body(%i: i32):
    affine.yield
  }) : () -> ()
  return
}
