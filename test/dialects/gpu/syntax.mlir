// RUN: terrace opt %s --split-input-file | FileCheck %s
// RUN: terrace opt %s --split-input-file --mlir-print-op-generic | terrace opt --split-input-file | FileCheck %s

// CHECK-LABEL: func.func @ids() {
// CHECK-NEXT:   %thread_id_x = gpu.thread_id  x
// CHECK-NEXT:   %block_id_y = gpu.block_id  y upper_bound 8
// CHECK-NEXT:   %block_dim_z = gpu.block_dim  z
// CHECK-NEXT:   %grid_dim_x = gpu.grid_dim  x
// CHECK-NEXT:   %global_id_x = gpu.global_id  x
// CHECK-NEXT:   %cluster_id_x = gpu.cluster_id  x
// CHECK-NEXT:   %cluster_dim_x = gpu.cluster_dim  x
// CHECK-NEXT:   %cluster_block_id_x = gpu.cluster_block_id  x
// CHECK-NEXT:   %cluster_dim_blocks_x = gpu.cluster_dim_blocks  x
// CHECK-NEXT:   %0 = gpu.lane_id upper_bound 32
// CHECK-NEXT:   %1 = gpu.subgroup_id : index
// CHECK-NEXT:   %2 = gpu.num_subgroups : index
// CHECK-NEXT:   %3 = gpu.subgroup_size upper_bound 64 : index
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @ids() {
  %0 = gpu.thread_id x
  %1 = gpu.block_id y upper_bound 8
  %2 = gpu.block_dim z
  %3 = gpu.grid_dim x
  %4 = gpu.global_id x
  %5 = gpu.cluster_id x
  %6 = gpu.cluster_dim x
  %7 = gpu.cluster_block_id x
  %8 = gpu.cluster_dim_blocks x
  %9 = gpu.lane_id upper_bound 32
  %10 = gpu.subgroup_id : index
  %11 = gpu.num_subgroups : index
  %12 = gpu.subgroup_size upper_bound 64 : index
  return
}

// -----

// CHECK-LABEL: func.func @memory(%arg0: index, %arg1: memref<?xf32>, %arg2: memref<*xf32>, %arg3: f32, %arg4: i32) {
// CHECK-NEXT:   gpu.set_default_device %arg4
// CHECK-NEXT:   gpu.host_register %arg2 : memref<*xf32>
// CHECK-NEXT:   %0 = gpu.wait async
// CHECK-NEXT:   %memref, %asyncToken = gpu.alloc async [%0] (%arg0) : memref<?xf32>
// CHECK-NEXT:   %memref_0 = gpu.alloc  host_shared ()[%arg0] : memref<4xf32, strided<[1], offset: ?>>
// CHECK-NEXT:   %1 = gpu.memcpy async [%asyncToken] %memref, %arg1 : memref<?xf32>, memref<?xf32>
// CHECK-NEXT:   gpu.memset [%1] %memref, %arg3 : memref<?xf32>, f32
// CHECK-NEXT:   gpu.wait [%asyncToken, %1]
// CHECK-NEXT:   gpu.dealloc  %memref : memref<?xf32>
// CHECK-NEXT:   gpu.host_unregister %arg2 : memref<*xf32>
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @memory(%n: index, %host: memref<?xf32>, %any: memref<*xf32>, %x: f32, %device: i32) {
  gpu.set_default_device %device
  gpu.host_register %any : memref<*xf32>
  %t0 = gpu.wait async
  %a, %t1 = gpu.alloc async [%t0] (%n) : memref<?xf32>
  %b = gpu.alloc host_shared ()[%n] : memref<4xf32, strided<[1], offset: ?>>
  %t2 = gpu.memcpy async [%t1] %a, %host : memref<?xf32>, memref<?xf32>
  gpu.memset [%t2] %a, %x : memref<?xf32>, f32
  gpu.wait [%t1, %t2]
  gpu.dealloc %a : memref<?xf32>
  gpu.host_unregister %any : memref<*xf32>
  return
}

// -----

// CHECK-LABEL: func.func @launch(%arg0: index, %arg1: index, %arg2: i32) {
// CHECK-NEXT:   gpu.launch blocks(%arg3, %arg4, %arg5) in (%arg9 = %arg0, %arg10 = %arg0, %arg11 = %arg1) threads(%arg6, %arg7, %arg8) in (%arg12 = %arg1, %arg13 = %arg0, %arg14 = %arg0) {
// CHECK-NEXT:     gpu.printf "%d %d\0A", %arg3, %arg14 : index, index
// CHECK-NEXT:     gpu.barrier
// CHECK-NEXT:     gpu.terminator
// CHECK-NEXT:   }
// CHECK-NEXT:   %0 = gpu.wait async
// CHECK-NEXT:   %1 = gpu.launch async [%0] clusters(%arg15, %arg16, %arg17) in (%arg18 = %arg1, %arg19 = %arg1, %arg20 = %arg1) blocks(%arg3, %arg4, %arg5) in (%arg9 = %arg0, %arg10 = %arg0, %arg11 = %arg0) threads(%arg6, %arg7, %arg8) in (%arg12 = %arg0, %arg13 = %arg0, %arg14 = %arg0) dynamic_shared_memory_size %arg2 module(@kernels) function(@kernel) workgroup(%arg21 : memref<4xf32, #gpu.address_space<workgroup>>) private(%arg22 : memref<1xf32, #gpu.address_space<private>>) {
// CHECK-NEXT:     gpu.printf "in a cluster"
// CHECK-NEXT:     gpu.terminator
// CHECK-NEXT:   } {extra}
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @launch(%n: index, %m: index, %bytes: i32) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %m) threads(%tx, %ty, %tz) in (%sx = %m, %sy = %n, %sz = %n) {
    gpu.printf "%d %d\n", %bx, %sz : index, index
    gpu.barrier
    gpu.terminator
  }
  %t0 = gpu.wait async
  %t1 = gpu.launch async [%t0] clusters(%cx, %cy, %cz) in (%kx = %m, %ky = %m, %kz = %m)
      blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)
      dynamic_shared_memory_size %bytes module(@kernels) function(@kernel)
      workgroup(%shared: memref<4xf32, #gpu.address_space<workgroup>>)
      private(%own: memref<1xf32, #gpu.address_space<private>>) {
    gpu.printf "in a cluster"
    gpu.terminator
  } {extra}
  return
}

// -----

// CHECK: module attributes {gpu.container_module} {
// CHECK-NEXT:   gpu.module @kernels attributes {extra} {
// CHECK-NEXT:     gpu.func @kernel(%arg0: f32 {gpu.a}) workgroup(%arg1 : memref<4xf32, #gpu.address_space<workgroup>> {gpu.b}) private(%arg2 : memref<1xf32, 5>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
// CHECK-NEXT:       %0 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
// CHECK-NEXT:       gpu.return
// CHECK-NEXT:     }
// CHECK-NEXT:     gpu.func @helper(%arg0: f32) -> f32 {
// CHECK-NEXT:       gpu.return %arg0 : f32
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT:   gpu.module @handled<#gpu.select_object<0 : i64>> {
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func @main(%arg0: index, %arg1: i32, %arg2: f32, %arg3: !gpu.async.token) {
// CHECK-NEXT:     gpu.launch_func  @kernels::@kernel blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  args(%arg2 : f32)
// CHECK-NEXT:     %0 = gpu.launch_func async [%arg3] @kernels::@kernel clusters in (%arg1, %arg1, %arg1) blocks in (%arg1, %arg1, %arg1) threads in (%arg1, %arg1, %arg1) : i32 dynamic_shared_memory_size %arg1 args(%arg2 : f32) {extra}
// CHECK-NEXT:     gpu.launch_func <%arg3 : !gpu.async.token> @kernels::@kernel blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  args(%arg2 : f32)
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT: }
module attributes {gpu.container_module} {
  gpu.module @kernels attributes {extra} {
    gpu.func @kernel(%x: f32 {gpu.a}) workgroup(%shared: memref<4xf32, #gpu.address_space<workgroup>> {gpu.b})
        private(%own: memref<1xf32, 5>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      %0 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.return
    }
    gpu.func @helper(%x: f32) -> f32 {
      gpu.return %x : f32
    }
  }
  gpu.module @handled <#gpu.select_object<0>> {
  }
  func.func @main(%n: index, %m: i32, %x: f32, %stream: !gpu.async.token) {
    gpu.launch_func @kernels::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : f32)
    %0 = gpu.launch_func async [%stream] @kernels::@kernel clusters in (%m, %m, %m) blocks in (%m, %m, %m)
        threads in (%m, %m, %m) : i32 dynamic_shared_memory_size %m args(%x : f32) {extra}
    gpu.launch_func <%stream : !gpu.async.token> @kernels::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : f32)
    return
  }
}

// -----

// CHECK-LABEL: func.func @collectives(%arg0: f32, %arg1: vector<2xi32>, %arg2: i32, %arg3: index) {
// CHECK-NEXT:   %0 = gpu.all_reduce  add %arg0 uniform {
// CHECK-NEXT:   } : (f32) -> f32
// CHECK-NEXT:   %1 = gpu.all_reduce  %arg0 {
// CHECK-NEXT:   ^bb0(%arg4: f32, %arg5: f32):
// CHECK-NEXT:     gpu.yield %arg4 : f32
// CHECK-NEXT:   } : (f32) -> f32
// CHECK-NEXT:   %2 = gpu.subgroup_reduce  xor %arg1 cluster(size = 4, stride = 2) : (vector<2xi32>) -> vector<2xi32>
// CHECK-NEXT:   %3 = gpu.subgroup_reduce  maximumf %arg0 uniform : (f32) -> f32
// CHECK-NEXT:   %shuffleResult, %valid = gpu.shuffle  down %arg0, %arg2, %arg2 : f32
// CHECK-NEXT:   %rotateResult, %valid_0 = gpu.rotate %arg0, 1, 16 : f32
// CHECK-NEXT:   %4 = gpu.subgroup_broadcast %arg0,  first_active_lane : f32
// CHECK-NEXT:   %5 = gpu.subgroup_broadcast %arg0,  specific_lane %arg2 : f32
// CHECK-NEXT:   gpu.warp_execute_on_lane_0(%arg3)[32] {
// CHECK-NEXT:   }
// CHECK-NEXT:   %6 = gpu.warp_execute_on_lane_0(%arg3)[4] args(%arg1 : vector<2xi32>) -> (vector<2xi32>) {
// CHECK-NEXT:   ^bb0(%arg4: vector<8xi32>):
// CHECK-NEXT:     gpu.yield %arg4 : vector<8xi32>
// CHECK-NEXT:   } {extra}
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @collectives(%x: f32, %v: vector<2xi32>, %n: i32, %lane: index) {
  %0 = gpu.all_reduce add %x uniform {} : (f32) -> f32
  %1 = gpu.all_reduce %x {
  ^combine(%left: f32, %right: f32):
    gpu.yield %left : f32
  } : (f32) -> f32
  %2 = gpu.subgroup_reduce xor %v cluster(size = 4, stride = 2) : (vector<2xi32>) -> vector<2xi32>
  %3 = gpu.subgroup_reduce maximumf %x uniform : (f32) -> f32
  %4, %valid = gpu.shuffle down %x, %n, %n : f32
  %5, %also_valid = gpu.rotate %x, 1, 16 : f32
  %6 = gpu.subgroup_broadcast %x, first_active_lane : f32
  %7 = gpu.subgroup_broadcast %x, specific_lane %n : f32
  gpu.warp_execute_on_lane_0(%lane)[32] {
  }
  %8 = gpu.warp_execute_on_lane_0(%lane)[4] args(%v : vector<2xi32>) -> (vector<2xi32>) {
  ^body(%whole: vector<8xi32>):
    gpu.yield %whole : vector<8xi32>
  } {extra}
  return
}

// -----

// CHECK-LABEL: func.func @matrices(%arg0: memref<16x16xf16>, %arg1: index, %arg2: f16) {
// CHECK-NEXT:   %0 = gpu.subgroup_mma_load_matrix %arg0[%arg1, %arg1] {leadDimension = 16 : index} : memref<16x16xf16> -> !gpu.mma_matrix<16x8xf16, "AOp">
// CHECK-NEXT:   %1 = gpu.subgroup_mma_load_matrix %arg0[%arg1, %arg1] {leadDimension = 16 : index, transpose} : memref<16x16xf16> -> !gpu.mma_matrix<8x16xf16, "BOp">
// CHECK-NEXT:   %2 = gpu.subgroup_mma_constant_matrix %arg2 : !gpu.mma_matrix<16x16xf16, "COp">
// CHECK-NEXT:   %3 = gpu.subgroup_mma_compute %0, %1, %2 {a_transpose} : !gpu.mma_matrix<16x8xf16, "AOp">, !gpu.mma_matrix<8x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
// CHECK-NEXT:   %4 = gpu.subgroup_mma_elementwise  negatef %3 : (!gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
// CHECK-NEXT:   %5 = gpu.subgroup_mma_extract_thread_local %4[%arg1] : !gpu.mma_matrix<16x16xf16, "COp"> -> f16
// CHECK-NEXT:   %6 = gpu.subgroup_mma_insert_thread_local %5, %4[%arg1] : f16, !gpu.mma_matrix<16x16xf16, "COp"> -> !gpu.mma_matrix<16x16xf16, "COp">
// CHECK-NEXT:   gpu.subgroup_mma_store_matrix %6, %arg0[%arg1, %arg1] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<16x16xf16>
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @matrices(%m: memref<16x16xf16>, %i: index, %x: f16) {
  %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index} : memref<16x16xf16> -> !gpu.mma_matrix<16x8xf16, "AOp">
  %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index, transpose} : memref<16x16xf16> -> !gpu.mma_matrix<8x16xf16, "BOp">
  %c = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<16x16xf16, "COp">
  %d = gpu.subgroup_mma_compute %a, %b, %c {a_transpose} : !gpu.mma_matrix<16x8xf16, "AOp">, !gpu.mma_matrix<8x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
  %e = gpu.subgroup_mma_elementwise negatef %d : (!gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
  %y = gpu.subgroup_mma_extract_thread_local %e[%i] : !gpu.mma_matrix<16x16xf16, "COp"> -> f16
  %f = gpu.subgroup_mma_insert_thread_local %y, %e[%i] : f16, !gpu.mma_matrix<16x16xf16, "COp"> -> !gpu.mma_matrix<16x16xf16, "COp">
  gpu.subgroup_mma_store_matrix %f, %m[%i, %i] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<16x16xf16>
  return
}

// -----

// CHECK-LABEL: func.func private @mappings() attributes {a = [#gpu.block<x>, #gpu.warpgroup<y>, #gpu.warp<z>, #gpu.thread<linear_dim_0>, #gpu.lane<linear_dim_9>], b = [#gpu.mask<255>, #gpu.memory_space<workgroup>, #gpu<dim x>], c = #gpu.loop_dim_map<processor = thread_x, map = (d0) -> (d0), bound = (d0) -> (d0 * 2)>}
func.func private @mappings() attributes {
  a = [#gpu.block<x>, #gpu.warpgroup<y>, #gpu.warp<z>, #gpu.thread<linear_dim_0>, #gpu.lane<linear_dim_9>],
  b = [#gpu.mask<0xff>, #gpu.memory_space<workgroup>, #gpu<dim x>],
  c = #gpu.loop_dim_map<processor = thread_x, map = (d0) -> (d0), bound = (d0) -> (d0 * 2)>
}
