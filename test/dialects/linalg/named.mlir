// Every op of the table that has a formula, with distinct strides and dilations, so that a wrong letter shows in its maps.
// RUN: terrace opt %s | terrace opt --mlir-print-op-generic | terrace opt --linalg-generalize-named-ops | FileCheck %s

!r0 = tensor<f32>
!r1 = tensor<?xf32>
!r2 = tensor<?x?xf32>
!r3 = tensor<?x?x?xf32>
!r4 = tensor<?x?x?x?xf32>
!r5 = tensor<?x?x?x?x?xf32>
!r6 = tensor<?x?x?x?x?x?xf32>
!i1 = tensor<?xi32>
!i2 = tensor<?x?xi32>
!i3 = tensor<?x?x?xi32>
!i4 = tensor<?x?x?x?xi32>

// CHECK-LABEL: func.func @formulas
// CHECK-COUNT-60: linalg.generic
// CHECK-NOT: linalg.generic
func.func @formulas(%r0: !r0, %r1: !r1, %r2: !r2, %r3: !r3, %r4: !r4, %r5: !r5, %r6: !r6,
                    %i1: !i1, %i2: !i2, %i3: !i3, %i4: !i4, %s: f32, %d: f64, %n: i32) {
  linalg.fill_rng_2d ins(%d, %d, %n : f64, f64, i32) outs(%r2 : !r2) -> !r2
  linalg.matmul ins(%r2, %r2 : !r2, !r2) outs(%r2 : !r2) -> !r2
  linalg.batch_matmul ins(%r3, %r3 : !r3, !r3) outs(%r3 : !r3) -> !r3
  linalg.batch_reduce_matmul ins(%r3, %r3 : !r3, !r3) outs(%r2 : !r2) -> !r2
  linalg.dot ins(%r1, %r1 : !r1, !r1) outs(%r0 : !r0) -> !r0
  linalg.matvec ins(%r2, %r1 : !r2, !r1) outs(%r1 : !r1) -> !r1
  linalg.vecmat ins(%r1, %r2 : !r1, !r2) outs(%r1 : !r1) -> !r1
  linalg.batch_matvec ins(%r3, %r2 : !r3, !r2) outs(%r2 : !r2) -> !r2
  linalg.batch_vecmat ins(%r2, %r3 : !r2, !r3) outs(%r2 : !r2) -> !r2
  linalg.mmt4d ins(%r4, %r4 : !r4, !r4) outs(%r4 : !r4) -> !r4
  linalg.batch_mmt4d ins(%r5, %r5 : !r5, !r5) outs(%r5 : !r5) -> !r5
  linalg.quantized_matmul ins(%r2, %r2, %s, %s : !r2, !r2, f32, f32) outs(%r2 : !r2) -> !r2
  linalg.quantized_batch_matmul ins(%r3, %r3, %s, %s : !r3, !r3, f32, f32) outs(%r3 : !r3) -> !r3
  linalg.conv_1d ins(%r1, %r1 : !r1, !r1) outs(%r1 : !r1) -> !r1
  linalg.conv_2d ins(%r2, %r2 : !r2, !r2) outs(%r2 : !r2) -> !r2
  linalg.conv_3d ins(%r3, %r3 : !r3, !r3) outs(%r3 : !r3) -> !r3
  linalg.conv_1d_nwc_wcf {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%r3, %r3 : !r3, !r3) outs(%r3 : !r3) -> !r3
  linalg.conv_1d_ncw_fcw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%r3, %r3 : !r3, !r3) outs(%r3 : !r3) -> !r3
  linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r4 : !r4, !r4) outs(%r4 : !r4) -> !r4
  linalg.conv_2d_nhwc_hwcf_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r4, %s, %s : !r4, !r4, f32, f32) outs(%r4 : !r4) -> !r4
  linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r4 : !r4, !r4) outs(%r4 : !r4) -> !r4
  linalg.conv_2d_nhwc_fhwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r4, %s, %s : !r4, !r4, f32, f32) outs(%r4 : !r4) -> !r4
  linalg.conv_2d_nchw_fchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r4 : !r4, !r4) outs(%r4 : !r4) -> !r4
  linalg.conv_2d_nchw_fchw_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r4, %s, %s : !r4, !r4, f32, f32) outs(%r4 : !r4) -> !r4
  linalg.conv_2d_ngchw_fgchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r5, %r5 : !r5, !r5) outs(%r5 : !r5) -> !r5
  linalg.conv_2d_ngchw_gfchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r5, %r5 : !r5, !r5) outs(%r5 : !r5) -> !r5
  linalg.conv_2d_ngchw_gfchw_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r5, %r5, %s, %s : !r5, !r5, f32, f32) outs(%r5 : !r5) -> !r5
  linalg.conv_2d_nhwgc_gfhwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r5, %r5 : !r5, !r5) outs(%r5 : !r5) -> !r5
  linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r5, %r5, %s, %s : !r5, !r5, f32, f32) outs(%r5 : !r5) -> !r5
  linalg.conv_3d_ndhwc_dhwcf {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>}
    ins(%r5, %r5 : !r5, !r5) outs(%r5 : !r5) -> !r5
  linalg.conv_3d_ndhwc_dhwcf_q {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>}
    ins(%r5, %r5, %s, %s : !r5, !r5, f32, f32) outs(%r5 : !r5) -> !r5
  linalg.conv_3d_ncdhw_fcdhw {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>}
    ins(%r5, %r5 : !r5, !r5) outs(%r5 : !r5) -> !r5
  linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%r3, %r2 : !r3, !r2) outs(%r3 : !r3) -> !r3
  linalg.depthwise_conv_1d_ncw_cw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%r3, %r2 : !r3, !r2) outs(%r3 : !r3) -> !r3
  linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%r3, %r3 : !r3, !r3) outs(%r4 : !r4) -> !r4
  linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r3 : !r4, !r3) outs(%r4 : !r4) -> !r4
  linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r3, %s, %s : !r4, !r3, f32, f32) outs(%r4 : !r4) -> !r4
  linalg.depthwise_conv_2d_nchw_chw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r3 : !r4, !r3) outs(%r4 : !r4) -> !r4
  linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r4 : !r4, !r4) outs(%r5 : !r5) -> !r5
  linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r4, %s, %s : !r4, !r4, f32, f32) outs(%r5 : !r5) -> !r5
  linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>}
    ins(%r5, %r4 : !r5, !r4) outs(%r5 : !r5) -> !r5
  linalg.depthwise_conv_3d_ncdhw_cdhw {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>}
    ins(%r5, %r4 : !r5, !r4) outs(%r5 : !r5) -> !r5
  linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>}
    ins(%r5, %r5 : !r5, !r5) outs(%r6 : !r6) -> !r6
  linalg.pooling_nwc_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%r3, %r1 : !r3, !r1) outs(%r3 : !r3) -> !r3
  linalg.pooling_nwc_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%r3, %r1 : !r3, !r1) outs(%r3 : !r3) -> !r3
  linalg.pooling_nwc_max_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%i3, %i1 : !i3, !i1) outs(%i3 : !i3) -> !i3
  linalg.pooling_nwc_min {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%r3, %r1 : !r3, !r1) outs(%r3 : !r3) -> !r3
  linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%i3, %i1 : !i3, !i1) outs(%i3 : !i3) -> !i3
  linalg.pooling_ncw_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%r3, %r1 : !r3, !r1) outs(%r3 : !r3) -> !r3
  linalg.pooling_ncw_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>}
    ins(%r3, %r1 : !r3, !r1) outs(%r3 : !r3) -> !r3
  linalg.pooling_nhwc_sum {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r2 : !r4, !r2) outs(%r4 : !r4) -> !r4
  linalg.pooling_nhwc_max {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r2 : !r4, !r2) outs(%r4 : !r4) -> !r4
  linalg.pooling_nhwc_max_unsigned {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%i4, %i2 : !i4, !i2) outs(%i4 : !i4) -> !i4
  linalg.pooling_nhwc_min {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r2 : !r4, !r2) outs(%r4 : !r4) -> !r4
  linalg.pooling_nhwc_min_unsigned {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%i4, %i2 : !i4, !i2) outs(%i4 : !i4) -> !i4
  linalg.pooling_nchw_sum {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r2 : !r4, !r2) outs(%r4 : !r4) -> !r4
  linalg.pooling_nchw_max {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>}
    ins(%r4, %r2 : !r4, !r2) outs(%r4 : !r4) -> !r4
  linalg.pooling_ndhwc_sum {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>}
    ins(%r5, %r3 : !r5, !r3) outs(%r5 : !r5) -> !r5
  linalg.pooling_ndhwc_max {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>}
    ins(%r5, %r3 : !r5, !r3) outs(%r5 : !r5) -> !r5
  linalg.pooling_ndhwc_min {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>}
    ins(%r5, %r3 : !r5, !r3) outs(%r5 : !r5) -> !r5
  return
}

// CHECK-LABEL: func.func @pointwise
// CHECK-COUNT-28: linalg.generic
// CHECK-NOT: linalg.generic
func.func @pointwise(%r1: !r1, %i1: !i1, %b: tensor<?xi1>) {
  linalg.exp ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.log ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.abs ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.ceil ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.floor ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.negf ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.reciprocal ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.round ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.sqrt ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.rsqrt ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.square ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.tanh ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.erf ins(%r1 : !r1) outs(%r1 : !r1) -> !r1
  linalg.add ins(%r1, %r1 : !r1, !r1) outs(%r1 : !r1) -> !r1
  linalg.add ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1) -> !i1
  linalg.sub ins(%r1, %r1 : !r1, !r1) outs(%r1 : !r1) -> !r1
  linalg.sub ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1) -> !i1
  linalg.mul ins(%r1, %r1 : !r1, !r1) outs(%r1 : !r1) -> !r1
  linalg.mul ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1) -> !i1
  linalg.div ins(%r1, %r1 : !r1, !r1) outs(%r1 : !r1) -> !r1
  linalg.div ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1) -> !i1
  linalg.div_unsigned ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1) -> !i1
  linalg.max ins(%r1, %r1 : !r1, !r1) outs(%r1 : !r1) -> !r1
  linalg.max ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1) -> !i1
  linalg.min ins(%r1, %r1 : !r1, !r1) outs(%r1 : !r1) -> !r1
  linalg.min ins(%i1, %i1 : !i1, !i1) outs(%i1 : !i1) -> !i1
  linalg.powf ins(%r1, %r1 : !r1, !r1) outs(%r1 : !r1) -> !r1
  linalg.select ins(%b, %r1, %r1 : tensor<?xi1>, !r1, !r1) outs(%r1 : !r1) -> !r1
  return
}
