// Kernels in a chain, across a loop and a call, move nothing between them. The constant goes up in the first call only.
// RUN: terrace run %s --backend vulkan --validate --json | FileCheck %s --check-prefixes=CHECK,FIRST
// RUN: terrace run %s --backend vulkan --validate --json --staging --bench 2 | FileCheck %s --check-prefixes=CHECK,LATER
// RUN: terrace run %s --backend vulkan --kernels | FileCheck %s --check-prefixes=CHECK,TIMED

// CHECK: {{\[}}[1.0, 1.0], [301.0, 301.0]]
// FIRST: "uploads": 1, "uploaded_bytes": 16, "downloads": 1, "downloaded_bytes": 16}
// LATER: "allocations": 0, "uploads": 0, "uploaded_bytes": 0, "downloads": 1, "downloaded_bytes": 16}
// TIMED: 300 {{.*}}residency.mlir:{{[0-9:]+}} linalg.matmul
// TIMED: the last call on {{.*}}: launches
func.func @step(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %shear = arith.constant dense<[[1.0, 0.0], [1.0, 1.0]]> : tensor<2x2xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %y = linalg.matmul ins(%shear, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @main() -> tensor<2x2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 300 : index
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty() : tensor<2x2xf32>
  %ones = linalg.fill ins(%one : f32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %last = scf.for %i = %c0 to %steps step %c1 iter_args(%x = %ones) -> tensor<2x2xf32> {
    %y = func.call @step(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
    scf.yield %y : tensor<2x2xf32>
  }
  return %last : tensor<2x2xf32>
}
