// RUN: terrace opt %s --split-input-file | FileCheck %s
// RUN: terrace opt %s --split-input-file --mlir-print-op-generic | terrace opt --split-input-file | FileCheck %s

// CHECK-LABEL: func.func @for(%arg0: index, %arg1: i32, %arg2: f32) {
// CHECK-NEXT:   scf.for %arg3 = %arg0 to %arg0 step %arg0 {
// CHECK-NEXT:   } {extra}
// CHECK-NEXT:   %0 = scf.for unsigned %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %arg2) -> (f32)  : i32 {
// CHECK-NEXT:     scf.yield %arg4 : f32
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @for(%n: index, %m: i32, %x: f32) {
  scf.for %i = %n to %n step %n {
  } {extra}
  %0 = scf.for unsigned %i = %m to %m step %m iter_args(%y = %x) -> f32 : i32 {
    scf.yield %y : f32
  }
  return
}

// -----

// CHECK-LABEL: func.func @if(%arg0: i1, %arg1: f32) {
// CHECK-NEXT:   scf.if %arg0 {
// CHECK-NEXT:   } else {
// CHECK-NEXT:   } {extra}
// CHECK-NEXT:   %0 = scf.if %arg0 -> (f32) {
// CHECK-NEXT:     scf.yield %arg1 : f32
// CHECK-NEXT:   } else {
// CHECK-NEXT:     scf.yield %arg1 : f32
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @if(%c: i1, %x: f32) {
  scf.if %c {
  } else {
    scf.yield
  } {extra}
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %x : f32
  }
  return
}

// -----

// An implicit terminator is written if it has attributes, which mlir-opt would lose.
// CHECK-LABEL: func.func @terminator_with_attributes(%arg0: i1) {
// CHECK-NEXT:   scf.if %arg0 {
// CHECK-NEXT:     scf.yield {extra}
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @terminator_with_attributes(%c: i1) {
  scf.if %c {
    scf.yield {extra}
  }
  return
}

// -----

// CHECK-LABEL: func.func @while(%arg0: i1, %arg1: f32) {
// CHECK-NEXT:   %0 = scf.while (%arg2 = %arg1) : (f32) -> f32 {
// CHECK-NEXT:     scf.condition(%arg0) %arg2 : f32
// CHECK-NEXT:   } do {
// CHECK-NEXT:   ^bb0(%arg2: f32):
// CHECK-NEXT:     scf.yield %arg2 : f32
// CHECK-NEXT:   } attributes {extra}
// CHECK-NEXT:   scf.while : () -> () {
// CHECK-NEXT:     scf.condition(%arg0)
// CHECK-NEXT:   } do {
// CHECK-NEXT:     scf.yield
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @while(%c: i1, %x: f32) {
  %0 = scf.while (%y = %x) : (f32) -> f32 {
    scf.condition(%c) %y : f32
  } do {
  ^body(%y: f32):
    scf.yield %y : f32
  } attributes {extra}
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}

// -----

// CHECK-LABEL: func.func @execute_region(%arg0: f32) {
// CHECK-NEXT:   %0 = scf.execute_region -> f32 no_inline {
// CHECK-NEXT:     cf.br ^bb1
// CHECK-NEXT:   ^bb1:  // pred: ^bb0
// CHECK-NEXT:     scf.yield %arg0 : f32
// CHECK-NEXT:   } {extra}
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @execute_region(%x: f32) {
  %0 = scf.execute_region -> f32 no_inline {
    cf.br ^next
  ^next:
    scf.yield %x : f32
  } {extra}
  return
}

// -----

// CHECK-LABEL: func.func @index_switch(%arg0: index, %arg1: f32) {
// CHECK-NEXT:   %0 = scf.index_switch %arg0 {extra} -> f32
// CHECK-NEXT:   case -2 {
// CHECK-NEXT:     scf.yield %arg1 : f32
// CHECK-NEXT:   }
// CHECK-NEXT:   default {
// CHECK-NEXT:     scf.yield %arg1 : f32
// CHECK-NEXT:   }
// CHECK-NEXT:   scf.index_switch %arg0
// CHECK-NEXT:   case 1 {
// CHECK-NEXT:     scf.yield
// CHECK-NEXT:   }
// CHECK-NEXT:   default {
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @index_switch(%n: index, %x: f32) {
  %0 = scf.index_switch %n {extra} -> f32
  case -2 {
    scf.yield %x : f32
  }
  default {
    scf.yield %x : f32
  }
  scf.index_switch %n
  case 1 {
    scf.yield
  }
  default {
  }
  return
}

// -----

// CHECK-LABEL: func.func @parallel(%arg0: index, %arg1: f32) {
// CHECK-NEXT:   scf.parallel (%arg2, %arg3) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) {
// CHECK-NEXT:     scf.reduce
// CHECK-NEXT:   }
// CHECK-NEXT:   %0 = scf.parallel (%arg2) = (%arg0) to (%arg0) step (%arg0) init (%arg1) -> f32 {
// CHECK-NEXT:     scf.reduce(%arg1 : f32) {
// CHECK-NEXT:     ^bb0(%arg3: f32, %arg4: f32):
// CHECK-NEXT:       scf.reduce.return %arg3 : f32
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @parallel(%n: index, %x: f32) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  }
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^combine(%left: f32, %right: f32):
      scf.reduce.return %left : f32
    }
  }
  return
}

// -----

// CHECK-LABEL: func.func @forall(%arg0: index, %arg1: tensor<?xf32>) {
// CHECK-NEXT:   scf.forall (%arg2) = (1) to (%arg0) step (2) {
// CHECK-NEXT:   } {extra}
// CHECK-NEXT:   %0 = scf.forall (%arg2, %arg3) in (%arg0, 4) shared_outs(%arg4 = %arg1) -> (tensor<?xf32>) {
// CHECK-NEXT:     scf.forall.in_parallel {
// CHECK-NEXT:       tensor.parallel_insert_slice %arg1 into %arg4[0] [%arg0] [1] : tensor<?xf32> into tensor<?xf32>
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT:   return
// CHECK-NEXT: }
func.func @forall(%n: index, %t: tensor<?xf32>) {
  scf.forall (%i) = (1) to (%n) step (2) {
  } {extra}
  %0 = scf.forall (%i, %j) in (%n, 4) shared_outs(%out = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %out[0] [%n] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return
}
