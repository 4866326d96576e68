// RUN: terrace run %s | FileCheck %s
// RUN: terrace opt %s --linalg-tile=sizes=2,2 | terrace run | FileCheck %s
// RUN: terrace opt %s --linalg-tile='sizes=2,4 fuse peel' | terrace run | FileCheck %s
// RUN: terrace opt %s --linalg-tile='sizes=2,2 fuse forall interchange=1,0' | terrace run | FileCheck %s
// RUN: not terrace opt %s --linalg-tile=sizes=3 2>&1 | FileCheck %s --check-prefix=INSIDE

// The first tiles of the pad hold nothing of its source, and the last ones of the pack are partial.
// CHECK: ( ( 7, 7, 7, 7, 7 ), ( 7, 7, 7, 7, 7 ), ( 7, 1, 2, 3, 7 ), ( 7, 4, 5, 6, 7 ), ( 7, 7, 7, 7, 7 ) )
// CHECK-NEXT: ( ( 7, 9 ), ( 9, 9 ) )
// INSIDE: error: 'linalg.unpack' op cannot be tiled in loop 0: a tile would start inside one of its own
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %nine = arith.constant 9 : i32
  %source = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %padded = tensor.pad %source low[2, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %seven : i32
  } : tensor<2x3xi32> to tensor<5x5xi32>
  %tiles = tensor.empty() : tensor<3x3x2x2xi32>
  %packed = linalg.pack %padded padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1]
    inner_tiles = [2, 2] into %tiles : tensor<5x5xi32> -> tensor<3x3x2x2xi32>
  %plain = tensor.empty() : tensor<5x5xi32>
  %back = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2]
    into %plain : tensor<3x3x2x2xi32> -> tensor<5x5xi32>
  %all = vector.transfer_read %back[%c0, %c0], %nine : tensor<5x5xi32>, vector<5x5xi32>
  vector.print %all : vector<5x5xi32>
  %corner = vector.transfer_read %packed[%c2, %c2, %c0, %c0], %nine : tensor<3x3x2x2xi32>, vector<2x2xi32>
  vector.print %corner : vector<2x2xi32>
  return
}
