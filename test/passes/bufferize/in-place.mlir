// RUN: terrace opt %s --one-shot-bufferize=bufferize-function-boundaries \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy

// CHECK: memref.global "private" constant @__constant_2xf32 : memref<2xf32> = dense<1.0{{.*}}> {alignment = 64 : i64}

// CHECK-LABEL: func.func @argument_is_not_written(
// CHECK: %[[NEW:.+]] = memref.alloc() {alignment = 64 : i64, terrace.owned}
// CHECK-NEXT: memref.copy %arg0, %[[NEW]]
// CHECK-NEXT: memref.store %arg1, %[[NEW]]
// CHECK-NEXT: memref.store %arg1, %[[NEW]]
// CHECK-NEXT: return %[[NEW]]
func.func @argument_is_not_written(%t: tensor<4xf32>, %x: f32, %i: index, %j: index) -> tensor<4xf32> {
  %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
  %1 = tensor.insert %x into %0[%j] : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func.func @overwritten_constant_is_not_copied(
// CHECK: memref.alloc
func.func @overwritten_constant_is_not_copied(%x: f32) -> tensor<2xf32> {
  %ones = arith.constant dense<1.0> : tensor<2xf32>
  %0 = linalg.fill ins(%x : f32) outs(%ones : tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @old_value_is_read_later(
// CHECK: memref.alloc
// CHECK: memref.copy
func.func @old_value_is_read_later(%t: tensor<4xf32> {bufferization.writable = true}, %x: f32, %i: index, %j: index)
    -> (f32, f32) {
  %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%j] : tensor<4xf32>
  %new = tensor.extract %0[%j] : tensor<4xf32>
  return %old, %new : f32, f32
}

// CHECK-LABEL: func.func @other_half_is_read_later(
func.func @other_half_is_read_later(%t: tensor<4xf32> {bufferization.writable = true}, %x: f32, %i: index) -> (f32, f32) {
  %low = tensor.extract_slice %t[0] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %0 = tensor.insert %x into %low[%i] : tensor<2xf32>
  %high = tensor.extract_slice %t[2] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %a = tensor.extract %0[%i] : tensor<2xf32>
  %b = tensor.extract %high[%i] : tensor<2xf32>
  return %a, %b : f32, f32
}

// CHECK-LABEL: func.func @only_the_other_branch_reads(
func.func @only_the_other_branch_reads(%t: tensor<4xf32> {bufferization.writable = true}, %c: i1, %x: f32, %i: index) -> f32 {
  %0 = scf.if %c -> tensor<4xf32> {
    %1 = tensor.insert %x into %t[%i] : tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  %2 = tensor.extract %0[%i] : tensor<4xf32>
  return %2 : f32
}

// CHECK-LABEL: func.func @next_iteration_reads(
// CHECK: scf.for
// CHECK: memref.alloc
// CHECK: memref.copy
func.func @next_iteration_reads(%t: tensor<4xf32> {bufferization.writable = true}, %x: f32, %n: index, %j: index) {
  scf.for %i = %j to %n step %n {
    %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
    %1 = tensor.extract %0[%j] : tensor<4xf32>
    vector.print %1 : f32
  }
  return
}

// CHECK-LABEL: func.func @tiles_with_a_scratch_panel(
// CHECK: memref.alloc() {{.*}} : memref<8xf32>
// CHECK: memref.alloc() {{.*}} : memref<64xf32>
// CHECK-NEXT: memref.copy
// CHECK-NEXT: scf.for
// CHECK-NOT: iter_args
// CHECK: return
func.func @tiles_with_a_scratch_panel(%a: tensor<64xf32>, %out: tensor<64xf32>, %pad: f32) -> tensor<64xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %scratch = tensor.empty() : tensor<8xf32>
  %0 = scf.for %i = %c0 to %c64 step %c8 iter_args(%sum = %out) -> tensor<64xf32> {
    %panel = scf.for %j = %c0 to %c8 step %c4 iter_args(%p = %scratch) -> tensor<8xf32> {
      %v = vector.transfer_read %a[%j], %pad : tensor<64xf32>, vector<4xf32>
      %w = vector.transfer_write %v, %p[%j] : vector<4xf32>, tensor<8xf32>
      scf.yield %w : tensor<8xf32>
    }
    %tile = tensor.extract_slice %sum[%i] [8] [1] : tensor<64xf32> to tensor<8xf32>
    %new = linalg.add ins(%tile, %panel : tensor<8xf32>, tensor<8xf32>) outs(%tile : tensor<8xf32>) -> tensor<8xf32>
    %next = tensor.insert_slice %new into %sum[%i] [8] [1] : tensor<8xf32> into tensor<64xf32>
    scf.yield %next : tensor<64xf32>
  }
  return %0 : tensor<64xf32>
}

// CHECK-LABEL: func.func @parallel_tiles(
// CHECK: memref.alloc
// CHECK: scf.forall (%{{.*}}) in (4) {
func.func @parallel_tiles(%x: f32) -> tensor<4x8xf32> {
  %empty = tensor.empty() : tensor<4x8xf32>
  %0 = scf.forall (%i) in (4) shared_outs(%out = %empty) -> tensor<4x8xf32> {
    %row = tensor.extract_slice %out[%i, 0] [1, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
    %new = linalg.fill ins(%x : f32) outs(%row : tensor<8xf32>) -> tensor<8xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x8xf32>
    }
  }
  return %0 : tensor<4x8xf32>
}

// CHECK-LABEL: func.func @threads_do_not_share_scratch(
// CHECK: memref.alloc
// CHECK: scf.forall
// CHECK-NEXT: memref.alloc
func.func @threads_do_not_share_scratch(%x: f32, %m: memref<8xf32>) {
  %scratch = tensor.empty() : tensor<8xf32>
  scf.forall (%i) in (8) {
    %0 = tensor.insert %x into %scratch[%i] : tensor<8xf32>
    %1 = tensor.extract %0[%i] : tensor<8xf32>
    memref.store %1, %m[%i] : memref<8xf32>
  }
  return
}

// The empty tensor is taken, but the input is not needed again.
// CHECK-LABEL: func.func @elementwise_op_reuses_its_input(
// CHECK: memref.alloc
// CHECK: %[[SECOND:.+]] = memref.alloc
// CHECK: linalg.abs ins(%[[SECOND]] : memref<4xf32>) outs(%[[SECOND]] :
func.func @elementwise_op_reuses_its_input(%t: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %empty = tensor.empty() : tensor<4xf32>
  %0 = linalg.exp ins(%t : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.log ins(%t : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %2 = linalg.abs ins(%1 : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %0, %2 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func.func @transpose_is_not_elementwise(
// CHECK: memref.alloc
func.func @transpose_is_not_elementwise(%t: tensor<4x4xf32> {bufferization.writable = true}) -> tensor<4x4xf32> {
  %0 = linalg.transpose ins(%t : tensor<4x4xf32>) outs(%t : tensor<4x4xf32>) permutation = [1, 0]
  return %0 : tensor<4x4xf32>
}

// CHECK-LABEL: func.func private @update(
// CHECK-SAME: %arg2: index) {
func.func private @update(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func.func @private_callee_updates_in_place(
// CHECK: %[[M:.+]] = memref.alloc
// CHECK: call @update(%[[M]],
// CHECK-NEXT: return %[[M]]
func.func @private_callee_updates_in_place(%x: f32, %i: index) -> tensor<4xf32> {
  %0 = tensor.splat %x : tensor<4xf32>
  %1 = call @update(%0, %x, %i) : (tensor<4xf32>, f32, index) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func.func @results_alias_nothing(
// CHECK: %[[A:.+]] = memref.alloc
// CHECK: %[[B:.+]] = memref.alloc
// CHECK: memref.copy %[[A]], %[[B]]
// CHECK: %[[C:.+]] = memref.alloc
// CHECK: memref.copy %arg0, %[[C]]
// CHECK: return %[[A]], %[[B]], %[[C]]
func.func @results_alias_nothing(%t: tensor<4xf32>, %x: f32) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %0 = tensor.splat %x : tensor<4xf32>
  return %0, %0, %t : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func.func @masked_write(
// CHECK: memref.alloc
// CHECK-NEXT: memref.copy
// CHECK-NEXT: vector.mask %{{.*}} { vector.transfer_write {{.*}} memref<4xf32> } : vector<4xi1>
func.func @masked_write(%t: tensor<4xf32>, %v: vector<4xf32>, %mask: vector<4xi1>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %0 = vector.mask %mask { vector.transfer_write %v, %t[%c0] : vector<4xf32>, tensor<4xf32> } : vector<4xi1> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
