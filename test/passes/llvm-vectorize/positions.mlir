// RUN: terrace opt %s --llvm-vectorize-loops --remarks --mlir-disable-threading -o %t 2>&1 | FileCheck %s

// CHECK: [[@LINE+13]]:3: remark: loop vectorized
llvm.func @first_minimum(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32, %start: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero, %start, %zero : i32, i32, i32)
^loop(%i: i32, %best: i32, %at: i32):
  %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %better = llvm.icmp "slt" %x, %best : i32
  %new = llvm.intr.smin(%best, %x) : (i32, i32) -> i32
  %where = llvm.select %better, %i, %at : i1, i32
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next, %new, %where : i32, i32, i32), ^end
^end:
  llvm.return
}

// CHECK: [[@LINE+13]]:3: remark: loop not vectorized: it carries a value that is no counter and no reduction
llvm.func @orders_differ(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32, %start: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero, %start, %zero : i32, i32, i32)
^loop(%i: i32, %best: i32, %at: i32):
  %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %better = llvm.icmp "ult" %x, %best : i32
  %new = llvm.intr.smin(%best, %x) : (i32, i32) -> i32
  %where = llvm.select %better, %i, %at : i1, i32
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next, %new, %where : i32, i32, i32), ^end
^end:
  llvm.return
}

// It needs no fast-math flags.
// CHECK: [[@LINE+13]]:3: remark: loop vectorized
llvm.func @last_float_maximum(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32, %start: f32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero, %start, %zero : i32, f32, i32)
^loop(%i: i32, %best: f32, %at: i32):
  %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %x = llvm.load %p : !llvm.ptr -> f32
  %better = llvm.fcmp "oge" %x, %best : f32
  %new = llvm.select %better, %x, %best : i1, f32
  %where = llvm.select %better, %i, %at : i1, i32
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next, %new, %where : i32, f32, i32), ^end
^end:
  llvm.return
}

// CHECK: [[@LINE+13]]:3: remark: loop not vectorized
llvm.func @takes_nan(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32, %start: f32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero, %start, %zero : i32, f32, i32)
^loop(%i: i32, %best: f32, %at: i32):
  %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %x = llvm.load %p : !llvm.ptr -> f32
  %better = llvm.fcmp "uge" %x, %best : f32
  %new = llvm.select %better, %x, %best : i1, f32
  %where = llvm.select %better, %i, %at : i1, i32
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next, %new, %where : i32, f32, i32), ^end
^end:
  llvm.return
}

// CHECK: [[@LINE+13]]:3: remark: loop not vectorized: it carries a value that is no counter and no reduction
llvm.func @takes_no_counter(%a: !llvm.ptr, %b: !llvm.ptr, %n: i32, %k: i32, %start: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %step = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^loop(%zero, %start, %zero : i32, i32, i32)
^loop(%i: i32, %best: i32, %at: i32):
  %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %x = llvm.load %p : !llvm.ptr -> i32
  %better = llvm.icmp "slt" %x, %best : i32
  %new = llvm.intr.smin(%best, %x) : (i32, i32) -> i32
  %where = llvm.select %better, %x, %at : i1, i32
  %next = llvm.add %i, %step overflow<nsw> : i32
  %again = llvm.icmp "slt" %next, %n : i32
  llvm.cond_br %again, ^loop(%next, %new, %where : i32, i32, i32), ^end
^end:
  llvm.return
}
