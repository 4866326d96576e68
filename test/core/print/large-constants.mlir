// RUN: terrace opt %s --allow-unregistered-dialect --mlir-print-elementsattrs-with-hex-if-larger=2 | FileCheck %s
// RUN: terrace opt %s --allow-unregistered-dialect --mlir-elide-elementsattrs-if-larger=2 \
// RUN:   | FileCheck %s --check-prefix=ELIDED

// ELIDED: a = dense<[1, 2]> : tensor<2xi16>, b = dense<7> : tensor<9xi16>
// ELIDED-NEXT: a = dense_resource<__elided__> : tensor<3xi16>, b = dense_resource<__elided__> : tensor<9xi1>
// ELIDED-NEXT: a = sparse<

// Only the resources in use are kept.
// CHECK: module {
// CHECK-NEXT:   "toy.small"() {a = dense<[1, 2]> : tensor<2xi16>, b = dense<7> : tensor<9xi16>} : () -> ()
// CHECK-NEXT:   "toy.large"() {a = dense<"0x01000200FDFF"> : tensor<3xi16>, b = dense<"0x0901"> : tensor<9xi1>} : () -> ()
// CHECK-NEXT:   "toy.others"() {a = sparse<5, 1> : tensor<9xi8>, b = dense_resource<used> : tensor<1xi32>} : () -> ()
// CHECK-NEXT: }
// CHECK-EMPTY:
// CHECK-NEXT: {-#
// CHECK-NEXT:   dialect_resources: {
// CHECK-NEXT:     builtin: {
// CHECK-NEXT:       used: "0x04000000010000FF"
// CHECK-NEXT:     }
// CHECK-NEXT:   },
// CHECK-NEXT:   external_resources: {
// CHECK-NEXT:     first: {
// CHECK-NEXT:       flag: true,
// CHECK-NEXT:       text: "a"
// CHECK-NEXT:     },
// CHECK-NEXT:     second: {
// CHECK-NEXT:       flag: false
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT: #-}
"toy.small"() {a = dense<[1, 2]> : tensor<2xi16>, b = dense<7> : tensor<9xi16>} : () -> ()
"toy.large"() {a = dense<[1, 2, -3]> : tensor<3xi16>, b = dense<[1, 0, 0, 1, 0, 0, 0, 0, 1]> : tensor<9xi1>} : () -> ()
"toy.others"() {a = sparse<[[5]], [1]> : tensor<9xi8>, b = dense_resource<used> : tensor<1xi32>} : () -> ()

{-#
  dialect_resources: {builtin: {used: "0x04000000010000ff", unused: "0x0400000002000000"}},
  external_resources: {first: {flag: true, text: "a"}, second: {flag: false}}
#-}
