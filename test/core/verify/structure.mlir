// RUN: terrace opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @terminator_in_the_middle() {
  // expected-error @below {{must be the last operation in the parent block}}
  return
  return
}

// -----

func.func @no_terminator() {
  // expected-error @below {{block with no terminator}}
  %0 = arith.constant 0 : i32
}

// -----

// expected-error @below {{empty block: expect at least a terminator}}
func.func @empty_block() {
  return
^empty:
}

// -----

func.func @successor_in_the_middle() {
  // expected-error @below {{operation with block successors must terminate its parent block}}
  "some.branch"()[^next] : () -> ()
  return
^next:
  return
}

// -----

// expected-error @below {{entry block of region may not have predecessors}}
"some.region"() ({
^entry:
  "some.branch"()[^entry] : () -> ()
}) : () -> ()

// -----

// expected-error @below {{expects parent op 'func.func'}}
func.return

// -----

func.func @use_before_definition(%x: i32) {
  // expected-error @below {{operand #1 does not dominate this use}}
  %0 = arith.addi %x, %1 : i32
  // expected-note @below {{operand defined here (op in the same block)}}
  %1 = arith.addi %x, %x : i32
  return
}

// -----

func.func @one_path_only(%c: i1) -> i32 {
  cf.cond_br %c, ^then, ^end
^then:
  // expected-note @below {{operand defined here (op in the same region)}}
  %0 = arith.constant 0 : i32
  cf.br ^end
^end:
  // expected-error @below {{operand #0 does not dominate this use}}
  return %0 : i32
}

// -----

func.func @own_result() {
  // expected-note @below {{operand defined here (op in a parent region)}}
  %0 = scf.execute_region -> i32 {
    // expected-error @below {{operand #0 does not dominate this use}}
    scf.yield %0 : i32
  }
  return
}

// -----

// Order means nothing in a graph region, or in code that never runs.
%0 = "some.op"(%1) : (i32) -> i32
%1 = "some.op"(%0) : (i32) -> i32
func.func @unreachable() {
  return
^dead:
  %2 = arith.addi %2, %2 : i32
  return
}

// -----

// expected-note @below {{see existing symbol definition here}}
func.func private @twice()
// expected-error @below {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----

// expected-error @below {{visibility expected to be one of}}
"func.func"() <{sym_name = "f", sym_visibility = "secret", function_type = () -> ()}> ({}) : () -> ()

// -----

func.func @symbol_outside_a_table() {
  // expected-error @below {{symbol's parent must have the SymbolTable trait}}
  func.func private @inner()
  return
}

// -----

func.func @f() {
  // expected-error @below {{does not dominate this use}}
  "other.use"(%x) : (i32) -> ()
  cf.br ^next(%x : i32)
// expected-note @below {{as a block argument (in the same region)}}
^next(%x: i32):
  return
}

// -----

func.func @f() {
  // expected-error @below {{does not dominate this use}}
  "other.use"(%x) : (i32) -> ()
  "other.region"() ({
    // expected-note @below {{in a child region}}
    %x = "other.def"() : () -> i32
  }) : () -> ()
  return
}

// -----

func.func @f() {
  "other.regions"() ({
    // expected-error @below {{does not dominate this use}}
    "other.use"(%x) : (i32) -> ()
  }, {
    // expected-note @below {{neither in a parent nor}}
    %x = "other.def"() : () -> i32
  }) : () -> ()
  return
}
