// RUN: terrace opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

// expected-error @below {{can only contain attributes with dialect-prefixed names, found: 'plain'}}
module attributes {plain} {}

// -----

// expected-error @below {{expected at least one result for cast operation}}
"builtin.unrealized_conversion_cast"() : () -> ()
