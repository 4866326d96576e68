// RUN: terrace opt %s --llvm-simplify-cfg --llvm-combine | FileCheck %s

llvm.func @effect()

// CHECK-LABEL: @digit(
// CHECK: %[[ABOVE:.*]] = llvm.add %arg0
// CHECK-NEXT: %[[IS:.*]] = llvm.icmp "ult" %[[ABOVE]]
// CHECK-NEXT: llvm.cond_br %[[IS]]
// CHECK-NOT: llvm.cond_br
llvm.func @digit(%c: i8) {
  %zero = llvm.mlir.constant(48 : i8) : i8
  %nine = llvm.mlir.constant(57 : i8) : i8
  %0 = llvm.icmp "sge" %c, %zero : i8
  llvm.cond_br %0, ^second, ^end
^second:
  %1 = llvm.icmp "sle" %c, %nine : i8
  llvm.cond_br %1, ^then, ^end
^then:
  llvm.call @effect() : () -> ()
  llvm.br ^end
^end:
  llvm.return
}

// The second value may be poison where the first test fails.
// CHECK-LABEL: @two_values(
// CHECK-COUNT-2: llvm.cond_br
llvm.func @two_values(%c: i8, %d: i8) {
  %zero = llvm.mlir.constant(48 : i8) : i8
  %0 = llvm.icmp "sge" %c, %zero : i8
  llvm.cond_br %0, ^second, ^end
^second:
  %1 = llvm.icmp "sle" %d, %zero : i8
  llvm.cond_br %1, ^then, ^end
^then:
  llvm.call @effect() : () -> ()
  llvm.br ^end
^end:
  llvm.return
}
