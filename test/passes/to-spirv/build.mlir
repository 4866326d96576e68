// REQUIRES: spirv-val
// RUN: terrace build %s --target spirv -o all.spv && spirv-val --target-env vulkan1.0 all.spv
// RUN: FileCheck %s < all.spv.json
// RUN: FileCheck %s --check-prefix=DATA < all.spv.bin
// RUN: terrace translate all.spv --deserialize-spirv | terrace translate --serialize-spirv -o again.spv
// RUN: spirv-val --target-env vulkan1.0 again.spv
// RUN: terrace build %s --target spirv --strict-fp -o each/ && spirv-val --target-env vulkan1.1 each/0_scale_kernel.spv
// RUN: FileCheck %s --check-prefix=STRICT < each/kernels.json
// RUN: not terrace build %s --target spirv --threads 2 -o x.spv 2>&1 | FileCheck %s --check-prefix=FLAG

// CHECK: "file": "all.spv",
// CHECK-NEXT: "entry_point": "scale_kernel",
// CHECK-NEXT: "spirv_version": "1.0",
// CHECK: "vulkan_features": ["shaderFloat64"],
// CHECK-NEXT: "workgroup_size": [32, 1, 1],
// CHECK-NEXT: "scalar_bytes": 8,
// CHECK-NEXT: "scalar_binding": null,
// CHECK-DAG: {"binding": 0, "element": "f32", "written": true}
// CHECK-DAG: {"offset": {{.}}, "size": 4, "type": "f32"}
// CHECK: "entry_point": "negate_kernel",
// CHECK: "launches": [
// CHECK: "function": "scale",
// CHECK-NEXT: "kernel": 0,
// CHECK-NEXT: "runs_once": true,
// CHECK-NEXT: "workgroups": ["divui(dim(arg0, 0), 32)", 1, 1],
// CHECK-DAG: {"argument": 0, "elements": "{{.*}}dim(arg0, 0){{.*}}"}
// CHECK-DAG: "arg1"
// CHECK: "function": "negate",
// CHECK-DAG: {"argument": 0, "elements": 6}
// CHECK-DAG: {"global": "{{.*}}", "data_offset": 0, "elements": 6}
// CHECK-DAG: {"allocation": 0, "result": 0, "elements": 6}

// STRICT: "file": "0_scale_kernel.spv",
// STRICT: "extensions": ["SPV_KHR_float_controls"],
// STRICT-NOT: shaderFloat64
// STRICT: "file": "1_negate_kernel.spv",
// STRICT: shaderFloat64
// DATA: terrace@{{.*}}@@@@@@@@
// FLAG: `--threads` does not go with `--target spirv`

func.func @scale(%a: memref<?xf32>, %factor: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %groups = arith.divui %n, %c32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %x = memref.load %a[%i] : memref<?xf32>
    %y = arith.mulf %x, %factor : f32
    memref.store %y, %a[%i] : memref<?xf32>
    gpu.terminator
  }
  return
}

func.func @negate(%a: tensor<2x3xf64>) -> tensor<2x3xf64> {
  %empty = tensor.empty() : tensor<2x3xf64>
  %terms = arith.constant dense<"0x746572726163654041414141414141414141414141414141414141414141414141414141414141414040404040404040"> : tensor<2x3xf64>
  %0 = linalg.sub ins(%terms, %a : tensor<2x3xf64>, tensor<2x3xf64>)
      outs(%empty : tensor<2x3xf64>) -> tensor<2x3xf64>
  return %0 : tensor<2x3xf64>
}
