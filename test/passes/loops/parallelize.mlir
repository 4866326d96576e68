// RUN: terrace opt %s --affine-parallelize | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: terrace opt %s --affine-parallelize='parallel-reductions max-nested=1' | FileCheck %s --check-prefixes=CHECK,OPTIONS

// CHECK-LABEL: func.func @product(
// CHECK: affine.parallel
// PLAIN-NEXT: affine.parallel
// OPTIONS-NEXT: affine.for
// CHECK-NEXT: affine.for
func.func @product(%a: memref<?x?xf32>, %c: memref<?x?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %n {
        %x = affine.load %a[%i, %k] : memref<?x?xf32>
        %y = affine.load %c[%i, %j] : memref<?x?xf32>
        %z = arith.addf %x, %y : f32
        affine.store %z, %c[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// Even elements are written and odd ones read, which only holds over the integers. Steps of 1 do conflict.
// CHECK-LABEL: func.func @parity(
// CHECK: affine.parallel
// CHECK: affine.for
func.func @parity(%a: memref<99xf32>) {
  affine.for %i = 0 to 40 step 2 {
    %x = affine.load %a[%i + 1] : memref<99xf32>
    affine.store %x, %a[%i] : memref<99xf32>
  }
  affine.for %i = 0 to 40 {
    %x = affine.load %a[%i + 1] : memref<99xf32>
    affine.store %x, %a[%i] : memref<99xf32>
  }
  return
}

// CHECK-LABEL: func.func @vectors_overlap(
// CHECK: affine.parallel
// CHECK: affine.for
func.func @vectors_overlap(%a: memref<99xf32>, %v: vector<4xf32>) {
  affine.for %i = 0 to 40 step 4 {
    affine.vector_store %v, %a[%i] : memref<99xf32>, vector<4xf32>
  }
  affine.for %i = 0 to 40 step 3 {
    affine.vector_store %v, %a[%i] : memref<99xf32>, vector<4xf32>
  }
  return
}

// CHECK-LABEL: func.func @own_scratch(
// CHECK: affine.parallel
func.func @own_scratch(%x: f32) {
  affine.for %i = 0 to 8 {
    %t = memref.alloc() : memref<f32>
    affine.store %x, %t[] : memref<f32>
    memref.dealloc %t : memref<f32>
  }
  return
}

// CHECK-LABEL: func.func @views_layouts_and_effects(
// CHECK-NOT: affine.parallel
func.func @views_layouts_and_effects(%a: memref<9xf32>, %same: memref<8xf32, strided<[0]>>, %at: memref<8xindex>, %x: f32) {
  %next = memref.subview %a[1] [8] [1] : memref<9xf32> to memref<8xf32, strided<[1], offset: 1>>
  affine.for %i = 0 to 8 {
    %y = affine.load %a[%i] : memref<9xf32>
    affine.store %y, %next[%i] : memref<8xf32, strided<[1], offset: 1>>
  }
  affine.for %i = 0 to 8 {
    affine.store %x, %same[%i] : memref<8xf32, strided<[0]>>
  }
  affine.for %i = 0 to 8 {
    %j = affine.load %at[%i] : memref<8xindex>
    memref.store %x, %a[%j] : memref<9xf32>
  }
  affine.for %i = 0 to 8 {
    vector.print %i : index
  }
  return
}

// CHECK-LABEL: func.func @called_with_one_buffer(
// CHECK: affine.for
func.func @called_with_one_buffer(%a: memref<9xf32>, %b: memref<9xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<9xf32>
    affine.store %x, %b[%i + 1] : memref<9xf32>
  }
  return
}

func.func @caller(%a: memref<9xf32>) {
  call @called_with_one_buffer(%a, %a) : (memref<9xf32>, memref<9xf32>) -> ()
  return
}

// The second loop looks at the partial results.
// CHECK-LABEL: func.func @reductions(
// PLAIN: affine.for
// OPTIONS: %[[MOST:.*]] = affine.parallel {{.*}} reduce ("maxs")
// OPTIONS: arith.maxsi %arg1, %[[MOST]]
// CHECK: affine.for
func.func @reductions(%a: memref<8xi32>, %start: i32) -> i32 {
  %most = affine.for %i = 0 to 8 iter_args(%so_far = %start) -> i32 {
    %x = affine.load %a[%i] : memref<8xi32>
    %next = arith.maxsi %x, %so_far : i32
    affine.yield %next : i32
  }
  %sum = affine.for %i = 0 to 8 iter_args(%so_far = %most) -> i32 {
    %next = arith.addi %so_far, %start : i32
    affine.store %next, %a[%i] : memref<8xi32>
    affine.yield %next : i32
  }
  return %sum : i32
}
