// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @mixed(%a: tensor<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{mixes tensors and memrefs}}
  linalg.copy ins(%a : tensor<4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @unranked(%a: memref<*xf32>) {
  // expected-error @+1 {{has an unranked operand}}
  linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []}
      outs(%a : memref<*xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @map_count(%a: memref<4xf32>) {
  // expected-error @+1 {{has 2 indexing maps for 1 operands}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @map_symbols(%a: memref<4xf32>) {
  // expected-error @+1 {{has symbols in indexing map #0}}
  linalg.generic {indexing_maps = [affine_map<(i)[s] -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @map_dims(%a: memref<4xf32>) {
  // expected-error @+1 {{has 1 loops, but indexing map #0 has 2 dimensions}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @map_rank(%a: memref<4xf32>) {
  // expected-error @+1 {{indexes operand #0, which has rank 1, with 2 indices}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @unsized_loop(%a: memref<4xf32>) {
  // expected-error @+1 {{gives loop d0 no size}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @sizes_differ(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{which has size 4, and over dimension 0 of operand #1, which has size 5}}
  linalg.copy ins(%a : memref<4xf32>) outs(%b : memref<5xf32>)
  return
}

// -----

func.func @past_the_end(%a: memref<4xf32>) {
  // expected-error @+1 {{reaches index 4 in dimension 0 of operand #0}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @before_the_start(%a: memref<4xf32>) {
  // expected-error @+1 {{reaches index -1}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (2 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @index_overflow(%a: memref<4xf32>) {
  // expected-error @+1 {{overflows or divides by zero}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i * 9223372036854775807)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @iterator(%a: memref<4xf32>) {
  // expected-error @+1 {{an iterator type must be}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["window"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @no_body(%a: memref<4xf32>) {
  // expected-error @+1 {{needs a body of one block}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {}
  return
}

// -----

func.func @argument_count(%a: memref<4xf32>) {
  // expected-error @+1 {{has 1 operands, but its body has 2 arguments}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @argument_type(%a: memref<4xf32>) {
  // expected-error @+1 {{has `f64` as argument #0 of its body, expected `f32`}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f64):
    linalg.yield %x : f64
  }
  return
}

// -----

func.func @terminator(%a: memref<4xf32>) {
  // expected-error @+1 {{needs `linalg.yield`}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    ub.unreachable
  }
  return
}

// -----

func.func @yield_count(%a: memref<4xf32>) {
  // expected-error @+4 {{yields 0 values for 1 inits}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield
  }
  return
}

// -----

func.func @yield_type(%a: memref<4xf32>, %b: i1) {
  // expected-error @+4 {{yields `i1` for init #0, expected `f32`}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %b : i1
  }
  return
}

// -----

func.func @index_range(%a: memref<4xf32>) {
  // expected-error @+4 {{reads loop 1 of an op with 1 loops}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    %i = linalg.index 1 : index
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @stray_index() {
  // expected-error @+1 {{must be directly in the body}}
  %i = linalg.index 0 : index
  return
}

// -----

func.func @stray_yield() {
  // expected-error @+1 {{must end a structured op's body}}
  linalg.yield
^next:
  return
}

// -----

func.func @type_count(%a: memref<4xf32>) {
  // expected-error @+1 {{`ins` has 2 operands and 1 types}}
  linalg.add ins(%a, %a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @input_count(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{takes 2 inputs and 1 output, found 1 and 1}}
  linalg.add ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @no_function(%a: memref<4xi32>, %b: memref<4xi32>) {
  // expected-error @+1 {{cannot compute `exp` of (i32)}}
  linalg.exp ins(%a : memref<4xi32>) outs(%b : memref<4xi32>)
  return
}

// -----

func.func @no_conversion(%a: memref<4xf16>, %b: memref<4xbf16>) {
  // expected-error @+1 {{cannot convert `f16` to `bf16`}}
  linalg.copy ins(%a : memref<4xf16>) outs(%b : memref<4xbf16>)
  return
}

// -----

func.func @kind(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{expected `#linalg.elementwise_kind`}}
  linalg.elementwise kind=1 ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @fill_type(%a: f64, %b: memref<4xf32>) {
  // expected-error @+1 {{fills with `f64`, expected the element type `f32`}}
  linalg.fill ins(%a : f64) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @dialect_attribute(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{does not define}}
  linalg.copy {linalg.fast} ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @strides(%a: memref<4x4x4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{needs `strides` to be a dense `tensor<1xi64>`}}
  linalg.pooling_nwc_sum {strides = dense<1> : tensor<2xi64>} ins(%a, %b : memref<4x4x4xf32>, memref<4xf32>) outs(%a : memref<4x4x4xf32>)
  return
}

// -----

func.func @matmul_map_count(%a: memref<4x4xf32>, %b: memref<4x4xf32>, %c: memref<4x4xf32>) {
  // expected-error @+1 {{has 1 indexing maps for 3 operands}}
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>]
    ins(%a, %b : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  return
}

// -----

func.func @matmul_sum(%a: memref<4x4xf32>, %b: memref<4x4xf32>, %c: memref<4x4xf32>) {
  // expected-error @+1 {{to pick distinct loops out of 3}}
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m + n, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %b : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  return
}

// -----

func.func @matmul_broadcast(%a: memref<4xf32>, %b: memref<4x4xf32>, %c: memref<4x4xf32>) {
  // expected-error @+1 {{as indexing map #0, which is no allowed variant}}
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %b : memref<4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  return
}

// -----

func.func @batch_not_first(%a: memref<4x4x4xf32>, %b: memref<4x4x4xf32>, %c: memref<4x4x4xf32>) {
  // expected-error @+1 {{as indexing map #1}}
  linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (k, b, n)>, affine_map<(b, m, n, k) -> (b, m, n)>]
    ins(%a, %b : memref<4x4x4xf32>, memref<4x4x4xf32>) outs(%c : memref<4x4x4xf32>)
  return
}

// -----

func.func @contract_lone_loop(%a: memref<4x4xf32>, %b: memref<4x4xf32>, %c: memref<4xf32>) {
  // expected-error @+1 {{needs at least two operands to use loop d0}}
  linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (n)>]
    ins(%a, %b : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4xf32>)
  return
}

// -----

func.func @contract_nothing(%a: memref<4xf32>, %b: memref<4xf32>, %c: memref<4xf32>) {
  // expected-error @+1 {{contracts nothing}}
  linalg.contract indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
    ins(%a, %b : memref<4xf32>, memref<4xf32>) outs(%c : memref<4xf32>)
  return
}

// -----

func.func @permutation(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
  // expected-error @+1 {{needs a permutation of 2 dimensions}}
  linalg.transpose ins(%a : memref<4x4xf32>) outs(%b : memref<4x4xf32>) permutation = [1, 1]
  return
}

// -----

func.func @transpose_shape(%a: memref<4x?xf32>, %b: memref<4x4xf32>) {
  // expected-error @+1 {{as its init, expected the shape [?, 4]}}
  linalg.transpose ins(%a : memref<4x?xf32>) outs(%b : memref<4x4xf32>) permutation = [1, 0]
  return
}

// -----

func.func @transpose_operands(%a: memref<4xf32>) {
  // expected-error @+1 {{takes one input and one init}}
  linalg.transpose outs(%a : memref<4xf32>) permutation = [0]
  return
}

// -----

func.func @broadcast_dims(%a: memref<4xf32>, %b: memref<4x4xf32>) {
  // expected-error @+1 {{needs distinct dimensions below 2}}
  linalg.broadcast ins(%a : memref<4xf32>) outs(%b : memref<4x4xf32>) dimensions = [2]
  return
}

// -----

func.func @broadcast_shape(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
  // expected-error @+1 {{as its input, expected the shape [4]}}
  linalg.broadcast ins(%a : memref<4x4xf32>) outs(%b : memref<4x4xf32>) dimensions = [0]
  return
}

// -----

func.func @map_shape(%a: memref<?xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{as its input, expected the shape [4]}}
  linalg.map { math.exp } ins(%a : memref<?xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @map_payload(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{`math.nothing` is not a known op}}
  linalg.map { math.nothing } ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @reduce_nothing() {
  // expected-error @+1 {{needs an input}}
  linalg.reduce dimensions = [] () { linalg.yield }
  return
}

// -----

func.func @reduce_order(%a: memref<4x4x4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{needs increasing dimensions below 3}}
  linalg.reduce { arith.addf } ins(%a : memref<4x4x4xf32>) outs(%b : memref<4xf32>) dimensions = [1, 0]
  return
}

// -----

func.func @reduce_shape(%a: memref<4x4x4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{as its init, expected the shape [4, 4]}}
  linalg.reduce { arith.addf } ins(%a : memref<4x4x4xf32>) outs(%b : memref<4xf32>) dimensions = [1]
  return
}

// -----

func.func @softmax_rank(%a: memref<*xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{needs a ranked input}}
  linalg.softmax dimension(0) ins(%a : memref<*xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @softmax_dimension(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{works along dimension 1 of an input of rank 1}}
  linalg.softmax dimension(1) ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @softmax_shape(%a: memref<4xf32>, %b: memref<4x4xf32>) {
  // expected-error @+1 {{as its output, expected the shape [4]}}
  linalg.softmax dimension(0) ins(%a : memref<4xf32>) outs(%b : memref<4x4xf32>)
  return
}

// -----

func.func @softmax_element(%a: memref<4xf32>, %b: memref<4xf64>) {
  // expected-error @+1 {{needs one element type}}
  linalg.softmax dimension(0) ins(%a : memref<4xf32>) outs(%b : memref<4xf64>)
  return
}

// -----

func.func @winograd_filter(%a: tensor<1x2x3x1xf32>, %b: tensor<4x4x1x1xf32>) {
  // expected-error @+1 {{needs a filter of 3x3, 3x1 or 1x3}}
  linalg.winograd_filter_transform fmr(F_2_3) ins(%a : tensor<1x2x3x1xf32>) outs(%b : tensor<4x4x1x1xf32>) -> tensor<4x4x1x1xf32>
  return
}

// -----

func.func @winograd_input(%a: tensor<1x6x6x1xf32>, %b: tensor<4x4x3x3x1x1xf32>) {
  // expected-error @+1 {{expected the shape [4, 4, 2, 2, 1, 1]}}
  linalg.winograd_input_transform fmr(F_2_3) ins(%a : tensor<1x6x6x1xf32>) outs(%b : tensor<4x4x3x3x1x1xf32>) -> tensor<4x4x3x3x1x1xf32>
  return
}

// -----

func.func @winograd_output(%a: tensor<5x4x1x1x1x1xf32>, %b: tensor<1x2x2x1xf32>) {
  // expected-error @+1 {{has tiles of size 5, expected 4 or 1}}
  linalg.winograd_output_transform fmr(F_2_3) ins(%a : tensor<5x4x1x1x1x1xf32>) outs(%b : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return
}

// -----

func.func @pack_inner_dims(%a: tensor<4xf32>, %b: tensor<2x2xf32>) {
  // expected-error @+1 {{in `inner_dims_pos`, found [1]}}
  linalg.pack %a inner_dims_pos = [1] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @pack_outer_dims(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>) {
  // expected-error @+1 {{in `outer_dims_perm`}}
  linalg.pack %a outer_dims_perm = [0] inner_dims_pos = [] inner_tiles = [] into %b : tensor<4x4xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @pack_tile_count(%a: tensor<4xf32>, %b: tensor<2x2xf32>) {
  // expected-error @+1 {{has 2 tile sizes, expected 1}}
  linalg.pack %a inner_dims_pos = [0] inner_tiles = [2, 2] into %b : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @pack_zero_tile(%a: tensor<4xf32>, %b: tensor<2x0xf32>) {
  // expected-error @+1 {{needs positive tile sizes}}
  linalg.pack %a inner_dims_pos = [0] inner_tiles = [0] into %b : tensor<4xf32> -> tensor<2x0xf32>
  return
}

// -----

func.func @pack_element(%a: tensor<4xf32>, %b: tensor<2x2xf64>) {
  // expected-error @+1 {{needs one element type}}
  linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<2x2xf64>
  return
}

// -----

func.func @pack_partial_tile(%a: tensor<4xf32>, %b: tensor<2x3xf32>) {
  // expected-error @+1 {{needs a `padding_value`: tiles of 3 do not divide 4}}
  linalg.pack %a inner_dims_pos = [0] inner_tiles = [3] into %b : tensor<4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @pack_padding_type(%a: tensor<4xf32>, %b: tensor<2x3xf32>, %c: f64) {
  // expected-error @+1 {{pads with `f64`}}
  linalg.pack %a padding_value(%c : f64) inner_dims_pos = [0] inner_tiles = [3] into %b : tensor<4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @unpack_shape(%a: tensor<4x4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{as its packed tensor, expected the shape [2, 2]}}
  linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4x4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{tile sizes}}
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2, 2] into %b : tensor<2x2xf32> -> tensor<4xf32>
  return
}
