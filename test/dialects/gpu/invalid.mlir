// RUN: terrace opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

// expected-error @below {{'gpu.known_block_size' must be an array of three i32}}
func.func private @f() attributes {gpu.known_block_size = array<i32: 1>}

// -----

// expected-error @below {{to be attached to 'builtin.module'}}
func.func private @f() attributes {gpu.container_module}

// -----

// expected-error @below {{expects at least one target}}
gpu.module @m [] {}

// -----

gpu.module @m {
  // expected-error @below {{requires named arguments}}
  gpu.func @f(f32) { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @below {{expected void return type for kernel function}}
  gpu.func @f(%x: f32) -> f32 kernel { gpu.return %x : f32 }
}

// -----

gpu.module @m {
  // expected-error @below {{expected body with at least one block}}
  gpu.func @f() {}
}

// -----

gpu.module @m {
  // expected-error @below {{for each parameter and each workgroup buffer}}
  "gpu.func"() <{function_type = () -> ()}> ({ gpu.return }) {sym_name = "f", workgroup_attributions = 1} : () -> ()
}

// -----

gpu.module @m {
  // expected-error @below {{expected memref type in attribution}}
  gpu.func @f() private(%x: f32) { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @below {{expected memory space workgroup in attribution}}
  gpu.func @f() workgroup(%x: memref<f32, #gpu.address_space<private>>) { gpu.return }
}

// -----

gpu.module @m {
  // expected-note @below {{return type declared here}}
  gpu.func @f() -> f32 {
    // expected-error @below {{expected 1 result operands}}
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%x: i32) -> f32 {
    // expected-error @below {{unexpected type 'i32' for operand #0}}
    gpu.return %x : i32
  }
}

// -----

func.func @f() {
  // expected-error @below {{has 0 symbols}}
  %0 = gpu.alloc () : memref<4xf32, strided<[?]>>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<4xi32>) {
  // expected-error @below {{incompatible element type}}
  gpu.memcpy %a, %b : memref<4xf32>, memref<4xi32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @below {{incompatible shape}}
  gpu.memcpy %a, %b : memref<4xf32>, memref<5xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{address space must be}}
  %0 = gpu.dynamic_shared_memory : memref<?xi8>
  return
}

// -----

func.func @f() {
  // expected-error @below {{must have a dynamic size}}
  %0 = gpu.dynamic_shared_memory : memref<4xi8, #gpu.address_space<workgroup>>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{cluster size must be all present}}
  "gpu.launch"(%n, %n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0>}> ({
  ^body(%0: index):
    gpu.terminator
  }) : (index, index, index, index, index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{unexpected number of region arguments}}
  "gpu.launch"(%n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
  ^body(%0: index):
    gpu.terminator
  }) : (index, index, index, index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{positions and sizes of index type}}
  "gpu.launch"(%n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
  ^body(%0: i8, %1: i8, %2: i8, %3: i8, %4: i8, %5: i8, %6: i8, %7: i8, %8: i8, %9: i8, %10: i8, %11: i8):
    gpu.terminator
  }) : (index, index, index, index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected three positions and three sizes}}
  gpu.launch blocks(%a) in (%b = %n)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{takes no attributes on its buffers}}
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) private(%m: memref<f32> {toy.a})
  return
}

// -----

func.func @f(%n: index) {
  // expected-note @below {{in 'gpu.launch' body region}}
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    // expected-error @below {{expected 'gpu.terminator' or a terminator with successors}}
    gpu.yield
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{to have the 'gpu.container_module' attribute}}
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel { gpu.return }
  }
  func.func @f(%n: index) {
    // expected-error @below {{kernel container 'other' is undefined}}
    gpu.launch_func @other::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel { gpu.return }
  }
  func.func @f(%n: index) {
    // expected-error @below {{kernel function '@m::@other' is undefined}}
    gpu.launch_func @m::@other blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) { gpu.return }
  }
  func.func @f(%n: index) {
    // expected-error @below {{missing the 'gpu.kernel' attribute}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel { gpu.return }
  }
  func.func @f(%n: index) {
    // expected-error @below {{got 0 kernel operands but expected 1}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel { gpu.return }
  }
  func.func @f(%n: index) {
    // expected-error @below {{type of function argument 0 does not match}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
    return
  }
}

// -----

func.func @f(%n: i32, %c: i64) {
  // expected-error @below {{cluster sizes to have the type of the other sizes}}
  "gpu.launch_func"(%n, %n, %n, %n, %n, %n, %c, %c, %c) <{
    kernel = @m::@k, operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0>
  }> : (i32, i32, i32, i32, i32, i32, i64, i64, i64) -> ()
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{either an op attribute or a non-empty body}}
  %0 = gpu.all_reduce %x {} : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{`xor` reduction operation is not compatible with type 'f32'}}
  %0 = gpu.all_reduce xor %x {} : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{expected two region arguments}}
  %0 = gpu.all_reduce %x { ^combine(%l: f32): gpu.yield %l : f32 } : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{expected gpu.yield op in region}}
  %0 = gpu.all_reduce %x { ^combine(%l: f32, %r: f32): ub.unreachable } : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{expected one gpu.yield operand}}
  %0 = gpu.all_reduce %x { ^combine(%l: f32, %r: f32): gpu.yield } : (f32) -> f32
  return
}

// -----

func.func @f(%x: vector<[4]xf32>) {
  // expected-error @below {{not compatible with scalable vector types}}
  %0 = gpu.subgroup_reduce add %x : (vector<[4]xf32>) -> vector<[4]xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{cluster size 3 is not a power of two}}
  %0 = gpu.subgroup_reduce add %x cluster(size = 3) : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{cluster stride can only be specified}}
  %0 = gpu.subgroup_reduce add %x {cluster_stride = 2 : i32} : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{width must be a power of two}}
  %0:2 = gpu.rotate %x, 1, 6 : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{offset must be in the range [0, 4)}}
  %0:2 = gpu.rotate %x, 4, 4 : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{expects a lane exactly for}}
  %0 = gpu.subgroup_broadcast %x, specific_lane : f32
  return
}

// -----

func.func @f(%n: index, %v: vector<2xf32>) {
  // expected-error @below {{same number op arguments and block arguments}}
  gpu.warp_execute_on_lane_0(%n)[4] args(%v : vector<2xf32>) {}
  return
}

// -----

func.func @f(%n: index, %v: vector<2xf32>) {
  // expected-error @below {{same number of yield operands and return values}}
  %0 = gpu.warp_execute_on_lane_0(%n)[4] -> (f32) {}
  return
}

// -----

func.func @f(%n: index, %v: vector<2xf32>) {
  // expected-error @below {{cannot spread 'vector<2xf32>' over 4 lanes as 'vector<1xf32>'}}
  %0 = gpu.warp_execute_on_lane_0(%n)[4] -> (vector<1xf32>) { gpu.yield %v : vector<2xf32> }
  return
}

// -----

// expected-error @below {{exactly two static dimensions}}
func.func private @f(!gpu.mma_matrix<4xf16, "AOp">)

// -----

// expected-error @below {{one of AOp, BOp or COp}}
func.func private @f(!gpu.mma_matrix<4x4xf16, "D">)

// -----

// expected-error @below {{the elements of a matrix must be}}
func.func private @f(!gpu.mma_matrix<4x4xi1, "AOp">)

// -----

!a = !gpu.mma_matrix<4x2xf16, "AOp">
func.func @f(%m: memref<8xf16, strided<[2]>>, %i: index) {
  // expected-error @below {{to have unit stride}}
  %0 = gpu.subgroup_mma_load_matrix %m[%i] {leadDimension = 2 : index} : memref<8xf16, strided<[2]>> -> !a
  return
}

// -----

!a = !gpu.mma_matrix<4x2xf16, "AOp">
func.func @f(%a: !a, %m: memref<8xf16>, %i: index) {
  // expected-error @below {{to have 'COp' operand type}}
  gpu.subgroup_mma_store_matrix %a, %m[%i] {leadDimension = 2 : index} : !a, memref<8xf16>
  return
}

// -----

!c = !gpu.mma_matrix<4x4xf16, "COp">
func.func @f(%c: !c) {
  // expected-error @below {{in the order AOp, BOp, COp}}
  %0 = gpu.subgroup_mma_compute %c, %c, %c : !c, !c -> !c
  return
}

// -----

!a = !gpu.mma_matrix<4x2xf16, "AOp">
!b = !gpu.mma_matrix<4x4xf16, "BOp">
!c = !gpu.mma_matrix<4x4xf16, "COp">
func.func @f(%a: !a, %b: !b, %c: !c) {
  // expected-error @below {{do not satisfy matmul constraints}}
  %0 = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
  return
}
