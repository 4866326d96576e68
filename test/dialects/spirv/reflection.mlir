// A non-semantic instruction about a function comes after it, and so does one that uses it. The others stay before.
// RUN: terrace translate %s --serialize-spirv | terrace translate --deserialize-spirv | FileCheck %s

// CHECK: number = 2
// CHECK: spirv.func @main
// CHECK: number = 1
// CHECK: number = 3
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.GlobalConstant @kernel : none {
    %main = spirv.mlir.id(@main) : none
    %0 = spirv.ExtInst(%main) {number = 1 : i32, set = "NonSemantic.Example"} : (none) -> none
    spirv.mlir.yield %0 : none
  }
  spirv.GlobalConstant @unrelated : none {
    %0 = spirv.ExtInst() {number = 2 : i32, set = "NonSemantic.Example"} : () -> none
    spirv.mlir.yield %0 : none
  }
  spirv.GlobalConstant @argument : none {
    %kernel = spirv.mlir.referenceof @kernel : none
    %0 = spirv.ExtInst(%kernel) {number = 3 : i32, set = "NonSemantic.Example"} : (none) -> none
    spirv.mlir.yield %0 : none
  }
  spirv.EntryPoint "GLCompute" @main
}
