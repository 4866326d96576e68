// RUN: terrace opt %s --canonicalize | FileCheck %s
// RUN: terrace opt %s --linalg-vectorize-padding | FileCheck %s --check-prefix=VECTOR

// CHECK-LABEL: func.func @pads_compose(
// CHECK-SAME: %[[T:[^:]+]]: tensor<64x64xf32>, %[[M:[^:]+]]: index, %[[N:[^:]+]]: index, %[[P:[^:]+]]: index, %[[Q:[^:]+]]: index
// CHECK-NEXT: tensor.extract_slice %[[T]][16, 6] [%[[M]], %[[N]]] [1, 1]
// CHECK-NEXT: tensor.pad %{{.*}} low[0, 0] high[%[[P]], %[[Q]]]
// CHECK-NOT: tensor.pad
func.func @pads_compose(%t: tensor<64x64xf32>, %m: index, %n: index, %p: index, %q: index, %x: f32) -> tensor<8x4xf32> {
  %0 = tensor.extract_slice %t[16, 2] [%m, 60] [1, 1] : tensor<64x64xf32> to tensor<?x60xf32>
  %1 = tensor.pad %0 low[0, 0] high[%p, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x60xf32> to tensor<8x60xf32>
  %2 = tensor.extract_slice %1[0, 4] [8, %n] [1, 1] : tensor<8x60xf32> to tensor<8x?xf32>
  %3 = tensor.pad %2 low[0, 0] high[0, %q] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<8x?xf32> to tensor<8x4xf32>
  return %3 : tensor<8x4xf32>
}

// CHECK-LABEL: func.func @slice_between_reduces_rank(
// CHECK-COUNT-2: tensor.pad
func.func @slice_between_reduces_rank(%t: tensor<?x60x2xf32>, %n: index, %p: index, %x: f32) -> tensor<8x4xf32> {
  %1 = tensor.pad %t low[0, 0, 0] high[%p, 0, 0] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %x : f32
  } : tensor<?x60x2xf32> to tensor<8x60x2xf32>
  %2 = tensor.extract_slice %1[0, 4, 1] [8, %n, 1] [1, 1, 1] : tensor<8x60x2xf32> to tensor<8x?xf32>
  %3 = tensor.pad %2 low[0, 0] high[0, %p] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<8x?xf32> to tensor<8x4xf32>
  return %3 : tensor<8x4xf32>
}

// CHECK-LABEL: func.func @slice_between_cuts_the_border(
// CHECK-COUNT-2: tensor.pad
func.func @slice_between_cuts_the_border(%t: tensor<?x3xf32>, %p: index, %x: f32) -> tensor<7x4xf32> {
  %1 = tensor.pad %t low[0, 0] high[%p, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x3xf32> to tensor<8x3xf32>
  %2 = tensor.extract_slice %1[0, 0] [7, 3] [1, 1] : tensor<8x3xf32> to tensor<7x3xf32>
  %3 = tensor.pad %2 low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<7x3xf32> to tensor<7x4xf32>
  return %3 : tensor<7x4xf32>
}

// CHECK-LABEL: func.func @pad_as_source(
// VECTOR-LABEL: func.func @pad_as_source(
// VECTOR: %[[V:.*]] = vector.transfer_read %arg0{{.*}} : tensor<3xf32>, vector<4xf32>
// VECTOR: %[[R:.*]] = vector.transfer_write %[[V]], %arg1[{{.*}}] {in_bounds = [true], permutation_map = {{.*}}} : vector<4xf32>, tensor<9x9xf32>
// VECTOR-NEXT: return %[[R]]
func.func @pad_as_source(%t: tensor<3xf32>, %into: tensor<9x9xf32>, %x: f32) -> tensor<9x9xf32> {
  %padded = tensor.pad %t low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<4xf32>
  %r = tensor.insert_slice %padded into %into[2, 5] [4, 1] [1, 1] : tensor<4xf32> into tensor<9x9xf32>
  return %r : tensor<9x9xf32>
}

// VECTOR-LABEL: func.func @pad_as_destination(
// VECTOR: %[[PADDED:.*]] = vector.transfer_write {{.*}} : vector<4xf32>, tensor<4xf32>
// VECTOR-NEXT: tensor.insert_slice %arg1 into %[[PADDED]][1] [2] [1]
func.func @pad_as_destination(%t: tensor<3xf32>, %part: tensor<2xf32>, %x: f32) -> tensor<4xf32> {
  %padded = tensor.pad %t low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<4xf32>
  %r = tensor.insert_slice %part into %padded[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %r : tensor<4xf32>
}

// Both slices have two sizes of 1 once the constant is folded. The first keeps the rows, and the second the columns.
// CHECK-LABEL: func.func @cast_into_rank_reducing_subview(
// CHECK: memref.subview %arg0[2, 3] [1, 1] [1, 1] : memref<4x6xf32> to memref<1xf32, strided<[6], offset: 15>>
// CHECK: memref.subview %arg0[2, 3] [1, 1] [1, 1] : memref<4x6xf32> to memref<1xf32, strided<[1], offset: 15>>
func.func @cast_into_rank_reducing_subview(%m: memref<4x6xf32>)
    -> (memref<?xf32, strided<[?], offset: ?>>, memref<?xf32, strided<[1], offset: ?>>) {
  %c1 = arith.constant 1 : index
  %any = memref.cast %m : memref<4x6xf32> to memref<?x?xf32>
  %rows = memref.subview %any[2, 3] [%c1, 1] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %columns = memref.subview %any[2, 3] [1, %c1] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[1], offset: ?>>
  return %rows, %columns : memref<?xf32, strided<[?], offset: ?>>, memref<?xf32, strided<[1], offset: ?>>
}
