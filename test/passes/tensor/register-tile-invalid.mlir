// RUN: terrace opt %s --linalg-vectorize --split-input-file --verify-diagnostics

func.func @too_few_sizes(%x: f32, %m: memref<4x8xf32>) {
  // expected-error @+1 {{needs a positive size for each loop in `register_tile = array<i64: ...>`}}
  linalg.fill {register_tile = array<i64: 8>, vector_tile = array<i64: 1, 8>} ins(%x : f32) outs(%m : memref<4x8xf32>)
  return
}

// -----

func.func @two_loops_with_lanes(%x: f32, %m: memref<4x8xf32>) {
  // expected-error @+1 {{needs one power of two up to 256 in `vector_tile`}}
  linalg.fill {register_tile = array<i64: 2, 8>, vector_tile = array<i64: 2, 4>} ins(%x : f32) outs(%m : memref<4x8xf32>)
  return
}

// -----

func.func @half_a_vector(%x: f32, %m: memref<4x8xf32>) {
  // expected-error @+1 {{needs a `register_tile` of at most 256 whole vectors}}
  linalg.fill {register_tile = array<i64: 2, 6>, vector_tile = array<i64: 1, 4>} ins(%x : f32) outs(%m : memref<4x8xf32>)
  return
}
