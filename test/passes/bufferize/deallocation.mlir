// RUN: terrace opt %s --buffer-deallocation-pipeline --buffer-deallocation-pipeline \
// RUN:   | FileCheck %s --implicit-check-not=memref.dealloc --implicit-check-not=terrace.owned

func.func private @use(memref<4xf32>)
func.func private @make() -> (memref<4xf32> {terrace.owned})

// CHECK-LABEL: func.func @after_the_last_view(
// CHECK: %[[M:.+]] = memref.alloc
// CHECK: memref.load
// CHECK-NEXT: memref.dealloc %[[M]]
// CHECK-NEXT: vector.print
func.func @after_the_last_view(%i: index) {
  %m = memref.alloc() {terrace.owned} : memref<4xf32>
  %view = memref.cast %m : memref<4xf32> to memref<?xf32>
  %x = memref.load %view[%i] : memref<?xf32>
  vector.print %x : f32
  return
}

// CHECK-LABEL: func.func @only_what_bufferization_made(
// CHECK: %[[MADE:.+]] = call @make
// CHECK-NEXT: memref.dealloc %[[MADE]]
func.func @only_what_bufferization_made() {
  %own = memref.alloc() : memref<4xf32>
  %made = call @make() : () -> memref<4xf32>
  call @use(%own) : (memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: func.func @temporary_leaves_both_loops(
// CHECK-NEXT: %[[M:.+]] = memref.alloc()
// CHECK-NEXT: scf.for
// CHECK: %[[SIZED:.+]] = memref.alloc(%{{.+}})
// CHECK-NEXT: scf.for
// CHECK: }
// CHECK-NEXT: memref.dealloc %[[SIZED]]
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc %[[M]]
func.func @temporary_leaves_both_loops(%low: index, %high: index) {
  scf.for %i = %low to %high step %high {
    scf.for %j = %low to %high step %high {
      %m = memref.alloc() {terrace.owned} : memref<4xf32>
      %sized = memref.alloc(%i) {terrace.owned} : memref<?xf32>
      memref.copy %m, %sized : memref<4xf32> to memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @owned_in_one_branch(
// CHECK: %[[R:.+]]:2 = scf.if %arg0 -> (memref<4xf32>, i1)
// CHECK: scf.yield %{{.+}}, %true
// CHECK: scf.yield %arg1, %false
// CHECK: call @use
// CHECK-NEXT: scf.if %[[R]]#1
// CHECK-NEXT: memref.dealloc %[[R]]#0
func.func @owned_in_one_branch(%c: i1, %other: memref<4xf32>) {
  %0 = scf.if %c -> memref<4xf32> {
    %m = memref.alloc() {terrace.owned} : memref<4xf32>
    scf.yield %m : memref<4xf32>
  } else {
    scf.yield %other : memref<4xf32>
  }
  call @use(%0) : (memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: func.func @returns_one_of_two(
// CHECK: %[[A:.+]] = memref.alloc
// CHECK: %[[B:.+]] = memref.alloc
// CHECK: memref.extract_aligned_pointer_as_index
// CHECK: scf.if
// CHECK-NEXT: memref.dealloc %[[A]]
// CHECK: scf.if
// CHECK-NEXT: memref.dealloc %[[B]]
func.func @returns_one_of_two(%c: i1) -> (memref<4xf32> {terrace.owned}) {
  %a = memref.alloc() {terrace.owned} : memref<4xf32>
  %b = memref.alloc() {terrace.owned} : memref<4xf32>
  %0 = arith.select %c, %a, %b : memref<4xf32>
  return %0 : memref<4xf32>
}

// CHECK-LABEL: func.func @live_along_one_edge(
// CHECK: cf.cond_br %arg0, ^[[USING:.+]], ^[[SKIPPING:.+]]
// CHECK: call @use
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.dealloc
// CHECK: ^[[USING]]:
// CHECK: cf.br ^{{.*}}(%true
// CHECK: ^[[SKIPPING]]:
// CHECK-NEXT: memref.dealloc
func.func @live_along_one_edge(%c: i1) {
  %m = memref.alloc() {terrace.owned} : memref<4xf32>
  cf.cond_br %c, ^use, ^done
^use:
  call @use(%m) : (memref<4xf32>) -> ()
  cf.br ^done
^done:
  return
}
