// RUN: terrace opt %s --plan-buffers | FileCheck %s --check-prefix=PLAN
// RUN: terrace opt %s --promote-buffers-to-stack | FileCheck %s --check-prefix=STACK
// RUN: terrace opt %s --buffer-loop-hoisting | FileCheck %s --check-prefix=LOOP
// RUN: terrace opt %s --optimize-allocation-liveness | FileCheck %s --check-prefix=LIVE
// RUN: terrace opt %s --buffer-hoisting | FileCheck %s --check-prefix=BRANCH

func.func private @keep(memref<4xf32>)

// The third buffer takes the place of the first, which is free by its first use.
// PLAN-LABEL: func.func @chain(
// PLAN-NEXT: %[[ARENA:.+]] = memref.alloc() {alignment = 64 : i64} : memref<8064xi8>
// PLAN: memref.view %[[ARENA]][%c0]
// PLAN: memref.view %[[ARENA]][%c4032]
// PLAN: memref.view %[[ARENA]][%c0_1]
// PLAN-NOT: memref.dealloc
// PLAN: memref.copy %{{.+}}, %arg0
// PLAN-NEXT: memref.dealloc %[[ARENA]]
// STACK-LABEL: func.func @chain(
// STACK-NOT: alloca
// LIVE-LABEL: func.func @chain(
// LIVE: memref.copy %alloc_0, %alloc_1
// LIVE-NEXT: memref.dealloc %alloc_0
func.func @chain(%data: memref<1000xf32>) {
  %a = memref.alloc() : memref<1000xf32>
  %b = memref.alloc() : memref<1000xf32>
  %c = memref.alloc() : memref<1000xf32>
  memref.copy %data, %a : memref<1000xf32> to memref<1000xf32>
  memref.copy %a, %b : memref<1000xf32> to memref<1000xf32>
  memref.dealloc %a : memref<1000xf32>
  memref.copy %b, %c : memref<1000xf32> to memref<1000xf32>
  memref.copy %c, %data : memref<1000xf32> to memref<1000xf32>
  memref.dealloc %b : memref<1000xf32>
  memref.dealloc %c : memref<1000xf32>
  return
}

// PLAN-LABEL: func.func @loops(
// PLAN-NOT: memref.view
// STACK-LABEL: func.func @loops(
// STACK-COUNT-2: memref.alloca()
// STACK-NEXT: scf.for
// STACK-NOT: memref.dealloc
// STACK: memref.alloc()
// STACK-NEXT: call @keep
// STACK: scf.forall
// STACK-NEXT: memref.alloc()
// LOOP-LABEL: func.func @loops(
// LOOP-COUNT-2: memref.alloc()
// LOOP-NEXT: scf.for
// LOOP: memref.alloc()
// LOOP-NEXT: call @keep
// LOOP: memref.alloc(%
// LOOP: }
// LOOP-NEXT: memref.dealloc
// LOOP-NEXT: scf.forall
// LOOP-NEXT: memref.alloc()
func.func @loops(%n: index, %data: memref<4xf32>) {
  scf.for %i = %n to %n step %n {
    %freed = memref.alloc() : memref<4xf32>
    %local = memref.alloc() : memref<4xf32>
    %view = memref.cast %local : memref<4xf32> to memref<?xf32>
    memref.copy %view, %freed : memref<?xf32> to memref<4xf32>
    memref.dealloc %freed : memref<4xf32>
    %escaping = memref.alloc() : memref<4xf32>
    func.call @keep(%escaping) : (memref<4xf32>) -> ()
    %growing = memref.alloc(%i) : memref<?xf32>
  }
  scf.forall (%i) in (%n) {
    %private = memref.alloc() : memref<4xf32>
    memref.copy %data, %private : memref<4xf32> to memref<4xf32>
    memref.dealloc %private : memref<4xf32>
  }
  return
}

// BRANCH-LABEL: func.func @branches(
// BRANCH-NEXT: memref.alloc()
// BRANCH-NEXT: scf.if
// BRANCH-NEXT: memref.alloc(%
// BRANCH: memref.alloc()
// BRANCH-NEXT: cf.cond_br
// STACK-LABEL: func.func @branches(
// STACK-NOT: alloca
func.func @branches(%flag: i1, %n: index, %data: memref<4xf32>) -> memref<4xf32> {
  %chosen = scf.if %flag -> memref<4xf32> {
    %local = memref.alloc(%n) : memref<?xf32>
    %new = memref.alloc() : memref<4xf32>
    scf.yield %new : memref<4xf32>
  } else {
    scf.yield %data : memref<4xf32>
  }
  cf.cond_br %flag, ^make, ^join(%chosen : memref<4xf32>)
^make:
  %other = memref.alloc() : memref<4xf32>
  cf.br ^join(%other : memref<4xf32>)
^join(%result: memref<4xf32>):
  return %result : memref<4xf32>
}
