// RUN: terrace translate %s --serialize-spirv -o %t.1
// RUN: terrace translate %t.1 --deserialize-spirv | terrace translate --serialize-spirv -o %t.2 && diff %t.1 %t.2

// Integer, boolean and composite specialization constants keep their ids and default values.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
  spirv.SpecConstant @scale spec_id(0) = -3 : i32
  spirv.SpecConstant @bias spec_id(7) = 9 : i32
  spirv.SpecConstant @enabled spec_id(2) = true
  spirv.SpecConstantComposite @pair (@scale, @bias) : vector<2xi32>
  spirv.func @main() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
    %in = spirv.AccessChain %data[%c0, %c0] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %out = spirv.AccessChain %data[%c0, %c1] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %n = spirv.Load "StorageBuffer" %in : i32
    %k = spirv.mlir.referenceof @scale : i32
    %on = spirv.mlir.referenceof @enabled : i1
    %pair = spirv.mlir.referenceof @pair : vector<2xi32>
    %e = spirv.CompositeExtract %pair[1 : i32] : vector<2xi32>
    %p = spirv.IMul %n, %k : i32
    %s = spirv.IAdd %p, %e : i32
    %r = spirv.Select %on, %s, %c0 : i1, i32
    spirv.Store "StorageBuffer" %out, %r : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
