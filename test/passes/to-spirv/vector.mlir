// RUN: terrace opt %s --convert-vector-to-spirv | FileCheck %s

// CHECK-LABEL: func.func @rank_zero_is_a_scalar(
// CHECK-NEXT: return %arg0 : f32
func.func @rank_zero_is_a_scalar(%x: f32) -> f32 {
  %0 = vector.broadcast %x : f32 to vector<f32>
  %1 = vector.extract %0[] : f32 from vector<f32>
  return %1 : f32
}

// CHECK-LABEL: func.func @lanes_move(
// CHECK-NEXT: %[[A:.*]] = spirv.CompositeExtract %arg0[3 : i32]
// CHECK-NEXT: %[[B:.*]] = spirv.CompositeExtract %arg1[0 : i32]
// CHECK-NEXT: spirv.CompositeConstruct %[[A]], %[[B]]
func.func @lanes_move(%a: vector<4xf32>, %b: vector<4xf32>) -> vector<2xf32> {
  %0 = vector.shuffle %a, %b [3, 4] : vector<4xf32>, vector<4xf32>
  return %0 : vector<2xf32>
}

// CHECK-LABEL: func.func @whole_rows_do_not(
// CHECK-NOT: spirv.Composite
// CHECK: return
func.func @whole_rows_do_not(%a: vector<2x4xf32>) -> vector<4xf32> {
  %0 = vector.extract %a[1] : vector<4xf32> from vector<2x4xf32>
  return %0 : vector<4xf32>
}

// CHECK-LABEL: func.func @sums_keep_their_order(
// CHECK: %[[S:.*]] = spirv.FAdd %arg1, %{{.*}} {no_contraction}
// CHECK: spirv.FAdd %[[S]], %{{.*}} {no_contraction}
func.func @sums_keep_their_order(%a: vector<2xf32>, %x: f32) -> f32 {
  %0 = vector.reduction <add>, %a, %x : vector<2xf32> into f32
  return %0 : f32
}
