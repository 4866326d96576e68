// RUN: terrace opt %s --canonicalize --mlir-print-local-scope | FileCheck %s

func.func private @use(index)

// CHECK-LABEL: func.func @applies_compose(
// CHECK-NEXT: affine.for %arg1 = 0 to %arg0 {
// CHECK-NEXT:   %0 = affine.apply affine_map<(d0)[s0] -> (d0 * 7 + s0 * 4)>(%arg1)[%arg0]
// CHECK-NEXT:   func.call @use(%0) : (index) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @applies_compose(%n: index) {
  %four = arith.constant 4 : index
  affine.for %i = 0 to %n {
    %0 = affine.apply affine_map<(d0, d1) -> (d0 * 2 + d1)>(%i, %n)
    %1 = affine.apply affine_map<(d0, d1)[s0] -> (d0 * s0 - d1)>(%0, %i)[%four]
    func.call @use(%1) : (index) -> ()
  }
  return
}

// CHECK-LABEL: func.func @factor_stays_a_symbol(
// CHECK-NEXT: scf.for %arg2 = %arg1 to %arg0 step %arg1 {
// CHECK-NEXT:   %0 = affine.apply affine_map<(d0)[s0] -> (d0 * (s0 + 1))>(%arg2)[%arg2]
// CHECK-NEXT:   func.call @use(%0) : (index) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @factor_stays_a_symbol(%n: index, %one: index) {
  scf.for %i = %one to %n step %one {
    %0 = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %1 = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%i)[%0]
    func.call @use(%1) : (index) -> ()
  }
  return
}

// CHECK-LABEL: func.func @overflow_and_division_by_zero_stay(
// CHECK-NEXT: %0 = affine.apply affine_map<() -> (9223372036854775807 + 1)>()
// CHECK-NEXT: %1 = affine.apply affine_map<() -> (9223372036854775807 floordiv 0)>()
// CHECK-NEXT: return %0, %1 : index, index
func.func @overflow_and_division_by_zero_stay() -> (index, index) {
  %max = arith.constant 9223372036854775807 : index
  %zero = arith.constant 0 : index
  %0 = affine.apply affine_map<(d0) -> (d0 + 1)>(%max)
  %1 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%max)[%zero]
  return %0, %1 : index, index
}

// CHECK-LABEL: func.func @minima_merge(
// CHECK-NEXT: %0 = affine.min affine_map<()[s0, s1] -> (8, s1, s0)>()[%arg1, %arg0]
// CHECK-NEXT: return %0 : index
func.func @minima_merge(%a: index, %b: index) -> index {
  %0 = affine.min affine_map<(d0) -> (16, d0 + 2, d0)>(%a)
  %1 = affine.min affine_map<(d0, d1) -> (d0, 8, d1)>(%0, %b)
  return %1 : index
}

// CHECK-LABEL: func.func @only_whole_tiles_have_a_constant_size(
// CHECK-NEXT: %c16 = arith.constant 16 : index
// CHECK-NEXT: affine.for %arg0 = 0 to 64 step 16 {
// CHECK-NEXT:   func.call @use(%c16) : (index) -> ()
// CHECK-NEXT:   %0 = affine.min affine_map<(d0) -> (-d0 + 63, 16)>(%arg0)
// CHECK-NEXT:   func.call @use(%0) : (index) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @only_whole_tiles_have_a_constant_size() {
  affine.for %i = 0 to 64 step 16 {
    %0 = affine.min affine_map<(d0) -> (16, 64 - d0)>(%i)
    func.call @use(%0) : (index) -> ()
    %1 = affine.min affine_map<(d0) -> (16, 63 - d0)>(%i)
    func.call @use(%1) : (index) -> ()
  }
  return
}

// CHECK-LABEL: func.func @ranges_decide_divisions(
// CHECK-NEXT: affine.for %arg2 = 8 to 16 {
// CHECK-NEXT:   affine.store %arg1, %arg0[1, %arg2 - 8] : memref<2x8xf32>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @ranges_decide_divisions(%m: memref<2x8xf32>, %f: f32) {
  affine.for %i = 8 to 16 {
    affine.store %f, %m[%i floordiv 8, %i mod 8] : memref<2x8xf32>
  }
  return
}

// CHECK-LABEL: func.func @access_looks_through_a_cast(
// CHECK-NEXT: %0 = affine.load %arg0[4] : memref<8xf32>
// CHECK-NEXT: return %0 : f32
func.func @access_looks_through_a_cast(%m: memref<8xf32>) -> f32 {
  %three = arith.constant 3 : index
  %0 = memref.cast %m : memref<8xf32> to memref<?xf32>
  %1 = affine.load %0[%three + 1] : memref<?xf32>
  return %1 : f32
}

// CHECK-LABEL: func.func @loops_that_do_nothing(
// CHECK-NEXT: %0 = affine.for %arg3 = 0 to %arg0 iter_args(%arg4 = %arg1) -> (f32) {
// CHECK-NEXT:   affine.yield %arg2 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return %arg1, %arg2, %0 : f32, f32, f32
func.func @loops_that_do_nothing(%n: index, %a: f32, %b: f32) -> (f32, f32, f32) {
  %0 = affine.for %i = 4 to 4 iter_args(%x = %a) -> f32 {
    func.call @use(%i) : (index) -> ()
    affine.yield %b : f32
  }
  %1 = affine.for %i = 0 to 4 iter_args(%x = %a) -> f32 {
    affine.yield %b : f32
  }
  %2 = affine.for %i = 0 to %n iter_args(%x = %a) -> f32 {
    affine.yield %b : f32
  }
  return %0, %1, %2 : f32, f32, f32
}

// CHECK-LABEL: func.func @known_conditions(
// CHECK-NEXT: affine.for %arg0 = 0 to 4 {
// CHECK-NEXT:   func.call @use(%arg0) : (index) -> ()
// CHECK-NEXT:   affine.if affine_set<(d0) : (-d0 + 2 >= 0)>(%arg0) {
// CHECK-NEXT:     func.call @use(%arg0) : (index) -> ()
// CHECK-NEXT:   }
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @known_conditions() {
  affine.for %i = 0 to 4 {
    affine.if affine_set<(d0) : (3 - d0 >= 0)>(%i) {
      func.call @use(%i) : (index) -> ()
    }
    affine.if affine_set<(d0) : (2 - d0 >= 0)>(%i) {
      func.call @use(%i) : (index) -> ()
    } else {
    }
  }
  return
}

// CHECK-LABEL: func.func @only_disjoint_digits_come_back(
// CHECK-NEXT: %0 = affine.linearize_index [%arg0, %arg1] by (4, 8) : index
// CHECK-NEXT: %1:2 = affine.delinearize_index %0 into (8) : index, index
// CHECK-NEXT: return %arg1, %1#1 : index, index
func.func @only_disjoint_digits_come_back(%a: index, %b: index) -> (index, index) {
  %0 = affine.linearize_index disjoint [%a, %b] by (4, 8) : index
  %1:2 = affine.delinearize_index %0 into (8) : index, index
  %2 = affine.linearize_index [%a, %b] by (4, 8) : index
  %3:2 = affine.delinearize_index %2 into (8) : index, index
  return %1#1, %3#1 : index, index
}

// CHECK-LABEL: func.func @digits_of_a_negative_constant(
// CHECK-NEXT: %c-2 = arith.constant -2 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: return %c-2, %c1, %c3 : index, index, index
func.func @digits_of_a_negative_constant() -> (index, index, index) {
  %index = arith.constant -22 : index
  %five = arith.constant 5 : index
  %0:3 = affine.delinearize_index %index into (3, %five) : index, index, index
  return %0#0, %0#1, %0#2 : index, index, index
}

// CHECK-LABEL: func.func @unit_digit(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %0:2 = affine.delinearize_index %arg0 into (2, 5) : index, index
// CHECK-NEXT: return %0#0, %c0, %0#1 : index, index, index
func.func @unit_digit(%index: index) -> (index, index, index) {
  %0:3 = affine.delinearize_index %index into (2, 1, 5) : index, index, index
  return %0#0, %0#1, %0#2 : index, index, index
}
