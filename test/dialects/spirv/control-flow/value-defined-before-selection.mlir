// RUN: terrace translate %s --serialize-spirv -o %t.1
// RUN: terrace translate %t.1 --deserialize-spirv | terrace translate --serialize-spirv -o %t.2 && diff %t.1 %t.2

// A value defined just before a selection and used after it stays outside the selection through a
// round trip.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
  spirv.func @main() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c3 = spirv.Constant 3 : i32
    %c4 = spirv.Constant 4 : i32
    %c7 = spirv.Constant 7 : i32
    %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
    %in = spirv.AccessChain %data[%c0, %c0] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %out = spirv.AccessChain %data[%c0, %c1] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %n = spirv.Load "StorageBuffer" %in : i32
    %kept = spirv.IMul %n, %c3 : i32
    %small = spirv.SLessThan %n, %c4 : i32
    spirv.mlir.selection {
      spirv.BranchConditional %small, ^then, ^merge
    ^then:
      spirv.Store "StorageBuffer" %out, %c7 : i32
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    %old = spirv.Load "StorageBuffer" %out : i32
    %r = spirv.IAdd %kept, %old : i32
    spirv.Store "StorageBuffer" %out, %r : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
