// RUN: not terrace build %s -o %t.o 2>&1 | FileCheck %s

// CHECK: sections-refused.mlir:[[@LINE+1]]:1: error: 'llvm.mlir.global' op must be zero to be in its section
llvm.mlir.global @one(1 : i32) {section = ".bss.one"} : i32
