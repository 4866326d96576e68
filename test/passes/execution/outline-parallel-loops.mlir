// RUN: terrace opt %s --split-input-file --outline-parallel-loops | FileCheck %s
// RUN: terrace opt %s --split-input-file --outline-parallel-loops='strict-fp only-reductions' | FileCheck %s --check-prefix=NONE
// NONE-NOT: terrace.parallel

// Constants are made again, stack slots leave the loop, and the light inner dimension stays a loop.
// CHECK-LABEL: func.func private @fills.tasks(
// CHECK-SAME: %[[BEGIN:[^:]+]]: index, %[[END:[^:]+]]: index, %[[OUT:[^:]+]]: memref<100x400xf32>) attributes {terrace.parallel = 5 : i64}
// CHECK: arith.constant 1.0
// CHECK: memref.alloca
// CHECK-NEXT: scf.for %[[I:.+]] = %[[BEGIN]] to %[[END]]
// CHECK: scf.for %[[J:.+]] = %c0{{.*}} to %c400
// CHECK-NEXT: memref.store {{.*}}, %[[OUT]][%[[I]], %[[J]]]
// CHECK-LABEL: func.func @fills(
// CHECK: call @fills.tasks(%c0{{.*}}, %c100{{.*}}, %arg0)
func.func @fills(%out: memref<100x400xf32>) {
  %one = arith.constant 1.0 : f32
  scf.forall (%i, %j) in (100, 400) {
    %slot = memref.alloca() : memref<f32>
    memref.store %one, %out[%i, %j] : memref<100x400xf32>
    memref.store %one, %slot[] : memref<f32>
  }
  return
}

// -----

// CHECK-LABEL: func.func @too_small(
// CHECK: scf.forall
func.func @too_small(%out: memref<100xf32>, %value: f32) {
  scf.forall (%i) in (100) {
    memref.store %value, %out[%i] : memref<100xf32>
  }
  return
}

// -----

func.func private @unknown()
func.func private @prints(%i: index) {
  vector.print %i : index
  return
}

// CHECK-LABEL: func.func @keeps_order(
// CHECK-COUNT-2: scf.forall
func.func @keeps_order(%count: index) {
  scf.forall (%i) in (%count) {
    func.call @prints(%i) : (index) -> ()
  }
  scf.forall (%i) in (%count) {
    func.call @unknown() : () -> ()
  }
  return
}

// -----

// CHECK-LABEL: func.func private @sums.tasks(
// CHECK: arith.constant -0.0
// CHECK-LABEL: func.func @sums(
// CHECK: %[[PARTIALS:.+]] = memref.alloc() {terrace.owned} : memref<256xf32>
// CHECK: call @sums.tasks
// CHECK: scf.for {{.*}} iter_args(%[[TOTAL:.+]] = %arg1)
// CHECK-NEXT: %[[PARTIAL:.+]] = memref.load %[[PARTIALS]]
// CHECK-NEXT: arith.addf %[[TOTAL]], %[[PARTIAL]]
func.func @sums(%values: memref<100000xf32>, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 100000 : index
  %sum = scf.parallel (%i) = (%c0) to (%size) step (%c1) init (%start) -> f32 {
    %value = memref.load %values[%i] : memref<100000xf32>
    scf.reduce(%value : f32) {
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      scf.reduce.return %both : f32
    }
  }
  return %sum : f32
}
