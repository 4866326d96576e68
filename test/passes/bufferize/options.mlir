// RUN: terrace opt %s --allow-unregistered-dialect --one-shot-bufferize=allow-unknown-ops | FileCheck %s --check-prefix=KEPT
// RUN: terrace opt %s --allow-unregistered-dialect --one-shot-bufferize='allow-unknown-ops bufferize-function-boundaries \
// RUN:   function-boundary-type-conversion=infer-layout-map copy-before-write buffer-alignment=0' | FileCheck %s --check-prefix=STRIDED
// RUN: not terrace opt %s --allow-unregistered-dialect --one-shot-bufferize 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not terrace opt %s --allow-unregistered-dialect --one-shot-bufferize=buffer-alignment=3 2>&1 | FileCheck %s --check-prefix=ODD

// KEPT: func.func @f(%arg0: tensor<4xf32>, {{.*}}) -> tensor<4xf32>
// KEPT-NEXT: %[[T:.+]] = "other.op"(%arg0)
// KEPT-NEXT: bufferization.to_buffer %[[T]] read_only
// KEPT: memref.copy
// KEPT-NOT: memref.copy
// KEPT: bufferization.to_tensor

// STRIDED: func.func @f(%arg0: memref<4xf32, strided<[?], offset: ?>>, {{.*}}) -> (memref<4xf32>
// STRIDED-COUNT-2: memref.alloc() {terrace.owned}

// ODD: error: `buffer-alignment` must be 0 or a power of two
func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  // UNKNOWN: :[[@LINE+1]]:8: error: 'other.op' op cannot be bufferized
  %0 = "other.op"(%t) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tensor.insert %x into %0[%i] : tensor<4xf32>
  %2 = tensor.insert %x into %1[%i] : tensor<4xf32>
  return %2 : tensor<4xf32>
}
