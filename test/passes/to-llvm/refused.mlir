// RUN: terrace opt %s --split-input-file --verify-diagnostics --add-entry-point --convert-to-llvm=complete --add-runtime

// expected-error @below {{has no function `@main`}}
module {}

// -----

// expected-error @below {{`tensor<f32>` cannot be passed}}
func.func private @main(tensor<f32>)

// -----

func.func private @main()
// expected-error @below {{`@printF32` is declared as `!llvm.func<void (f64)>`, but it is `!llvm.func<void (f32)>`}}
func.func private @printF32(f64)

// -----

func.func @main() {
  // expected-error @below {{not contiguous}}
  %0 = memref.alloc() : memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @main(%v: vector<100000x2xf32>) -> vector<100000x2xf32> {
  // expected-error @below {{unrolled more than 65,536 times}}
  %0 = arith.negf %v : vector<100000x2xf32>
  return %0 : vector<100000x2xf32>
}

// -----

func.func private @main()
// expected-error @below {{cannot have a C interface}}
func.func private @variadic() attributes {func.varargs = true, llvm.emit_c_interface}
