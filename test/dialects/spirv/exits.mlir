// RUN: terrace translate %s --serialize-spirv | terrace translate --deserialize-spirv | FileCheck %s
// RUN: terrace translate %s --serialize-spirv | terrace translate --deserialize-spirv --debug 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TRACE
// RUN: terrace opt %s --canonicalize --cse | FileCheck %s

// The sum in the continue block is not the one in the body, which a `continue` skips.
// CHECK: spirv.mlir.loop -> i32 {
// CHECK: spirv.mlir.continue %{{.*}} : i32
// CHECK: spirv.mlir.break %{{.*}} : i32
// CHECK: spirv.mlir.break_switch
// CHECK: spirv.IAdd
// CHECK: spirv.IAdd

// TRACE: function @f
// TRACE: {{^}}  spirv.mlir.loop that merges at
// TRACE: {{^}}    spirv.mlir.selection that merges at
// TRACE: {{^}}        spirv.mlir.continue to
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.func @f(%n: i32, %c: i1, %p: !spirv.ptr<i32, Function>) -> i32 "None" {
    %r = spirv.mlir.loop -> i32 {
      spirv.Branch ^header(%n : i32)
    ^header(%i: i32):
      spirv.BranchConditional %c, ^body, ^merge(%n : i32)
    ^body:
      spirv.mlir.selection {
        spirv.Switch %i : i32, [default: ^end, 1: ^skip, 2: ^stop, 3: ^nested]
      ^skip:
        spirv.mlir.continue %n : i32
      ^stop:
        spirv.mlir.break %i : i32
      ^nested:
        spirv.mlir.selection {
          spirv.BranchConditional %c, ^leave, ^stay
        ^leave:
          spirv.mlir.break_switch
        ^stay:
          spirv.mlir.merge
        }
        spirv.Store "Function" %p, %n : i32
        spirv.Branch ^end
      ^end:
        spirv.mlir.merge
      }
      %sum = spirv.IAdd %i, %n : i32
      spirv.Branch ^continue(%sum : i32)
    ^continue(%x: i32):
      %next = spirv.IAdd %i, %n : i32
      spirv.Store "Function" %p, %x : i32
      spirv.Branch ^header(%next : i32)
    ^merge(%y: i32):
      spirv.mlir.merge %y : i32
    }
    spirv.ReturnValue %r : i32
  }
}
