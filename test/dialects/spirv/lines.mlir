// RUN: terrace translate %s --serialize-spirv --spirv-emit-debug-info \
// RUN:   | terrace translate --deserialize-spirv --mlir-print-debuginfo | FileCheck %s
// RUN: not terrace translate %s --deserialize-spirv 2>&1 | FileCheck %s --check-prefix=TEXT

// CHECK: spirv.FNegate %arg0 : f32 loc(#[[LINE:loc[0-9]*]])
// CHECK: #[[LINE]] = loc("shader.frag":7:3)
// TEXT: lines.mlir: error: at word
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @f(%x: f32) -> f32 "None" {
    %y = spirv.FNegate %x : f32 loc("shader.frag":7:3)
    spirv.ReturnValue %y : f32
  }
}
