// RUN: terrace opt %s | FileCheck %s

// CHECK: demo.bits = dense<[true, false, true]> {{.*}} demo.bytes = dense<[true, false, true]>
module attributes {demo.bits = dense<"0x05"> : tensor<3xi1>, demo.bytes = dense<"0x010001"> : tensor<3xi1>} {}
