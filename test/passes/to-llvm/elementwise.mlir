// RUN: terrace opt %s --convert-arith-to-llvm --convert-math-to-llvm --convert-index-to-llvm --convert-ub-to-llvm \
// RUN:   | FileCheck %s

// CHECK-LABEL: @flags(
// CHECK: llvm.add %arg0, %arg0 overflow<nuw> : i32
// CHECK: llvm.fmul %arg1, %arg1 {fastmathFlags = #llvm.fastmath<nnan, reassoc>} : f32
// CHECK: llvm.intr.exp(%arg1) {fastmathFlags = #llvm.fastmath<fast>}
func.func @flags(%a: i32, %x: f32) {
  %0 = arith.addi %a, %a overflow<nuw> : i32
  %1 = arith.mulf %x, %x fastmath<reassoc,nnan> : f32
  %2 = math.exp %x fastmath<fast> : f32
  return
}

// CHECK-LABEL: @rows(
// CHECK-DAG: %[[FIRST:.*]] = llvm.mlir.constant(dense<[1, 2]> : vector<2xi64>)
// CHECK-DAG: %[[SECOND:.*]] = llvm.mlir.constant(dense<[3, 4]> : vector<2xi64>)
// CHECK: llvm.sub %{{.*}}, %[[FIRST]] : vector<2xi64>
// CHECK: llvm.sub %{{.*}}, %[[SECOND]] : vector<2xi64>
func.func @rows(%v: vector<2x2xindex>) -> vector<2x2xindex> {
  %0 = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xindex>
  %1 = arith.subi %v, %0 : vector<2x2xindex>
  return %1 : vector<2x2xindex>
}

// CHECK-LABEL: @library_calls(
// CHECK-COUNT-2: llvm.call @erff(
// CHECK: llvm.call @expm1(
func.func @library_calls(%v: vector<2xf16>, %x: f64) {
  %0 = math.erf %v : vector<2xf16>
  %1 = math.expm1 %x : f64
  return
}

// CHECK-LABEL: @index_and_poison(
// CHECK: llvm.mlir.poison : i64
// CHECK: llvm.icmp "ult"
func.func @index_and_poison(%i: index) -> i1 {
  %0 = ub.poison : index
  %1 = index.cmp ult(%i, %0)
  return %1 : i1
}

// CHECK-LABEL: @small_floats_are_only_bits(
// CHECK: arith.addf
// CHECK: llvm.select %arg1, %{{.*}}, %{{.*}} : i1, i8
func.func @small_floats_are_only_bits(%x: f8E5M2, %c: i1) -> f8E5M2 {
  %0 = arith.addf %x, %x : f8E5M2
  %1 = arith.select %c, %0, %x : f8E5M2
  return %1 : f8E5M2
}
