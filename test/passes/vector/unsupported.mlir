// RUN: terrace opt %s --convert-vector-to-scf --unroll-vectors --split-input-file --verify-diagnostics

func.func @scalable(%v: vector<2x[4]xf32>) -> vector<2x[4]xf32> {
  // expected-error @+1 {{scalable vectors are not supported}}
  %0 = arith.negf %v : vector<2x[4]xf32>
  return %0 : vector<2x[4]xf32>
}

// -----

func.func @huge(%v: vector<100000x100000xf32>) -> vector<100000x100000xf32> {
  // expected-error @+1 {{works on more than 262144 lanes}}
  %0 = arith.negf %v : vector<100000x100000xf32>
  return %0 : vector<100000x100000xf32>
}

// -----

func.func @reinterpreting(%m: memref<?xi8>, %i: index, %p: i8) -> vector<4xf32> {
  // expected-error @+1 {{it reinterprets i8 as vector<4xf32>}}
  %0 = vector.transfer_read %m[%i], %p : memref<?xi8>, vector<4xf32>
  return %0 : vector<4xf32>
}
