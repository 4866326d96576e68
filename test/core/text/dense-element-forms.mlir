// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// Dense attributes as splats, nested lists, raw hexadecimal bytes, booleans, complex numbers,
// strings, 0-D and empty shapes.
module attributes {
  demo.splat = dense<[[7, 7], [7, 7]]> : tensor<2x2xi16>,
  demo.raw = dense<"0x01000000FEFFFFFF00000080"> : tensor<3xi32>,
  demo.raw_splat = dense<"0x003C"> : tensor<5xf16>,
  demo.bits = dense<[true, false, true, true, false, false, true, false, true]> : vector<9xi1>,
  demo.complex = dense<[(1.0, -2.0), (0.0, 0x7F800000)]> : tensor<2xcomplex<f32>>,
  demo.strings = dense<["a", "b\"c"]> : tensor<2x!llvm.ptr>,
  demo.zero_d = dense<-1> : vector<index>,
  demo.empty = dense<> : tensor<0x3xf32>,
  demo.narrow = dense<[-4, 3, 7]> : tensor<3xi3>,
  demo.arrays = [array<i8>, array<i1: true, false>, array<i64: -9223372036854775808>]
} {
}

// CHECK: module attributes {demo.arrays = [array<i8>, array<i1: true, false>, array<i64: -9223372036854775808>], demo.bits = dense<[true, false, true, true, false, false, true, false, true]> : vector<9xi1>, demo.complex = dense<[(1.000000e+00,-2.000000e+00), (0.000000e+00,0x7F800000)]> : tensor<2xcomplex<f32>>, demo.empty = dense<> : tensor<0x3xf32>, demo.narrow = dense<[-4, 3, -1]> : tensor<3xi3>, demo.raw = dense<[1, -2, -2147483648]> : tensor<3xi32>, demo.raw_splat = dense<1.000000e+00> : tensor<5xf16>, demo.splat = dense<7> : tensor<2x2xi16>, demo.strings = dense<["a", "b\22c"]> : tensor<2x!llvm.ptr>, demo.zero_d = dense<-1> : vector<index>} {
// CHECK-NEXT: }
