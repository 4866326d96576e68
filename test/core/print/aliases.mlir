// RUN: terrace opt %s --allow-unregistered-dialect --split-input-file | FileCheck %s

// Aliases are sorted by how deeply they nest others, then types before attributes, then by name.
// CHECK: !tuple = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>
// CHECK-NEXT: #loc = loc("inner")
// CHECK-NEXT: #map = affine_map<(d0) -> (d0 + 1)>
// CHECK-NEXT: #map1 = affine_map<(d0) -> (d0 + 2)>
// CHECK-NEXT: #set = affine_set<(d0) : (d0 >= 0)>
// CHECK-NEXT: #distinct = distinct[0]<#map>
// CHECK-NEXT: #loc1 = loc("outer"(#loc))
// CHECK-NEXT: module {
// CHECK-NEXT:   "toy.sorted"() {a = #distinct, b = #set, c = #map1, d = !tuple, e = distinct[1]<>, f = #loc1} : () -> ()
// CHECK-NEXT: }
"toy.sorted"() {
  a = distinct[7]<affine_map<(i) -> (i + 1)>>,
  b = affine_set<(i) : (i >= 0)>,
  c = affine_map<(i) -> (i + 2)>,
  d = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>,
  e = distinct[3]<>,
  f = loc("outer"("inner"))
} : () -> ()

// -----

// The attributes of a generic op are numbered after its regions and its types.
// CHECK: #map = affine_map<(d0) -> (d0 + 2)>
// CHECK-NEXT: #map1 = affine_map<(d0) -> (d0 + 3)>
// CHECK-NEXT: #map2 = affine_map<(d0) -> (d0 + 1)>
// CHECK-NEXT: module {
// CHECK-NEXT:   %0 = "toy.outer"() ({
// CHECK-NEXT:     "toy.inner"() {map = #map} : () -> ()
// CHECK-NEXT:   }) {map = #map2} : () -> memref<4xf32, #map1>
// CHECK-NEXT: }
%0 = "toy.outer"() ({
  "toy.inner"() {map = affine_map<(i) -> (i + 2)>} : () -> ()
}) {map = affine_map<(i) -> (i + 1)>} : () -> memref<4xf32, affine_map<(i) -> (i + 3)>>

// -----

// The attributes of an argument make no alias, but use one that exists.
// CHECK: #map = affine_map<(d0) -> (d0 + 2)>
// CHECK-NEXT: module {
// CHECK-NEXT:   func.func @arguments(%arg0: i32 {toy.a = affine_map<(d0) -> (d0 + 1)>, toy.b = #map}) {
// CHECK-NEXT:     return {map = #map}
// CHECK-NEXT:   }
// CHECK-NEXT: }
func.func @arguments(%x: i32 {toy.a = affine_map<(i) -> (i + 1)>, toy.b = affine_map<(i) -> (i + 2)>}) {
  return {map = affine_map<(i) -> (i + 2)>}
}
