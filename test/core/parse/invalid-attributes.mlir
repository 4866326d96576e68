// RUN: terrace opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics
// Builtin attributes that are malformed, or that do not fit their type.

// expected-error @below {{expected attribute value, found '?'}}
#a = ?

// -----

// expected-error @below {{integer constant out of range for attribute}}
#a = 256 : i8

// -----

// expected-error @below {{integer constant out of range for attribute}}
#a = -129 : i8

// -----

// expected-error @below {{integer constant out of range for attribute}}
#a = 128 : si8

// -----

// expected-error @below {{integer constant out of range for attribute}}
#a = 9223372036854775808 : index

// -----

// expected-error @below {{integer constant out of range for attribute}}
#a = 0x20000000000000000 : i65

// -----

// expected-error @below {{negative integer literal not valid for unsigned integer type}}
#a = -1 : ui8

// -----

// expected-error @below {{integer literal not valid for specified type}}
#a = 1 : none

// -----

// expected-error @below {{floating point value not valid for specified type}}
#a = 1.0 : i32

// -----

// expected-error @below {{unexpected decimal integer literal for a floating point value}}
// expected-note @below {{add a trailing dot}}
#a = 1 : f32

// -----

// expected-error @below {{hexadecimal float literal should not have a leading minus}}
#a = -0x7C00 : f16

// -----

// expected-error @below {{hexadecimal float constant out of range for type}}
#a = 0x17C00 : f16

// -----

// expected-error @below {{has no negative values}}
#a = -1.0 : f8E8M0FNU

// -----

// expected-error @below {{unknown escape in string literal}}
#a = "a\q"

// -----

// expected-error @below {{expected ',' or ']', found '2'}}
#a = [1 2]

// -----

// expected-error @below {{duplicate key 'a' in dictionary attribute}}
#a = {a, b, a}

// -----

// expected-error @below {{duplicate key 'q' in dictionary attribute}}
#a = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, q}

// -----

// expected-error @below {{expected valid attribute name}}
#a = {""}

// -----

// expected-error @below {{expected nested symbol reference identifier}}
#a = @a::b

// -----

// expected-error @below {{@ identifier expected to start with letter}}
#a = @1

// -----

// expected-error @below {{expected 'offset' after comma}}
#a = strided<[1], 2>

// -----

// expected-error @below {{expected a 64-bit signed integer or '?'}}
#a = strided<[-9223372036854775808]>

// -----

// expected-error @below {{referenced attribute does not match previous definition: 1 : i64}}
#a = [distinct[0]<1>, distinct[0]<2>]

// -----

// expected-error @below {{expected integer or float type, got: 'index'}}
#a = array<index: 1>

// -----

// expected-error @below {{element type bitwidth must be a multiple of 8}}
#a = array<i3: 1>

// -----

// expected-error @below {{expected i1 type for 'true' or 'false' values}}
#a = array<i8: true>

// -----

// expected-error @below {{elements literal must be a shaped type}}
#a = dense<1> : i8

// -----

// expected-error @below {{elements literal type must have static shape}}
#a = dense<1> : tensor<?xi8>

// -----

// expected-error @below {{expected ']', found ':'}}
#a = dense<[1, 2 : tensor<2xi8>

// -----

// expected-error @below {{ranks are not consistent between elements}}
#a = dense<[1, [2]]> : tensor<2xi8>

// -----

// expected-error @below {{ranks are not consistent between elements}}
#a = dense<[[1], [2, 3]]> : tensor<2x2xi8>

// -----

// expected-error @below {{inferred shape of elements literal ([2]) does not match type ([1, 2])}}
#a = dense<[1, 2]> : tensor<1x2xi8>

// -----

// expected-error @below {{parsed zero elements, but type ('tensor<2xi8>') expected at least 1}}
#a = dense<> : tensor<2xi8>

// -----

// expected-error @below {{expected integer elements, but parsed floating-point}}
#a = dense<1.0> : tensor<2xi32>

// -----

// expected-error @below {{expected unsigned integer elements, but parsed negative value}}
#a = dense<-1> : tensor<2xui8>

// -----

// expected-error @below {{integer constant out of range for type}}
#a = dense<300> : tensor<2xi8>

// -----

// expected-error @below {{expected '(' to start a complex element}}
#a = dense<1> : tensor<2xcomplex<i8>>

// -----

// expected-error @below {{expected string containing hex digits starting with `0x`}}
#a = dense<"0x0"> : tensor<2xi8>

// -----

// expected-error @below {{elements hex data size is invalid for provided type}}
#a = dense<"0x010203"> : tensor<2xi8>

// -----

// expected-error @below {{elements hex data size is invalid for provided type}}
#a = dense<"0x01"> : tensor<30xi1>

// -----

// expected-error @below {{`dense_resource` expected a shaped type}}
#a = dense_resource<blob> : i8

// -----

// expected-error @below {{expected shape ([2, 2]); inferred shape of indices literal ([2])}}
#a = sparse<[0, 1], 2> : tensor<2x2xi8>

// -----

// expected-error @below {{sparse index #0 is not contained within the value shape}}
#a = sparse<[[3]], [2]> : tensor<2xi8>

// -----

// expected-error @below {{redefinition of identifier 'i'}}
#a = affine_map<(i, i) -> (i)>

// -----

// expected-error @below {{use of undeclared identifier}}
#a = affine_map<(i) -> (j)>

// -----

// expected-error @below {{missing right operand of binary operator}}
#a = affine_map<(i) -> (i +)>

// -----

// expected-error @below {{unexpected ssa identifier}}
#a = affine_map<(i) -> (%i)>

// -----

// expected-error @below {{right operand of mod has to be either a constant or symbolic}}
#a = affine_map<(i) -> (i mod i)>

// -----

// expected-error @below {{constant too large for index}}
#a = affine_map<(i) -> (9223372036854775808)>

// -----

// expected-error @below {{expected AffineMap, but got IntegerSet}}
#a = affine_map<(i) : (i >= 0)>

// -----

// expected-error @below {{expected '== affine-expr' or '>= affine-expr'}}
#a = affine_set<(i) : (i > 0)>

// -----

// expected-error @below {{expected integer line number}}
#a = loc("a":4294967296:1)

// -----

// expected-error @below {{expected 'at' in callsite location}}
#a = loc(callsite("a" "b"))

// -----

// expected-error @below {{expected location, but found '#demo.place'}}
#a = loc(#demo.place)

// -----

// expected-error @below {{unknown attribute `fastmat` in dialect `arith`; did you mean 'fastmath'?}}
#a = #arith.fastmat<fast>
