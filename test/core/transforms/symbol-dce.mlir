// RUN: terrace opt %s --allow-unregistered-dialect --symbol-dce | FileCheck %s --implicit-check-not=dead

// CHECK: @used
func.func private @used()

func.func private @dead_ping() {
  call @dead_pong() : () -> ()
  return
}
func.func private @dead_pong() {
  call @dead_ping() : () -> ()
  return
}

// CHECK: func.func @public
func.func @public() {
  call @used() : () -> ()
  "some.op"() {deep = [{symbol = @inner::@reached}]} : () -> ()
  return
}

// CHECK: module @inner
// CHECK-NEXT: func.func nested @reached
module @inner attributes {sym_visibility = "private"} {
  func.func nested @reached()
  func.func nested @dead_nested()
}
