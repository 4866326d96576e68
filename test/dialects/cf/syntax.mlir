// RUN: terrace opt %s --split-input-file | FileCheck %s
// RUN: terrace opt %s --split-input-file --mlir-print-op-generic | terrace opt --split-input-file | FileCheck %s

// CHECK-LABEL: func.func @branches(%arg0: i1, %arg1: f32) {
// CHECK-NEXT:   cf.assert %arg0, "must hold"
// CHECK-NEXT:   cf.cond_br %arg0 weights([1, 9]), ^bb1(%arg1 : f32), ^bb2 {extra}
// CHECK-NEXT: ^bb1(%0: f32):  // pred: ^bb0
// CHECK-NEXT:   cf.br ^bb2
// CHECK-NEXT: ^bb2:  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @branches(%c: i1, %x: f32) {
  cf.assert %c, "must hold"
  cf.cond_br %c weights([1, 9]), ^first(%x : f32), ^second {extra}
^first(%y: f32):
  cf.br ^second
^second:
  return
}

// -----

// CHECK-LABEL: func.func @switches(%arg0: i32, %arg1: f32) {
// CHECK-NEXT:   cf.switch %arg0 : i32, [
// CHECK-NEXT:     default: ^bb1(%arg1 : f32),
// CHECK-NEXT:     1: ^bb2,
// CHECK-NEXT:     4294967292: ^bb1(%arg1 : f32)
// CHECK-NEXT:   ]
// CHECK-NEXT: ^bb1(%0: f32):  // 2 preds: ^bb0, ^bb0
// CHECK-NEXT:   cf.switch %arg0 : i32, [
// CHECK-NEXT:     default: ^bb2]
// CHECK-NEXT: ^bb2:  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @switches(%flag: i32, %x: f32) {
  cf.switch %flag : i32, [default: ^first(%x : f32), 1: ^second, -4: ^first(%x : f32)]
^first(%y: f32):
  cf.switch %flag : i32, [default: ^second]
^second:
  return
}
