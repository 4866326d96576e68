// RUN: terrace opt %s --convert-math-to-spirv | FileCheck %s

// CHECK-LABEL: func.func @singles_have_an_instruction(
// CHECK-NEXT: spirv.GL.Exp
// CHECK-NEXT: spirv.GL.Sqrt
func.func @singles_have_an_instruction(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.sqrt %0 : f32
  return %1 : f32
}

// CHECK-LABEL: func.func @doubles_have_none(
// CHECK-NOT: {{GL.Exp|arith\.|math\.}}
// CHECK: return
func.func @doubles_have_none(%x: f64) -> f64 {
  %0 = math.exp %x : f64
  return %0 : f64
}

// CHECK-LABEL: func.func @loose_instructions_need_afn(
// CHECK-NOT: spirv.GL.Sinh
// CHECK: spirv.GL.Cosh
func.func @loose_instructions_need_afn(%x: f32) -> f32 {
  %0 = math.sinh %x : f32
  %1 = math.cosh %0 fastmath<afn> : f32
  return %1 : f32
}

// CHECK-LABEL: func.func @powers_need_no_doubles(
// CHECK-NOT: {{f64|i64|GL.Pow}}
// CHECK: return
func.func @powers_need_no_doubles(%x: f32, %y: f32) -> f32 {
  %0 = math.powf %x, %y : f32
  return %0 : f32
}

// CHECK-LABEL: func.func @bits_are_counted_in_words(
// CHECK-COUNT-2: spirv.BitCount %{{.*}} : i32
func.func @bits_are_counted_in_words(%x: i64) -> i64 {
  %0 = math.ctpop %x : i64
  return %0 : i64
}
