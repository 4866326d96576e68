// RUN: terrace opt %s --linalg-pad=pad-to-multiple-of=4,4,4 -o %t
// RUN: FileCheck %s --check-prefix=PAD < %t
// RUN: terrace run %t -O0 | FileCheck %s
// RUN: terrace opt %t --canonicalize --linalg-vectorize-padding | terrace run - -O0 | FileCheck %s
// RUN: terrace opt %t --convert-tensor-to-linalg | terrace run - -O0 | FileCheck %s
// RUN: terrace opt %s --linalg-pad='padding-dimensions=1 pad-to-multiple-of=8 padding-values=0,2 nofold-flags=0,0,1' \
// RUN:   | FileCheck %s --check-prefix=OPTIONS

// PAD-LABEL: func.func @product(
// PAD: linalg.matmul ins({{.*}} : tensor<?x4xi32>, tensor<4x4xi32>) outs({{.*}} : tensor<?x4xi32>)
// PAD-NEXT: tensor.extract_slice {{.*}} to tensor<?x2xi32>
// OPTIONS-LABEL: func.func @product(
// OPTIONS: arith.constant 2 : i32
// OPTIONS: tensor.pad %arg2 nofold
// OPTIONS: linalg.matmul ins(%arg0, {{.*}} : tensor<?x3xi32>, tensor<3x8xi32>)
func.func @product(%a: tensor<?x3xi32>, %b: tensor<3x2xi32>, %c: tensor<?x2xi32>) -> tensor<?x2xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x3xi32>, tensor<3x2xi32>) outs(%c : tensor<?x2xi32>) -> tensor<?x2xi32>
  return %r : tensor<?x2xi32>
}

// The bound is that of the slice's second size, since it drops its first dimension. A maximum is padded with the least number.
// PAD-LABEL: func.func @rank_reducing_slice(
// PAD: arith.constant -2147483648
// PAD: tensor<?xi32> to tensor<8xi32>
func.func @rank_reducing_slice(%a: tensor<?x3xi32>, %n: index) -> i32 {
  %size = affine.min affine_map<(n) -> (n, 7)>(%n)
  %row = tensor.extract_slice %a[1, 0] [1, %size] [1, 1] : tensor<?x3xi32> to tensor<?xi32>
  %start = arith.constant dense<-99> : tensor<i32>
  %most = linalg.reduce { arith.maxsi } ins(%row : tensor<?xi32>) outs(%start : tensor<i32>) dimensions = [0]
  %r = tensor.extract %most[] : tensor<i32>
  return %r : i32
}

// No border leaves the sum of `x + 1` alone, and a division might meet a zero.
// PAD-LABEL: func.func @unsafe(
// PAD-NOT: tensor.pad
func.func @unsafe(%a: tensor<3xi32>, %c: tensor<i32>, %one: i32) -> tensor<i32> {
  %q = linalg.div ins(%a, %a : tensor<3xi32>, tensor<3xi32>) outs(%a : tensor<3xi32>) -> tensor<3xi32>
  %r = linalg.reduce ins(%q : tensor<3xi32>) outs(%c : tensor<i32>) dimensions = [0] (%x: i32, %sum: i32) {
    %term = arith.addi %x, %one : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  }
  return %r : tensor<i32>
}

// PAD-LABEL: func.func @main(
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %none = arith.constant 77 : i32
  %a = arith.constant dense<[[1, 2, 3], [-6, -5, -4]]> : tensor<2x3xi32>
  %b = arith.constant dense<[[1, 0], [0, 1], [1, 1]]> : tensor<3x2xi32>
  %c = arith.constant dense<100> : tensor<2x2xi32>
  %some_a = tensor.cast %a : tensor<2x3xi32> to tensor<?x3xi32>
  %some_c = tensor.cast %c : tensor<2x2xi32> to tensor<?x2xi32>
  %r = call @product(%some_a, %b, %some_c) : (tensor<?x3xi32>, tensor<3x2xi32>, tensor<?x2xi32>) -> tensor<?x2xi32>
  %v = vector.transfer_read %r[%c0, %c0], %none : tensor<?x2xi32>, vector<3x2xi32>
  // CHECK: ( ( 104, 105 ), ( 90, 91 ), ( 77, 77 ) )
  vector.print %v : vector<3x2xi32>
  %most = call @rank_reducing_slice(%some_a, %c2) : (tensor<?x3xi32>, index) -> i32
  // CHECK-NEXT: -5
  vector.print %most : i32
  return
}
