// RUN: terrace opt %s --spirv-attach-target='module=^fast.* ver=v1.3 caps=Shader,Int64 client_api=Vulkan vendor=AMD' \
// RUN:   | FileCheck %s
// RUN: not terrace opt %s --spirv-attach-target=caps=Shade 2>&1 | FileCheck %s --check-prefix=WRONG

// CHECK: @faster [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int64], []>, api=Vulkan, AMD, #spirv.resource_limits<>>]
gpu.module @faster {
}

// CHECK: gpu.module @not_fast {
gpu.module @not_fast {
}

// WRONG: `Shade` is no capability of SPIR-V
