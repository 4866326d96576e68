// RUN: terrace opt %s --gpu-track-buffers | FileCheck %s --implicit-check-not='call @terrace.gpu'

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @k(%m: memref<8xf32>) kernel {
      gpu.return
    }
  }

  memref.global "private" constant @weights : memref<8xf32> = dense<1.0>

  func.func @launch(%m: memref<8xf32>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%m : memref<8xf32>)
    return
  }

  // CHECK-LABEL: func.func @only_shared_buffers(
  // CHECK: %[[A:.*]] = memref.alloc()
  // CHECK-NEXT: %[[P:.*]] = memref.extract_aligned_pointer_as_index %[[A]]
  // CHECK: %[[BYTES:.*]] = arith.constant 32 : index
  // CHECK: call @terrace.gpu.heap(%[[P]], %[[BYTES]])
  // CHECK: memref.alloca()
  // CHECK-NEXT: memref.store
  // CHECK-NEXT: call @launch
  // CHECK: call @terrace.gpu.release
  // CHECK-NEXT: memref.dealloc
  func.func @only_shared_buffers(%x: f32, %i: index) {
    %shared = memref.alloc() : memref<8xf32>
    %private = memref.alloca() : memref<8xf32>
    memref.store %x, %private[%i] : memref<8xf32>
    call @launch(%shared) : (memref<8xf32>) -> ()
    memref.dealloc %shared : memref<8xf32>
    return
  }

  // CHECK-LABEL: func.func @one_notice_for_a_stretch(
  // CHECK: call @terrace.gpu.write
  // CHECK-NEXT: memref.load
  // CHECK-NEXT: memref.store
  // CHECK-NEXT: call @launch
  // CHECK: call @terrace.gpu.read
  // CHECK-NEXT: memref.load
  func.func @one_notice_for_a_stretch(%m: memref<8xf32>, %i: index) {
    %x = memref.load %m[%i] : memref<8xf32>
    memref.store %x, %m[%i] : memref<8xf32>
    call @launch(%m) : (memref<8xf32>) -> ()
    %y = memref.load %m[%i] : memref<8xf32>
    return
  }

  // CHECK-LABEL: func.func @leaves_only_quiet_loops(
  // CHECK: memref.get_global
  // CHECK: call @terrace.gpu.constant
  // CHECK: scf.for
  // CHECK: call @terrace.gpu.read
  // CHECK-NEXT: scf.for
  // CHECK: call @launch
  func.func @leaves_only_quiet_loops(%n: index, %step: index) {
    scf.for %i = %step to %n step %step {
      %m = memref.get_global @weights : memref<8xf32>
      scf.for %j = %step to %n step %step {
        %view = memref.subview %m[%j] [1] [1] : memref<8xf32> to memref<f32, strided<[], offset: ?>>
        %x = memref.load %view[] : memref<f32, strided<[], offset: ?>>
      }
      func.call @launch(%m) : (memref<8xf32>) -> ()
    }
    return
  }

  // CHECK-LABEL: func.func @stays_in_a_branch(
  // CHECK: scf.if
  // CHECK: call @terrace.gpu.read
  func.func @stays_in_a_branch(%m: memref<8xf32>, %i: index, %c: i1) {
    call @launch(%m) : (memref<8xf32>) -> ()
    scf.if %c {
      %x = memref.load %m[%i] : memref<8xf32>
    }
    return
  }

  // CHECK-LABEL: func.func @compared_addresses_do_not_escape(
  // CHECK: arith.cmpi
  // CHECK: call @terrace.gpu.escape
  func.func @compared_addresses_do_not_escape(%m: memref<8xf32>, %i: index) -> index {
    %a = memref.extract_aligned_pointer_as_index %m : memref<8xf32> -> index
    %same = arith.cmpi eq, %a, %i : index
    %b = memref.extract_aligned_pointer_as_index %m : memref<8xf32> -> index
    return %b : index
  }

  // CHECK-LABEL: func.func @copies_are_the_librarys(
  // CHECK: gpu.memcpy %arg1, %arg0
  // CHECK: call @terrace.gpu.write
  // CHECK-NEXT: call @unknown
  func.func @copies_are_the_librarys(%m: memref<8xf32>, %n: memref<8xf32>) {
    call @launch(%m) : (memref<8xf32>) -> ()
    memref.copy %m, %n : memref<8xf32> to memref<8xf32>
    call @unknown(%n) : (memref<8xf32>) -> ()
    return
  }

  func.func private @unknown(memref<8xf32>)
}
