// RUN: terrace opt %s --split-input-file --verify-diagnostics --gpu-to-runtime-calls | FileCheck %s

// CHECK: module attributes {terrace.shaders = [], terrace.sites = [{{.*}}]}
// CHECK-LABEL: func.func @memory(
// CHECK-SAME: %[[HOST:.*]]: memref<?xf32, strided<[1], offset: ?>>, %[[N:.*]]: index, %{{.*}}: i1) -> i1
// CHECK: call @terrace.gpu.at(
// CHECK-NEXT: %[[DEVICE:.*]] = memref.alloc(%[[N]]) : memref<?xf32>
// CHECK: %[[TO:.*]] = memref.extract_aligned_pointer_as_index %[[DEVICE]]
// CHECK: memref.extract_strided_metadata %[[HOST]]
// CHECK: %[[FROM:.*]] = arith.addi
// CHECK: call @terrace.gpu.copy(%[[TO]], %[[FROM]], %{{.*}})
// CHECK: call @terrace.gpu.wait()
// CHECK-NEXT: memref.dealloc %[[DEVICE]]
// CHECK-NOT: gpu.
// CHECK: return
// CHECK: func.func @terrace.gpu.guard(
// CHECK-NEXT: llvm.call @_setjmp
// expected-warning @below {{the program has no kernel}}
module {
  func.func @memory(%host: memref<?xf32, strided<[1], offset: ?>>, %n: index, %t: !gpu.async.token) -> !gpu.async.token {
    %device, %0 = gpu.alloc async [%t] (%n) : memref<?xf32, #gpu.address_space<global>>
    %1 = gpu.memcpy async [%0] %device, %host
        : memref<?xf32, #gpu.address_space<global>>, memref<?xf32, strided<[1], offset: ?>>
    gpu.wait [%1]
    gpu.dealloc %device : memref<?xf32, #gpu.address_space<global>>
    %2 = gpu.wait async [%1]
    return %2 : !gpu.async.token
  }
}

// -----

func.func @kernel_op_on_the_host() -> index {
  // expected-error @below {{'gpu.thread_id' op cannot run on the host}}
  %0 = gpu.thread_id x
  return %0 : index
}

// -----

func.func @other_device(%device: i32) {
  // expected-error @below {{can only pick device 0}}
  gpu.set_default_device %device
  return
}
