// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// Sparse attributes with several, one and no entries, and a dense resource whose bytes follow the
// module.
module attributes {
  demo.matrix = sparse<[[0, 1], [2, 3]], [1.5, -2.0]> : tensor<3x4xf32>,
  demo.single = sparse<[[5]], 9> : vector<8xi32>,
  demo.none = sparse<> : tensor<2x2xi8>,
  demo.weights = dense_resource<weights> : tensor<3xi32>
} {
}
{-#
  dialect_resources: {
    builtin: {
      weights: "0x040000000A000000140000001E000000"
    }
  }
#-}

// CHECK{LITERAL}: module attributes {demo.matrix = sparse<[[0, 1], [2, 3]], [1.500000e+00, -2.000000e+00]> : tensor<3x4xf32>, demo.none = sparse<> : tensor<2x2xi8>, demo.single = sparse<5, 9> : vector<8xi32>, demo.weights = dense_resource<weights> : tensor<3xi32>} {
// CHECK-NEXT: }
// CHECK-EMPTY:
// CHECK-NEXT: {-#
// CHECK-NEXT:   dialect_resources: {
// CHECK-NEXT:     builtin: {
// CHECK-NEXT:       weights: "0x040000000A000000140000001E000000"
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT: #-}
