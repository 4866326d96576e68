// RUN: terrace translate %s --serialize-spirv -o %t.1
// RUN: terrace translate %t.1 --deserialize-spirv | terrace translate --serialize-spirv -o %t.2 && diff %t.1 %t.2

// A selection yields two values, one of which reaches the merge block straight from the header.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
  spirv.func @main() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c2 = spirv.Constant 2 : i32
    %c4 = spirv.Constant 4 : i32
    %c5 = spirv.Constant 5 : i32
    %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
    %in = spirv.AccessChain %data[%c0, %c0] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %out = spirv.AccessChain %data[%c0, %c1] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %n = spirv.Load "StorageBuffer" %in : i32
    %small = spirv.SLessThan %n, %c4 : i32
    %r:2 = spirv.mlir.selection -> i32, i32 {
      spirv.BranchConditional %small, ^then, ^merge(%n, %c1 : i32, i32)
    ^then:
      %d = spirv.IMul %n, %c5 : i32
      spirv.Branch ^merge(%c2, %d : i32, i32)
    ^merge(%a: i32, %b: i32):
      spirv.mlir.merge %a, %b : i32, i32
    }
    %x = spirv.ISub %r#0, %r#1 : i32
    spirv.Store "StorageBuffer" %out, %x : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
