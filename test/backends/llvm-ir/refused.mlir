// RUN: not terrace translate %s --mlir-to-llvmir 2>&1 | FileCheck %s

llvm.func @f(%a: i32) -> i32 {
  // CHECK: refused.mlir:[[@LINE+1]]:8: error: 'arith.addi' op cannot be translated to LLVM IR
  %0 = arith.addi %a, %a : i32
  llvm.return %0 : i32
}
