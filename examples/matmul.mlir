// Multiplies a 4x3 matrix by a 3x5 one. Run it with `terrace run examples/matmul.mlir`.
func.func @main() -> tensor<4x5xf32> {
  %a = arith.constant dense<[[1.0, 0.0, 0.0],
                             [0.0, 2.0, 0.0],
                             [0.0, 0.0, 3.0],
                             [1.0, 1.0, 1.0]]> : tensor<4x3xf32>
  %b = arith.constant dense<[[ 1.0,  2.0,  3.0,  4.0,  5.0],
                             [ 6.0,  7.0,  8.0,  9.0, 10.0],
                             [11.0, 12.0, 13.0, 14.0, 15.0]]> : tensor<3x5xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<4x5xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<4x5xf32>) -> tensor<4x5xf32>
  %c = linalg.matmul ins(%a, %b : tensor<4x3xf32>, tensor<3x5xf32>)
                     outs(%zeros : tensor<4x5xf32>) -> tensor<4x5xf32>
  return %c : tensor<4x5xf32>
}
