// RUN: terrace opt %s --convert-linalg-to-gpu --canonicalize | FileCheck %s --implicit-check-not=gpu.launch
// RUN: terrace opt %s --convert-linalg-to-gpu=max-buffers=3 | FileCheck %s --check-prefix=FEW

!m = memref<4x4xf32>

// CHECK-LABEL: func.func @fill_product_and_function(
// CHECK-NOT: memref.alloc
// CHECK: gpu.launch
// CHECK: %[[SUM:.*]] = scf.for {{.*}} iter_args({{.*}} = %arg3)
// CHECK: math.exp %[[SUM]]
// CHECK: memref.dealloc %arg0

// FEW-LABEL: func.func @fill_product_and_function(
// FEW-COUNT-2: gpu.launch
// FEW: return
func.func @fill_product_and_function(%a: !m, %b: !m, %out: !m, %x: f32) {
  %sums = memref.alloc() : !m
  linalg.fill ins(%x : f32) outs(%sums : !m)
  linalg.matmul ins(%a, %b : !m, !m) outs(%sums : !m)
  memref.dealloc %a : !m
  linalg.exp ins(%sums : !m) outs(%out : !m)
  memref.dealloc %sums : !m
  return
}

// CHECK-LABEL: func.func @product_is_needed_too(
// CHECK: gpu.launch
// CHECK: memref.store {{.*}}, %arg2[%[[I:.*]], %[[J:.*]]]
// CHECK: memref.store {{.*}}, %arg3[%[[J]], %[[I]]]
func.func @product_is_needed_too(%a: !m, %b: !m, %sums: !m, %out: !m) {
  linalg.matmul ins(%a, %b : !m, !m) outs(%sums : !m)
  linalg.transpose ins(%sums : !m) outs(%out : !m) permutation = [1, 0]
  return
}

// CHECK-LABEL: func.func @overwrites_an_input(
// CHECK-COUNT-2: gpu.launch
func.func @overwrites_an_input(%a: !m, %b: !m, %sums: !m) {
  linalg.matmul ins(%a, %b : !m, !m) outs(%sums : !m)
  linalg.add ins(%sums, %a : !m, !m) outs(%a : !m)
  return
}

// CHECK-LABEL: func.func @reads_two_elements(
// CHECK-COUNT-2: gpu.launch
func.func @reads_two_elements(%a: !m, %sums: !m, %out: !m) {
  linalg.matmul ins(%a, %a : !m, !m) outs(%sums : !m)
  linalg.elementwise kind = #linalg.elementwise_kind<add>
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>]
      ins(%sums, %sums : !m, !m) outs(%out : !m)
  return
}

// CHECK-LABEL: func.func @host_looks_in_between(
// CHECK-COUNT-2: gpu.launch
func.func @host_looks_in_between(%a: !m, %sums: !m, %x: f32, %i: index) -> f32 {
  linalg.fill ins(%x : f32) outs(%sums : !m)
  %y = memref.load %sums[%i, %i] : !m
  linalg.matmul ins(%a, %a : !m, !m) outs(%sums : !m)
  return %y : f32
}

// CHECK-LABEL: func.func @unrelated_op_in_between(
// CHECK: gpu.launch
// CHECK: math.exp
// CHECK: gpu.launch
// CHECK: math.fma
// CHECK: arith.mulf
func.func @unrelated_op_in_between(%a: !m, %factors: !m, %sums: !m) {
  linalg.matmul ins(%a, %a : !m, !m) outs(%sums : !m)
  linalg.exp ins(%a : !m) outs(%factors : !m)
  linalg.mul ins(%sums, %factors : !m, !m) outs(%sums : !m)
  return
}

// CHECK-LABEL: func.func @input_changes_in_between(
// CHECK-COUNT-3: gpu.launch
func.func @input_changes_in_between(%a: !m, %factors: !m, %sums: !m) {
  linalg.matmul ins(%a, %a : !m, !m) outs(%sums : !m)
  linalg.exp ins(%factors : !m) outs(%a : !m)
  linalg.mul ins(%sums, %factors : !m, !m) outs(%sums : !m)
  return
}
