// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @missing_size(%i: index) {
  // expected-error @below {{has 1 dynamic sizes, but `memref<?x?xf32>` needs 2}}
  %0 = memref.alloc(%i) : memref<?x?xf32>
  return
}

// -----

func.func @missing_symbol() {
  // expected-error @below {{has 0 symbols}}
  %0 = memref.alloc() : memref<4xf32, strided<[1], offset: ?>>
  return
}

// -----

func.func @odd_alignment() {
  // expected-error @below {{power of two}}
  %0 = memref.alloc() {alignment = 3} : memref<4xf32>
  return
}

// -----

// expected-error @below {{must be inside an automatic allocation scope}}
%0 = memref.alloca() : memref<4xf32>

// -----

func.func @realloc_strided(%m: memref<4xf32, strided<[2]>>) {
  // expected-error @below {{expects the identity layout}}
  %0 = memref.realloc %m : memref<4xf32, strided<[2]>> to memref<8xf32>
  return
}

// -----

func.func @realloc_elements(%m: memref<4xf32>) {
  // expected-error @below {{changes the element type}}
  %0 = memref.realloc %m : memref<4xf32> to memref<8xi32>
  return
}

// -----

func.func @realloc_space(%m: memref<4xf32>) {
  // expected-error @below {{changes the memory space}}
  %0 = memref.realloc %m : memref<4xf32> to memref<8xf32, 1>
  return
}

// -----

func.func @load_indices(%m: memref<8x8xf32>, %i: index) {
  // expected-error @below {{has 1 indices}}
  %0 = memref.load %m[%i] : memref<8x8xf32>
  return
}

// -----

func.func @store_indices(%m: memref<8x8xf32>, %x: f32) {
  // expected-error @below {{has 0 indices}}
  memref.store %x, %m[] : memref<8x8xf32>
  return
}

// -----

func.func @prefetch_indices(%m: memref<8x8xf32>) {
  // expected-error @below {{has 0 indices}}
  memref.prefetch %m[], read, locality<1>, data : memref<8x8xf32>
  return
}

// -----

func.func @prefetch_kind(%m: memref<8x8xf32>) {
  // expected-error @below {{`write` or `read`}}
  memref.prefetch %m[], peek, locality<1>, data : memref<8x8xf32>
  return
}

// -----

func.func @cast_sizes(%m: memref<8x8xf32>) {
  // expected-error @below {{cast}}
  %0 = memref.cast %m : memref<8x8xf32> to memref<4x?xf32>
  return
}

// -----

func.func @cast_strides(%m: memref<8x8xf32>) {
  // expected-error @below {{cast}}
  %0 = memref.cast %m : memref<8x8xf32> to memref<8x8xf32, strided<[9, 1]>>
  return
}

// -----

func.func @cast_unranked(%m: memref<*xf32>) {
  // expected-error @below {{cast}}
  %0 = memref.cast %m : memref<*xf32> to memref<*xf32>
  return
}

// -----

func.func @space_cast_shape(%m: memref<8x8xf32>) {
  // expected-error @below {{cast}}
  %0 = memref.memory_space_cast %m : memref<8x8xf32> to memref<?x8xf32, 1>
  return
}

// -----

func.func @no_objects() {
  // expected-error @below {{expects at least one operand}}
  "memref.distinct_objects"() : () -> ()
  return
}

// -----

func.func @atomic_kind(%m: memref<f32>, %x: f32) {
  // expected-error @below {{cannot combine values of type `f32`}}
  %0 = memref.atomic_rmw addi %x, %m[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @atomic_argument(%m: memref<f32>, %x: f32) {
  // expected-error @below {{expects a body with one argument}}
  %0 = memref.generic_atomic_rmw %m[] : memref<f32> {
    memref.atomic_yield %x : f32
  }
  return
}

// -----

func.func @atomic_effects(%m: memref<f32>) {
  %0 = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%x: f32):
  // expected-error @below {{has side effects}}
  memref.store %x, %m[] : memref<f32>
  memref.atomic_yield %x : f32
  }
  return
}

// -----

func.func @atomic_yield(%m: memref<f32>, %i: index) {
  %0 = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%x: f32):
  // expected-error @below {{which is not the element type}}
  memref.atomic_yield %i : index
  }
  return
}

// -----

func.func @dma_stride(%m: memref<f32>, %i: index) {
  // expected-error @below {{none or two stride operands}}
  memref.dma_start %m[], %m[], %i, %m[], %i : memref<f32>, memref<f32>, memref<f32>
  return
}

// -----

func.func @dma_tag(%m: memref<8x8xf32>, %i: index) {
  // expected-error @below {{has 1 indices}}
  memref.dma_wait %m[%i], %i : memref<8x8xf32>
  return
}

// -----

// expected-error @below {{expected a memref of static shape}}
memref.global @dynamic : memref<?xf32>

// -----

// expected-error @below {{expects an initial value with the shape}}
"memref.global"() <{sym_name = "g", type = memref<2xf32>, initial_value = dense<1.0> : tensor<3xf32>}> : () -> ()

// -----

func.func @unknown_global() {
  // expected-error @below {{which is no global memref}}
  %0 = memref.get_global @absent : memref<2xf32>
  return
}

// -----

// expected-note @below {{defined here}}
memref.global @g : memref<2xf32>
// expected-error @below {{which is not the type of `@g`}}
%0 = memref.get_global @g : memref<3xf32>

// -----

func.func @subview_count(%m: memref<8x8xf32>) {
  // expected-error @below {{has 1 offsets, expected 2}}
  %0 = memref.subview %m[0] [4, 4] [1, 1] : memref<8x8xf32> to memref<4x4xf32>
  return
}

// -----

func.func @subview_negative(%m: memref<8x8xf32>) {
  // expected-error @below {{not negative}}
  %0 = memref.subview %m[-1, 0] [4, 4] [1, 1] : memref<8x8xf32> to memref<4x4xf32>
  return
}

// -----

func.func @subview_bounds(%m: memref<8x8xf32>) {
  // expected-error @below {{reaches index 8 in dimension 1}}
  %0 = memref.subview %m[0, 2] [4, 4] [1, 2] : memref<8x8xf32> to memref<4x4xf32, strided<[8, 2], offset: 2>>
  return
}

// -----

func.func @subview_shape(%m: memref<8x8xf32>) {
  // expected-error @below {{does not have the shape of the slice}}
  %0 = memref.subview %m[0, 0] [4, 4] [1, 1] : memref<8x8xf32> to memref<4xf32>
  return
}

// -----

func.func @subview_offset(%m: memref<8x8xf32>) {
  // expected-error @below {{does not have the layout of the slice}}
  %0 = memref.subview %m[1, 0] [4, 8] [1, 1] : memref<8x8xf32> to memref<4x8xf32>
  return
}

// -----

func.func @column_stride(%m: memref<8x8xf32>) {
  // expected-error @below {{does not have the layout of the slice}}
  %0 = memref.subview %m[0, 0] [8, 1] [1, 1] : memref<8x8xf32> to memref<8xf32>
  return
}

// -----

func.func @groups_order(%m: memref<8x8xf32>) {
  // expected-error @below {{count up from dimension 0}}
  %0 = memref.collapse_shape %m [[1, 0]] : memref<8x8xf32> into memref<64xf32>
  return
}

// -----

func.func @collapse_gaps(%m: memref<4x4xf32, strided<[8, 1]>>) {
  // expected-error @below {{not contiguous}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<4x4xf32, strided<[8, 1]>> into memref<16xf32, strided<[1]>>
  return
}

// -----

func.func @expand_layout(%m: memref<8xf32, strided<[2]>>) {
  // expected-error @below {{expected `memref<2x4xf32, strided<[8, 2]>>`}}
  %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 4] : memref<8xf32, strided<[2]>> into memref<2x4xf32>
  return
}

// -----

func.func @reshape_rank(%m: memref<8x8xf32>, %s: memref<2xindex>) {
  // expected-error @below {{reads the sizes of `memref<64xf32>`}}
  %0 = memref.reshape %m(%s) : (memref<8x8xf32>, memref<2xindex>) -> memref<64xf32>
  return
}

// -----

func.func @reinterpret_stride(%m: memref<8x8xf32>) {
  // expected-error @below {{are not the op's}}
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [2] : memref<8x8xf32> to memref<4xf32>
  return
}

// -----

func.func @view_space(%m: memref<64xi8>, %i: index) {
  // expected-error @below {{changes the memory space}}
  %0 = memref.view %m[%i][] : memref<64xi8> to memref<4xf32, 1>
  return
}

// -----

func.func @view_sizes(%m: memref<64xi8>, %i: index) {
  // expected-error @below {{has 0 dynamic sizes}}
  %0 = memref.view %m[%i][] : memref<64xi8> to memref<?xf32>
  return
}

// -----

func.func @transpose_map(%m: memref<8x8xf32>) {
  // expected-error @below {{expects a permutation}}
  %0 = memref.transpose %m (i, j) -> (i, i) : memref<8x8xf32> to memref<8x8xf32>
  return
}

// -----

func.func @transpose_layout(%m: memref<8x8xf32>) {
  // expected-error @below {{expected `memref<8x8xf32, strided<[1, 8]>>`}}
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<8x8xf32> to memref<8x8xf32>
  return
}
