// RUN: terrace opt %s | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | FileCheck %s

func.func @creation(%arg0: index, %arg1: f32) {
  // CHECK: %0 = tensor.empty(%arg0) : tensor<2x?xf32>
  %0 = tensor.empty(%arg0) : tensor<2x?xf32>
  // CHECK: %splat = tensor.splat %arg1[%arg0] : tensor<?xf32>
  %splat = tensor.splat %arg1[%arg0] : tensor<?xf32>
  // CHECK: %from_elements = tensor.from_elements %arg1, %arg1 : tensor<2xf32>
  %from_elements = tensor.from_elements %arg1, %arg1 : tensor<2xf32>
  // CHECK: %generated = tensor.generate %arg0 {
  %generated = tensor.generate %arg0 {
  ^bb0(%arg2: index):
    // CHECK: tensor.yield %arg2 : index
    tensor.yield %arg2 : index
  } : tensor<?xindex>
  // CHECK: %padded = tensor.pad %from_elements nofold low[1] high[%arg0] {
  %padded = tensor.pad %from_elements nofold low[1] high[%arg0] {
  ^bb0(%arg2: index):
    // CHECK: tensor.yield %arg1 : f32
    tensor.yield %arg1 : f32
  } : tensor<2xf32> to tensor<?xf32>
  // CHECK: %concat = tensor.concat dim(0) %splat, %from_elements : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
  %concat = tensor.concat dim(0) %splat, %from_elements : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
  return
}
func.func @parts(%arg0: tensor<4x8xf32>, %arg1: index, %arg2: tensor<3x1xi32>) {
  // CHECK: %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<4x8xf32>
  %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<4x8xf32>
  // CHECK: %inserted = tensor.insert %extracted into %arg0[%arg1, %arg1] : tensor<4x8xf32>
  %inserted = tensor.insert %extracted into %arg0[%arg1, %arg1] : tensor<4x8xf32>
  // CHECK: %extracted_slice = tensor.extract_slice %arg0[%arg1, 0] [1, %arg1] [1, 2] : tensor<4x8xf32> to tensor<?xf32>
  %extracted_slice = tensor.extract_slice %arg0[%arg1, 0] [1, %arg1] [1, 2] : tensor<4x8xf32> to tensor<?xf32>
  // CHECK: %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, 1] [%arg1, 1] [1, 1] : tensor<?xf32> into tensor<4x8xf32>
  %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, 1] [%arg1, 1] [1, 1] : tensor<?xf32> into tensor<4x8xf32>
  // CHECK: %gather = tensor.gather %arg0[%arg2] gather_dims([0]) : (tensor<4x8xf32>, tensor<3x1xi32>) -> tensor<3x8xf32>
  %gather = tensor.gather %arg0[%arg2] gather_dims([0]) : (tensor<4x8xf32>, tensor<3x1xi32>) -> tensor<3x8xf32>
  // CHECK: %scatter = tensor.scatter %gather into %arg0[%arg2] scatter_dims([0]) unique : (tensor<3x8xf32>, tensor<4x8xf32>, tensor<3x1xi32>) -> tensor<4x8xf32>
  %scatter = tensor.scatter %gather into %arg0[%arg2] scatter_dims([0]) unique : (tensor<3x8xf32>, tensor<4x8xf32>, tensor<3x1xi32>) -> tensor<4x8xf32>
  %0 = scf.forall (%arg3) in (4) shared_outs(%arg4 = %arg0) -> (tensor<4x8xf32>) {
    scf.forall.in_parallel {
      // CHECK: tensor.parallel_insert_slice %extracted_slice into %arg4[%arg3, 0] [1, %arg1] [1, 1] : tensor<?xf32> into tensor<4x8xf32>
      tensor.parallel_insert_slice %extracted_slice into %arg4[%arg3, 0] [1, %arg1] [1, 1] : tensor<?xf32> into tensor<4x8xf32>
    }
  }
  return
}
func.func @shapes(%arg0: tensor<4x?xf32>, %arg1: index, %arg2: tensor<1xi32>) {
  // CHECK{LITERAL}: %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<4x?xf32> into tensor<?xf32>
  %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<4x?xf32> into tensor<?xf32>
  // CHECK{LITERAL}: %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [%arg1, 2] : tensor<?xf32> into tensor<?x2xf32>
  %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [%arg1, 2] : tensor<?xf32> into tensor<?x2xf32>
  // CHECK: %reshape = tensor.reshape %arg0(%arg2) : (tensor<4x?xf32>, tensor<1xi32>) -> tensor<?xf32>
  %reshape = tensor.reshape %arg0(%arg2) : (tensor<4x?xf32>, tensor<1xi32>) -> tensor<?xf32>
  // CHECK: %cast = tensor.cast %arg0 : tensor<4x?xf32> to tensor<*xf32>
  %cast = tensor.cast %arg0 : tensor<4x?xf32> to tensor<*xf32>
  // CHECK: %0 = tensor.bitcast %arg0 : tensor<4x?xf32> to tensor<4x?xui32>
  %0 = tensor.bitcast %arg0 : tensor<4x?xf32> to tensor<4x?xui32>
  // CHECK: %dim = tensor.dim %cast, %arg1 : tensor<*xf32>
  %dim = tensor.dim %cast, %arg1 : tensor<*xf32>
  // CHECK: %rank = tensor.rank %cast : tensor<*xf32>
  %rank = tensor.rank %cast : tensor<*xf32>
  return
}
