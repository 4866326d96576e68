// RUN: terrace run %s --bench 2 --kernels -O0 | FileCheck %s
// RUN: terrace run %s --bench 2 --kernels --json -O0 | FileCheck %s --check-prefix=JSON
// RUN: terrace run %s --kernels --threads 2 | FileCheck %s --check-prefix=TUNED

// CHECK: ms share runs kernel
// CHECK-NOT: scf.for ->
// JSON: {"compile_ms": {{[0-9.]+}}, "run_ms": {{[0-9.]+}}, "kernels": [{"location": "{{.*}}run-kernels.mlir:[[#]]:3", "op": "scf.for", "runs": 1, "ms": {{[0-9.]+}}},
// JSON-SAME: "op": "linalg.matmul", "runs": 5, "ms": {{[0-9.]+}}}]}
memref.global "private" @a : memref<64x64xf32> = dense<1.0>
memref.global "private" @b : memref<64x64xf32> = dense<0.0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %two = arith.constant 2.0 : f32
  %a = memref.get_global @a : memref<64x64xf32>
  %b = memref.get_global @b : memref<64x64xf32>
  // A nest of plain loops is one kernel.
  // CHECK-DAG: % 1 {{.*}}run-kernels.mlir:[[@LINE+1]]:3: scf.for
  scf.for %i = %c0 to %c5 step %c1 {
    scf.for %j = %c0 to %c5 step %c1 {
      memref.store %two, %a[%i, %j] : memref<64x64xf32>
    }
  }
  scf.for %step = %c0 to %c5 step %c1 {
    // CHECK-DAG: % 5 {{.*}}run-kernels.mlir:[[@LINE+2]]:5: linalg.matmul
    // TUNED: % 5 {{.*}}run-kernels.mlir:[[@LINE+1]]:5: linalg.matmul
    linalg.matmul ins(%a, %a : memref<64x64xf32>, memref<64x64xf32>) outs(%b : memref<64x64xf32>)
  }
  return
}
// CHECK: in all kernels
// CHECK-NEXT: compiled in
