// RUN: terrace opt %s --inline | FileCheck %s

func.func private @clear(%m: memref<?xf32>, %n: index, %zero: f32) {
  affine.for %i = 0 to %n {
    affine.store %zero, %m[%i] : memref<?xf32>
  }
  return
}

// Inside the loop, the bound would no longer be a symbol.
// CHECK-LABEL: func.func @only_where_symbols_stay_symbols(
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store
// CHECK: affine.for
// CHECK-NEXT: call @clear
func.func @only_where_symbols_stay_symbols(%m: memref<?xf32>, %n: index, %zero: f32) {
  func.call @clear(%m, %n, %zero) : (memref<?xf32>, index, f32) -> ()
  affine.for %i = 0 to %n {
    func.call @clear(%m, %i, %zero) : (memref<?xf32>, index, f32) -> ()
  }
  return
}
