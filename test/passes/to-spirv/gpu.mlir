// RUN: terrace opt %s --split-input-file --verify-diagnostics --convert-gpu-to-spirv | FileCheck %s

// CHECK-LABEL: spirv.module @__spv__plain Logical GLSL450 {
// CHECK-DAG: spirv.GlobalVariable @__builtin__LocalInvocationId__ built_in("LocalInvocationId")
// CHECK-DAG: spirv.GlobalVariable @__workgroup_mem__k_0 : !spirv.ptr<!spirv.array<8 x f32>, Workgroup>
// CHECK: spirv.func @k(
// CHECK-SAME: %arg0: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), StorageBuffer>}
// CHECK-SAME: {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>}
// CHECK-SAME: spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>
// CHECK: spirv.FMul %arg0, %arg0
// CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
// CHECK: gpu.module @plain {
// CHECK: func.call @square
gpu.module @plain {
  func.func private @square(%x: f32) -> f32 {
    %0 = arith.mulf %x, %x : f32
    return %0 : f32
  }
  gpu.func @k(%x: f32, %a: memref<8xf32, #spirv.storage_class<StorageBuffer>>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
    %i = gpu.thread_id x
    %w = memref.alloc() : memref<8xf32, #gpu.address_space<workgroup>>
    %y = func.call @square(%x) : (f32) -> f32
    memref.store %y, %w[%i] : memref<8xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %j = gpu.block_dim y
    %z = memref.load %w[%j] : memref<8xf32, #gpu.address_space<workgroup>>
    memref.store %z, %a[%i] : memref<8xf32, #spirv.storage_class<StorageBuffer>>
    gpu.return
  }
}

// -----

// CHECK-LABEL: gpu.module @with_target
// CHECK-NEXT: spirv.module @__spv__with_target
gpu.module @with_target [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @k() kernel {
    gpu.return
  }
}

// -----

// CHECK: spirv.func @same() {{.*}}#spirv.entry_point_abi<workgroup_size = [4, 4, 4]>
// CHECK: spirv.func @differs() {{.*}}#spirv.entry_point_abi<>
module attributes {gpu.container_module} {
  gpu.module @sizes_from_launches {
    gpu.func @same() kernel {
      gpu.return
    }
    gpu.func @differs() kernel {
      gpu.return
    }
  }
  func.func @host(%n: index) {
    %c = arith.constant 4 : index
    gpu.launch_func @sizes_from_launches::@same blocks in (%n, %n, %n) threads in (%c, %c, %c)
    gpu.launch_func @sizes_from_launches::@differs blocks in (%n, %n, %n) threads in (%c, %c, %c)
    gpu.launch_func @sizes_from_launches::@differs blocks in (%n, %n, %n) threads in (%c, %c, %n)
    return
  }
}

// -----

gpu.module @m {
  func.func private @outside()
  gpu.func @k() kernel {
    // expected-error @+1 {{its callee is recursive, external or unknown}}
    func.call @outside() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel {
    // expected-error @+1 {{Vulkan has no way to print}}
    gpu.printf "hello"
    gpu.return
  }
}

// -----

// expected-error @+1 {{only Vulkan is supported}}
gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  gpu.func @k() kernel {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%a: memref<index>) kernel {
    // expected-error @+1 {{has no lowering to SPIR-V}}
    %0 = memref.extract_aligned_pointer_as_index %a : memref<index> -> index
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%a: memref<index>) kernel {
    %0 = arith.constant 4294967296 : index
    // expected-error @+1 {{an `index` has 32 bits in a kernel}}
    memref.store %0, %a[] : memref<index>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel {
    // expected-error @+1 {{a buffer of SPIR-V cannot hold memrefs}}
    %0 = memref.alloca() : memref<memref<f32>>
    gpu.return
  }
}
