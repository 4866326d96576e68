// RUN: terrace opt %s --split-input-file --llvm-delete-loops | FileCheck %s

// CHECK-LABEL: @ones(
// CHECK: llvm.intr.ctpop
// CHECK-NOT: llvm.cond_br
llvm.func @ones(%start: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%start, %zero : i32, i32)
^loop(%x: i32, %count: i32):
  %all = llvm.mlir.constant(-1 : i32) : i32
  %less = llvm.add %x, %all : i32
  %next = llvm.and %x, %less : i32
  %more = llvm.add %count, %one : i32
  %again = llvm.icmp "ne" %next, %zero : i32
  llvm.cond_br %again, ^loop(%next, %more : i32, i32), ^end
^end:
  llvm.return %more : i32
}

// CHECK-LABEL: @length_in_bits(
// CHECK: llvm.intr.ctlz
// CHECK-NOT: llvm.cond_br
llvm.func @length_in_bits(%start: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%start, %zero : i32, i32)
^loop(%x: i32, %count: i32):
  %next = llvm.lshr %x, %one : i32
  %more = llvm.add %count, %one : i32
  %again = llvm.icmp "ne" %next, %zero : i32
  llvm.cond_br %again, ^loop(%next, %more : i32, i32), ^end
^end:
  llvm.return %more : i32
}

// CHECK-LABEL: @negative_never_ends(
// CHECK: llvm.cond_br
llvm.func @negative_never_ends(%start: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%start, %zero : i32, i32)
^loop(%x: i32, %count: i32):
  %next = llvm.ashr %x, %one : i32
  %more = llvm.add %count, %one : i32
  %again = llvm.icmp "ne" %next, %zero : i32
  llvm.cond_br %again, ^loop(%next, %more : i32, i32), ^end
^end:
  llvm.return %more : i32
}

// -----

module attributes {llvm.target_triple = "x86_64-pc-linux-gnu"} {
  // CHECK-LABEL: @end_of_string(
  // CHECK: llvm.call @strlen(%arg0)
  // CHECK-NOT: llvm.cond_br
  llvm.func @end_of_string(%start: !llvm.ptr) -> !llvm.ptr {
    %zero = llvm.mlir.constant(0 : i8) : i8
    llvm.br ^loop(%start : !llvm.ptr)
  ^loop(%p: !llvm.ptr):
    %byte = llvm.load %p : !llvm.ptr -> i8
    %next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %again = llvm.icmp "ne" %byte, %zero : i8
    llvm.cond_br %again, ^loop(%next : !llvm.ptr), ^end
  ^end:
    llvm.return %p : !llvm.ptr
  }

  // CHECK-LABEL: @freestanding(
  // CHECK: llvm.cond_br
  llvm.func @freestanding(%start: !llvm.ptr) -> !llvm.ptr attributes {passthrough = ["no-builtins"]} {
    %zero = llvm.mlir.constant(0 : i8) : i8
    llvm.br ^loop(%start : !llvm.ptr)
  ^loop(%p: !llvm.ptr):
    %byte = llvm.load %p : !llvm.ptr -> i8
    %next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %again = llvm.icmp "ne" %byte, %zero : i8
    llvm.cond_br %again, ^loop(%next : !llvm.ptr), ^end
  ^end:
    llvm.return %p : !llvm.ptr
  }
}

// -----

module attributes {llvm.target_triple = "x86_64-pc-linux-gnu"} {
  // CHECK-LABEL: @strlen(
  // CHECK: llvm.cond_br
  llvm.func @strlen(%start: !llvm.ptr) -> !llvm.ptr {
    %zero = llvm.mlir.constant(0 : i8) : i8
    llvm.br ^loop(%start : !llvm.ptr)
  ^loop(%p: !llvm.ptr):
    %byte = llvm.load %p : !llvm.ptr -> i8
    %next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %again = llvm.icmp "ne" %byte, %zero : i8
    llvm.cond_br %again, ^loop(%next : !llvm.ptr), ^end
  ^end:
    llvm.return %p : !llvm.ptr
  }
}

// -----

module {
  // CHECK-LABEL: @maybe_no_library(
  // CHECK: llvm.cond_br
  llvm.func @maybe_no_library(%start: !llvm.ptr) -> !llvm.ptr {
    %zero = llvm.mlir.constant(0 : i8) : i8
    llvm.br ^loop(%start : !llvm.ptr)
  ^loop(%p: !llvm.ptr):
    %byte = llvm.load %p : !llvm.ptr -> i8
    %next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %again = llvm.icmp "ne" %byte, %zero : i8
    llvm.cond_br %again, ^loop(%next : !llvm.ptr), ^end
  ^end:
    llvm.return %p : !llvm.ptr
  }
}

// -----

module attributes {llvm.target_triple = "x86_64-pc-linux-gnu"} {
  llvm.func @strlen(!llvm.ptr) -> i64

  // CHECK-LABEL: @beside_a_declaration(
  // CHECK: llvm.call @strlen(%arg0)
  llvm.func @beside_a_declaration(%start: !llvm.ptr) -> !llvm.ptr {
    %zero = llvm.mlir.constant(0 : i8) : i8
    llvm.br ^loop(%start : !llvm.ptr)
  ^loop(%p: !llvm.ptr):
    %byte = llvm.load %p : !llvm.ptr -> i8
    %next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %again = llvm.icmp "ne" %byte, %zero : i8
    llvm.cond_br %again, ^loop(%next : !llvm.ptr), ^end
  ^end:
    llvm.return %p : !llvm.ptr
  }
}

// -----

module attributes {llvm.target_triple = "x86_64-pc-linux-gnu"} {
  // CHECK-LABEL: @beside_a_definition(
  // CHECK-NOT: llvm.call
  // CHECK: llvm.cond_br
  llvm.func @beside_a_definition(%start: !llvm.ptr) -> !llvm.ptr {
    %zero = llvm.mlir.constant(0 : i8) : i8
    llvm.br ^loop(%start : !llvm.ptr)
  ^loop(%p: !llvm.ptr):
    %byte = llvm.load %p : !llvm.ptr -> i8
    %next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %again = llvm.icmp "ne" %byte, %zero : i8
    llvm.cond_br %again, ^loop(%next : !llvm.ptr), ^end
  ^end:
    llvm.return %p : !llvm.ptr
  }

  llvm.func @strlen(%start: !llvm.ptr) -> i64 {
    %end = llvm.call @beside_a_definition(%start) : (!llvm.ptr) -> !llvm.ptr
    %from = llvm.ptrtoint %start : !llvm.ptr to i64
    %to = llvm.ptrtoint %end : !llvm.ptr to i64
    %length = llvm.sub %to, %from : i64
    llvm.return %length : i64
  }
}
