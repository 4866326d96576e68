// RUN: terrace opt %s --split-input-file --verify-diagnostics --spirv-structure-branches | FileCheck %s

// The block after the loop runs once all threads have left the loop.
// CHECK-LABEL: func.func @loop(
// CHECK-NOT: {{ cf\.}}
// CHECK: scf.while
// CHECK: {{^    }}} do {
// CHECK: arith.addi
// CHECK: {{^    }}}
// CHECK: {{^    }}scf.if
// CHECK: gpu.barrier
// CHECK: return
func.func @loop(%n: i32) -> i32 {
  cf.br ^head(%n : i32)
^head(%i: i32):
  %next = arith.addi %i, %n : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^head(%next : i32), ^done
^done:
  gpu.barrier
  return %next : i32
}

// CHECK-LABEL: func.func @one_block_stays(
// CHECK-NEXT: return
func.func @one_block_stays() {
  return
}

// -----

func.func @memref_between_blocks(%a: memref<f32>) {
  cf.br ^next(%a : memref<f32>)
// expected-error @+1 {{cannot pass from one block to another in a kernel}}
^next(%b: memref<f32>):
  return
}
