// RUN: terrace opt %s --gpu-kernel-pipeline | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=memref.copy

// Each element is computed in a kernel, also for the ops that bufferization spells out.
// CHECK-LABEL: func.func @generate_and_concatenate(
// CHECK-NOT: memref.store
// CHECK: gpu.launch_func
// CHECK-NOT: memref.store
// CHECK: return
func.func @generate_and_concatenate(%n: index, %rest: tensor<?xindex>) -> tensor<?xindex> {
  %squares = tensor.generate %n {
  ^bb0(%i: index):
    %square = arith.muli %i, %i : index
    tensor.yield %square : index
  } : tensor<?xindex>
  %all = tensor.concat dim(0) %squares, %rest : (tensor<?xindex>, tensor<?xindex>) -> tensor<?xindex>
  return %all : tensor<?xindex>
}

// With four buffers for a kernel, a sum of three inputs is not fused.
// CHECK-LABEL: func.func @few_buffers(
// CHECK-COUNT-2: gpu.launch_func
func.func @few_buffers(%a: tensor<8xf32>, %b: tensor<8xf32>, %c: tensor<8xf32>) -> tensor<8xf32> {
  %ab = arith.addf %a, %b : tensor<8xf32>
  %abc = arith.addf %ab, %c : tensor<8xf32>
  return %abc : tensor<8xf32>
}

func.func private @fill(%x: f32, %m: memref<4xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  return
}

// CHECK-LABEL: gpu.func @by_hand_kernel(
// CHECK-SAME: private(
// CHECK-NOT: {{call|affine|memref.subview|memref.alloca}}
// CHECK: gpu.return
func.func @by_hand(%m: memref<8x4xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %own = memref.alloca() : memref<4xf32>
    func.call @fill(%x, %own) : (f32, memref<4xf32>) -> ()
    %row = memref.subview %m[%tx, 0] [1, 4] [1, 1] : memref<8x4xf32> to memref<4xf32, strided<[1], offset: ?>>
    memref.copy %own, %row : memref<4xf32> to memref<4xf32, strided<[1], offset: ?>>
    gpu.terminator
  }
  return
}

// CHECK-LABEL: gpu.func @recursive_kernel(
// CHECK: call @again
func.func @recursive(%n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    func.call @again() : () -> ()
    gpu.terminator
  }
  return
}

func.func private @again() {
  func.call @again() : () -> ()
  return
}
