// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @signed_constant() {
  // expected-error @below {{must be signless}}
  %0 = arith.constant 1 : si32
  return
}

// -----

func.func @string_constant() {
  // expected-error @below {{must be an integer, float, or elements}}
  %0 = arith.constant "text" : i32
  return
}

// -----

func.func @scalable_list() {
  // expected-error @below {{must be a splat}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}

// -----

func.func @extension_narrows(%a: i32) {
  // expected-error @below {{must be wider}}
  %0 = arith.extsi %a : i32 to i32
  return
}

// -----

func.func @truncation_widens(%a: f16) {
  // expected-error @below {{must be narrower}}
  %0 = arith.truncf %a : f16 to bf16
  return
}

// -----

func.func @bitcast_resizes(%a: f32) {
  // expected-error @below {{widths must be equal}}
  %0 = arith.bitcast %a : f32 to i64
  return
}

// -----

func.func @index_cast_without_index(%a: i32) {
  // expected-error @below {{exactly one side}}
  %0 = arith.index_cast %a : i32 to i64
  return
}

// -----

func.func @cast_refines_shape(%a: tensor<?xi32>) {
  // expected-error @below {{only the element type may change}}
  %0 = arith.sitofp %a : tensor<?xi32> to tensor<4xf32>
  return
}

// -----

func.func @scalars_chosen_by_vector(%c: vector<2xi1>, %a: i32) {
  // expected-error @below {{arith.select}}
  %0 = arith.select %c, %a, %a : vector<2xi1>, i32
  return
}

// -----

func.func @condition_of_other_scalability(%c: vector<[2]xi1>, %a: vector<2xi32>) {
  // expected-error @below {{arith.select}}
  %0 = arith.select %c, %a, %a : vector<[2]xi1>, vector<2xi32>
  return
}

// -----

func.func @f(%c: tensor<?xi1>, %v: tensor<2xf32>) {
  // expected-error @below {{a condition of `i1` or of the shape}}
  %0 = arith.select %c, %v, %v : tensor<?xi1>, tensor<2xf32>
  return
}
