// RUN: terrace opt %s --split-input-file --verify-diagnostics --convert-gpu-to-spirv=push-constants \
// RUN:   --spirv-lower-abi-attrs | FileCheck %s

// CHECK-LABEL: spirv.module @__spv__pushed
// CHECK-NEXT: @k_arg_0 : !spirv.ptr<!spirv.struct<(i32 [0], i64 [8], i32 [16]), Block>, PushConstant>
// CHECK-NEXT: @k_arg_1 bind(0, 0) {aliased, non_writable} :
// CHECK-NEXT: @k_arg_3 bind(0, 1) {aliased} :
// CHECK-NEXT: spirv.func @k() "None" {
// CHECK: spirv.EntryPoint "GLCompute" @k{{$}}
// CHECK-NEXT: spirv.ExecutionMode @k "LocalSize", 64, 1, 1
// CHECK-NEXT: }
gpu.module @pushed {
  gpu.func @k(%h: f16, %a: memref<?xf32>, %n: i64, %b: memref<?xf32>, %i: index) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %x = memref.load %a[%i] : memref<?xf32>
    memref.store %x, %b[%i] : memref<?xf32>
    gpu.return
  }
}

// -----

// CHECK-LABEL: spirv.module @__spv__too_many_to_push
// CHECK-NOT: PushConstant
// CHECK: @k_arg_1 bind(0, 1) {non_writable} : {{.*}} i64 [128]), Block>, StorageBuffer>
// CHECK-DAG: spirv.SpecConstant @__workgroup_size_z spec_id(2)
// CHECK-DAG: spirv.SpecConstantComposite {{.*}} {built_in = "WorkgroupSize"}
gpu.module @too_many_to_push {
  gpu.func @k(%m: memref<?xf32>, %a: i64, %b: i64, %c: i64, %d: i64, %e: i64, %f: i64, %g: i64, %h: i64, %i: i64,
              %j: i64, %k: i64, %l: i64, %n: i64, %o: i64, %p: i64, %q: i64, %r: i64) kernel {
    gpu.return
  }
}

// -----

// CHECK-LABEL: spirv.module @__spv__controls
// CHECK: @k_arg_0 bind(0, 0) {coherent} :
// CHECK: spirv.ExecutionMode @k "SignedZeroInfNanPreserve", 32
// CHECK-NEXT: }
module attributes {spirv.target_env =
    #spirv.target_env<#spirv.vce<v1.4, [Shader, SignedZeroInfNanPreserve], []>, #spirv.resource_limits<>>} {
  gpu.module @controls {
    gpu.func @k(%a: memref<f32>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
      %x = memref.load %a[] : memref<f32>
      gpu.barrier
      %y = arith.negf %x : f32
      memref.store %y, %a[] : memref<f32>
      gpu.return
    }
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @+1 {{the kernel is here}}
    gpu.func @k() kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
      gpu.return
    }
  }
  func.func @host() {
    %c = arith.constant 4 : index
    // expected-error @+1 {{launches a kernel whose workgroup size is [2, 1, 1] with another}}
    gpu.launch_func @m::@k blocks in (%c, %c, %c) threads in (%c, %c, %c)
    return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{has no 'spirv.interface_var_abi' for parameter #0}}
  spirv.func @k(%x: f32) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}
