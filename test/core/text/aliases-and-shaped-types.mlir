// RUN: terrace opt %s | FileCheck %s --match-full-lines
// RUN: terrace opt %s --mlir-print-op-generic --mlir-print-debuginfo | terrace opt | FileCheck %s --match-full-lines

// Aliases refer to other aliases, and shapes such as 0x4 and 0xf32 are dimensions, not hexadecimal
// numbers.
!elem = f32
!tile = vector<4x!elem>
!callback = (!tile) -> ((i32) -> (i1, i1))
#layout = strided<[?, -1], offset: ?>
#space = 3 : i32
#config = {tile = !tile, nested = {layout = #layout, list = [#space, unit]}}
func.func private @shapes(tensor<0x4xf32>, tensor<0xf32>, tensor<?x0x?xbf16>, tensor<*xindex>, vector<2x[4]xi8>, vector<f16>)
func.func private @buffers(memref<2x?x!tile, #layout, #space>, memref<*xf32, 1>, memref<f32, strided<[], offset: 2>>)
func.func private @higher(!callback, tuple<>, tuple<i1, tuple<none>>) -> (() -> ()) attributes {demo.config = #config}

// CHECK: module {
// CHECK-NEXT:   func.func private @shapes(tensor<0x4xf32>, tensor<0xf32>, tensor<?x0x?xbf16>, tensor<*xindex>, vector<2x[4]xi8>, vector<f16>)
// CHECK-NEXT:   func.func private @buffers(memref<2x?xvector<4xf32>, strided<[?, -1], offset: ?>, 3 : i32>, memref<*xf32, 1>, memref<f32, strided<[], offset: 2>>)
// CHECK-NEXT:   func.func private @higher((vector<4xf32>) -> ((i32) -> (i1, i1)), tuple<>, tuple<i1, tuple<none>>) -> (() -> ()) attributes {demo.config = {nested = {layout = strided<[?, -1], offset: ?>, list = [3 : i32, unit]}, tile = vector<4xf32>}}
// CHECK-NEXT: }
