// Two products that between them need every kind of tile: dynamic sizes, then odd ones with a transposed operand.
func.func private @printMemrefF32(tensor<*xf32>)

func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x300xf32>, %w: tensor<21x300xf32>) -> tensor<?x21xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %a, %c0 : tensor<?x?xf32>
  %wide = tensor.empty(%rows) : tensor<?x300xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%wide : tensor<?x300xf32>) -> tensor<?x300xf32>
  %hidden = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x300xf32>)
                          outs(%zeros : tensor<?x300xf32>) -> tensor<?x300xf32>
  %narrow = tensor.empty(%rows) : tensor<?x21xf32>
  %start = linalg.fill ins(%zero : f32) outs(%narrow : tensor<?x21xf32>) -> tensor<?x21xf32>
  %out = linalg.matmul
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%hidden, %w : tensor<?x300xf32>, tensor<21x300xf32>) outs(%start : tensor<?x21xf32>) -> tensor<?x21xf32>
  %any = tensor.cast %out : tensor<?x21xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  %corner = vector.transfer_read %out[%c0, %c0], %zero : tensor<?x21xf32>, vector<2x4xf32>
  vector.print %corner : vector<2x4xf32>
  return %out : tensor<?x21xf32>
}
