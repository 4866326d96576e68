// RUN: terrace opt %s --llvm-vectorize-loops --remarks --mlir-disable-threading -o %t 2>&1 | FileCheck %s

// CHECK: [[@LINE+12]]:3: remark: loop vectorized: lanes 8, interleave 4, overlap checks 1
llvm.func @total_in_memory(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero, %k : i32, i32)
^loop(%i: i32, %sum: i32):
  %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %more = llvm.add %sum, %x : i32
  llvm.store %more, %b : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next, %more : i32, i32), ^end
^end:
  llvm.return
}

// CHECK: [[@LINE+12]]:3: remark: loop not vectorized: it carries a value that is no counter and no reduction
llvm.func @each_total_is_kept(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero, %k : i32, i32)
^loop(%i: i32, %sum: i32):
  %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %more = llvm.add %sum, %x : i32
  llvm.store %more, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next, %more : i32, i32), ^end
^end:
  llvm.return
}
