// RUN: terrace opt %s --linalg-choose-register-tiles --linalg-tile-for-cache --linalg-pack-contractions | FileCheck %s
// RUN: not terrace opt %s --linalg-tile-for-cache=threads=0 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: cannot be tiled with an option of zero

// CHECK-LABEL: @a_pad_is_built_block_by_block
// CHECK: scf.for
// CHECK: tensor.pad
// CHECK: to tensor<1x{{[0-9]}}x4098xf32>
// CHECK: linalg.depthwise_conv_1d_ncw_cw
func.func @a_pad_is_built_block_by_block(%in: tensor<1x64x4096xf32>, %w: tensor<64x3xf32>, %x: f32) -> tensor<1x64x4096xf32> {
  %padded = tensor.pad %in low[0, 0, 1] high[0, 0, 1] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %x : f32
  } : tensor<1x64x4096xf32> to tensor<1x64x4098xf32>
  %0 = linalg.depthwise_conv_1d_ncw_cw ins(%padded, %w : tensor<1x64x4098xf32>, tensor<64x3xf32>)
    outs(%in : tensor<1x64x4096xf32>) -> tensor<1x64x4096xf32>
  return %0 : tensor<1x64x4096xf32>
}

// CHECK-LABEL: @a_window_of_many_filters_is_packed
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<1x{{[0-9]+}}x64x3x16xf32>)
func.func @a_window_of_many_filters_is_packed(%in: tensor<1x64x258xf32>, %w: tensor<96x64x3xf32>, %out: tensor<1x96x256xf32>)
    -> tensor<1x96x256xf32> {
  %0 = linalg.conv_1d_ncw_fcw ins(%in, %w : tensor<1x64x258xf32>, tensor<96x64x3xf32>)
    outs(%out : tensor<1x96x256xf32>) -> tensor<1x96x256xf32>
  return %0 : tensor<1x96x256xf32>
}

// CHECK-LABEL: @that_of_few_is_not
// CHECK-NOT: linalg.generic
func.func @that_of_few_is_not(%in: tensor<1x64x258xf32>, %w: tensor<24x64x3xf32>, %out: tensor<1x24x256xf32>)
    -> tensor<1x24x256xf32> {
  %0 = linalg.conv_1d_ncw_fcw ins(%in, %w : tensor<1x64x258xf32>, tensor<24x64x3xf32>)
    outs(%out : tensor<1x24x256xf32>) -> tensor<1x24x256xf32>
  return %0 : tensor<1x24x256xf32>
}
