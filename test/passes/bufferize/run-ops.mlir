// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s | FileCheck %s

func.func private @show(%t: tensor<2x3xi32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x3xi32>, vector<2x3xi32>
  vector.print %v : vector<2x3xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %grid = arith.constant dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : tensor<3x3xi32>

  // CHECK: ( ( 7, 8, 9 ), ( 1, 2, 3 ) )
  %rows = arith.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %gathered = tensor.gather %grid[%rows] gather_dims([0]) : (tensor<3x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  call @show(%gathered) : (tensor<2x3xi32>) -> ()

  // CHECK-NEXT: ( ( 1, 2, 7 ), ( 2, 5, 8 ) )
  %columns = tensor.expand_shape %gathered [[0], [1, 2]] output_shape [2, 3, 1] : tensor<2x3xi32> into tensor<2x3x1xi32>
  %scattered = tensor.scatter %columns into %grid[%rows] scatter_dims([1]) unique
      : (tensor<2x3x1xi32>, tensor<3x3xi32>, tensor<2x1xi32>) -> tensor<3x3xi32>
  %top = tensor.extract_slice %scattered[0, 0] [2, 3] [1, 1] : tensor<3x3xi32> to tensor<2x3xi32>
  call @show(%top) : (tensor<2x3xi32>) -> ()

  // Rows with gaps between them are reshaped.
  // CHECK-NEXT: ( ( 2, 3, 5 ), ( 6, 8, 9 ) )
  // CHECK-NEXT: ( ( 2, 3, 5 ), ( 6, 8, 9 ) )
  %right = tensor.extract_slice %grid[0, 1] [3, 2] [1, 1] : tensor<3x3xi32> to tensor<3x2xi32>
  %flat = tensor.collapse_shape %right [[0, 1]] : tensor<3x2xi32> into tensor<6xi32>
  %wide = tensor.expand_shape %flat [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  call @show(%wide) : (tensor<2x3xi32>) -> ()
  %shape = arith.constant dense<[2, 3]> : tensor<2xindex>
  %reshaped = tensor.reshape %right(%shape) : (tensor<3x2xi32>, tensor<2xindex>) -> tensor<2x3xi32>
  call @show(%reshaped) : (tensor<2x3xi32>) -> ()

  // CHECK-NEXT: ( ( 0, 1, 2 ), ( 0, 7, 7 ) )
  %pair = tensor.from_elements %seven, %seven : tensor<1x2xi32>
  %padded = tensor.pad %pair low[1, %c1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    %column = arith.index_cast %j : index to i32
    tensor.yield %column : i32
  } : tensor<1x2xi32> to tensor<2x3xi32>
  call @show(%padded) : (tensor<2x3xi32>) -> ()

  // CHECK-NEXT: ( ( 1065353216, 1065353216, 1065353216 ),
  %ones = arith.constant dense<1.0> : tensor<2x3xf32>
  %bits = tensor.bitcast %ones : tensor<2x3xf32> to tensor<2x3xi32>
  call @show(%bits) : (tensor<2x3xi32>) -> ()

  // The program writes to the buffer of a tensor and frees it, and the tensor stays as it was.
  // CHECK-NEXT: ( ( 7, 3, 5 ), ( 6, 8, 9 ) )
  // CHECK-NEXT: ( ( 2, 3, 5 ), ( 6, 8, 9 ) )
  %buffer = bufferization.to_buffer %wide : tensor<2x3xi32> to memref<2x3xi32>
  memref.store %seven, %buffer[%c0, %c0] : memref<2x3xi32>
  %snapshot = bufferization.to_tensor %buffer : memref<2x3xi32> to tensor<2x3xi32>
  %clone = bufferization.clone %buffer : memref<2x3xi32> to memref<2x3xi32>
  %true = arith.constant true
  %owned = bufferization.dealloc (%buffer, %buffer, %clone : memref<2x3xi32>, memref<2x3xi32>, memref<2x3xi32>)
      if (%true, %true, %true) retain (%clone : memref<2x3xi32>)
  call @show(%snapshot) : (tensor<2x3xi32>) -> ()
  call @show(%wide) : (tensor<2x3xi32>) -> ()

  // CHECK-NEXT: 1
  // CHECK-NEXT: 8
  vector.print %owned : i1
  bufferization.materialize_in_destination %gathered in writable %clone : (tensor<2x3xi32>, memref<2x3xi32>) -> ()
  %element = memref.load %clone[%c0, %c1] : memref<2x3xi32>
  vector.print %element : i32
  memref.dealloc %clone : memref<2x3xi32>
  return
}
