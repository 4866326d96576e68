// Scalars of every size reach a kernel, also when they are too many for push constants.
// RUN: terrace run %s --backend vulkan --validate | FileCheck %s

// CHECK: -4.25
// CHECK-NEXT: 131.75
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @few(%out: memref<f64, #gpu.address_space<global>>, %a: i8, %b: f64, %c: f16, %d: i1, %e: index) kernel {
      %0 = arith.sitofp %a : i8 to f64
      %1 = arith.extf %c : f16 to f64
      %2 = arith.uitofp %d : i1 to f64
      %3 = arith.index_cast %e : index to i32
      %4 = arith.sitofp %3 : i32 to f64
      %5 = arith.addf %0, %b : f64
      %6 = arith.addf %1, %2 : f64
      %7 = arith.addf %5, %6 : f64
      %8 = arith.addf %7, %4 : f64
      memref.store %8, %out[] : memref<f64, #gpu.address_space<global>>
      gpu.return
    }
    gpu.func @many(%out: memref<f64, #gpu.address_space<global>>, %a: f64, %b: f64, %c: f64, %d: f64, %e: f64, %f: f64,
        %g: f64, %h: f64, %i: f64, %j: f64, %k: f64, %l: f64, %m: f64, %n: f64, %o: f64, %p: f64, %q: f64) kernel {
      %old = memref.load %out[] : memref<f64, #gpu.address_space<global>>
      %0 = arith.addf %a, %q : f64
      %1 = arith.addf %0, %old : f64
      memref.store %1, %out[] : memref<f64, #gpu.address_space<global>>
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %a = arith.constant -3 : i8
    %b = arith.constant 0.25 : f64
    %c = arith.constant 1.5 : f16
    %d = arith.constant true
    %e = arith.constant -4 : index
    %q = arith.constant 135.75 : f64
    %out = gpu.alloc host_shared () : memref<f64, #gpu.address_space<global>>
    gpu.launch_func @kernels::@few blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%out : memref<f64, #gpu.address_space<global>>, %a : i8, %b : f64, %c : f16, %d : i1, %e : index)
    %first = memref.load %out[] : memref<f64, #gpu.address_space<global>>
    vector.print %first : f64
    gpu.launch_func @kernels::@many blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%out : memref<f64, #gpu.address_space<global>>, %b : f64, %b : f64, %b : f64, %b : f64, %b : f64, %b : f64,
             %b : f64, %b : f64, %b : f64, %b : f64, %b : f64, %b : f64, %b : f64, %b : f64, %b : f64, %b : f64, %q : f64)
    %second = memref.load %out[] : memref<f64, #gpu.address_space<global>>
    vector.print %second : f64
    return
  }
}
