// RUN: terrace opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

// expected-error @below {{symbol declaration cannot have public visibility}}
func.func @f()

// -----

// expected-error @below {{expected non-empty function body}}
func.func @f() {}

// -----

// expected-error @below {{'sym_name' is an inferred attribute}}
func.func private @f() attributes {sym_name = "g"}

// -----

func.func @f() -> i32 {
  // expected-error @below {{has 0 operands, but enclosing function (@f) returns 1}}
  return
}

// -----

func.func @f(%x: f32) -> i32 {
  // expected-error @below {{type of return operand 0 ('f32') doesn't match function result type ('i32') in function @f}}
  return %x : f32
}

// -----

module @inner {}
func.func @f() {
  // expected-error @below {{'inner' does not reference a valid function}}
  call @inner() : () -> ()
  return
}

// -----

func.func @f(%g: (i32) -> ()) {
  // expected-error @below {{callee input types match argument types}}
  "func.call_indirect"(%g) : ((i32) -> ()) -> ()
  return
}

// -----

func.func @f(%g: () -> i32) {
  // expected-error @below {{callee result types match result types}}
  "func.call_indirect"(%g) : (() -> i32) -> ()
  return
}

// -----

// expected-error @below {{reference to undefined function 'g'}}
%0 = func.constant @g : () -> ()

// -----

func.func private @g(i32)
// expected-error @below {{reference to function with mismatched type}}
%0 = func.constant @g : () -> ()
