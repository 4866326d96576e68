// RUN: terrace opt %s --llvm-switch-tables | FileCheck %s

llvm.mlir.global private constant @a("a")
llvm.mlir.global private constant @b("b")
llvm.mlir.global external @elsewhere() : i8

// CHECK-LABEL: @numbers(
// CHECK: llvm.intr.umin
// CHECK: llvm.mlir.addressof @numbers.table.0
// CHECK-NOT: llvm.switch
llvm.func @numbers(%x: i32) -> i32 {
  %0 = llvm.mlir.constant(11 : i32) : i32
  %1 = llvm.mlir.constant(4 : i32) : i32
  %2 = llvm.mlir.constant(29 : i32) : i32
  %else = llvm.mlir.constant(1 : i32) : i32
  llvm.switch %x : i32, ^end(%else : i32) [5: ^end(%0 : i32), 6: ^end(%1 : i32), 8: ^end(%2 : i32)]
^end(%y: i32):
  llvm.return %y : i32
}

// CHECK-LABEL: @linear(
// CHECK: llvm.cond_br
// CHECK-NOT: llvm.load
// CHECK: llvm.mul
llvm.func @linear(%x: i32) -> i32 {
  %0 = llvm.mlir.constant(10 : i32) : i32
  %1 = llvm.mlir.constant(20 : i32) : i32
  %2 = llvm.mlir.constant(30 : i32) : i32
  llvm.switch %x : i32, ^end(%x : i32) [0: ^end(%0 : i32), 1: ^end(%1 : i32), 2: ^end(%2 : i32)]
^end(%y: i32):
  llvm.return %y : i32
}

// CHECK-LABEL: @sparse(
// CHECK: llvm.switch
llvm.func @sparse(%x: i32) -> i32 {
  %0 = llvm.mlir.constant(11 : i32) : i32
  %1 = llvm.mlir.constant(4 : i32) : i32
  llvm.switch %x : i32, ^end(%0 : i32) [0: ^end(%1 : i32), 100: ^end(%1 : i32), 9000: ^end(%1 : i32)]
^end(%y: i32):
  llvm.return %y : i32
}

// CHECK-LABEL: @addresses(
// CHECK: llvm.load %{{.*}} -> i32
// CHECK: llvm.inttoptr
llvm.func @addresses(%x: i32) -> !llvm.ptr {
  %a = llvm.mlir.addressof @a : !llvm.ptr
  %b = llvm.mlir.addressof @b : !llvm.ptr
  llvm.switch %x : i32, ^end(%a : !llvm.ptr) [0: ^end(%b : !llvm.ptr), 1: ^end(%a : !llvm.ptr), 2: ^end(%b : !llvm.ptr)]
^end(%p: !llvm.ptr):
  llvm.return %p : !llvm.ptr
}

// The distance to a symbol of another module is not known before it is loaded.
// CHECK-LABEL: @foreign_address(
// CHECK: llvm.switch
llvm.func @foreign_address(%x: i32) -> !llvm.ptr {
  %a = llvm.mlir.addressof @a : !llvm.ptr
  %b = llvm.mlir.addressof @elsewhere : !llvm.ptr
  llvm.switch %x : i32, ^end(%a : !llvm.ptr) [0: ^end(%b : !llvm.ptr), 1: ^end(%a : !llvm.ptr), 2: ^end(%b : !llvm.ptr)]
^end(%p: !llvm.ptr):
  llvm.return %p : !llvm.ptr
}

// CHECK: constant @numbers.table.0(dense<[11, 4, 1, 29, 1]> : tensor<5xi32>)
// CHECK: constant @addresses.table.0() {{.*}} : !llvm.array<4 x i32>
// CHECK: llvm.sub
// CHECK-NEXT: llvm.trunc
