// RUN: terrace opt %s --allow-unregistered-dialect --sroa --mem2reg | FileCheck %s

// CHECK-LABEL: @before_and_after_a_store
// CHECK-NEXT: %[[P:.*]] = ub.poison
// CHECK-NEXT: return %[[P]], %arg0
func.func @before_and_after_a_store(%x: i32) -> (i32, i32) {
  %m = memref.alloca() : memref<i32>
  %0 = memref.load %m[] : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  memref.store %1, %m[] : memref<i32>
  %2 = memref.load %m[] : memref<i32>
  return %0, %2 : i32, i32
}

// CHECK-LABEL: @loop
// CHECK-NEXT: cf.br ^bb1(%arg0 : i32)
// CHECK-NEXT: ^bb1(%[[V:.*]]: i32):
// CHECK-NEXT: cf.cond_br %arg1, ^bb2, ^bb3
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %[[NEXT:.*]] = arith.addi %[[V]], %[[V]]
// CHECK-NEXT: cf.br ^bb1(%[[NEXT]] : i32)
// CHECK-NEXT: ^bb3:
// CHECK-NEXT: return %[[V]]
func.func @loop(%x: i32, %c: i1) -> i32 {
  %m = memref.alloca() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  cf.br ^head
^head:
  cf.cond_br %c, ^body, ^done
^body:
  %0 = memref.load %m[] : memref<i32>
  %1 = arith.addi %0, %0 : i32
  memref.store %1, %m[] : memref<i32>
  cf.br ^head
^done:
  %2 = memref.load %m[] : memref<i32>
  return %2 : i32
}

// CHECK-LABEL: @address_held_by_another_slot
// CHECK-NEXT: return %arg0
func.func @address_held_by_another_slot(%x: i32) -> i32 {
  %inner = memref.alloca() : memref<i32>
  %outer = memref.alloca() : memref<memref<i32>>
  memref.store %inner, %outer[] : memref<memref<i32>>
  %same = memref.load %outer[] : memref<memref<i32>>
  memref.store %x, %same[] : memref<i32>
  %0 = memref.load %inner[] : memref<i32>
  return %0 : i32
}

// CHECK-LABEL: @elements
// CHECK-NOT: memref
// CHECK: return %arg1, %arg0
func.func @elements(%x: i32, %y: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<2x2xi32>
  memref.store %x, %m[%c0, %c1] : memref<2x2xi32>
  memref.store %y, %m[%c1, %c0] : memref<2x2xi32>
  %0 = memref.load %m[%c1, %c0] : memref<2x2xi32>
  %1 = memref.load %m[%c0, %c1] : memref<2x2xi32>
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @these_need_memory
// CHECK-COUNT-3: memref.alloca
func.func @these_need_memory(%x: i32, %i: index, %c: i1) {
  %escapes = memref.alloca() : memref<i32>
  %indexed = memref.alloca() : memref<2xi32>
  %nested = memref.alloca() : memref<i32>
  "some.use"(%escapes) : (memref<i32>) -> ()
  memref.store %x, %indexed[%i] : memref<2xi32>
  scf.if %c {
    memref.store %x, %nested[] : memref<i32>
  }
  return
}
