// Explicit device memory, with tokens that pass through a loop and a call.
// RUN: terrace run %s --backend vulkan --validate --json | FileCheck %s
// RUN: terrace run %s --backend vulkan --validate --json --staging -O0 | FileCheck %s

// CHECK: [32, 40, 48, 56, 1, 1]
// CHECK: [7, 7, 7, 7, 7, 7]
// CHECK: "launches": 5, {{.*}} "uploads": 1, "uploaded_bytes": 24, "downloads": 2,
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @scale(%data: memref<?xf32>, %by: f32) kernel {
      %i = gpu.global_id x
      %x = memref.load %data[%i] : memref<?xf32>
      %y = arith.mulf %x, %by : f32
      memref.store %y, %data[%i] : memref<?xf32>
      gpu.return
    }
  }

  memref.global "private" constant @start : memref<6xf32> = dense<[4.0, 5.0, 6.0, 7.0, 1.0, 1.0]>

  // The size of a workgroup is known only at run time.
  func.func @double(%after: !gpu.async.token, %data: memref<?xf32>, %threads: index) -> !gpu.async.token {
    %c1 = arith.constant 1 : index
    %two = arith.constant 2.0 : f32
    %done = gpu.launch_func async [%after] @kernels::@scale blocks in (%c1, %c1, %c1) threads in (%threads, %c1, %c1)
        args(%data : memref<?xf32>, %two : f32)
    return %done : !gpu.async.token
  }

  func.func @show(%device: memref<?xf32>) {
    %host = memref.alloc() : memref<6xf32>
    gpu.memcpy %host, %device : memref<6xf32>, memref<?xf32>
    %any = memref.cast %host : memref<6xf32> to memref<*xf32>
    call @printMemrefF32(%any) : (memref<*xf32>) -> ()
    memref.dealloc %host : memref<6xf32>
    return
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c6 = arith.constant 6 : index
    %seven = arith.constant 7.0 : f32
    %start = memref.get_global @start : memref<6xf32>
    %t0 = gpu.wait async
    %data, %t1 = gpu.alloc async [%t0] (%c6) : memref<?xf32>
    %t2 = gpu.memcpy async [%t1] %data, %start : memref<?xf32>, memref<6xf32>
    %t3 = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %t2) -> !gpu.async.token {
      %next = func.call @double(%t, %data, %c4) : (!gpu.async.token, memref<?xf32>, index) -> !gpu.async.token
      scf.yield %next : !gpu.async.token
    }
    gpu.wait [%t3]
    call @show(%data) : (memref<?xf32>) -> ()
    %t4 = call @double(%t3, %data, %c6) : (!gpu.async.token, memref<?xf32>, index) -> !gpu.async.token
    %t5 = gpu.memset async [%t4] %data, %seven : memref<?xf32>, f32
    gpu.wait [%t5]
    call @show(%data) : (memref<?xf32>) -> ()
    gpu.dealloc %data : memref<?xf32>
    return
  }

  func.func private @printMemrefF32(memref<*xf32>)
}
