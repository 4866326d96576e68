// RUN: terrace opt %s --split-input-file --verify-diagnostics --map-memref-spirv-storage-class --convert-memref-to-spirv \
// RUN:   | FileCheck %s

// CHECK-LABEL: func.func @strided(
// CHECK-SAME: memref<2x3xf32, strided<[8, 1], offset: 5>, #spirv.storage_class<StorageBuffer>>
// CHECK: to !spirv.ptr<!spirv.struct<(!spirv.array<16 x f32, stride=4> [0]), Block>, StorageBuffer>
// CHECK-DAG: spirv.Constant 5
// CHECK-DAG: spirv.Constant 8
// CHECK: spirv.Load "StorageBuffer" %{{.*}} : f32
func.func @strided(%a: memref<2x3xf32, strided<[8, 1], offset: 5>>, %i: index) -> f32 {
  %0 = memref.load %a[%i, %i] : memref<2x3xf32, strided<[8, 1], offset: 5>>
  return %0 : f32
}

// CHECK-LABEL: func.func @buffers_lie_as_on_the_host(
// CHECK: spirv.Store "StorageBuffer" %{{.*}} : i8
// CHECK-COUNT-2: spirv.Store "StorageBuffer" %{{.*}} : i32
// CHECK: spirv.Store "Workgroup" %{{.*}} : i1
func.func @buffers_lie_as_on_the_host(%a: memref<?xi1>, %b: memref<?xindex>, %c: i1, %i: index) {
  memref.store %c, %a[%i] : memref<?xi1>
  memref.store %i, %b[%i] : memref<?xindex>
  %shared = memref.alloc() : memref<4xi1, #gpu.address_space<workgroup>>
  memref.store %c, %shared[%i] : memref<4xi1, #gpu.address_space<workgroup>>
  return
}

// CHECK-LABEL: func.func @atomics(
// CHECK: spirv.AtomicSMax <Device> <None>
// CHECK: spirv.mlir.loop
// CHECK: spirv.FAdd
// CHECK: spirv.AtomicCompareExchange <Workgroup> <None> <None> {{.*}} : !spirv.ptr<i32, Workgroup>
func.func @atomics(%a: memref<i32>, %n: i32, %x: f32) {
  %0 = memref.atomic_rmw maxs %n, %a[] : (i32, memref<i32>) -> i32
  %shared = memref.alloc() : memref<f32, 3>
  %1 = memref.atomic_rmw addf %x, %shared[] : (f32, memref<f32, 3>) -> f32
  return
}

memref.global constant @table : memref<2xi32> = dense<[4, 5]>

// CHECK-LABEL: func.func @constant_table(
// CHECK: %[[TABLE:.*]] = spirv.Constant dense<[4, 5]> : tensor<2xi32> : !spirv.array<2 x i32>
// CHECK: spirv.Variable init(%[[TABLE]])
func.func @constant_table(%i: index) -> i32 {
  %table = memref.get_global @table : memref<2xi32>
  %0 = memref.load %table[%i] : memref<2xi32>
  return %0 : i32
}

// -----

memref.global @counter : memref<i32> = dense<0>

func.func @variable_global() {
  // expected-error @+1 {{can only give a kernel a dense constant}}
  %0 = memref.get_global @counter : memref<i32>
  return
}

// -----

func.func @narrow_atomic(%a: memref<i8>, %n: i8) {
  // expected-error @+1 {{updates 'i8', but Vulkan's atomics have 32 or 64 bits}}
  %0 = memref.atomic_rmw addi %n, %a[] : (i8, memref<i8>) -> i8
  return
}

// -----

// expected-error @+1 {{whose memory space is no storage class}}
func.func @unknown_space(%a: memref<i8, 42>) {
  return
}
