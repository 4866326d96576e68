// RUN: terrace opt %s --gpu-kernel-outlining | FileCheck %s
// RUN: terrace opt %s --gpu-launch-sink-index-computations --gpu-kernel-outlining | FileCheck %s --check-prefix=SUNK
// RUN: terrace opt %s --gpu-launch-sink-constants --gpu-kernel-outlining | FileCheck %s --check-prefix=GLOBAL
// RUN: terrace opt %s '--gpu-kernel-outlining=data-layout-str=#dlti.dl_spec<index=32:i32>' | FileCheck %s --check-prefix=LAYOUT
// RUN: not terrace opt %s --gpu-kernel-outlining=data-layout-str=unit 2>&1 | FileCheck %s --check-prefix=BAD

// LAYOUT: gpu.module @values_kernel attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>}
// BAD: error: `data-layout-str` is no `#dlti.dl_spec`

// CHECK: module attributes {gpu.container_module}
// CHECK: gpu.launch_func @values_kernel::@values_kernel blocks in (%arg2, %c1, %c1) threads in (%c8, %c1, %c1)
// CHECK-SAME: args(%dim : index, %arg0 : memref<?xindex>, %dim_0 : index, %c1 : index)
// CHECK: gpu.func @values_kernel({{.*}}) workgroup(%arg4 : memref<8xf32, #gpu.address_space<workgroup>>)
// CHECK-SAME: private(%arg5 : memref<1xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 8, 1, 1>}
// CHECK: memref.store %arg0, %arg1[%thread_id_x]
// CHECK: gpu.return

// The size of a buffer that the kernel does not otherwise need stays an argument.
// SUNK: args(%arg0 : memref<?xindex>, %dim_0 : index)
// SUNK: gpu.func @values_kernel(
// SUNK: memref.dim %arg0
func.func @values(%m: memref<?xindex>, %other: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %size = memref.dim %m, %c0 : memref<?xindex>
  %other_size = memref.dim %other, %c0 : memref<?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1)
      workgroup(%shared : memref<8xf32, #gpu.address_space<workgroup>>) private(%own : memref<1xf32, #gpu.address_space<private>>) {
    memref.store %size, %m[%tx] : memref<?xindex>
    memref.store %other_size, %m[%c1] : memref<?xindex>
    gpu.terminator
  }
  return
}

memref.global @table : memref<4xf32>

func.func private @helper() {
  return
}

// CHECK-LABEL: func.func @symbols(
// CHECK: %[[TOKEN:.*]] = gpu.launch_func async [%arg1] @home::@named
// CHECK: gpu.launch_func @home_0::@symbols_kernel
// CHECK: gpu.wait [%[[TOKEN]]]
// CHECK: gpu.module @home {
// CHECK-NOT: known_
// CHECK: func.func private @helper
// CHECK: memref.global @table
// CHECK: gpu.module @home_0 {

// GLOBAL-LABEL: func.func @symbols(
// GLOBAL: %[[TABLE:.*]] = memref.get_global @table
// GLOBAL: args(%arg2 : f32, %[[TABLE]] : memref<4xf32>)
// GLOBAL-NOT: memref.global
func.func @symbols(%n: index, %after: !gpu.async.token, %x: f32) {
  %done = gpu.launch async [%after] blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) module(@home) function(@named) {
    func.call @helper() : () -> ()
    %table = memref.get_global @table : memref<4xf32>
    memref.store %x, %table[%tx] : memref<4xf32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) module(@home) {
    cf.br ^end
  ^end:
    gpu.terminator
  }
  gpu.wait [%done]
  return
}
