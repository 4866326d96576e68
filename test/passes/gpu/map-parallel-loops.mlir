// RUN: terrace opt %s --gpu-map-parallel-loops | FileCheck %s --check-prefixes=CHECK,OUTER
// RUN: terrace opt %s --gpu-map-parallel-loops=mapping-policy=innermost-first | FileCheck %s --check-prefixes=CHECK,INNER
// RUN: not terrace opt %s --gpu-map-parallel-loops=mapping-policy=sideways

// CHECK-LABEL: func.func @levels(
// CHECK: } {mapping = [#gpu.loop_dim_map<processor = sequential, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
// OUTER: } {mapping = [{{.*}}thread_x{{.*}}thread_y{{[^#]*}}]}
// INNER: } {mapping = [{{.*}}thread_y{{.*}}thread_x{{[^#]*}}]}
// OUTER: } {mapping = [{{.*}}block_x{{.*}}block_y{{.*}}block_z{{.*}}sequential
// INNER: } {mapping = [{{.*}}block_z{{.*}}block_y{{.*}}block_x{{.*}}sequential
func.func @levels(%lo: index, %n: index, %s: index) {
  scf.parallel (%a, %b, %c, %d) = (%lo, %lo, %lo, %lo) to (%n, %n, %n, %n) step (%s, %s, %s, %s) {
    scf.parallel (%e, %f) = (%lo, %lo) to (%n, %n) step (%s, %s) {
      scf.parallel (%g) = (%lo) to (%n) step (%s) {
      }
    }
  }
  return
}

// CHECK-LABEL: func.func @mapped_already(
// CHECK-NOT: mapping
// CHECK: } {mapping = [#gpu.loop_dim_map<processor = block_z,
func.func @mapped_already(%lo: index, %n: index, %s: index) {
  scf.parallel (%a) = (%lo) to (%n) step (%s) {
    scf.parallel (%b) = (%lo) to (%n) step (%s) {
    }
  } {mapping = [#gpu.loop_dim_map<processor = block_z, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
  return
}

// CHECK-LABEL: func.func @not_directly_inside(
// CHECK-NOT: thread_x
// CHECK: block_x
func.func @not_directly_inside(%lo: index, %n: index, %s: index, %c: i1) {
  scf.parallel (%a) = (%lo) to (%n) step (%s) {
    scf.if %c {
      scf.parallel (%b) = (%lo) to (%n) step (%s) {
      }
    }
  }
  return
}
