// RUN: terrace opt %s --split-input-file --verify-diagnostics --spirv-update-vce | FileCheck %s

// CHECK: @least {{.*}} requires #spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>
spirv.module @least Logical GLSL450 {
  spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
}

// CHECK: @version_replaces_extension {{.*}} requires #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>
spirv.module @version_replaces_extension Logical GLSL450 {
  spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  spirv.func @f(%x: i32) "None" {
    %0 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
    spirv.Return
  }
}

// CHECK: @only_stored {{.*}} [Shader, StorageBuffer16BitAccess], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_16bit_storage]>
spirv.module @only_stored Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<f16, StorageBuffer>, %x: f32) "None" {
    %0 = spirv.FConvert %x : f32 to f16
    spirv.Store "StorageBuffer" %p, %0 : f16
    spirv.Return
  }
}

// CHECK: @also_computed {{.*}} [Shader, Float16, StorageBuffer16BitAccess]
spirv.module @also_computed Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<f16, StorageBuffer>) "None" {
    %0 = spirv.Load "StorageBuffer" %p : f16
    %1 = spirv.FNegate %0 : f16
    spirv.Return
  }
}

// CHECK: @newer_target {{.*}} requires #spirv.vce<v1.5, [Shader, StorageBuffer8BitAccess], []>
// CHECK: spirv.EntryPoint "GLCompute" @f, @a
spirv.module @newer_target Logical GLSL450 attributes {spirv.target_env =
    #spirv.target_env<#spirv.vce<v1.6, [Shader, StorageBuffer8BitAccess], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<(i8 [0])>, StorageBuffer>
  spirv.func @f() "None" {
    %a = spirv.mlir.addressof @a : !spirv.ptr<!spirv.struct<(i8 [0])>, StorageBuffer>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @f
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.func @f(%x: f32) "None" {
      // expected-error @+1 {{needs the capability Float64 (Vulkan's shaderFloat64), which the target lacks}}
      %0 = spirv.FConvert %x : f32 to f64
      spirv.Return
    }
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    // expected-error @+1 {{needs the extension SPV_KHR_storage_buffer_storage_class or SPIR-V 1.3}}
    spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  }
}
