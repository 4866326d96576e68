// RUN: terrace opt %s --llvm-vectorize-loops --remarks --mlir-disable-threading -o %t 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=LIMIT < %t

// The vector code stops before the index would wrap.
// LIMIT-LABEL: @unsigned_offset(
// LIMIT: %[[LAST:.*]] = llvm.mlir.constant(4294967295 : i64)
// LIMIT: llvm.sub %[[LAST]],
// LIMIT: vector<32xi32>
// CHECK: [[@LINE+14]]:3: remark: loop vectorized
llvm.func @unsigned_offset(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  %index = llvm.add %i, %k : i32
  %wide = llvm.zext %index : i32 to i64
  %p = llvm.getelementptr %a[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %y = llvm.add %x, %k : i32
  llvm.store %y, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step : i32
  %again = llvm.icmp "ult" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// A byte is likely to wrap.
// CHECK: [[@LINE+14]]:3: remark: loop not vectorized: a store may meet another access
llvm.func @byte_index(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  %index = llvm.trunc %i : i32 to i8
  %wide = llvm.zext %index : i8 to i64
  %p = llvm.getelementptr %a[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %y = llvm.add %x, %k : i32
  llvm.store %y, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step : i32
  %again = llvm.icmp "ult" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK: [[@LINE+14]]:3: remark: loop vectorized
llvm.func @inclusive_bound(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  %index = llvm.add %i, %k : i32
  %wide = llvm.zext %index : i32 to i64
  %p = llvm.getelementptr %a[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %y = llvm.add %x, %k : i32
  llvm.store %y, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step : i32
  %again = llvm.icmp "ule" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK: [[@LINE+14]]:3: remark: loop not vectorized: its trip count is unknown
llvm.func @may_step_over(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(2 : i32) : i32
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  %index = llvm.add %i, %k : i32
  %wide = llvm.zext %index : i32 to i64
  %p = llvm.getelementptr %a[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %y = llvm.add %x, %k : i32
  llvm.store %y, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step : i32
  %again = llvm.icmp "ne" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK: [[@LINE+14]]:3: remark: loop vectorized
llvm.func @stride_may_be_one(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  %index = llvm.mul %i, %k overflow<nsw> : i32
  %wide = llvm.sext %index : i32 to i64
  %p = llvm.getelementptr %a[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %y = llvm.add %x, %k : i32
  llvm.store %y, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK: [[@LINE+14]]:3: remark: loop not vectorized: a store moves by an unknown step
llvm.func @stride_is_even(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(2 : i32) : i32
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  %index = llvm.mul %i, %k overflow<nsw> : i32
  %wide = llvm.sext %index : i32 to i64
  %p = llvm.getelementptr %a[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %y = llvm.add %x, %k : i32
  llvm.store %y, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK: [[@LINE+14]]:3: remark: loop vectorized
llvm.func @ring(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  %index = llvm.srem %i, %k : i32
  %wide = llvm.sext %index : i32 to i64
  %p = llvm.getelementptr %a[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %y = llvm.add %x, %k : i32
  llvm.store %y, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}

// CHECK: [[@LINE+14]]:3: remark: loop not vectorized: a store may meet another access
llvm.func @ring_of_changing_size(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  %index = llvm.srem %k, %i : i32
  %wide = llvm.sext %index : i32 to i64
  %p = llvm.getelementptr %a[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %y = llvm.add %x, %k : i32
  llvm.store %y, %p : i32, !llvm.ptr
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next : i32), ^end
^end:
  llvm.return
}
