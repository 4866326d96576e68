// RUN: terrace opt %s --split-input-file --llvm-combine | FileCheck %s

// CHECK-LABEL: @little_endian(
// CHECK-NEXT: %[[BOTH:.*]] = llvm.load %arg0 {alignment = 1 : i64} : !llvm.ptr -> i16
// CHECK-NEXT: llvm.zext %[[BOTH]]
llvm.func @little_endian(%p: !llvm.ptr, %q: !llvm.ptr) -> i32 {
  %eight = llvm.mlir.constant(8 : i32) : i32
  %other = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %a = llvm.load %p : !llvm.ptr -> i8
  %b = llvm.load %other : !llvm.ptr -> i8
  %low = llvm.zext %a : i8 to i32
  %wide = llvm.zext %b : i8 to i32
  %high = llvm.shl %wide, %eight : i32
  %both = llvm.or %low, %high : i32
  llvm.return %both : i32
}

// CHECK-LABEL: @big_endian(
// CHECK: %[[BOTH:.*]] = llvm.load {{.*}} -> i16
// CHECK-NEXT: llvm.intr.bswap(%[[BOTH]])
llvm.func @big_endian(%p: !llvm.ptr, %q: !llvm.ptr) -> i32 {
  %eight = llvm.mlir.constant(8 : i32) : i32
  %other = llvm.getelementptr %p[-1] : (!llvm.ptr) -> !llvm.ptr, i8
  %a = llvm.load %p : !llvm.ptr -> i8
  %b = llvm.load %other : !llvm.ptr -> i8
  %low = llvm.zext %a : i8 to i32
  %wide = llvm.zext %b : i8 to i32
  %high = llvm.shl %wide, %eight : i32
  %both = llvm.or %low, %high : i32
  llvm.return %both : i32
}

// CHECK-LABEL: @gap(
// CHECK-COUNT-2: llvm.load {{.*}} -> i8
llvm.func @gap(%p: !llvm.ptr, %q: !llvm.ptr) -> i32 {
  %eight = llvm.mlir.constant(8 : i32) : i32
  %other = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i8
  %a = llvm.load %p : !llvm.ptr -> i8
  %b = llvm.load %other : !llvm.ptr -> i8
  %low = llvm.zext %a : i8 to i32
  %wide = llvm.zext %b : i8 to i32
  %high = llvm.shl %wide, %eight : i32
  %both = llvm.or %low, %high : i32
  llvm.return %both : i32
}

// CHECK-LABEL: @store_between(
// CHECK-COUNT-2: llvm.load {{.*}} -> i8
llvm.func @store_between(%p: !llvm.ptr, %q: !llvm.ptr) -> i32 {
  %eight = llvm.mlir.constant(8 : i32) : i32
  %other = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %a = llvm.load %p : !llvm.ptr -> i8
  llvm.store %eight, %q : i32, !llvm.ptr
  %b = llvm.load %other : !llvm.ptr -> i8
  %low = llvm.zext %a : i8 to i32
  %wide = llvm.zext %b : i8 to i32
  %high = llvm.shl %wide, %eight : i32
  %both = llvm.or %low, %high : i32
  llvm.return %both : i32
}

// CHECK-LABEL: @reversal(
// CHECK-NEXT: llvm.intr.bswap(%arg0)
llvm.func @reversal(%x: i32) -> i32 {
  %eight = llvm.mlir.constant(8 : i32) : i32
  %far = llvm.mlir.constant(24 : i32) : i32
  %second = llvm.mlir.constant(0xFF00 : i32) : i32
  %third = llvm.mlir.constant(0xFF0000 : i32) : i32
  %up = llvm.shl %x, %eight : i32
  %down = llvm.lshr %x, %eight : i32
  %a = llvm.shl %x, %far : i32
  %b = llvm.and %up, %third : i32
  %c = llvm.and %down, %second : i32
  %d = llvm.lshr %x, %far : i32
  %ab = llvm.or %a, %b : i32
  %abc = llvm.or %ab, %c : i32
  %all = llvm.or %abc, %d : i32
  llvm.return %all : i32
}

// CHECK-LABEL: @bit_missing(
// CHECK-NOT: bswap
llvm.func @bit_missing(%x: i32) -> i32 {
  %eight = llvm.mlir.constant(8 : i32) : i32
  %far = llvm.mlir.constant(24 : i32) : i32
  %second = llvm.mlir.constant(0xFF00 : i32) : i32
  %third = llvm.mlir.constant(0x7F0000 : i32) : i32
  %up = llvm.shl %x, %eight : i32
  %down = llvm.lshr %x, %eight : i32
  %a = llvm.shl %x, %far : i32
  %b = llvm.and %up, %third : i32
  %c = llvm.and %down, %second : i32
  %d = llvm.lshr %x, %far : i32
  %ab = llvm.or %a, %b : i32
  %abc = llvm.or %ab, %c : i32
  %all = llvm.or %abc, %d : i32
  llvm.return %all : i32
}

// -----

// CHECK-LABEL: @on_a_big_endian_machine(
// CHECK-NEXT: %[[BOTH:.*]] = llvm.load %arg0 {{.*}} -> i16
// CHECK-NEXT: llvm.intr.bswap(%[[BOTH]])
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  llvm.func @on_a_big_endian_machine(%p: !llvm.ptr) -> i16 {
    %eight = llvm.mlir.constant(8 : i16) : i16
    %other = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %a = llvm.load %p : !llvm.ptr -> i8
    %b = llvm.load %other : !llvm.ptr -> i8
    %low = llvm.zext %a : i8 to i16
    %wide = llvm.zext %b : i8 to i16
    %high = llvm.shl %wide, %eight : i16
    %both = llvm.or %low, %high : i16
    llvm.return %both : i16
  }
}
