// RUN: terrace opt %s --linalg-pair-products | FileCheck %s
// RUN: terrace run %s | FileCheck %s --check-prefix=RESULT
// RUN: terrace run %s -O0 | FileCheck %s --check-prefix=RESULT
// RUN: terrace run %s --print-asm --target-cpu x86-64-v3 | FileCheck %s --check-prefix=ASM

// CHECK-LABEL: @small_zero_points
// CHECK: ins(%{{.*}} : tensor<16x3xi32>, tensor<3x16xi32>)
// ASM: vpmaddwd
func.func @small_zero_points(%a: tensor<16x6xi8>, %b: tensor<6x16xi8>, %c: tensor<16x16xi32>) -> tensor<16x16xi32> {
  %left = arith.constant 127 : i32
  %right = arith.constant -128 : i32
  %0 = linalg.quantized_matmul ins(%a, %b, %left, %right : tensor<16x6xi8>, tensor<6x16xi8>, i32, i32)
    outs(%c : tensor<16x16xi32>) -> tensor<16x16xi32>
  return %0 : tensor<16x16xi32>
}

// CHECK-LABEL: @a_factor_beyond_16_bits
// CHECK: linalg.quantized_matmul
func.func @a_factor_beyond_16_bits(%a: tensor<16x6xi8>, %b: tensor<6x16xi8>, %c: tensor<16x16xi32>) -> tensor<16x16xi32> {
  %zero = arith.constant 32641 : i32
  %0 = linalg.quantized_matmul ins(%a, %b, %zero, %zero : tensor<16x6xi8>, tensor<6x16xi8>, i32, i32)
    outs(%c : tensor<16x16xi32>) -> tensor<16x16xi32>
  return %0 : tensor<16x16xi32>
}

// CHECK-LABEL: @an_odd_number_of_terms
// CHECK-NEXT: linalg.matmul
func.func @an_odd_number_of_terms(%a: tensor<16x5xi8>, %b: tensor<5x16xi8>, %c: tensor<16x16xi32>) -> tensor<16x16xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<16x5xi8>, tensor<5x16xi8>) outs(%c : tensor<16x16xi32>) -> tensor<16x16xi32>
  return %0 : tensor<16x16xi32>
}

// Five terms are -255 * 255, and one is -126 * 255.
// RESULT: -357254
func.func @main() {
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i8
  %least = arith.constant dense<-128> : tensor<16x6xi8>
  %a = tensor.insert %one into %least[%c3, %c3] : tensor<16x6xi8>
  %b = arith.constant dense<127> : tensor<6x16xi8>
  %c = arith.constant dense<1> : tensor<16x16xi32>
  %0 = call @small_zero_points(%a, %b, %c) : (tensor<16x6xi8>, tensor<6x16xi8>, tensor<16x16xi32>) -> tensor<16x16xi32>
  %1 = tensor.extract %0[%c3, %c3] : tensor<16x16xi32>
  vector.print %1 : i32
  return
}
