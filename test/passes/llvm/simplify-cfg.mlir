// RUN: terrace opt %s --llvm-simplify-cfg | FileCheck %s

llvm.func @effect(i32)

// CHECK-LABEL: @chain(
// CHECK-NEXT: llvm.call @effect(%arg0)
// CHECK-NEXT: llvm.return
llvm.func @chain(%x: i32, %c: i1) {
  llvm.cond_br %c, ^left, ^right
^left:
  llvm.br ^join(%x : i32)
^right:
  llvm.br ^join(%x : i32)
^join(%y: i32):
  llvm.call @effect(%y) : (i32) -> ()
  llvm.return
}

// CHECK-LABEL: @diamond(
// CHECK-NEXT: %[[A:.*]] = llvm.add %arg0, %arg0 overflow<nsw>
// CHECK-NEXT: %[[B:.*]] = llvm.mul
// CHECK-NEXT: llvm.select %arg1, %[[A]], %[[B]]
llvm.func @diamond(%x: i32, %c: i1) -> i32 {
  llvm.cond_br %c, ^left, ^right
^left:
  %a = llvm.add %x, %x overflow<nsw> : i32
  llvm.br ^join(%a : i32)
^right:
  %b = llvm.mul %x, %x : i32
  llvm.br ^join(%b : i32)
^join(%y: i32):
  llvm.return %y : i32
}

// CHECK-LABEL: @both_store(
// CHECK-NEXT: %[[V:.*]] = llvm.select %arg4, %arg0, %arg1
// CHECK-NEXT: llvm.store %[[V]], %arg2
// CHECK-NEXT: llvm.cond_br %arg4
llvm.func @both_store(%x: i32, %y: i32, %p: !llvm.ptr, %q: !llvm.ptr, %c: i1) {
  llvm.cond_br %c, ^left, ^right
^left:
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.br ^next
^right:
  llvm.store %y, %p : i32, !llvm.ptr
  llvm.br ^next
^next:
  llvm.cond_br %c, ^here, ^there
^here:
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.br ^end
^there:
  llvm.store %x, %q : i32, !llvm.ptr
  llvm.br ^end
^end:
  llvm.return
}

// CHECK-LABEL: @may_trap(
// CHECK-NOT: llvm.select
llvm.func @may_trap(%x: i32, %p: !llvm.ptr, %c: i1, %d: i1) -> i32 {
  llvm.cond_br %c, ^divide, ^next(%x : i32)
^divide:
  %a = llvm.sdiv %x, %x : i32
  llvm.br ^next(%a : i32)
^next(%y: i32):
  llvm.cond_br %d, ^load, ^end(%y : i32)
^load:
  %b = llvm.load %p : !llvm.ptr -> i32
  llvm.br ^end(%b : i32)
^end(%z: i32):
  llvm.return %z : i32
}

// CHECK-LABEL: @predictable(
// CHECK-NEXT: llvm.cond_br %arg1 weights([1, 2000])
llvm.func @predictable(%x: i32, %c: i1) -> i32 {
  llvm.cond_br %c weights([1, 2000]), ^rare, ^join(%x : i32)
^rare:
  %a = llvm.add %x, %x : i32
  llvm.br ^join(%a : i32)
^join(%y: i32):
  llvm.return %y : i32
}

// The edge that passes `false` skips the second test.
// CHECK-LABEL: @threaded(
// CHECK: llvm.cond_br %arg1, ^[[SECOND:bb[0-9]+]], ^[[END:bb[0-9]+]]
// CHECK: ^[[SECOND]]:
// CHECK-NEXT: %[[D:.*]] = llvm.load
// CHECK-NEXT: llvm.cond_br %[[D]], ^{{.*}}, ^[[END]]
llvm.func @threaded(%x: i32, %c: i1, %p: !llvm.ptr) {
  %false = llvm.mlir.constant(false) : i1
  llvm.cond_br %c, ^second, ^test(%false : i1)
^second:
  %d = llvm.load %p : !llvm.ptr -> i1
  llvm.br ^test(%d : i1)
^test(%both: i1):
  llvm.cond_br %both, ^then, ^end
^then:
  llvm.call @effect(%x) : (i32) -> ()
  llvm.br ^end
^end:
  llvm.return
}

// Threading into a loop would give it a second entry.
// CHECK-LABEL: @not_through_header(
// CHECK: ^{{.*}}(%[[GO:.*]]: i1):
// CHECK-NEXT: llvm.cond_br %[[GO]]
llvm.func @not_through_header(%p: !llvm.ptr) {
  %true = llvm.mlir.constant(true) : i1
  llvm.br ^head(%true : i1)
^head(%go: i1):
  llvm.cond_br %go, ^body, ^end
^body:
  %again = llvm.load volatile %p : !llvm.ptr -> i1
  llvm.br ^head(%again : i1)
^end:
  llvm.return
}

// CHECK-LABEL: @range_of_cases(
// CHECK: llvm.icmp "ule"
// CHECK: llvm.switch
// CHECK-NEXT: 1: ^
// CHECK-NEXT: 3: ^
// CHECK-NEXT: ]
llvm.func @range_of_cases(%x: i32, %y: i32) {
  llvm.switch %x : i32, ^end [4: ^next, 5: ^next, 6: ^next, 9: ^end]
^next:
  llvm.switch %y : i32, ^end [1: ^then, 2: ^end, 3: ^then]
^then:
  llvm.call @effect(%x) : (i32) -> ()
  llvm.br ^end
^end:
  llvm.return
}

// CHECK-LABEL: @endless(
// CHECK: ^[[SELF:bb[0-9]+]]:
// CHECK-NEXT: llvm.br ^[[SELF]]
llvm.func @endless() {
  llvm.br ^a
^a:
  llvm.br ^b
^b:
  llvm.br ^a
}

// CHECK-LABEL: @both_load_a_link(
// CHECK: %[[ADDRESS:.*]] = llvm.select %arg0, %arg1,
// CHECK-NEXT: llvm.load %[[ADDRESS]]
// CHECK-NEXT: llvm.return
llvm.func @both_load_a_link(%c: i1, %node: !llvm.ptr, %other: !llvm.ptr) -> !llvm.ptr {
  llvm.cond_br %c, ^left, ^right
^left:
  %a = llvm.load %node : !llvm.ptr -> !llvm.ptr
  llvm.br ^join(%a : !llvm.ptr)
^right:
  %member = llvm.getelementptr %node[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %b = llvm.load %member : !llvm.ptr -> !llvm.ptr
  llvm.br ^join(%b : !llvm.ptr)
^join(%next: !llvm.ptr):
  llvm.return %next : !llvm.ptr
}

// CHECK-LABEL: @links_of_two_nodes(
// CHECK-NEXT: llvm.cond_br
llvm.func @links_of_two_nodes(%c: i1, %node: !llvm.ptr, %other: !llvm.ptr) -> !llvm.ptr {
  llvm.cond_br %c, ^left, ^right
^left:
  %a = llvm.load %node : !llvm.ptr -> !llvm.ptr
  llvm.br ^join(%a : !llvm.ptr)
^right:
  %member = llvm.getelementptr %other[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %b = llvm.load %member : !llvm.ptr -> !llvm.ptr
  llvm.br ^join(%b : !llvm.ptr)
^join(%next: !llvm.ptr):
  llvm.return %next : !llvm.ptr
}
