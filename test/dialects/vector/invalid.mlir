// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{expected position #0 to be below 4}}
  %0 = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{rank no greater than}}
  %0 = vector.extract %v[0, 0] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4x2xf32>) {
  // expected-error @+1 {{expected vector<2xf32> at this position}}
  %0 = vector.extract %v[0] : vector<4xf32> from vector<4x2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %s: i32) {
  // expected-error @+1 {{mixes the element types}}
  %0 = vector.insert %s, %v[0] : i32 into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{has 0 dynamic positions}}
  %0 = "vector.extract"(%v, %i) <{static_position = array<i64: 0>}> : (vector<4xf32>, index) -> f32
  return
}

// -----

func.func @f(%s: f32) {
  // expected-error @+1 {{expected 2 elements}}
  %0 = vector.from_elements %s : vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4096x4096xf32>) {
  // expected-error @+1 {{would have more than}}
  %0 = vector.to_elements %v : vector<4096x4096xf32>
  return
}

// -----

func.func @f(%v: vector<[8]xf32>) {
  // expected-error @+1 {{multiple of 4}}
  %0 = vector.scalable.extract %v[3] : vector<4xf32> from vector<[8]xf32>
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @+1 {{source rank higher}}
  %0 = vector.broadcast %v : vector<2x2xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @+1 {{dimension mismatch (3 vs. 4)}}
  %0 = vector.broadcast %v : vector<3xf32> to vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<6xf32>) {
  // expected-error @+1 {{different numbers of elements}}
  %0 = vector.shape_cast %v : vector<6xf32> to vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<[8]xf32>) {
  // expected-error @+1 {{numbers of scalable dimensions}}
  %0 = vector.shape_cast %v : vector<[8]xf32> to vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @+1 {{different ranks}}
  %0 = vector.bitcast %v : vector<2x2xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @+1 {{only the last dimension}}
  %0 = vector.bitcast %v : vector<2x2xf32> to vector<1x2xf64>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @+1 {{bit widths}}
  %0 = vector.bitcast %v : vector<3xf32> to vector<2xf64>
  return
}

// -----

func.func @f(%v: vector<2x3xf32>) {
  // expected-error @+1 {{expected a permutation}}
  %0 = vector.transpose %v, [1, 1] : vector<2x3xf32> to vector<3x3xf32>
  return
}

// -----

func.func @f(%v: vector<2x3xf32>) {
  // expected-error @+1 {{expected a result of type vector<3x2xf32>}}
  %0 = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<2x3xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error @+1 {{concatenated}}
  %0 = vector.type_cast %m : memref<2x3xf32> to memref<vector<3x2xf32>>
  return
}

// -----

func.func @f(%m: memref<2xf32>) {
  // expected-error @+1 {{underlying scalar type}}
  %0 = vector.type_cast %m : memref<2xf32> to memref<vector<2xi32>>
  return
}

// -----

func.func @f(%m: memref<2xf32, 1>) {
  // expected-error @+1 {{same memory space}}
  %0 = vector.type_cast %m : memref<2xf32, 1> to memref<vector<2xf32>>
  return
}

// -----

func.func @f(%m: memref<2xf32, strided<[2]>>) {
  // expected-error @+1 {{identity layout}}
  %0 = vector.type_cast %m : memref<2xf32, strided<[2]>> to memref<vector<2xf32>>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %w: vector<2x2xf32>) {
  // expected-error @+1 {{rank mismatch}}
  %0 = vector.shuffle %v, %w [0] : vector<2xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<2x3xf32>, %w: vector<2x2xf32>) {
  // expected-error @+1 {{only the outermost}}
  %0 = vector.shuffle %v, %w [0] : vector<2x3xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{invalid mask length}}
  %0 = vector.shuffle %v, %v [] : vector<2xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{mask index #2 out of range}}
  %0 = vector.shuffle %v, %v [0, 4] : vector<2xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{do not fit in dimension 0}}
  %0 = vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{strides to be 1}}
  %0 = vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [2]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{of same size}}
  %0 = vector.extract_strided_slice %v {offsets = [0], sizes = [], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<[4]xf32>) {
  // expected-error @+1 {{whole of the scalable}}
  %0 = vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<[4]xf32> to vector<[2]xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %w: vector<2x4xf32>) {
  // expected-error @+1 {{offsets of same size}}
  %0 = vector.insert_strided_slice %v, %w {offsets = [0], strides = [1]} : vector<2xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %w: vector<2x4xf32>) {
  // expected-error @+1 {{no greater than destination rank}}
  %0 = vector.insert_strided_slice %w, %v {offsets = [0], strides = [1, 1]} : vector<2x4xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @+1 {{unsupported reduction rank: 2}}
  %0 = vector.reduction <add>, %v : vector<2x2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{unsupported reduction type f32 for kind 'xor'}}
  %0 = vector.reduction <xor>, %v : vector<2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2x3xf32>, %a: vector<2xf32>) {
  // expected-error @+1 {{expected a result of type vector<3xf32>}}
  %0 = vector.multi_reduction <add>, %v, %a [0] : vector<2x3xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2x3xf32>, %a: vector<2xf32>) {
  // expected-error @+1 {{has to be less than 2}}
  %0:2 = vector.scan <add>, %v, %a {inclusive = true, reduction_dim = 2} : vector<2x3xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index) {
  // expected-error @+1 {{requires 2 indices}}
  %0 = vector.load %m[%i] : memref<4x4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  // expected-error @+1 {{element types should match}}
  %0 = vector.load %m[%i] : memref<4xf32>, vector<4xi32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  // expected-error @+1 {{lower rank}}
  %0 = vector.load %m[%i] : memref<4xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32, strided<[2]>>, %i: index, %v: vector<2xf32>) {
  // expected-error @+1 {{unit stride}}
  vector.store %v, %m[%i] : memref<4xf32, strided<[2]>>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %k: vector<3xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{expected a mask of type vector<2xi1>}}
  vector.maskedstore %m[%i], %k, %v : memref<4xf32>, vector<3xi1>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %at: vector<3xi32>, %k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{an index for each lane}}
  vector.scatter %m[%i][%at], %k, %v : memref<4xf32>, vector<3xi32>, vector<2xi1>, vector<2xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %i: index, %at: vector<2xi32>, %k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{expected a result of the base's type}}
  vector.scatter %t[%i][%at], %k, %v : tensor<4xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{requires 2 indices}}
  %0 = vector.transfer_read %m[%i], %p : memref<4x4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{expected a permutation_map}}
  %0 = vector.transfer_read %m[%i], %p : memref<4xf32>, vector<4x4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{projected permutation_map}}
  %0 = vector.transfer_read %m[%i], %p {permutation_map = affine_map<(a) -> (a + 1)>} : memref<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{a dimension per index}}
  %0 = vector.transfer_read %m[%i], %p {permutation_map = affine_map<(a, b) -> (a)>} : memref<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{a result per dimension}}
  %0 = vector.transfer_read %m[%i], %p {permutation_map = affine_map<(a) -> (a, 0)>} : memref<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{in_bounds flag per result}}
  %0 = vector.transfer_read %m[%i], %p {in_bounds = [true, true]} : memref<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{multiple of those of an element}}
  %0 = vector.transfer_read %m[%i], %p : memref<4xf32>, vector<3xi8>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %v: vector<4xf32>) {
  // expected-error @+1 {{broadcast dimensions}}
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(a) -> (0)>} : vector<4xf32>, memref<4xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %w: vector<2x2xf32>) {
  // expected-error @+1 {{expected 1-d vector}}
  %0 = vector.outerproduct %v, %w : vector<2xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %w: vector<3xf32>, %s: f32) {
  // expected-error @+1 {{expected an operand of type vector<2xf32>}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %w, %s : vector<2xf32>, vector<3xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{at least one contracting}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> (k)>], iterator_types = ["parallel"]} %v, %v, %v : vector<2xf32>, vector<2xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{exactly the parallel dimensions}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> (k)>], iterator_types = ["reduction"]} %v, %v, %v : vector<2xf32>, vector<2xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32) {
  // expected-error @+1 {{an indexing map for each}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>], iterator_types = ["reduction"]} %v, %v, %s : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32) {
  // expected-error @+1 {{expected iterator_types}}
  %0 = vector.contract {indexing_maps = [], iterator_types = ["window"]} %v, %v, %s : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{size 5 is out of bounds}}
  %0 = vector.constant_mask [5] : vector<4xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected 2 sizes}}
  %0 = vector.constant_mask [2] : vector<4x4xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{all sizes to be zero}}
  %0 = vector.constant_mask [0, 2] : vector<4x4xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{all on or all off}}
  %0 = vector.constant_mask [2] : vector<[4]xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{exactly one operand for 0-D}}
  %0 = vector.create_mask : vector<i1>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{an operand for each}}
  %0 = vector.create_mask %i : vector<2x2xi1>
  return
}

// -----

func.func @f(%k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{maskable op}}
  %0 = vector.mask %k { arith.negf %v : vector<2xf32> } : vector<2xi1> -> vector<2xf32>
  return
}

// -----

func.func @f(%k: vector<3xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{expected a mask of type vector<2xi1>}}
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<2xf32> into f32 } : vector<3xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<2xi1>, %v: vector<2xf32>, %s: f32) {
  // expected-error @+1 {{doesn't expect a passthru}}
  %0 = vector.mask %k, %s { vector.reduction <add>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{values of the result types}}
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<2xf32> into f32 } : vector<2xi1> -> i32
  return
}

// -----

func.func @f(%s: f32) {
  // expected-error @+1 {{cannot print a string with}}
  vector.print %s : f32 str "both"
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32) {
  // expected-error @below {{map 0 to have 1 inputs}}
  %0 = vector.contract {indexing_maps = [affine_map<(k, l) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %s : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32) {
  // expected-error @below {{map 1 to have 1 outputs}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> ()>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %s : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32) {
  // expected-error @below {{to be a projected permutation}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k + 1)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %s : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32) {
  // expected-error @below {{all dimensions to be in lhs or rhs}}
  %0 = vector.contract {indexing_maps = [affine_map<(k, l) -> (k)>, affine_map<(k, l) -> (k)>, affine_map<(k, l) -> ()>], iterator_types = ["reduction", "reduction"]} %v, %v, %s : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32, %m: vector<2xi1>) {
  // expected-error @below {{only one operation to mask}}
  %0 = "vector.mask"(%m) ({
    %1 = vector.reduction <add>, %v : vector<2xf32> into f32
    %2 = vector.reduction <add>, %v : vector<2xf32> into f32
    vector.yield %2 : f32
  }) : (vector<2xi1>) -> f32
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32, %m: vector<2xi1>) {
  // expected-error @below {{of the type of the passthru value}}
  %0 = "vector.mask"(%m, %v) ({
    %1 = vector.reduction <add>, %v : vector<2xf32> into f32
    vector.yield %1 : f32
  }) : (vector<2xi1>, vector<2xf32>) -> f32
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32, %m: vector<2xi1>) {
  // expected-error @below {{exactly the results of the masked op}}
  %0 = "vector.mask"(%m) ({
    %1 = vector.reduction <add>, %v : vector<2xf32> into f32
    vector.yield %s : f32
  }) : (vector<2xi1>) -> f32
  return
}

// -----

func.func @f(%b: memref<4xvector<2xf32>>, %i: index) {
  // expected-error @below {{expected a vector of type vector<2xf32>}}
  %0 = vector.load %b[%i] : memref<4xvector<2xf32>>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<2x3xf32>, %a: vector<2xf32>) {
  // expected-error @below {{an initial value of type}}
  %0:2 = vector.scan <add>, %v, %a {inclusive = true, reduction_dim = 0} : vector<2x3xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32) {
  // expected-error @below {{no more offsets than}}
  %0 = vector.extract_strided_slice %v {offsets = [0, 0], sizes = [1, 1], strides = [1, 1]} : vector<2xf32> to vector<1xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32) {
  // expected-error @below {{a result of type vector<1xf32>}}
  %0 = vector.extract_strided_slice %v {offsets = [0], sizes = [1], strides = [1]} : vector<2xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32) {
  // expected-error @below {{strides of same size as source}}
  %0 = vector.insert_strided_slice %v, %v {offsets = [0], strides = [1, 1]} : vector<2xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f32, %w: vector<[2]xf32>) {
  // expected-error @below {{mismatching scalable flags}}
  %0 = vector.insert_strided_slice %v, %w {offsets = [0], strides = [1]} : vector<2xf32> into vector<[2]xf32>
  return
}

// -----

func.func @f(%b: memref<4xf32>, %i: index, %s: f32) {
  // expected-error @below {{without symbols}}
  %0 = vector.transfer_read %b[%i], %s {permutation_map = affine_map<(d)[s] -> (d)>} : memref<4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%b: memref<4xvector<2xf32>>, %i: index, %p: vector<2xf32>, %m: vector<3xi1>) {
  // expected-error @below {{masks with vector element type}}
  %0 = "vector.transfer_read"(%b, %i, %p, %m) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 1>, permutation_map = affine_map<(d) -> (d)>}> : (memref<4xvector<2xf32>>, index, vector<2xf32>, vector<3xi1>) -> vector<3x2xf32>
  return
}

// -----

func.func @f(%b: memref<4xf32>, %i: index, %p: f32, %m: vector<3xi1>) {
  // expected-error @below {{a mask of type}}
  %0 = "vector.transfer_read"(%b, %i, %p, %m) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 1>, permutation_map = affine_map<(d) -> (d)>}> : (memref<4xf32>, index, f32, vector<3xi1>) -> vector<2xf32>
  return
}

// -----

func.func @product_past_the_limit(%a: vector<4xf32>, %b: vector<4611686018427387904xf32>) {
  // expected-error @below {{has too large a result: a shape is limited to 2^63 - 1 elements}}
  %0 = vector.outerproduct %a, %b : vector<4xf32>, vector<4611686018427387904xf32>
  return
}
