// RUN: terrace opt %s --mlir-print-local-scope | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt --mlir-print-local-scope | FileCheck %s

!m = tensor<4x4xf32>
!v = tensor<4xf32>
#id = affine_map<(i, j) -> (i, j)>
#mk = affine_map<(m, n, k) -> (m, k)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
#traits = {doc = "swap", library_call = "f", indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"], a}

// CHECK-LABEL: @generic
// CHECK: linalg.generic {doc = "swap", indexing_maps = [{{.*}}], iterator_types = ["parallel", "parallel"], library_call = "f"}
// CHECK-SAME: outs(%arg0, %arg0 : {{.*}}) attrs = {a, b} {
// CHECK-NEXT: ^bb0(%out: f32, %out_0: f32):
// CHECK-NEXT: linalg.index 1 : index
// CHECK-NEXT: linalg.yield %out_0, %out {c} : f32, f32
// CHECK-NEXT: } -> (tensor<4x4xf32>, tensor<4x4xf32>)
// CHECK: ins(%arg1 : vector<2xf32>) outs(%arg2 : memref<vector<2xf32>>) {
// CHECK-NEXT: ^bb0(%in: vector<2xf32>, %out: vector<2xf32>):
func.func @generic(%m: !m, %vector: vector<2xf32>, %cell: memref<vector<2xf32>>) {
  %r:2 = linalg.generic #traits outs(%m, %m : !m, !m) attrs = {b} {
  ^bb0(%x: f32, %y: f32):
    %j = linalg.index 1 : index
    linalg.yield %y, %x {c} : f32, f32
  } -> (!m, !m)
  linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []}
      ins(%vector : vector<2xf32>) outs(%cell : memref<vector<2xf32>>) {
  ^bb0(%x: vector<2xf32>, %y: vector<2xf32>):
    linalg.yield %x : vector<2xf32>
  }
  return
}

// CHECK-LABEL: @contractions
// CHECK-NEXT: linalg.matmul ins(
// CHECK-NEXT: linalg.matmul {cast = #linalg.type_fn<cast_unsigned>, note} ins(
// CHECK-NEXT: linalg.matmul ins({{.*}}xi1>
// CHECK-NEXT: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>,
// CHECK-NEXT: linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d1, d3)>,
// CHECK-NEXT: linalg.contract indexing_maps = [{{.*}}] {note} ins(
func.func @contractions(%m: !m, %v: !v, %bytes: tensor<4x4xi8>, %bits: tensor<4x4xi1>, %cube: tensor<4x4x4xf32>) {
  linalg.matmul indexing_maps = [#mk, affine_map<(m, n, k) -> (k, n)>, #mn] ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
    ins(%bytes, %bytes : tensor<4x4xi8>, tensor<4x4xi8>) outs(%m : !m) {note} -> !m
  linalg.matmul ins(%bits, %bits : tensor<4x4xi1>, tensor<4x4xi1>) outs(%bits : tensor<4x4xi1>) -> tensor<4x4xi1>
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k)>, #nk, #mn] ins(%v, %m : !v, !m) outs(%m : !m) -> !m
  linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (m, k)>, affine_map<(b, m, n, k) -> (b, n, k)>,
                                       affine_map<(b, m, n, k) -> (b, m, n)>]
    ins(%m, %cube : !m, tensor<4x4x4xf32>) outs(%cube : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  linalg.contract indexing_maps = [#mk, #nk, #mn] {note} ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  return
}

// CHECK-LABEL: @pointwise
// CHECK-NEXT: linalg.fill ins(%arg2 : f32) outs(%arg3 : memref<4xf32>)
// CHECK-NEXT: linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(
// CHECK-NEXT: linalg.add ins(%arg0, %arg2 : tensor<4x4xf32>, f32)
// CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<exp> {note} ins(
// CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<max_signed> indexing_maps = [
func.func @pointwise(%m: !m, %v: !v, %s: f32, %buffer: memref<4xf32>, %ints: memref<4xi64>) {
  linalg.fill ins(%s : f32) outs(%buffer : memref<4xf32>)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%buffer : memref<4xf32>) outs(%ints : memref<4xi64>)
  linalg.add ins(%m, %s : !m, f32) outs(%m : !m) -> !m
  linalg.elementwise kind=#linalg.elementwise_kind<exp> {note} ins(%m : !m) outs(%m : !m) -> !m
  linalg.elementwise kind=#linalg.elementwise_kind<max_signed> indexing_maps = [affine_map<(i, j) -> (i)>, #id, #id]
    ins(%v, %m : !v, !m) outs(%m : !m) -> !m
  return
}

// CHECK-LABEL: @short_bodies
// CHECK-NEXT: %mapped = linalg.map { arith.subf {fastmath = #arith.fastmath<fast>} } ins({{.*}}) {note}
// CHECK-NEXT: linalg.map { math.exp } ins(
// CHECK-NEXT: linalg.map { arith.addi {overflowFlags = #arith.overflow<none>} } ins(
// CHECK-NEXT: %reduced = linalg.reduce { arith.subf } ins({{.*}}) dimensions = [1] {note}
func.func @short_bodies(%m: !m, %v: !v, %ints: memref<4xi64>) {
  linalg.map {arith.subf {fastmath = #arith.fastmath<fast>}} ins(%m, %m : !m, !m) outs(%m : !m) {note}
  linalg.map ins(%m : !m) outs(%m : !m) (%x: f32, %old: f32) {
    %y = math.exp %x : f32
    linalg.yield %y : f32
  }
  linalg.map {arith.addi} ins(%ints, %ints : memref<4xi64>, memref<4xi64>) outs(%ints : memref<4xi64>)
  linalg.reduce {arith.subf} ins(%m : !m) outs(%v : !v) dimensions = [1] {note}
  return
}

// CHECK-LABEL: @long_bodies
// CHECK-NEXT: linalg.map outs(
// CHECK-NEXT: (%init: f32) {
// CHECK: linalg.reduce ins(
// CHECK-NEXT: (%in: f32, %init: f32) {
// CHECK-NEXT: arith.subf %in, %init
// CHECK: %reduced_0:2 = linalg.reduce
func.func @long_bodies(%m: !m, %v: !v, %s: f32) {
  linalg.map outs(%m : !m) (%old: f32) { linalg.yield %s : f32 }
  linalg.reduce ins(%m : !m) outs(%v : !v) dimensions = [0] (%x: f32, %sum: f32) {
    %y = arith.subf %x, %sum : f32
    linalg.yield %y : f32
  }
  linalg.reduce ins(%m, %m : !m, !m) outs(%v, %v : !v, !v) dimensions = [1] (%a: f32, %b: f32, %c: f32, %d: f32) {
    linalg.yield %a, %d : f32, f32
  }
  return
}

// CHECK-LABEL: @layouts
// CHECK-NEXT: %transposed = linalg.transpose ins({{.*}}) permutation = [1, 0] {note}
// CHECK-NEXT: %broadcasted = linalg.broadcast ins({{.*}}) dimensions = [1]
// CHECK-NEXT: %pack = linalg.pack %arg0 padding_value(%arg2 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%arg3] into
// CHECK-NEXT: %unpack = linalg.unpack %arg5 inner_dims_pos = [1] inner_tiles = [3] into %arg0 {note} :
func.func @layouts(%m: !m, %v: !v, %s: f32, %n: index, %dynamic: tensor<4x?x?xf32>, %tiles: tensor<4x2x3xf32>) {
  linalg.transpose ins(%m : !m) outs(%m : !m) permutation = [1, 0] {note}
  linalg.broadcast ins(%v : !v) outs(%m : !m) dimensions = [1]
  linalg.pack %m padding_value(%s : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n]
    into %dynamic : !m -> tensor<4x?x?xf32>
  linalg.unpack %tiles inner_dims_pos = [1] inner_tiles = [3] into %m {note} : tensor<4x2x3xf32> -> !m
  return
}

!filter = tensor<2x3x3x5xf32>
!image = tensor<1x10x10x5xf32>
!tiles = tensor<6x6x2x2x1x5xf32>

// CHECK-LABEL: @aggregates
// CHECK-NEXT: linalg.softmax dimension(1) ins(
// CHECK-NEXT: linalg.winograd_filter_transform fmr(F_4_3) ins(
// CHECK-NEXT: linalg.winograd_input_transform fmr(F_4_3) ins(
// CHECK-NEXT: linalg.winograd_output_transform fmr(F_4_3) ins(
func.func @aggregates(%m: !m, %f: !filter, %g: tensor<6x6x5x2xf32>, %image: !image, %tiles: !tiles, %out: tensor<1x8x8x5xf32>) {
  linalg.softmax dimension(1) ins(%m : !m) outs(%m : !m) -> !m
  linalg.winograd_filter_transform fmr(F_4_3) ins(%f : !filter) outs(%g : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  linalg.winograd_input_transform fmr(F_4_3) ins(%image : !image) outs(%tiles : !tiles) -> !tiles
  linalg.winograd_output_transform fmr(F_4_3) ins(%tiles : !tiles) outs(%out : tensor<1x8x8x5xf32>) -> tensor<1x8x8x5xf32>
  return
}
