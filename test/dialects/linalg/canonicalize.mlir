// RUN: terrace opt %s --canonicalize | FileCheck %s

!v = tensor<4xf32>
!d = tensor<?xf32>
!m = tensor<4x4xf32>
!p = tensor<2x2xf32>
#id = affine_map<(i, j) -> (i, j)>
#parallel = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @sizes_follow_loops
// CHECK: linalg.matvec ins({{.*}} : tensor<4x4xf32>, tensor<4xf32>) outs({{.*}} : tensor<4xf32>)
// CHECK-NEXT: tensor.cast {{.*}} to tensor<?xf32>
func.func @sizes_follow_loops(%m: !m, %d: !d) -> !d {
  %r = linalg.matvec ins(%m, %d : !m, !d) outs(%d : !d) -> !d
  return %r : !d
}

// CHECK-LABEL: @sizes_follow_a_cast_of_the_result
// CHECK: %[[R:.*]] = linalg.map { math.exp } ins({{.*}} : tensor<4xf32>) outs({{.*}} : tensor<4xf32>)
// CHECK-NEXT: return %[[R]]
func.func @sizes_follow_a_cast_of_the_result(%d: !d) -> !v {
  %r = linalg.map { math.exp } ins(%d : !d) outs(%d : !d)
  %cast = tensor.cast %r : !d to !v
  return %cast : !v
}

// CHECK-LABEL: @contradicting_casts_stay
// CHECK: linalg.exp ins({{.*}} : tensor<?xf32>) outs({{.*}} : tensor<5xf32>)
func.func @contradicting_casts_stay(%v: !v, %five: tensor<5xf32>) -> tensor<5xf32> {
  %d = tensor.cast %v : !v to !d
  %r = linalg.exp ins(%d : !d) outs(%five : tensor<5xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// CHECK-LABEL: @buffers
// CHECK-NEXT: linalg.fill ins(%arg0 : f32) outs(%arg1 : memref<4xf32>)
// CHECK-NEXT: return
func.func @buffers(%s: f32, %four: memref<4xf32>, %none: memref<0xf32>) {
  %cast = memref.cast %four : memref<4xf32> to memref<?xf32>
  linalg.fill ins(%s : f32) outs(%cast : memref<?xf32>)
  linalg.fill ins(%s : f32) outs(%none : memref<0xf32>)
  linalg.copy ins(%four : memref<4xf32>) outs(%four : memref<4xf32>)
  return
}

// CHECK-LABEL: @identities
// CHECK-NEXT: %[[COPY:.*]] = linalg.copy
// CHECK-NEXT: return %arg0, %arg0, %[[COPY]]
func.func @identities(%a: !m, %b: !m) -> (!m, !m, !m) {
  %same = linalg.generic #parallel ins(%a : !m) outs(%b : !m) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> !m
  %once = linalg.transpose ins(%a : !m) outs(%b : !m) permutation = [1, 0]
  %twice = linalg.transpose ins(%once : !m) outs(%b : !m) permutation = [1, 0]
  %copy = linalg.copy ins(%a : !m) outs(%b : !m) -> !m
  return %same, %twice, %copy : !m, !m, !m
}

// CHECK-LABEL: @copy_of_a_diagonal_stays
// CHECK-NEXT: linalg.generic
func.func @copy_of_a_diagonal_stays(%a: !m, %b: !m) -> !m {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%a : !m) outs(%b : !m) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> !m
  return %r : !m
}

// CHECK-LABEL: @broadcast_twice
// CHECK-NEXT: linalg.broadcast ins(%arg0 : tensor<4xf32>) outs({{.*}}) dimensions = [0, 2]
func.func @broadcast_twice(%v: !v, %wide: tensor<4x3xf32>, %out: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %once = linalg.broadcast ins(%v : !v) outs(%wide : tensor<4x3xf32>) dimensions = [1]
  %twice = linalg.broadcast ins(%once : tensor<4x3xf32>) outs(%out : tensor<2x4x3xf32>) dimensions = [0]
  return %twice : tensor<2x4x3xf32>
}

// CHECK-LABEL: @index_of_a_unit_loop
// CHECK: %[[ZERO:.*]] = arith.constant 0 : index
// CHECK: linalg.yield %[[ZERO]]
func.func @index_of_a_unit_loop(%t: tensor<1xindex>) -> tensor<1xindex> {
  %r = linalg.map outs(%t : tensor<1xindex>) (%old: index) {
    %i = linalg.index 0 : index
    linalg.yield %i : index
  }
  return %r : tensor<1xindex>
}

// CHECK-LABEL: @moves_of_a_fill
// CHECK-NEXT: %[[FLAT:.*]] = tensor.collapse_shape %arg1
// CHECK-NEXT: %[[A:.*]] = linalg.fill ins(%arg0 : f32) outs(%[[FLAT]] :
// CHECK-NEXT: %[[B:.*]] = linalg.fill ins(%arg0 : f32) outs(%arg2 :
// CHECK-NEXT: %[[EMPTY:.*]] = tensor.empty() : tensor<4x4xf32>
// CHECK-NEXT: %[[C:.*]] = linalg.fill ins(%arg0 : f32) outs(%[[EMPTY]] :
// CHECK-NEXT: return %arg0, %[[A]], %[[B]], %[[C]]
func.func @moves_of_a_fill(%s: f32, %p: !p, %q: !p, %i: index) -> (f32, !v, !p, !m) {
  %fill = linalg.fill ins(%s : f32) outs(%p : !p) -> !p
  %element = tensor.extract %fill[%i, %i] : !p
  %flat = tensor.collapse_shape %fill [[0, 1]] : !p into !v
  %turned = linalg.transpose ins(%fill : !p) outs(%q : !p) permutation = [1, 0]
  %padded = tensor.pad %fill low[1, 1] high[1, 1] {
  ^bb0(%row: index, %column: index):
    tensor.yield %s : f32
  } : !p to !m
  return %element, %flat, %turned, %padded : f32, !v, !p, !m
}

// CHECK-LABEL: @fills_that_must_stay
// CHECK: linalg.copy
// CHECK: linalg.pack
func.func @fills_that_must_stay(%s: f32, %other: f32, %v: !v, %ints: tensor<4xi32>, %tiles: tensor<2x3xf32>)
    -> (tensor<4xi32>, tensor<2x3xf32>) {
  %fill = linalg.fill ins(%s : f32) outs(%v : !v) -> !v
  %converted = linalg.copy ins(%fill : !v) outs(%ints : tensor<4xi32>) -> tensor<4xi32>
  %pack = linalg.pack %fill padding_value(%other : f32) inner_dims_pos = [0] inner_tiles = [3] into %tiles : !v -> tensor<2x3xf32>
  return %converted, %pack : tensor<4xi32>, tensor<2x3xf32>
}

// CHECK-LABEL: @pack_cancels_unpack
// CHECK-NEXT: return %arg0, %arg1
func.func @pack_cancels_unpack(%v: !v, %p: !p, %s: f32) -> (!v, !p) {
  %packed = linalg.pack %v inner_dims_pos = [0] inner_tiles = [2] into %p : !v -> !p
  %plain = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %v : !p -> !v
  %other = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %v : !p -> !v
  %again = linalg.pack %other padding_value(%s : f32) inner_dims_pos = [0] inner_tiles = [2] into %p : !v -> !p
  return %plain, %again : !v, !p
}

// CHECK-LABEL: @unpack_into_another_size_stays
// CHECK: linalg.unpack
func.func @unpack_into_another_size_stays(%a: !d, %b: !d, %tiles: tensor<?x2xf32>) -> !d {
  %packed = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %tiles : !d -> tensor<?x2xf32>
  %plain = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<?x2xf32> -> !d
  return %plain : !d
}

// CHECK-LABEL: @constant_tiles
// CHECK: linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [2] into {{.*}} : tensor<4xf32> -> tensor<?x2xf32>
func.func @constant_tiles(%v: !v, %tiles: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %two = arith.constant 2 : index
  %packed = linalg.pack %v inner_dims_pos = [0] inner_tiles = [%two] into %tiles : !v -> tensor<?x?xf32>
  return %packed : tensor<?x?xf32>
}

// CHECK-LABEL: @pack_of_a_splat
// CHECK-NEXT: arith.constant dense<1.000000e+00> : tensor<2x2xf32>
// CHECK-NEXT: return
func.func @pack_of_a_splat(%p: !p) -> !p {
  %ones = arith.constant dense<1.0> : !v
  %packed = linalg.pack %ones inner_dims_pos = [0] inner_tiles = [2] into %p : !v -> !p
  return %packed : !p
}
