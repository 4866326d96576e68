// RUN: terrace opt %s --convert-linalg-to-gpu --canonicalize --cse | FileCheck %s --check-prefixes=CHECK,FAST --implicit-check-not=linalg.
// RUN: terrace opt %s --convert-linalg-to-gpu=strict-fp --canonicalize --cse | FileCheck %s --check-prefixes=CHECK,STRICT --implicit-check-not=math.fma
// RUN: terrace opt %s --convert-linalg-to-gpu=plain | FileCheck %s --check-prefix=PLAIN
// RUN: terrace opt %s --convert-linalg-to-gpu=max-shared-bytes=0 | FileCheck %s --check-prefix=PLAIN
// RUN: not terrace opt %s --convert-linalg-to-gpu=max-workgroups=1,2 2>&1 | FileCheck %s --check-prefix=BAD

// PLAIN-NOT: workgroup(
// BAD: error: `max-threads` must be positive, and `max-workgroups` three positive numbers

// Threads are numbered along the result, whatever the order of the loops.
// CHECK-LABEL: func.func @transpose(
// CHECK: gpu.launch blocks({{.*}} = %c2, {{.*}} = %c128,
// CHECK: arith.cmpi ult, %[[N:.*]], %c210
// CHECK: %[[ROW:.*]] = arith.divui %[[N]], %c30
// CHECK: %[[COLUMN:.*]] = arith.remui %[[N]], %c30
// CHECK: memref.store {{.*}}, %arg1[%[[ROW]], %[[COLUMN]]]
func.func @transpose(%a: memref<30x7xf32>, %b: memref<7x30xf32>) {
  linalg.transpose ins(%a : memref<30x7xf32>) outs(%b : memref<7x30xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: func.func @whole_workgroups(
// CHECK-NOT: scf.if
// CHECK: memref.store
func.func @whole_workgroups(%a: memref<256xi8>, %b: memref<256xi8, strided<[2]>>) {
  memref.copy %a, %b : memref<256xi8> to memref<256xi8, strided<[2]>>
  return
}

// CHECK-LABEL: func.func @empty(
// CHECK-NEXT: return
func.func @empty(%x: f32, %m: memref<4x0xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<4x0xf32>)
  return
}

// CHECK-LABEL: func.func @beyond_one_row_of_workgroups(
// CHECK: gpu.launch blocks({{.*}} = %c43691, {{[^ ]*}} = %c3,
// CHECK: arith.cmpi ult, {{.*}}, %c131072
func.func @beyond_one_row_of_workgroups(%x: f32, %m: memref<16777216xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<16777216xf32>)
  return
}

// CHECK-LABEL: func.func @tiles(
// CHECK: workgroup({{.*}} : memref<16x65xf32, #gpu.address_space<workgroup>>, {{.*}} : memref<16x128xf32, #gpu.address_space<workgroup>>)
// CHECK: scf.for {{.*}} = %c0 to %c1024 step %c16
// CHECK: gpu.barrier
// CHECK-NEXT: :64 = scf.for {{.*}} = %c0 to %c16 step %c1
// FAST-COUNT-64: math.fma
// STRICT-COUNT-64: arith.mulf
// CHECK: gpu.barrier
func.func @tiles(%a: memref<1024x1024xf32>, %b: memref<1024x1024xf32>, %c: memref<1024x1024xf32>) {
  linalg.matmul ins(%a, %b : memref<1024x1024xf32>, memref<1024x1024xf32>) outs(%c : memref<1024x1024xf32>)
  return
}

// CHECK-LABEL: func.func @convolution(
// CHECK: workgroup({{.*}}<workgroup>>, {{.*}}<workgroup>>)
// CHECK: scf.for {{.*}} = %c0 to %c27 step %c16
func.func @convolution(%image: memref<2x3x10x10xf32>, %filter: memref<16x3x3x3xf32>, %out: memref<2x16x8x8xf32>) {
  linalg.conv_2d_nchw_fchw ins(%image, %filter : memref<2x3x10x10xf32>, memref<16x3x3x3xf32>) outs(%out : memref<2x16x8x8xf32>)
  return
}

// CHECK-LABEL: func.func @too_narrow_for_tiles(
// CHECK-NOT: gpu.barrier
func.func @too_narrow_for_tiles(%a: memref<100x20xf32>, %b: memref<20x3xf32>, %c: memref<100x3xf32>) {
  linalg.matmul ins(%a, %b : memref<100x20xf32>, memref<20x3xf32>) outs(%c : memref<100x3xf32>)
  return
}

// CHECK-LABEL: func.func @row_sums(
// FAST: workgroup({{.*}} : memref<128xf32, #gpu.address_space<workgroup>>)
// FAST: scf.for {{.*}} to %c500 step %c32
// FAST-COUNT-6: gpu.barrier
// STRICT: scf.for {{.*}} to %c500 step %c1
// CHECK-NOT: gpu.barrier
func.func @row_sums(%a: memref<40x500xf32>, %sums: memref<40xf32>) {
  linalg.reduce { arith.addf } ins(%a : memref<40x500xf32>) outs(%sums : memref<40xf32>) dimensions = [1]
  return
}

// CHECK-LABEL: func.func @long_sum(
// FAST: %[[PARTS:.*]] = memref.alloc() : memref<123xf32>
// FAST-COUNT-2: gpu.launch
// FAST: memref.dealloc %[[PARTS]]
// STRICT: scf.for {{.*}} = %c0 to %c1000000 step %c8192
// STRICT: gpu.launch
// STRICT-NOT: gpu.launch
func.func @long_sum(%a: memref<1000000xf32>, %sum: memref<f32>) {
  linalg.reduce { arith.addf } ins(%a : memref<1000000xf32>) outs(%sum : memref<f32>) dimensions = [0]
  return
}

// The order of these terms does not show.
// CHECK-LABEL: func.func @maximum(
// CHECK: gpu.barrier
func.func @maximum(%a: memref<500xf32>, %max: memref<f32>) {
  linalg.reduce { arith.maximumf } ins(%a : memref<500xf32>) outs(%max : memref<f32>) dimensions = [0]
  return
}

// CHECK-LABEL: func.func @no_known_combiner(
// CHECK-NOT: gpu.barrier
func.func @no_known_combiner(%a: memref<500xi32>, %out: memref<i32>) {
  linalg.reduce { arith.subi } ins(%a : memref<500xi32>) outs(%out : memref<i32>) dimensions = [0]
  return
}

// CHECK-LABEL: func.func @least_index(
// CHECK: arith.constant 2147483647 : index
func.func @least_index(%a: memref<500xindex>, %min: memref<index>) {
  linalg.reduce { arith.minsi } ins(%a : memref<500xindex>) outs(%min : memref<index>) dimensions = [0]
  return
}
