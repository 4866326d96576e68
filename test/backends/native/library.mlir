// REQUIRES: cc, nm, llvm-dwarfdump-22
// RUN: terrace build %s -o %t.o && cc %S/Inputs/caller.c %t.o -o %t.static && %t.static | FileCheck %s
// RUN: terrace build %s -o %t.so.1 && cc %S/Inputs/caller.c %t.so.1 -o %t.dynamic && %t.dynamic | FileCheck %s
// CHECK: 10 20 30 40 60

// RUN: terrace build %s -O0 -o %t.o && nm %t.o | FileCheck %s --check-prefix=NAMES
// NAMES-DAG: T _mlir_ciface_scale
// NAMES-DAG: T scale
// NAMES-DAG: t times
// NAMES-DAG: U malloc

// RUN: llvm-dwarfdump-22 --verify %t.o
// RUN: llvm-dwarfdump-22 --debug-line %t.o | FileCheck %s --check-prefix=LINES
// LINES: name: "{{.*}}library.mlir"

func.func private @times(%x: f32, %y: f32) -> f32 {
  // LINES: 0x{{0*}} [[@LINE+1]] 14 1 {{.*}}prologue_end
  %product = arith.mulf %x, %y : f32
  return %product : f32
}

func.func @scale(%in: memref<?xf32>, %by: f32) -> memref<?xf32> attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0 : index
  %size = memref.dim %in, %zero : memref<?xf32>
  %out = memref.alloc(%size) : memref<?xf32>
  linalg.map ins(%in : memref<?xf32>) outs(%out : memref<?xf32>) (%x: f32, %old: f32) {
    %y = func.call @times(%x, %by) : (f32, f32) -> f32
    linalg.yield %y : f32
  }
  return %out : memref<?xf32>
}

func.func @"-o `x`; $(y)"(%x: f32) -> f32 {
  return %x : f32
}
