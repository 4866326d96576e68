// RUN: terrace translate %s --serialize-spirv -o %t.1
// RUN: terrace translate %t.1 --deserialize-spirv | terrace translate --serialize-spirv -o %t.2 && diff %t.1 %t.2

// A called function returns a value from inside two nested selections.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
  spirv.func @clamp(%x: i32) -> i32 "None" {
    %two = spirv.Constant 2 : i32
    %five = spirv.Constant 5 : i32
    %a = spirv.SGreaterThan %x, %two : i32
    spirv.mlir.selection {
      spirv.BranchConditional %a, ^then, ^merge
    ^then:
      %b = spirv.SGreaterThan %x, %five : i32
      spirv.mlir.selection {
        spirv.BranchConditional %b, ^leave, ^join
      ^leave:
        spirv.ReturnValue %five : i32
      ^join:
        spirv.mlir.merge
      }
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    %d = spirv.IMul %x, %two : i32
    spirv.ReturnValue %d : i32
  }
  spirv.func @main() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
    %in = spirv.AccessChain %data[%c0, %c0] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %out = spirv.AccessChain %data[%c0, %c1] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %n = spirv.Load "StorageBuffer" %in : i32
    %r = spirv.FunctionCall @clamp(%n) : (i32) -> i32
    spirv.Store "StorageBuffer" %out, %r : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
