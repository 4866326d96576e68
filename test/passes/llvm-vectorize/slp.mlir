// RUN: terrace opt %s --llvm-vectorize-slp | FileCheck %s

llvm.func @unknown()

// CHECK-LABEL: @neighbours(
// CHECK: llvm.load {{.*}} vector<2xf64>
// CHECK: llvm.fmul {{.*}} vector<2xf64>
// CHECK-NEXT: llvm.store {{.*}} {alignment = 8 : i64} : vector<2xf64>
// CHECK-NEXT: llvm.return
llvm.func @neighbours(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr) {
  %x0_at = llvm.getelementptr %b[0] : (!llvm.ptr) -> !llvm.ptr, f64
  %x0 = llvm.load %x0_at : !llvm.ptr -> f64
  %y0 = llvm.fmul %x0, %x0 : f64
  %to3 = llvm.getelementptr %a[0] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %y0, %to3 : f64, !llvm.ptr
  %x1_at = llvm.getelementptr %b[1] : (!llvm.ptr) -> !llvm.ptr, f64
  %x1 = llvm.load %x1_at : !llvm.ptr -> f64
  %y1 = llvm.fmul %x1, %x1 : f64
  %to8 = llvm.getelementptr %a[1] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %y1, %to8 : f64, !llvm.ptr
  llvm.return
}

// The first store may change what the second load reads.
// CHECK-LABEL: @may_overlap(
// CHECK-NOT: vector<
llvm.func @may_overlap(%a: !llvm.ptr, %b: !llvm.ptr) {
  %x0_at = llvm.getelementptr %b[0] : (!llvm.ptr) -> !llvm.ptr, f64
  %x0 = llvm.load %x0_at : !llvm.ptr -> f64
  %y0 = llvm.fmul %x0, %x0 : f64
  %to3 = llvm.getelementptr %a[0] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %y0, %to3 : f64, !llvm.ptr
  %x1_at = llvm.getelementptr %b[1] : (!llvm.ptr) -> !llvm.ptr, f64
  %x1 = llvm.load %x1_at : !llvm.ptr -> f64
  %y1 = llvm.fmul %x1, %x1 : f64
  %to8 = llvm.getelementptr %a[1] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %y1, %to8 : f64, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @call_between(
// CHECK-NOT: vector<
llvm.func @call_between(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr) {
  %x0_at = llvm.getelementptr %b[0] : (!llvm.ptr) -> !llvm.ptr, f64
  %x0 = llvm.load %x0_at : !llvm.ptr -> f64
  %y0 = llvm.fmul %x0, %x0 : f64
  %to3 = llvm.getelementptr %a[0] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %y0, %to3 : f64, !llvm.ptr
  llvm.call @unknown() : () -> ()
  %x1_at = llvm.getelementptr %b[1] : (!llvm.ptr) -> !llvm.ptr, f64
  %x1 = llvm.load %x1_at : !llvm.ptr -> f64
  %y1 = llvm.fmul %x1, %x1 : f64
  %to9 = llvm.getelementptr %a[1] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %y1, %to9 : f64, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @hole(
// CHECK-NOT: vector<
llvm.func @hole(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr) {
  %x0_at = llvm.getelementptr %b[0] : (!llvm.ptr) -> !llvm.ptr, f64
  %x0 = llvm.load %x0_at : !llvm.ptr -> f64
  %y0 = llvm.fmul %x0, %x0 : f64
  %to3 = llvm.getelementptr %a[0] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %y0, %to3 : f64, !llvm.ptr
  %x2_at = llvm.getelementptr %b[2] : (!llvm.ptr) -> !llvm.ptr, f64
  %x2 = llvm.load %x2_at : !llvm.ptr -> f64
  %y2 = llvm.fmul %x2, %x2 : f64
  %to8 = llvm.getelementptr %a[2] : (!llvm.ptr) -> !llvm.ptr, f64
  llvm.store %y2, %to8 : f64, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @swapped_operands(
// CHECK-NOT: llvm.insertelement
// CHECK: llvm.add %{{[0-9]+}}, %{{[0-9]+}} : vector<2xi64>
llvm.func @swapped_operands(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr) {
  %x0_at = llvm.getelementptr %a[0] : (!llvm.ptr) -> !llvm.ptr, i64
  %x0 = llvm.load %x0_at : !llvm.ptr -> i64
  %y0_at = llvm.getelementptr %b[0] : (!llvm.ptr) -> !llvm.ptr, i64
  %y0 = llvm.load %y0_at : !llvm.ptr -> i64
  %s0 = llvm.add %x0, %y0 overflow<nsw> : i64
  %to5 = llvm.getelementptr %a[0] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %s0, %to5 : i64, !llvm.ptr
  %x1_at = llvm.getelementptr %a[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %x1 = llvm.load %x1_at : !llvm.ptr -> i64
  %y1_at = llvm.getelementptr %b[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %y1 = llvm.load %y1_at : !llvm.ptr -> i64
  %s1 = llvm.add %y1, %x1 : i64
  %to12 = llvm.getelementptr %a[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %s1, %to12 : i64, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @alternating(
// CHECK: llvm.fadd {{.*}} vector<4xf32>
// CHECK-NEXT: llvm.fsub
// CHECK-NEXT: llvm.shufflevector {{.*}} [0, 5, 2, 7]
llvm.func @alternating(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr, %k: f32) {
  %x0_at = llvm.getelementptr %b[0] : (!llvm.ptr) -> !llvm.ptr, f32
  %x0 = llvm.load %x0_at : !llvm.ptr -> f32
  %s0 = llvm.fadd %x0, %k : f32
  %to3 = llvm.getelementptr %a[0] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.store %s0, %to3 : f32, !llvm.ptr
  %x1_at = llvm.getelementptr %b[1] : (!llvm.ptr) -> !llvm.ptr, f32
  %x1 = llvm.load %x1_at : !llvm.ptr -> f32
  %s1 = llvm.fsub %x1, %k : f32
  %to8 = llvm.getelementptr %a[1] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.store %s1, %to8 : f32, !llvm.ptr
  %x2_at = llvm.getelementptr %b[2] : (!llvm.ptr) -> !llvm.ptr, f32
  %x2 = llvm.load %x2_at : !llvm.ptr -> f32
  %s2 = llvm.fadd %x2, %k : f32
  %to13 = llvm.getelementptr %a[2] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.store %s2, %to13 : f32, !llvm.ptr
  %x3_at = llvm.getelementptr %b[3] : (!llvm.ptr) -> !llvm.ptr, f32
  %x3 = llvm.load %x3_at : !llvm.ptr -> f32
  %s3 = llvm.fsub %x3, %k : f32
  %to18 = llvm.getelementptr %a[3] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.store %s3, %to18 : f32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @unrelated_values(
// CHECK-NOT: vector<
llvm.func @unrelated_values(%a: !llvm.ptr, %x: i64, %y: i64) {
  %to0 = llvm.getelementptr %a[0] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %x, %to0 : i64, !llvm.ptr
  %to2 = llvm.getelementptr %a[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %y, %to2 : i64, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @sum(
// CHECK: llvm.load {{.*}} vector<8xi32>
// CHECK: vector.reduce.add
// CHECK-NEXT: llvm.return
llvm.func @sum(%b: !llvm.ptr) -> i32 {
  %x0_at = llvm.getelementptr %b[0] : (!llvm.ptr) -> !llvm.ptr, i32
  %x0 = llvm.load %x0_at : !llvm.ptr -> i32
  %x1_at = llvm.getelementptr %b[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %x1 = llvm.load %x1_at : !llvm.ptr -> i32
  %x2_at = llvm.getelementptr %b[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %x2 = llvm.load %x2_at : !llvm.ptr -> i32
  %x3_at = llvm.getelementptr %b[3] : (!llvm.ptr) -> !llvm.ptr, i32
  %x3 = llvm.load %x3_at : !llvm.ptr -> i32
  %x4_at = llvm.getelementptr %b[4] : (!llvm.ptr) -> !llvm.ptr, i32
  %x4 = llvm.load %x4_at : !llvm.ptr -> i32
  %x5_at = llvm.getelementptr %b[5] : (!llvm.ptr) -> !llvm.ptr, i32
  %x5 = llvm.load %x5_at : !llvm.ptr -> i32
  %x6_at = llvm.getelementptr %b[6] : (!llvm.ptr) -> !llvm.ptr, i32
  %x6 = llvm.load %x6_at : !llvm.ptr -> i32
  %x7_at = llvm.getelementptr %b[7] : (!llvm.ptr) -> !llvm.ptr, i32
  %x7 = llvm.load %x7_at : !llvm.ptr -> i32
  %s1 = llvm.add %x0, %x1 : i32
  %s2 = llvm.add %s1, %x2 : i32
  %s3 = llvm.add %s2, %x3 : i32
  %s4 = llvm.add %s3, %x4 : i32
  %s5 = llvm.add %s4, %x5 : i32
  %s6 = llvm.add %s5, %x6 : i32
  %s7 = llvm.add %s6, %x7 : i32
  llvm.return %s7 : i32
}

// CHECK-LABEL: @strict_sum(
// CHECK-NOT: vector<
llvm.func @strict_sum(%b: !llvm.ptr) -> f32 {
  %x0_at = llvm.getelementptr %b[0] : (!llvm.ptr) -> !llvm.ptr, f32
  %x0 = llvm.load %x0_at : !llvm.ptr -> f32
  %x1_at = llvm.getelementptr %b[1] : (!llvm.ptr) -> !llvm.ptr, f32
  %x1 = llvm.load %x1_at : !llvm.ptr -> f32
  %x2_at = llvm.getelementptr %b[2] : (!llvm.ptr) -> !llvm.ptr, f32
  %x2 = llvm.load %x2_at : !llvm.ptr -> f32
  %x3_at = llvm.getelementptr %b[3] : (!llvm.ptr) -> !llvm.ptr, f32
  %x3 = llvm.load %x3_at : !llvm.ptr -> f32
  %x4_at = llvm.getelementptr %b[4] : (!llvm.ptr) -> !llvm.ptr, f32
  %x4 = llvm.load %x4_at : !llvm.ptr -> f32
  %x5_at = llvm.getelementptr %b[5] : (!llvm.ptr) -> !llvm.ptr, f32
  %x5 = llvm.load %x5_at : !llvm.ptr -> f32
  %x6_at = llvm.getelementptr %b[6] : (!llvm.ptr) -> !llvm.ptr, f32
  %x6 = llvm.load %x6_at : !llvm.ptr -> f32
  %x7_at = llvm.getelementptr %b[7] : (!llvm.ptr) -> !llvm.ptr, f32
  %x7 = llvm.load %x7_at : !llvm.ptr -> f32
  %s1 = llvm.fadd %x0, %x1 : f32
  %s2 = llvm.fadd %s1, %x2 : f32
  %s3 = llvm.fadd %s2, %x3 : f32
  %s4 = llvm.fadd %s3, %x4 : f32
  %s5 = llvm.fadd %s4, %x5 : f32
  %s6 = llvm.fadd %s5, %x6 : f32
  %s7 = llvm.fadd %s6, %x7 : f32
  llvm.return %s7 : f32
}
