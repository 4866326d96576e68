// RUN: terrace opt %s --linalg-hoist-conversions --linalg-unfold-windows --linalg-collapse-kernel-loops --canonicalize \
// RUN:   --mlir-print-local-scope | FileCheck %s

// Rows of 14 would leave two lanes of 16 idle. With a copy for each column of the window, they are one run of 196.
// CHECK-LABEL: @short_rows_are_merged
// CHECK: ins(%arg0 : tensor<1x8x16x16xf32>) outs(%{{.*}} : tensor<1x8x3x16x14xf32>)
// CHECK: (d0, d3, d5, d4 * 14 + d2)
// CHECK-SAME: outs(%{{.*}} : tensor<1x64x196xf32>)
// CHECK: tensor.expand_shape
func.func @short_rows_are_merged(%in: tensor<1x8x16x16xf32>, %w: tensor<64x8x3x3xf32>) -> tensor<1x64x14x14xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x64x14x14xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x64x14x14xf32>) -> tensor<1x64x14x14xf32>
  %0 = linalg.conv_2d_nchw_fchw ins(%in, %w : tensor<1x8x16x16xf32>, tensor<64x8x3x3xf32>)
    outs(%zeros : tensor<1x64x14x14xf32>) -> tensor<1x64x14x14xf32>
  return %0 : tensor<1x64x14x14xf32>
}

// CHECK-LABEL: @full_rows_are_read_in_place
// CHECK-NEXT: linalg.conv_2d_nchw_fchw
func.func @full_rows_are_read_in_place(%in: tensor<1x8x18x18xf32>, %w: tensor<64x8x3x3xf32>, %out: tensor<1x64x16x16xf32>)
    -> tensor<1x64x16x16xf32> {
  %0 = linalg.conv_2d_nchw_fchw ins(%in, %w : tensor<1x8x18x18xf32>, tensor<64x8x3x3xf32>)
    outs(%out : tensor<1x64x16x16xf32>) -> tensor<1x64x16x16xf32>
  return %0 : tensor<1x64x16x16xf32>
}

// CHECK-LABEL: @strided_lanes_are_brought_together
// CHECK: (d0, d1, d3 * 2 + d2)
// CHECK-SAME: outs(%{{.*}} : tensor<1x4x3x16xf32>)
func.func @strided_lanes_are_brought_together(%in: tensor<1x4x33xf32>, %w: tensor<8x4x3xf32>, %out: tensor<1x8x16xf32>)
    -> tensor<1x8x16xf32> {
  %0 = linalg.conv_1d_ncw_fcw {strides = dense<2> : tensor<1xi64>} ins(%in, %w : tensor<1x4x33xf32>, tensor<8x4x3xf32>)
    outs(%out : tensor<1x8x16xf32>) -> tensor<1x8x16xf32>
  return %0 : tensor<1x8x16xf32>
}

// CHECK-LABEL: @a_window_row_and_its_channels_are_one_loop
// CHECK: ins(%{{.*}} : tensor<1x30xf32>, tensor<9x16xf32>)
func.func @a_window_row_and_its_channels_are_one_loop(%in: tensor<1x10x3xf32>, %w: tensor<3x3x16xf32>, %out: tensor<1x8x16xf32>)
    -> tensor<1x8x16xf32> {
  %0 = linalg.conv_1d_nwc_wcf ins(%in, %w : tensor<1x10x3xf32>, tensor<3x3x16xf32>)
    outs(%out : tensor<1x8x16xf32>) -> tensor<1x8x16xf32>
  return %0 : tensor<1x8x16xf32>
}

// CHECK-LABEL: @the_left_input_is_converted_once
// CHECK: ins(%{{.*}} : tensor<20xi8>) outs(%{{.*}} : tensor<20xi32>)
// CHECK: arith.subi %{{.*}}, %arg2
// CHECK: ins(%{{.*}}, %arg1{{.*}} : tensor<4x5xi32>, tensor<5x64xi8>
func.func @the_left_input_is_converted_once(%a: tensor<4x5xi8>, %b: tensor<5x64xi8>, %zero: i32, %c: tensor<4x64xi32>) -> tensor<4x64xi32> {
  %0 = linalg.quantized_matmul ins(%a, %b, %zero, %zero : tensor<4x5xi8>, tensor<5x64xi8>, i32, i32)
    outs(%c : tensor<4x64xi32>) -> tensor<4x64xi32>
  return %0 : tensor<4x64xi32>
}
