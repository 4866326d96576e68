// RUN: terrace run %s | FileCheck %s
// Each function prints the largest difference between a Winograd convolution and a plain one, rounded.

!any = tensor<1x?x?x1xf64>

func.func @numbers(%h: index, %w: index) -> !any {
  %t = tensor.generate %h, %w {
  ^bb0(%n: index, %y: index, %x: index, %c: index):
    %index = affine.apply affine_map<(y, x) -> ((y * 7 + x * 3) mod 11 * 1000)>(%y, %x)
    %int = arith.index_cast %index : index to i32
    %float = arith.sitofp %int : i32 to f64
    tensor.yield %float : f64
  } : !any
  return %t : !any
}

func.func @compare(%image: !any, %filter: !any, %start: !any, %found: !any) {
  %plain = linalg.conv_2d_nhwc_fhwc ins(%image, %filter : !any, !any)
                                    outs(%start : !any) -> !any
  %difference = arith.subf %plain, %found : !any
  %distance = math.absf %difference : !any
  %zero = arith.constant dense<0.0> : tensor<f64>
  %most = linalg.reduce { arith.maximumf } ins(%distance : !any) outs(%zero : tensor<f64>) dimensions = [0, 1, 2, 3]
  %float = tensor.extract %most[] : tensor<f64>
  %int = arith.fptosi %float : f64 to i64
  vector.print %int : i64
  return
}

// CHECK: {{^}}0{{$}}
func.func @small() {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %image = call @numbers(%c6, %c6) : (index, index) -> !any
  %i = tensor.cast %image : !any to tensor<1x6x6x1xf64>
  %filter = call @numbers(%c3, %c3) : (index, index) -> !any
  %f = tensor.cast %filter : !any to tensor<1x3x3x1xf64>
  %start = call @numbers(%c4, %c4) : (index, index) -> !any
  %s = tensor.cast %start : !any to tensor<1x4x4x1xf64>
  %0 = tensor.empty() : tensor<4x4x1x1xf64>
  %1 = linalg.winograd_filter_transform fmr(F_2_3) ins(%f : tensor<1x3x3x1xf64>) outs(%0 : tensor<4x4x1x1xf64>) -> tensor<4x4x1x1xf64>
  %2 = tensor.empty() : tensor<4x4x2x2x1x1xf64>
  %3 = linalg.winograd_input_transform fmr(F_2_3) ins(%i : tensor<1x6x6x1xf64>) outs(%2 : tensor<4x4x2x2x1x1xf64>) -> tensor<4x4x2x2x1x1xf64>
  %4 = linalg.broadcast ins(%1 : tensor<4x4x1x1xf64>) outs(%2 : tensor<4x4x2x2x1x1xf64>) dimensions = [2, 3]
  %5 = arith.mulf %3, %4 : tensor<4x4x2x2x1x1xf64>
  %6 = linalg.winograd_output_transform fmr(F_2_3) ins(%5 : tensor<4x4x2x2x1x1xf64>) outs(%s : tensor<1x4x4x1xf64>) -> tensor<1x4x4x1xf64>
  %found = tensor.cast %6 : tensor<1x4x4x1xf64> to !any
  call @compare(%image, %filter, %start, %found) : (!any, !any, !any, !any) -> ()
  return
}

// CHECK: {{^}}0{{$}}
func.func @large() {
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  %image = call @numbers(%c10, %c10) : (index, index) -> !any
  %i = tensor.cast %image : !any to tensor<1x10x10x1xf64>
  %filter = call @numbers(%c3, %c3) : (index, index) -> !any
  %f = tensor.cast %filter : !any to tensor<1x3x3x1xf64>
  %start = call @numbers(%c8, %c8) : (index, index) -> !any
  %s = tensor.cast %start : !any to tensor<1x8x8x1xf64>
  %0 = tensor.empty() : tensor<6x6x1x1xf64>
  %1 = linalg.winograd_filter_transform fmr(F_4_3) ins(%f : tensor<1x3x3x1xf64>) outs(%0 : tensor<6x6x1x1xf64>) -> tensor<6x6x1x1xf64>
  %2 = tensor.empty() : tensor<6x6x2x2x1x1xf64>
  %3 = linalg.winograd_input_transform fmr(F_4_3) ins(%i : tensor<1x10x10x1xf64>) outs(%2 : tensor<6x6x2x2x1x1xf64>) -> tensor<6x6x2x2x1x1xf64>
  %4 = linalg.broadcast ins(%1 : tensor<6x6x1x1xf64>) outs(%2 : tensor<6x6x2x2x1x1xf64>) dimensions = [2, 3]
  %5 = arith.mulf %3, %4 : tensor<6x6x2x2x1x1xf64>
  %6 = linalg.winograd_output_transform fmr(F_4_3) ins(%5 : tensor<6x6x2x2x1x1xf64>) outs(%s : tensor<1x8x8x1xf64>) -> tensor<1x8x8x1xf64>
  %found = tensor.cast %6 : tensor<1x8x8x1xf64> to !any
  call @compare(%image, %filter, %start, %found) : (!any, !any, !any, !any) -> ()
  return
}

// CHECK: {{^}}0{{$}}
func.func @wide_filter_on_rows() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %image = call @numbers(%c3, %c8) : (index, index) -> !any
  %i = tensor.cast %image : !any to tensor<1x3x8x1xf64>
  %filter = call @numbers(%c1, %c5) : (index, index) -> !any
  %f = tensor.cast %filter : !any to tensor<1x1x5x1xf64>
  %start = call @numbers(%c3, %c4) : (index, index) -> !any
  %s = tensor.cast %start : !any to tensor<1x3x4x1xf64>
  %0 = tensor.empty() : tensor<1x6x1x1xf64>
  %1 = linalg.winograd_filter_transform fmr(F_2_5) ins(%f : tensor<1x1x5x1xf64>) outs(%0 : tensor<1x6x1x1xf64>) -> tensor<1x6x1x1xf64>
  %2 = tensor.empty() : tensor<1x6x3x2x1x1xf64>
  %3 = linalg.winograd_input_transform fmr(F_2_5) ins(%i : tensor<1x3x8x1xf64>) outs(%2 : tensor<1x6x3x2x1x1xf64>) -> tensor<1x6x3x2x1x1xf64>
  %4 = linalg.broadcast ins(%1 : tensor<1x6x1x1xf64>) outs(%2 : tensor<1x6x3x2x1x1xf64>) dimensions = [2, 3]
  %5 = arith.mulf %3, %4 : tensor<1x6x3x2x1x1xf64>
  %6 = linalg.winograd_output_transform fmr(F_2_5) ins(%5 : tensor<1x6x3x2x1x1xf64>) outs(%s : tensor<1x3x4x1xf64>) -> tensor<1x3x4x1xf64>
  %found = tensor.cast %6 : tensor<1x3x4x1xf64> to !any
  call @compare(%image, %filter, %start, %found) : (!any, !any, !any, !any) -> ()
  return
}

func.func @main() {
  call @small() : () -> ()
  call @large() : () -> ()
  call @wide_filter_on_rows() : () -> ()
  return
}
