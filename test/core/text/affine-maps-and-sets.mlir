// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// Affine expressions keep their precedence and signs; maps and sets may be empty or use symbols as
// divisors.
module attributes {
  demo.minus = affine_map<(i, j)[n] -> (i - (j - n), -(i + j), i - j * -2, -i floordiv 4, -(i floordiv 4))>,
  demo.division = affine_map<(i, j) -> ((i + j) mod 3 * 2, i ceildiv 2 floordiv 3, (i * 5) mod 7, i - j mod 4)>,
  demo.symbols = affine_map<(i)[n, m] -> (i * n, i floordiv (n * m), i mod (n + 1))>,
  demo.empty = [affine_map<() -> ()>, affine_map<(d0) -> ()>, affine_map<()[s0] -> (-1)>],
  demo.sets = [affine_set<(i)[n] : (i >= 0, n - 1 >= i, i mod 2 == 0, i <= 9)>, affine_set<(i) : ()>]
} {
}

// CHECK: #map = affine_map<(d0, d1) -> (((d0 + d1) mod 3) * 2, (d0 ceildiv 2) floordiv 3, (d0 * 5) mod 7, d0 - d1 mod 4)>
// CHECK-NEXT: #map1 = affine_map<() -> ()>
// CHECK-NEXT: #map2 = affine_map<(d0) -> ()>
// CHECK-NEXT: #map3 = affine_map<()[s0] -> (-1)>
// CHECK-NEXT: #map4 = affine_map<(d0, d1)[s0] -> (d0 - (d1 - s0), -(d0 + d1), d0 + d1 * 2, (-d0) floordiv 4, -(d0 floordiv 4))>
// CHECK-NEXT: #map5 = affine_map<(d0)[s0, s1] -> (d0 * s0, d0 floordiv (s0 * s1), d0 mod (s0 + 1))>
// CHECK-NEXT: #set = affine_set<(d0)[s0] : (d0 >= 0, -d0 + s0 - 1 >= 0, d0 mod 2 == 0, -d0 + 9 >= 0)>
// CHECK-NEXT: #set1 = affine_set<(d0) : (0 == 0)>
// CHECK-NEXT: module attributes {demo.division = #map, demo.empty = [#map1, #map2, #map3], demo.minus = #map4, demo.sets = [#set, #set1], demo.symbols = #map5} {
// CHECK-NEXT: }
