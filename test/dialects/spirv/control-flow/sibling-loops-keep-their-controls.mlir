// RUN: terrace translate %s --serialize-spirv -o %t.1
// RUN: terrace translate %t.1 --deserialize-spirv | terrace translate --serialize-spirv -o %t.2 && diff %t.1 %t.2

// Three loops side by side in an outer loop each keep their own loop control.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
  spirv.func @main() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c2 = spirv.Constant 2 : i32
    %c3 = spirv.Constant 3 : i32
    %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
    %in = spirv.AccessChain %data[%c0, %c0] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %out = spirv.AccessChain %data[%c0, %c1] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %n = spirv.Load "StorageBuffer" %in : i32
    spirv.mlir.loop {
      spirv.Branch ^h0(%c0 : i32)
    ^h0(%i0: i32):
      %go0 = spirv.SLessThan %i0, %n : i32
      spirv.BranchConditional %go0, ^b0, ^m0
    ^b0:
      spirv.mlir.loop control(Unroll) {
        spirv.Branch ^h1(%c0 : i32)
      ^h1(%i1: i32):
        %go1 = spirv.SLessThan %i1, %n : i32
        spirv.BranchConditional %go1, ^b1, ^m1
      ^b1:
        %old1 = spirv.Load "StorageBuffer" %out : i32
        %new1 = spirv.IAdd %old1, %c1 : i32
        spirv.Store "StorageBuffer" %out, %new1 : i32
        spirv.Branch ^k1
      ^k1:
        %next1 = spirv.IAdd %i1, %c1 : i32
        spirv.Branch ^h1(%next1 : i32)
      ^m1:
        spirv.mlir.merge
      }
      spirv.mlir.loop control(DontUnroll) {
        spirv.Branch ^h2(%c0 : i32)
      ^h2(%i2: i32):
        %go2 = spirv.SLessThan %i2, %n : i32
        spirv.BranchConditional %go2, ^b2, ^m2
      ^b2:
        %old2 = spirv.Load "StorageBuffer" %out : i32
        %new2 = spirv.IAdd %old2, %c2 : i32
        spirv.Store "StorageBuffer" %out, %new2 : i32
        spirv.Branch ^k2
      ^k2:
        %next2 = spirv.IAdd %i2, %c1 : i32
        spirv.Branch ^h2(%next2 : i32)
      ^m2:
        spirv.mlir.merge
      }
      spirv.mlir.loop {
        spirv.Branch ^h3(%c0 : i32)
      ^h3(%i3: i32):
        %go3 = spirv.SLessThan %i3, %n : i32
        spirv.BranchConditional %go3, ^b3, ^m3
      ^b3:
        %old3 = spirv.Load "StorageBuffer" %out : i32
        %new3 = spirv.IAdd %old3, %c3 : i32
        spirv.Store "StorageBuffer" %out, %new3 : i32
        spirv.Branch ^k3
      ^k3:
        %next3 = spirv.IAdd %i3, %c1 : i32
        spirv.Branch ^h3(%next3 : i32)
      ^m3:
        spirv.mlir.merge
      }
      spirv.Branch ^k0
    ^k0:
      %next0 = spirv.IAdd %i0, %c1 : i32
      spirv.Branch ^h0(%next0 : i32)
    ^m0:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
