// RUN: terrace opt %s --linalg-tile='sizes=0,2,4 fuse' --canonicalize | FileCheck %s
// RUN: terrace opt %s --linalg-tile='sizes=0,2 fuse forall' --canonicalize | FileCheck %s --check-prefix=FORALL
// RUN: terrace opt %s --linalg-tile='sizes=0,0,0,1 fuse op-name=linalg.conv_1d_ncw_fcw' | FileCheck %s --check-prefix=SUM
// RUN: not terrace opt %s --linalg-tile='sizes=0,0,0,1 forall' 2>&1 | FileCheck %s --check-prefix=RACE

// A tile of the convolution reads the window around it, which is padded on its own.
// CHECK-LABEL: @layer
// CHECK-COUNT-2: scf.for
// CHECK: tensor.pad
// CHECK: to tensor<1x3x9xf32>
// CHECK: linalg.fill {{.*}} -> tensor<1x2x4xf32>
// CHECK: linalg.conv_1d_ncw_fcw {{.*}} : tensor<1x3x9xf32>, tensor<2x3x3xf32>)
// CHECK: linalg.exp
// CHECK: tensor.insert_slice

// FORALL: scf.forall (%{{.*}}) = (0) to (4) step (2)
// FORALL: linalg.conv_1d_ncw_fcw
// FORALL: tensor.parallel_insert_slice

// Tiles of a reduction update the same elements, so these are filled only once.
// SUM: linalg.fill
// SUM: scf.for
// SUM-NOT: linalg.fill
// SUM: linalg.conv_1d_ncw_fcw

// RACE: error: 'linalg.conv_1d_ncw_fcw' op cannot be tiled in loop 3: its tiles depend on each other
func.func @layer(%in: tensor<1x3x15xf32>, %w: tensor<4x3x3xf32>) -> tensor<1x4x8xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %in low[0, 0, 1] high[0, 0, 1] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %zero : f32
  } : tensor<1x3x15xf32> to tensor<1x3x17xf32>
  %empty = tensor.empty() : tensor<1x4x8xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x4x8xf32>) -> tensor<1x4x8xf32>
  %sum = linalg.conv_1d_ncw_fcw {strides = dense<2> : tensor<1xi64>}
    ins(%padded, %w : tensor<1x3x17xf32>, tensor<4x3x3xf32>) outs(%zeros : tensor<1x4x8xf32>) -> tensor<1x4x8xf32>
  %out = linalg.exp ins(%sum : tensor<1x4x8xf32>) outs(%empty : tensor<1x4x8xf32>) -> tensor<1x4x8xf32>
  return %out : tensor<1x4x8xf32>
}
