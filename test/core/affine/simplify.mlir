// The rules that the constructors of affine expressions apply, which show in what is printed.
// RUN: terrace opt %s --mlir-print-local-scope | FileCheck %s

// CHECK: demo.order = affine_map<(d0, d1)[s0] -> (d0 + d1, d0 + s0 + 3, (d0 * s0) * 2)>
module attributes {demo.order = affine_map<(i, j)[n] -> (j + i, 1 + (n + i) + 2, 2 * i * n)>} {}

// CHECK: demo.like_terms = affine_map<(d0) -> (d0 * 3, 0, d0)>
module attributes {demo.like_terms = affine_map<(i) -> (i + i * 2, i - i, -(-i))>} {}

// CHECK: demo.rounding = affine_map<() -> (-4, -3, 1, 3)>
module attributes {demo.rounding = affine_map<() -> (-7 floordiv 2, -7 ceildiv 2, -7 mod 2, -7 floordiv -2)>} {}

// CHECK: demo.multiples = affine_map<(d0, d1) -> (d0 * 2 + d1 floordiv 4, d1 mod 4, (d0 * 8 + d1) ceildiv 4, d0 mod 2)>
module attributes {demo.multiples = affine_map<(i, j) -> (
  (i * 8 + j) floordiv 4, (i * 8 + j) mod 4, (i * 8 + j) ceildiv 4, i mod 6 mod 2)>} {}

// CHECK: demo.remainders = affine_map<(d0, d1)[s0] -> (d0 mod 4, d0 + d1 mod 4, d0 mod s0)>
module attributes {demo.remainders = affine_map<(i, j)[n] -> (
  i - (i floordiv 4) * 4, i + j - (j floordiv 4) * 4, i - (i floordiv n) * n)>} {}

// CHECK: demo.no_value = affine_map<(d0) -> (d0 + 9223372036854775807 + 1, 1 floordiv 0, 1 mod -2)>
module attributes {demo.no_value = affine_map<(i) -> (i + 9223372036854775807 + 1, 1 floordiv 0, 1 mod -2)>} {}

// CHECK: demo.least = affine_map<(d0, d1) -> (-9223372036854775808, d0 + -9223372036854775808, d0 + d1 * -9223372036854775808)>
module attributes {demo.least = affine_map<(i, j) -> (
  -9223372036854775808, i + -9223372036854775808, i + j * -9223372036854775808)>} {}
