// RUN: terrace opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @branch_count(%x: i32) {
  // expected-error @below {{branch has 1 operands for successor #0, but target block has 0}}
  cf.br ^next(%x : i32)
^next:
  return
}

// -----

func.func @branch_type(%c: i1, %x: i32) {
  // expected-error @below {{type mismatch for bb argument #0 of successor #1}}
  cf.cond_br %c, ^a(%x : i32), ^b(%x : i32)
^a(%0: i32):
  return
^b(%1: f32):
  return
}

// -----

func.func @region_edge_type(%x: i64) {
  // expected-error @below {{successor operand type #0 'i64' should match successor input type #0 'i32'}}
  %0 = scf.execute_region -> i32 {
    // expected-note @below {{region branch point}}
    scf.yield %x : i64
  }
  return
}

// -----

func.func @region_edge_count() {
  // expected-error @below {{region branch point has 0 operands, but region successor needs 1 inputs}}
  %0 = scf.execute_region -> i32 {
    // expected-note @below {{region branch point}}
    scf.yield
  }
  return
}

// -----

func.func @no_callee() {
  // expected-error @below {{'missing' does not reference a valid function}}
  call @missing() : () -> ()
  return
}

// -----

func.func @argument_count(%x: i32) {
  // expected-error @below {{incorrect number of operands for callee}}
  call @argument_count() : () -> ()
  return
}

// -----

func.func @argument_type(%x: i32, %y: f32) {
  // expected-error @below {{expected operand type 'f32', but provided 'i32' for operand number 1}}
  call @argument_type(%x, %x) : (i32, i32) -> ()
  return
}

// -----

func.func @result_count() {
  // expected-error @below {{incorrect number of results for callee}}
  %0 = call @result_count() : () -> i32
  return
}

// -----

func.func private @gives() -> f32
func.func @result_type() {
  // expected-error @below {{result type mismatch at index 0}}
  // expected-note @below {{op result types: 'i32'}}
  // expected-note @below {{function result types: 'f32'}}
  %0 = call @gives() : () -> i32
  return
}

// -----

// expected-error @below {{entry block must have 1 arguments to match function signature}}
"func.func"() <{sym_name = "f", function_type = (i32) -> ()}> ({ func.return }) : () -> ()

// -----

// expected-error @below {{type of entry block argument #0('f32') must match}}
"func.func"() <{sym_name = "f", function_type = (i32) -> ()}> ({ ^b(%x: f32): func.return }) : () -> ()

// -----

// expected-error @below {{argument attribute array to have the same number of elements}}
"func.func"() <{sym_name = "f", function_type = () -> (), arg_attrs = [{}]}> ({ func.return }) : () -> ()

// -----

// expected-error @below {{arguments may only have dialect attributes}}
func.func private @f(i32 {plain})

// -----

func.func @cast(%x: tensor<2xi32>) {
  // expected-error @below {{are cast incompatible}}
  %0 = tensor.cast %x : tensor<2xi32> to tensor<3xi32>
  return
}

// -----

func.func @destination_count(%x: f32, %t: tensor<2xf32>) {
  // expected-error @below {{expected the number of tensor results (0) to be equal to the number of output tensors (1)}}
  linalg.fill ins(%x : f32) outs(%t : tensor<2xf32>)
  return
}

// -----

func.func @destination_type(%x: f32, %t: tensor<2xf32>) {
  // expected-error @below {{to match type of corresponding result}}
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----

// expected-error @below {{DictionaryAttr}}
"spirv.func"() <{arg_attrs = [1], function_control = #spirv.function_control<None>, function_type = (i32) -> (), sym_name = "f"}> ({}) : () -> ()

// -----

func.func @f(%i: i32, %c: i1) {
  // expected-error @below {{to Region #0}}
  // expected-note @below {{region branch point}}
  "scf.while"(%i) ({
^before(%f: f32):
    scf.condition(%c)
  }, {
    scf.yield %i : i32
  }) : (i32) -> ()
  return
}
