// RUN: terrace opt %s --convert-linalg-to-loops --cse | FileCheck %s

// CHECK-LABEL: @dynamic_reduction
// CHECK: %[[N:.*]] = memref.dim %arg0
// CHECK: scf.for %[[I:.*]] = %{{.*}} to %[[N]]
// CHECK-NEXT: %[[A:.*]] = memref.load %arg0[%[[I]]]
// CHECK-NEXT: %[[OLD:.*]] = memref.load %arg1[]
// CHECK-NEXT: %[[SQUARE:.*]] = arith.mulf %[[A]], %[[A]]
// CHECK-NEXT: %[[NEW:.*]] = arith.addf %[[OLD]], %[[SQUARE]]
// CHECK-NEXT: memref.store %[[NEW]], %arg1[]
func.func @dynamic_reduction(%a: memref<?xf32>, %sum: memref<f32>) {
  linalg.dot ins(%a, %a : memref<?xf32>, memref<?xf32>) outs(%sum : memref<f32>)
  return
}

// CHECK-LABEL: @window
// CHECK: scf.for %[[W:.*]] = %{{.*}} to %c3
// CHECK-NEXT: scf.for %[[K:.*]] = %{{.*}} to %c2
// CHECK-NEXT: %[[AT:.*]] = affine.apply #{{.*}}%[[W]], %[[K]]
// CHECK-NEXT: memref.load %arg0[%[[AT]]]
func.func @window(%in: memref<4xf32>, %filter: memref<2xf32>, %out: memref<3xf32>) {
  linalg.conv_1d ins(%in, %filter : memref<4xf32>, memref<2xf32>) outs(%out : memref<3xf32>)
  return
}

// CHECK-LABEL: @index_and_unread_init
// CHECK: scf.for %[[I:.*]] = %
// CHECK-NEXT: memref.store %[[I]], %arg0[%[[I]]]
func.func @index_and_unread_init(%out: memref<4xindex>) {
  linalg.map outs(%out : memref<4xindex>) (%old: index) {
    %i = linalg.index 0 : index
    linalg.yield %i : index
  }
  return
}

// CHECK-LABEL: @no_loops
// CHECK-NEXT: memref.store %arg0, %arg1[]
// CHECK-NEXT: linalg.fill {{.*}} -> tensor<4xf32>
func.func @no_loops(%s: f32, %cell: memref<f32>, %t: tensor<4xf32>) -> tensor<4xf32> {
  linalg.fill ins(%s : f32) outs(%cell : memref<f32>)
  %r = linalg.fill ins(%s : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
