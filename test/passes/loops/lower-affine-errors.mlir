// RUN: terrace opt %s --lower-affine --split-input-file --verify-diagnostics

func.func @negative_divisor(%i: index) {
  // expected-error @below {{it must be positive}}
  %0 = affine.apply affine_map<(d0) -> (d0 floordiv -2)>(%i)
  return
}

// -----

func.func @reduction_without_identity(%f: f32) {
  // expected-error @below {{no value to start from}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("assign") -> f32 {
    affine.yield %f : f32
  }
  return
}
