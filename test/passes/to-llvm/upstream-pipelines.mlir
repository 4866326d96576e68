// Pipelines as users of mlir-opt write them leave nothing but the `llvm` dialect.
// RUN: terrace opt %s -convert-elementwise-to-linalg -convert-tensor-to-linalg -one-shot-bufferize \
// RUN:   -convert-linalg-to-affine-loops -affine-loop-fusion -affine-parallelize -llvm-request-c-wrappers -lower-vector-multi-reduction \
// RUN:   -convert-vector-to-scf=full-unroll -expand-strided-metadata -lower-affine -convert-scf-to-openmp=num-threads=2 \
// RUN:   -convert-vector-to-llvm=reassociate-fp-reductions -memref-expand -arith-expand -convert-math-to-libm \
// RUN:   -convert-vector-to-llvm -finalize-memref-to-llvm=use-aligned-alloc -convert-scf-to-cf -convert-cf-to-llvm \
// RUN:   -convert-openmp-to-llvm -convert-arith-to-llvm=index-bitwidth=64 -convert-ub-to-llvm \
// RUN:   -convert-func-to-llvm -reconcile-unrealized-casts -o %t
// RUN: FileCheck %s --check-prefixes=LOWERED,CALLS < %t
// RUN: terrace run %t | FileCheck %s
// RUN: terrace opt %s -one-shot-bufferize -test-lower-to-llvm -o %t
// RUN: FileCheck %s --check-prefix=LOWERED < %t
// RUN: terrace run %t | FileCheck %s
// RUN: not terrace opt %s -convert-func-to-llvm=index-bitwidth=32 2>&1 | FileCheck %s --check-prefix=NARROW

// LOWERED-NOT: {{ (affine|arith|builtin|cf|func|linalg|math|memref|scf|tensor|ub|vector)\.}}
// CALLS: llvm.call @aligned_alloc
// CALLS: llvm.call @sqrtf
// CALLS: llvm.func @_mlir_ciface_main
// NARROW: cannot be lowered with an `index` of 32 bits
// CHECK: ( 7, 11 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %squares = arith.constant dense<[[4.0, 16.0], [9.0, 49.0]]> : tensor<2x2xf32>
  %roots = math.sqrt %squares : tensor<2x2xf32>
  %padded = tensor.pad %roots low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<2x2xf32> to tensor<2x3xf32>
  %rows = vector.transfer_read %padded[%c0, %c0], %one : tensor<2x3xf32>, vector<2x3xf32>
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %sums = vector.multi_reduction <add>, %rows, %zeros [1] : vector<2x3xf32> to vector<2xf32>
  vector.print %sums : vector<2xf32>
  return
}
