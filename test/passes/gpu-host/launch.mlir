// RUN: terrace opt %s --gpu-flatten-kernel-args --convert-gpu-to-spirv='push-constants modules=per-kernel' \
// RUN:   --spirv-lower-abi-attrs --spirv-update-vce --gpu-track-buffers --gpu-to-runtime-calls -o %t
// RUN: FileCheck %s --implicit-check-not=gpu.module --implicit-check-not=spirv.module < %t
// RUN: mlir-opt-22 %t -o %t.again
// REQUIRES: mlir-opt-22

// Two launches share a shader, and each is a site.
// CHECK: terrace.shaders = [{at = #{{[a-z0-9]+}}, entry = "k", size = array<i32: 4, 1, 1>, words = array<i32: 119734787, {{[^>]*}}>}]
// CHECK-SAME: terrace.sites = [#{{[a-z0-9]+}}, #{{[a-z0-9]+}}]
// CHECK-LABEL: func.func @main(
// CHECK-SAME: %[[X:[^:]+]]: f16, %[[I:[^:]+]]: index
// CHECK: call @terrace.gpu.at(
// CHECK: call @terrace.gpu.buffer(
// CHECK: arith.bitcast %[[X]] : f16 to i16
// CHECK: call @terrace.gpu.scalar(
// CHECK: call @terrace.gpu.index(%[[I]],
// CHECK: call @terrace.gpu.launch(
// CHECK: call @terrace.gpu.launch(
// CHECK-NEXT: call @terrace.gpu.wait()
// CHECK-NEXT: call @rtclock()
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @k(%m: memref<4xf16>, %x: f16, %i: index) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
      memref.store %x, %m[%i] : memref<4xf16>
      gpu.return
    }
  }

  func.func @main(%x: f16, %i: index, %m: memref<4xf16>) -> f64 {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    gpu.launch_func @kernels::@k blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%m : memref<4xf16>, %x : f16, %i : index)
    gpu.launch_func @kernels::@k blocks in (%i, %c1, %c1) threads in (%c4, %c1, %c1) args(%m : memref<4xf16>, %x : f16, %c1 : index)
    %now = call @rtclock() : () -> f64
    return %now : f64
  }

  func.func private @rtclock() -> f64
}
