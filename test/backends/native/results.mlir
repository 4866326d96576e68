// A program prints its results, unless they are an exit status. An object does the same once it is linked.
// REQUIRES: cc, nm
// RUN: terrace build %s -o %t && %t | FileCheck %s
// RUN: terrace build %s -o %t.o && cc %t.o -o %t && %t | FileCheck %s
// RUN: terrace build %s -e several -o %t.o && cc %t.o -o %t && %t | FileCheck %s --check-prefix=SEVERAL
// RUN: not terrace build %s -e buffer -o %t 2>&1 | FileCheck %s --check-prefix=BUFFER

// A shared library is no program, so its `main` stays as it is.
// RUN: terrace build %s -o %t.so && nm %t.so | FileCheck %s --check-prefix=LIBRARY --implicit-check-not=printf
// LIBRARY: T main

// CHECK: {{^}}0.100000001{{$}}
func.func @main() -> f32 {
  %0 = arith.constant 0.1 : f32
  return %0 : f32
}

// SEVERAL: {{^}}-3{{$}}
// SEVERAL-NEXT: {{^}}1{{$}}
// SEVERAL-NEXT: {{^}}2.5{{$}}
func.func @several() -> (i32, i1, f64) {
  %0 = arith.constant -3 : i32
  %1 = arith.constant true
  %2 = arith.constant 2.5 : f64
  return %0, %1, %2 : i32, i1, f64
}

// BUFFER: results.mlir:[[@LINE+1]]:1: error: {{.*}} give only numbers
func.func @buffer() -> memref<4xf32> {
  %0 = memref.alloc() : memref<4xf32>
  return %0 : memref<4xf32>
}
