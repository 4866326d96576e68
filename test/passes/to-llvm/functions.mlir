// RUN: terrace opt %s --convert-func-to-llvm --convert-cf-to-llvm --reconcile-unrealized-casts | FileCheck %s

// CHECK: llvm.func @types(!llvm.ptr<1> {llvm.noalias}, !llvm.ptr<1> {llvm.noalias}, i64, i64, i64, i64, !llvm.ptr,
// CHECK-SAME: vector<1xf32>, !llvm.array<2 x vector<4xi64>>, i8, !llvm.struct<(f32, f32)>) -> !llvm.struct<(i64, i8)>
func.func private @types(memref<?xf32, 1> {llvm.noalias}, memref<*xf32>, vector<f32>, vector<2x4xindex>, f8E5M2, complex<f32>)
  -> (index, ui8)

// CHECK-LABEL: llvm.func @indirect(%arg0: i64) -> i64
// CHECK-NEXT: %[[F:.*]] = llvm.mlir.addressof @indirect
// CHECK-NEXT: llvm.call %[[F]](%arg0) : !llvm.ptr, (i64) -> i64
func.func @indirect(%x: index) -> index {
  %f = constant @indirect : (index) -> index
  %y = call_indirect %f(%x) : (index) -> index
  return %y : index
}

// CHECK-LABEL: llvm.func @_mlir_ciface_for_c(%arg0: !llvm.ptr, %arg1: !llvm.ptr) {
// CHECK-NEXT: llvm.load %arg1 : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64)>
// CHECK: %[[RESULT:.*]] = llvm.call @for_c(
// CHECK-NEXT: llvm.store %[[RESULT]], %arg0
func.func @for_c(%m: memref<f32>) -> memref<f32> attributes {llvm.emit_c_interface} {
  return %m : memref<f32>
}

// CHECK-LABEL: llvm.func @branches(
// CHECK: llvm.cond_br %arg0, ^[[REST:.*]], ^[[FAILED:.*]]{{$}}
// CHECK: ^[[REST]]:
// CHECK-NEXT: llvm.switch %arg1 : i32, ^[[END:.*]](%arg2 : i64) [
// CHECK-NEXT: -1: ^[[END]](%arg2 : i64)
// CHECK: ^[[END]](%{{.*}}: i64):
// CHECK: ^[[FAILED]]:
// CHECK-NEXT: llvm.mlir.addressof @".str.must hold"
// CHECK: llvm.call @abort()
func.func @branches(%c: i1, %n: i32, %x: index) -> index {
  cf.assert %c, "must hold"
  cf.switch %n : i32, [default: ^end(%x : index), -1: ^end(%x : index)]
^end(%y: index):
  return %y : index
}

// CHECK-LABEL: func.func @tensors_stay(
// CHECK-NEXT: {{ }}return
func.func @tensors_stay(%t: tensor<f32>) {
  return
}

// CHECK-LABEL: llvm.func @assertions_in_order(
// CHECK-NEXT: llvm.cond_br %arg0, ^bb1, ^bb3
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: llvm.call @assertions_in_order(%arg1, %arg0)
// CHECK-NEXT: llvm.cond_br %arg1, ^bb2, ^bb4
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: llvm.return
// CHECK: @".str.first one"
// CHECK: @".str.second one"
func.func @assertions_in_order(%a: i1, %b: i1) {
  cf.assert %a, "first one"
  call @assertions_in_order(%b, %a) : (i1, i1) -> ()
  cf.assert %b, "second one"
  return
}
