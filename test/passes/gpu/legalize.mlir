// RUN: terrace opt %s --split-input-file --verify-diagnostics --gpu-lower-allocations --gpu-lower-all-reduce=max-threads=8 \
// RUN:   --gpu-lower-asserts --gpu-merge-kernels | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: gpu.func @allocates(
  // CHECK-SAME: workgroup(%[[SHARED:.*]] : memref<4xf32, #gpu.address_space<workgroup>>) private(%[[OWN:.*]] : memref<2xf32>)
  // CHECK-NEXT: memref.store %arg0, %[[OWN]]
  // CHECK-NEXT: memref.store %arg0, %[[SHARED]]
  // CHECK-NEXT: gpu.return
  gpu.func @allocates(%x: f32, %i: index) kernel {
    %own = memref.alloca() : memref<2xf32>
    %shared = memref.alloc() : memref<4xf32, #gpu.address_space<workgroup>>
    memref.store %x, %own[%i] : memref<2xf32>
    memref.store %x, %shared[%i] : memref<4xf32, #gpu.address_space<workgroup>>
    memref.dealloc %shared : memref<4xf32, #gpu.address_space<workgroup>>
    gpu.return
  }

  // CHECK-LABEL: gpu.func @three_threads(
  // CHECK-SAME: workgroup(%{{.*}} : memref<3xf32, #gpu.address_space<workgroup>>) kernel
  // CHECK-NOT: gpu.block_dim
  // CHECK-COUNT-2: arith.maximumf
  // CHECK-COUNT-2: arith.mulf
  // CHECK-NOT: gpu.all_reduce
  gpu.func @three_threads(%x: f32) kernel attributes {known_block_size = array<i32: 1, 3, 1>} {
    %max = gpu.all_reduce maximumf %x uniform {} : (f32) -> f32
    %product = gpu.all_reduce %max uniform {
    ^bb0(%a: f32, %b: f32):
      %p = arith.mulf %a, %b : f32
      gpu.yield %p : f32
    } : (f32) -> f32
    gpu.return
  }

  // CHECK-LABEL: gpu.func @any_threads(
  // CHECK-SAME: memref<8xi32, #gpu.address_space<workgroup>>
  // CHECK: gpu.block_dim z
  // CHECK-COUNT-3: arith.xori
  gpu.func @any_threads(%x: i32) kernel {
    %all = gpu.all_reduce xor %x uniform {} : (i32) -> i32
    gpu.return
  }
}

// -----

module attributes {gpu.container_module} {
  // CHECK-LABEL: func.func @launches(
  // CHECK: %[[STATUS:.*]] = memref.alloc() : memref<i32>
  // CHECK: gpu.launch_func @first::@checks {{.*}} args(%arg1 : i1, %[[STATUS]] : memref<i32>)
  // CHECK-NEXT: memref.load %[[STATUS]][]
  // CHECK: cf.assert {{.*}}, "too large"
  // CHECK: gpu.launch_func @first::@checks
  // CHECK: gpu.launch_func @other::@checks {{.*}} args(%arg1 : i1)
  func.func @launches(%n: index, %holds: i1) {
    gpu.launch_func @first::@checks blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%holds : i1)
    gpu.launch_func @same::@checks blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%holds : i1)
    gpu.launch_func @other::@checks blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%holds : i1)
    return
  }
  // CHECK: gpu.func @checks(%arg0: i1, %arg1: memref<i32>)
  // CHECK: scf.if
  // CHECK: memref.store %c1_i32, %arg1[]
  gpu.module @first {
    gpu.func @checks(%holds: i1) kernel {
      cf.assert %holds, "too large"
      gpu.return
    }
  }
  // CHECK-NOT: @same
  gpu.module @same {
    gpu.func @checks(%holds: i1) kernel {
      cf.assert %holds, "too small"
      gpu.return
    }
  }
  // CHECK: gpu.module @other
  gpu.module @other {
    gpu.func @checks(%holds: i1) kernel {
      gpu.return
    }
  }
}

// -----

gpu.module @kernels {
  gpu.func @dynamic(%n: index) kernel {
    // expected-error @+1 {{must have a static shape in a GPU kernel}}
    %own = memref.alloca(%n) : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @helper(%x: f32) {
    // expected-error @+1 {{can only be lowered in a kernel}}
    %sum = gpu.all_reduce add %x {} : (f32) -> f32
    gpu.return
  }
}
