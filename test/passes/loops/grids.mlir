// RUN: terrace opt %s --scf-forall-to-for | FileCheck %s --check-prefix=FOR
// RUN: terrace opt %s --scf-forall-to-for | terrace run - | FileCheck %s
// RUN: not terrace opt %s --scf-forall-to-parallel 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: terrace opt %s --one-shot-bufferize --scf-forall-to-parallel --convert-linalg-to-parallel-loops -o %t
// RUN: FileCheck %s --check-prefix=PARALLEL < %t
// RUN: terrace opt %t --scf-parallel-loop-tiling=parallel-loop-tile-sizes=2,2 | terrace run - | FileCheck %s
// RUN: terrace opt %t --scf-parallel-loop-tiling='parallel-loop-tile-sizes=2,2 no-min-max-bounds' | terrace run - \
// RUN:   | FileCheck %s
// RUN: terrace opt %t --scf-parallel-for-to-nested-fors | terrace run - | FileCheck %s
// RUN: terrace opt %s --one-shot-bufferize --convert-linalg-to-affine-loops -o %t
// RUN: FileCheck %s --check-prefix=AFFINE < %t
// RUN: terrace run %t | FileCheck %s

// FOR-COUNT-2: scf.for {{.*}} iter_args
// FOR: tensor.insert_slice
// SHARED: bufferize it first
// PARALLEL-NOT: scf.forall
// PARALLEL: scf.parallel (%{{.*}}, %{{.*}}) =
// PARALLEL: scf.parallel
// PARALLEL: scf.parallel (%{{[a-z0-9]*}}) =
// PARALLEL: scf.for
// AFFINE: affine.for
// AFFINE: affine.load
// CHECK: ( 20, 25, 30 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : tensor<3x5xi32>
  %table = scf.forall (%i, %j) in (3, 5) shared_outs(%out = %empty) -> tensor<3x5xi32> {
    %index = affine.apply affine_map<(i, j) -> (i + 2 * j)>(%i, %j)
    %number = arith.index_cast %index : index to i32
    %one = tensor.from_elements %number : tensor<1x1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i, %j] [1, 1] [1, 1] : tensor<1x1xi32> into tensor<3x5xi32>
    }
  }
  %room = tensor.empty() : tensor<3xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%room : tensor<3xi32>) -> tensor<3xi32>
  %sums = linalg.reduce { arith.addi } ins(%table : tensor<3x5xi32>) outs(%zeros : tensor<3xi32>) dimensions = [1]
  %v = vector.transfer_read %sums[%c0], %zero : tensor<3xi32>, vector<3xi32>
  vector.print %v : vector<3xi32>
  return
}
