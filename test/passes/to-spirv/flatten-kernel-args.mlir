// RUN: terrace opt %s --split-input-file --verify-diagnostics --gpu-flatten-kernel-args | FileCheck %s

!view = memref<?x4xf32, strided<[?, 1], offset: ?>>
module attributes {gpu.container_module} {
  gpu.module @m {
    // CHECK-LABEL: gpu.func @k(
    // CHECK-SAME: %arg0: memref<?xf32>, %arg1: index, %arg2: index, %arg3: index, %arg4: i8, %arg5: i8, %arg6: memref<?xi32>)
    // CHECK-SAME: workgroup(%arg7 : memref<4xf32, 3>)
    // CHECK: memref.reinterpret_cast %arg0 to offset: [%arg1], sizes: [%arg2, 4], strides: [%arg3, 1]
    // CHECK: vector.from_elements %arg4, %arg5
    // CHECK: memref.reinterpret_cast %arg6 to offset: [0], sizes: [2, 3], strides: [3, 1]
    gpu.func @k(%a: !view, %v: vector<2xi8>, %b: memref<2x3xi32>) workgroup(%w: memref<4xf32, 3>) kernel {
      gpu.return
    }
    // CHECK-LABEL: gpu.func @no_kernel(%arg0: memref<2x3xi32>)
    gpu.func @no_kernel(%b: memref<2x3xi32>) {
      gpu.return
    }
  }
  // CHECK-LABEL: func.func @host(
  // CHECK: %[[BASE:.*]], %[[OFFSET:.*]], %[[SIZES:.*]]:2, %[[STRIDES:.*]]:2 = memref.extract_strided_metadata %arg0
  // CHECK: %[[FLAT:.*]] = memref.reinterpret_cast %[[BASE]] to offset: [0]
  // CHECK: memref.reinterpret_cast %{{.*}} to offset: [0], sizes: [%c6{{.*}}], strides: [1] : memref<i32> to memref<?xi32>
  // CHECK: args(%[[FLAT]] : memref<?xf32>, %[[OFFSET]] : index, %[[SIZES]]#0 : index, %[[STRIDES]]#0 : index,
  func.func @host(%a: !view, %v: vector<2xi8>, %b: memref<2x3xi32>, %n: index) {
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%a : !view, %v : vector<2xi8>, %b : memref<2x3xi32>)
    return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{cannot be given a 'memref<*xf32>' by its host}}
  gpu.func @k(%a: memref<*xf32>) kernel {
    gpu.return
  }
}
