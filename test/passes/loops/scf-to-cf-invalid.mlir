// RUN: terrace opt %s --split-input-file --verify-diagnostics --convert-scf-to-cf

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-note @below {{lower this op first}}
  affine.for %i = 0 to 4 {
    // expected-error @below {{cannot become branches inside 'affine.for'}}
    scf.if %c {}
  }
  return
}

// -----

func.func @f(%n: index, %c: i1, %x: f32, %t: tensor<4xf32>) {
  // expected-error @below {{cannot be lowered while it has shared tensors}}
  %0 = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xf32> {}
  return
}
