// RUN: terrace opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @f(%c: i1) {
  // expected-error @below {{expects number of branch weights to match number of successors: 1 vs 2}}
  cf.cond_br %c weights([1]), ^exit, ^exit
^exit:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{branch weights cannot all be zero}}
  cf.cond_br %c weights([0, 0]), ^exit, ^exit
^exit:
  return
}

// -----

func.func @f(%flag: f32) {
  // expected-error @below {{expected the flag to have an integer type}}
  cf.switch %flag : f32, [default: ^exit]
^exit:
  return
}

// -----

func.func @f(%flag: i32) {
  // expected-error @below {{expected an integer of the flag's type}}
  cf.switch %flag : i32, [default: ^exit, "one": ^exit]
^exit:
  return
}

// -----

func.func @f(%flag: i32) {
  // expected-error @below {{'flag' type ('i32') should match case value type ('i8')}}
  "cf.switch"(%flag)[^exit, ^exit] <{
    operandSegmentSizes = array<i32: 1, 0, 0>, case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi8>
  }> : (i32) -> ()
^exit:
  return
}

// -----

func.func @f(%flag: i32) {
  // expected-error @below {{number of case values (2) should match number of case destinations (1)}}
  "cf.switch"(%flag)[^exit, ^exit] <{
    operandSegmentSizes = array<i32: 1, 0, 0>, case_operand_segments = array<i32: 0>, case_values = dense<[1, 2]> : vector<2xi32>
  }> : (i32) -> ()
^exit:
  return
}

// -----

func.func @f(%flag: i32) {
  // expected-error @below {{has 0 lists of case operands for 1 case destinations}}
  "cf.switch"(%flag)[^exit, ^exit] <{
    operandSegmentSizes = array<i32: 1, 0, 0>, case_operand_segments = array<i32>, case_values = dense<1> : vector<1xi32>
  }> : (i32) -> ()
^exit:
  return
}

// -----

func.func @f(%flag: i32) {
  // expected-error @below {{expects dense case values}}
  "cf.switch"(%flag)[^exit, ^exit] <{
    operandSegmentSizes = array<i32: 1, 0, 0>, case_operand_segments = array<i32: 0>, case_values = sparse<> : vector<1xi32>
  }> : (i32) -> ()
^exit:
  return
}
