// RUN: terrace opt %s --allow-unregistered-dialect --cse | FileCheck %s

// CHECK-LABEL: @commutes
// CHECK: return %0, %0, %1, %2
func.func @commutes(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @attributes_and_types_count
// CHECK: return %0, %1, %2, %3
func.func @attributes_and_types_count(%a: i8) -> (i8, i8, i16, i32) {
  %0 = arith.addi %a, %a : i8
  %1 = arith.addi %a, %a overflow<nsw> : i8
  %2 = arith.extsi %a : i8 to i16
  %3 = arith.extsi %a : i8 to i32
  return %0, %1, %2, %3 : i8, i8, i16, i32
}

// CHECK-LABEL: @follows_dominance
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK: ^bb1:
// CHECK-NEXT: %[[P:.*]] = arith.muli
// CHECK-NEXT: "some.use"(%[[SUM]], %[[P]])
// CHECK: ^bb2:
// CHECK-NEXT: arith.muli
func.func @follows_dominance(%a: i32, %c: i1) -> (i32, i32) {
  %0 = arith.addi %a, %a : i32
  cf.cond_br %c, ^then, ^end
^then:
  %1 = arith.addi %a, %a : i32
  %2 = arith.muli %a, %a : i32
  "some.use"(%1, %2) : (i32, i32) -> ()
  cf.br ^end
^end:
  %3 = arith.muli %a, %a : i32
  return %0, %3 : i32, i32
}

// CHECK-LABEL: @loads_until_a_write
// CHECK: return %0, %0, %1
func.func @loads_until_a_write(%m: memref<i32>, %c: i1, %x: i32) -> (i32, i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  scf.if %c {
    memref.store %x, %m[] : memref<i32>
  }
  %2 = memref.load %m[] : memref<i32>
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: @load_in_a_loop_stays
// CHECK: scf.for
// CHECK-NEXT: memref.load
func.func @load_in_a_loop_stays(%m: memref<i32>, %n: index) -> i32 {
  %0 = memref.load %m[] : memref<i32>
  scf.for %i = %n to %n step %n {
    %1 = memref.load %m[] : memref<i32>
    "some.use"(%1) : (i32) -> ()
  }
  return %0 : i32
}

// CHECK-LABEL: @allocations_differ
// CHECK-COUNT-2: memref.alloc
func.func @allocations_differ() -> (memref<i32>, memref<i32>) {
  %0 = memref.alloc() : memref<i32>
  %1 = memref.alloc() : memref<i32>
  return %0, %1 : memref<i32>, memref<i32>
}

// CHECK-LABEL: @compares_regions
// CHECK: return %generated, %generated, %generated_0
func.func @compares_regions(%n: index) -> (tensor<2x2xindex>, tensor<2x2xindex>, tensor<2x2xindex>) {
  %0 = tensor.generate { ^b(%i: index, %j: index): tensor.yield %i : index } : tensor<2x2xindex>
  %1 = tensor.generate { ^b(%i: index, %j: index): tensor.yield %i : index } : tensor<2x2xindex>
  %2 = tensor.generate { ^b(%i: index, %j: index): tensor.yield %j : index } : tensor<2x2xindex>
  return %0, %1, %2 : tensor<2x2xindex>, tensor<2x2xindex>, tensor<2x2xindex>
}
