// RUN: terrace opt %s --reconcile-unrealized-casts | FileCheck %s

// CHECK-LABEL: @round_trip
// CHECK-NEXT: return %arg0
func.func @round_trip(%x: i64) -> i64 {
  %0:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %1 = builtin.unrealized_conversion_cast %0#0, %0#1 : i32, i32 to f64
  %2 = builtin.unrealized_conversion_cast %1 : f64 to i64
  return %2 : i64
}

// CHECK-LABEL: @swapped_parts_stay
// CHECK-COUNT-2: unrealized_conversion_cast
func.func @swapped_parts_stay(%x: i64) -> i64 {
  %0:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %1 = builtin.unrealized_conversion_cast %0#1, %0#0 : i32, i32 to i64
  return %1 : i64
}

// CHECK-LABEL: module @cycle
// CHECK-COUNT-2: unrealized_conversion_cast
module @cycle {
  %0 = builtin.unrealized_conversion_cast %1 : i8 to i16
  %1 = builtin.unrealized_conversion_cast %0 : i16 to i8
  %2 = builtin.unrealized_conversion_cast %1 : i8 to f32
}
