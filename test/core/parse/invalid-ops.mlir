// RUN: terrace opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics
// Faults in ops, names, regions and the top level of a file.

// expected-error @below {{empty operation name is invalid}}
""() : () -> ()

// -----

// expected-error @below {{does not allow unknown operations; did you mean 'arith.addi'?}}
"arith.adi"() : () -> ()

// -----

// expected-error @below {{custom op 'arith.constnt' is unknown; did you mean 'arith.constant'?}}
arith.constnt 1

// -----

// expected-error @below {{Dialect `arth' not found for custom op 'arth.constant'; did you mean 'arith.constant'?}}
arth.constant 1

// -----

// expected-error @below {{expected ':' followed by operation type, found the end of the input}}
"demo.a"()

// -----

// expected-error @below {{expected function type}}
"demo.a"() : i32

// -----

// expected-error @below {{expected 0 operand types but had 1}}
"demo.a"() : (i32) -> ()

// -----

// expected-error @below {{invalid properties 1 : i64 for op builtin.module}}
"builtin.module"() <1> ({}) : () -> ()

// -----

// expected-error @below {{cannot name an operation with no results}}
%a = "demo.a"() : () -> ()

// -----

// expected-error @below {{operation defines 2 results but was provided 3 to bind}}
%a:2, %b = "demo.a"() : () -> (i1, i1)

// -----

// expected-error @below {{expected named operation to have at least 1 result}}
%a:0 = "demo.a"() : () -> ()

// -----

// expected-error @below {{redefinition of SSA value '%a'}}
// expected-note @below {{previously defined here}}
%a, %a = "demo.a"() : () -> (i1, i1)

// -----

// expected-error @below {{reference to invalid result number}}
%a = "demo.a"(%a#1) : (i1) -> i1

// -----

// expected-error @below {{definition of SSA value '%a#0' has type 'i1'}}
// expected-note @below {{previously used here with type 'i8'}}
%a = "demo.a"(%a) : (i8) -> i1

// -----

// expected-error @below {{expects different type than prior uses: 'i1' vs 'i8'}}
// expected-note @below {{prior use here}}
"demo.a"(%a, %a) : (i8, i1) -> ()

// -----

// expected-error @below {{use of undeclared SSA value name '%01'}}
%1 = "demo.a"(%01) : (i1) -> i1

// -----

// expected-error @below {{reference to an undefined block '^out'}}
"demo.a"() ({ "demo.br"()[^out] : () -> () }) : () -> ()

// -----

// expected-error @below {{redefinition of block '^a'}}
"demo.a"() ({ ^a: ^b: ^a: }) : () -> ()

// -----

// expected-error @below {{reference to an undefined block '^a'}}
"demo.a"() ({ ^a: "demo.b"() ({ "demo.br"()[^a] : () -> () }) : () -> () }) : () -> ()

// -----

// expected-error @below {{'demo.b' op using value defined outside the region}}
// expected-note @below {{required by region isolation}}
%a = "demo.a"() : () -> i1 module { "demo.b"(%a) : (i1) -> () }

// -----

// expected-error @below {{expected operation name in quotes, found the end of the input}}
module {

// -----

// expected-error @below {{operation location alias was never defined}}
"demo.a"() : () -> () loc(#never)

// -----

// expected-error @below {{expected location, but found '1 : i64'}}
#one = 1 "demo.a"() : () -> () loc(#one)

// -----

// expected-error @below {{redefinition of attribute alias id 'a'}}
#a = 1 #a = 2

// -----

// expected-error @below {{type names with a '.' are reserved}}
!demo.t = i1

// -----

// expected-error @below {{unknown key 'notes' in file metadata dictionary}}
{-# notes: {} #-}

// -----

// expected-error @below {{to encode alignment in first 4 bytes}}
{-# dialect_resources: {builtin: {blob: "0x01"}} #-}

// -----

// expected-error @below {{non-power-of-2 value: 3}}
{-# dialect_resources: {builtin: {blob: "0x03000000"}} #-}
