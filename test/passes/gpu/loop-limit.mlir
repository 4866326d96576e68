// RUN: terrace opt %s --gpu-check-loop-limit=iterations=1000 | FileCheck %s

// CHECK-LABEL: @nested_loops_multiply
// CHECK: gpu.grid_dim z
// CHECK: cf.assert {{.*}} ran 1000 iterations
// CHECK-NEXT: gpu.terminator
func.func @nested_loops_multiply(%c1: index) {
  gpu.launch blocks(%i, %j, %k) in (%x = %c1, %y = %c1, %z = %c1) threads(%l, %m, %n) in (%u = %c1, %v = %c1, %w = %c1) {
    scf.forall (%a) in (40) {
      scf.forall (%b) in (40) {
      }
    }
    gpu.terminator
  }
  return
}

// CHECK-LABEL: @loops_in_a_row_add_up
// CHECK-NOT: cf.assert
// CHECK: return
func.func @loops_in_a_row_add_up(%c1: index) {
  gpu.launch blocks(%i, %j, %k) in (%x = %c1, %y = %c1, %z = %c1) threads(%l, %m, %n) in (%u = %c1, %v = %c1, %w = %c1) {
    scf.forall (%a) in (40) {
    }
    scf.forall (%b) in (40) {
    }
    gpu.terminator
  }
  return
}

// CHECK-LABEL: gpu.func @branches_may_loop
// CHECK: cf.cond_br
// CHECK: cf.assert
// CHECK-NEXT: gpu.return
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @branches_may_loop(%again: i1) kernel {
      cf.br ^loop
    ^loop:
      cf.cond_br %again, ^loop, ^end
    ^end:
      gpu.return
    }
  }
}

// CHECK-LABEL: func.func @only_a_body_that_loops_is_checked
// CHECK: linalg.map
// CHECK: scf.for
// CHECK: cf.assert
// CHECK-NEXT: linalg.yield
// CHECK-NOT: cf.assert
func.func @only_a_body_that_loops_is_checked(%counts: memref<4xi32>, %one: i32) {
  linalg.map ins(%counts : memref<4xi32>) outs(%counts : memref<4xi32>) (%count: i32, %old: i32) {
    %power = scf.for %i = %one to %count step %one iter_args(%x = %count) -> i32 : i32 {
      %square = arith.muli %x, %x : i32
      scf.yield %square : i32
    }
    linalg.yield %power : i32
  }
  linalg.add ins(%counts, %counts : memref<4xi32>, memref<4xi32>) outs(%counts : memref<4xi32>)
  return
}
